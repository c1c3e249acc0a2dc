// Two constant registers meet in one instruction, and ps_2_0 has no `.yxwz`.
// target: ps_2_0
float4 first, second;
float4 main(float4 t : TEXCOORD) : COLOR { return max(first * second, t.yxwz); }
