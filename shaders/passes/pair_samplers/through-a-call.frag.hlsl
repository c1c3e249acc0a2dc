sampler old;
float4 flat(sampler given, float2 uv) { return tex2D(given, uv); }
float4 main(float2 uv : UV) : SV_Target { return flat(old, uv); }
