// A float with no suffix has 64 bits until it meets a type. One with `f` has 32.
// expect: 0x9999999a 0x3fb99999 0xa0000000 0x3fb99999 0x55555555 0x3fd55555 0x9999999a 0xbfb99999
RWStructuredBuffer<uint2> words;

void put(uint at, double value) { asuint(value, words[at].x, words[at].y); }

[numthreads(1, 1, 1)]
void main() {
    put(0, 0.1);
    put(1, 0.1f);
    put(2, 1.0 / 3);
    double2 pair = { 0, -0.1 };
    put(3, pair.y);
}
