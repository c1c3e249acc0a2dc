// target: vs_2_0
float4 main(float4 t : TEXCOORD) : POSITION {
  return float4(t.x < t.y ? t.z : -t.w, (int)t.x, saturate(t.y * t.z), t.z == t.w);
}
