// Only the loop that computes an offset is unrolled, though it has a `continue`.
Texture2D picture;
SamplerState linearly;

float4 main(float2 at : AT) : SV_Target {
    float4 sum = 0;
    for (int round = 0; round < 100; round++)
        for (int x = -1; x < 1; x++) {
            if (at.x > x + 1) continue;
            sum += picture.SampleLevel(linearly, at, 1, int2(x, 0));
        }
    return sum;
}
