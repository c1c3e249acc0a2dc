// ps_2_0 has no loops, whatever the source asks for.
// target: ps_2_0
float4 main(float4 t : TEXCOORD) : COLOR {
  [loop] for (int i = 0; i < 3; i++) t = t * 2 + i;
  return t;
}
