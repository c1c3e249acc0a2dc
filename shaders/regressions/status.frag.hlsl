// A status whose value is known before the call is still an output.
Texture2DMS<float4> colours;

float4 main(float4 position : SV_Position) : SV_Target {
    uint status = 0;
    return colours.Load(position.xy, 1, int2(0, 0), status);
}
