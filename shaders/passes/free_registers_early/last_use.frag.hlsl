// The dot product is the last use of `c`, and moves up to it.
// target: ps_2_0
sampler s; float4 k;
float4 main(float4 t : TEXCOORD) : COLOR {
  float4 c = tex2D(s, t.xy);
  return tex2D(s, c.xy) * k + dot(c, k);
}
