// target: ps_3_0
float4 main(float4 t : TEXCOORD) : COLOR {
  return float4(t.x < t.y ? t.z : -t.w, (int)t.x, saturate(t.y * t.z), sin(t.w));
}
