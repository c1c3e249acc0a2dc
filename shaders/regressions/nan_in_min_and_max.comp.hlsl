// HLSL's `min`, `max` and `clamp` give the operand that is not a NaN.
// buffer: 0x7fc00000
// expect: _ 2.0 2.0 3.0 3.0 4.0
RWStructuredBuffer<float> words;

[numthreads(1, 1, 1)]
void main() {
    float nan = words[0];
    words[1] = min(nan, 2);
    words[2] = min(2, nan);
    words[3] = max(nan, 3);
    words[4] = max(3, nan);
    words[5] = clamp(nan, 4, 5);
}
