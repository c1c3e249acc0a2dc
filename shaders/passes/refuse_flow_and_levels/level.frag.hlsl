// target: ps_2_a
// refused: a sample at a given level needs shader model 3
sampler s;
float4 main(float4 t : TEXCOORD) : COLOR { return tex2Dlod(s, t); }
