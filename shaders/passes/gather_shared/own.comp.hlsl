// Two arrays become one, in which each thread has three words.
// target: cs_4_0
RWStructuredBuffer<uint> results;
groupshared uint a[4];
groupshared uint2 b[4];
[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex) {
    a[i] = i;
    b[i] = uint2(i * 3, 5);
    GroupMemoryBarrierWithGroupSync();
    results[i] = a[3 - i] + b[i ^ 1].x;
}
