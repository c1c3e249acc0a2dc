// An interpolation, a mask, scaled constants, a product with ones, and an `abs` that `log` implies.
// target: ps_2_0
float4 k;
float4 main(float4 a : TEXCOORD0, float4 b : TEXCOORD1) : COLOR {
  float4 mixed = lerp(a, b, k.x), masked = step(0, a) * mixed;
  float4 scaled = (masked * 255 + 0.5) / 256;
  clip(a.x == 0 ? -1 : 1);
  return float4(k.www, 1) * scaled + log2(abs(b.y));
}
