// Interpolating parts of a parameter that also has a built-in input and an integer.
struct Pixel { float4 position : SV_Position; float2 pair[2] : PAIR; float2x2 turn : TURN; int id : ID; };

float4 main(Pixel pixel, float4 colour : COLOR) : SV_Target {
    float2 sum = EvaluateAttributeAtSample(pixel.pair[1], pixel.id) + EvaluateAttributeCentroid(pixel.turn)[1];
    return EvaluateAttributeSnapped(colour, int2(1, -2)) + sum.xyxy + pixel.position;
}
