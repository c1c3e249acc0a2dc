// target: ps_2_0
// refused: needs about 80000 instruction slots, and the limit in ps_2_0 is 64
float4 main(float4 t : TEXCOORD) : COLOR {
  for (int i = 0; i < 200; i++) for (int j = 0; j < 200; j++) t = t * t + 1;
  return t;
}
