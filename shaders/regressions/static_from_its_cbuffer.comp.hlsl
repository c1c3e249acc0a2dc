// A static in a `cbuffer` may size a later member, or be computed from an earlier one.
// uniform: 1.0 2.0 3.0 4.0 5.0 6.0 7.0 8.0 9.0
// buffer: 5
// expect: 5 6 18
cbuffer Cascades {
    static const uint ROWS = 2;
    float4 rows[ROWS];
    static const float depths[8] = (float[8])rows;
    float scale;
    static float doubled = depths[1] * scale;
};
RWStructuredBuffer<uint> words;

[numthreads(1, 1, 1)]
void main() {
    words[1] = depths[words[0]];
    words[2] = doubled;
}
