// The last product has rows that do not follow each other, and stays.
// target: vs_2_0
float4x4 whole; float4x3 affine; float3x3 turn; float3x4 wide; float3 rows[4];
float4 main(float4 p : POSITION, inout float3 n : TEXCOORD0, out float3 q : TEXCOORD1, out float4 r : TEXCOORD2) : POSITION {
  q = mul(p, affine);
  r = mul(n, wide);
  n = mul(n, -turn) + float3(dot(n, rows[0]), dot(n, rows[1]), dot(n, rows[3]));
  return mul(p, whole);
}
