// target: ps_2_0
// refused: a pixel shader of model 2 has no loops
float4 main(float4 t : TEXCOORD) : COLOR {
  while (t.x < 9) t += t.y;
  return t;
}
