// The sample needs its neighbours, so both sides run. The store keeps its condition.
// target: ps_5_0
Texture2D picture;
SamplerState filtering;
RWBuffer<float> seen;
float4 main(float4 t : TEXCOORD) : SV_Target {
  if (t.z > 0) {
    t = picture.Sample(filtering, t.xy * 2);
    seen[0] = t.w;
  }
  return t;
}
