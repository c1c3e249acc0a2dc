// A pixel shader can index neither a local array nor a uniform one.
// target: ps_3_0
float2 table[2];
float4 main(float2 t : TEXCOORD) : COLOR {
  float list[2] = { 1, 2 };
  list[t.x > 0] = t.y;
  return float4(table[t.y > 0], list[0], list[1]);
}
