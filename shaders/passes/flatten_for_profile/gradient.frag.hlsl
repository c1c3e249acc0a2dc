// The sample needs its neighbours, so both sides run. The discard keeps its condition.
// target: ps_3_0
sampler picture;
float4 main(float4 t : TEXCOORD) : COLOR {
  if (t.z > 0) {
    t = tex2D(picture, t.xy * 2);
    clip(t.w - 0.5);
  }
  return t;
}
