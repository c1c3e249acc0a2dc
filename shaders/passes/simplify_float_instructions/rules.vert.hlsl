// A repeated dot product, a mask, a `mad` of two uniforms, a splat, and a normal that goes out.
// target: vs_2_0
float4 k, m;
float4 main(float4 p : POSITION, inout float3 n : TEXCOORD, out float3 grey : TEXCOORD1) : POSITION {
  float facing = dot(p.xyz, n), away = dot(n, -p.xyz);
  grey = away * k.x;
  n = normalize(n);
  return step(0, facing) * facing * p * k + m;
}
