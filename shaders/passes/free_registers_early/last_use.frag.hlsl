// The last dot product frees `c`, so it moves up past the samples.
// target: ps_3_0
sampler s; float4 k, m;
float4 main(float4 t : TEXCOORD) : COLOR {
  float4 c = t * t;
  float4 sampled = tex2D(s, tex2D(s, dot(c, m)).xy);
  return sampled * dot(c, k);
}
