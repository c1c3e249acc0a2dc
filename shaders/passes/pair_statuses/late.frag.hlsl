// The status is first wanted after the texel has been used.
// target: ps_5_0
Texture2D picture;

float4 main(int3 at : AT) : SV_Target {
    uint status;
    float4 doubled = 2 * picture.Load(at, 0, status);
    return CheckAccessFullyMapped(status) ? doubled : 0;
}
