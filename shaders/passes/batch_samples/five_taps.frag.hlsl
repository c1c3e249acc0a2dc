// One after another, these would be five levels of dependent reads.
// target: ps_2_0
sampler picture;
float4 main(float2 t : TEXCOORD) : COLOR {
  float4 sum = 0;
  for (int i = 1; i <= 5; i++) sum += tex2D(picture, t + i);
  return sum;
}
