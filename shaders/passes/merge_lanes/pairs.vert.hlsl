// The two products take one instruction, and so do the fractions of them.
// target: vs_2_0
float4 k;
float4 main(float4 p : POSITION) : POSITION {
  float a = frac(p.x * k.z), b = frac(p.w * k.y);
  return p * a + b;
}
