// target: ps_5_0
// A register that the source names is taken first, and a texture that is not used gets none.
Texture2D first, unused;
Texture2D placed : register(t0);
SamplerState plain;
float4 main(float2 uv : TEXCOORD) : SV_Target {
    return first.Sample(plain, uv) + placed.Sample(plain, uv);
}
