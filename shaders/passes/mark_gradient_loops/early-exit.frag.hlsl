// Pixels leave in different rounds, so the loop is to be unrolled whatever it asks.
// target: ps_5_0
float4 main(float x : X) : SV_Target {
  [loop] for (int i = 0; i < 4 && x < 1; i++) x += ddx(x * x);
  return x;
}
