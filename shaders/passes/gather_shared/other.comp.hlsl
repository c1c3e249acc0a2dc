// refused: a thread writes only its own element of shared memory
// target: cs_4_0
RWStructuredBuffer<uint> results;
groupshared uint a[4];
[numthreads(4, 1, 1)]
void main(uint i : SV_GroupIndex) {
    a[3 - i] = i;
    GroupMemoryBarrierWithGroupSync();
    results[i] = a[i];
}
