// target: cs_5_0
RWStructuredBuffer<uint4> words;

[numthreads(1, 1, 1)] void main() {
    uint4 all = words[0];
    asuint(asdouble(all.y, all.z) * asdouble(all.x, all.w), all.w, all.y);
    words[0] = all;
}
