// target: ps_4_0
float main(float4 a : A, float4 b : B) : SV_Target { return (a * b + a).z; }
