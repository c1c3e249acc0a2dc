// target: vs_2_a
// refused: sampling a texture in a vertex shader needs shader model 3
sampler heights;
float4 main(float4 p : POSITION) : POSITION { return tex2Dlod(heights, p); }
