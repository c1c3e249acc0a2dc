// The short product is part of the long one.
// target: vs_3_0
float4 k;
float4 main(float4 p : POSITION, float3 n : NORMAL) : POSITION {
  return dot(k.xyz * p.w, n) * (k * p.w).wzyx + dot(k * p.w, p);
}
