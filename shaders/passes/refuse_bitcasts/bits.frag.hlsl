// target: ps_3_0
// refused: taking the bits of a number needs shader model 4
float4 main(float t : TEXCOORD) : COLOR { return asint(t); }
