RWStructuredBuffer<uint> one, other;
[numthreads(2, 1, 1)] void main(uint id : SV_GroupIndex) {
    RWStructuredBuffer<uint> both[2] = { one, other };
    both[id][id] = 5;
}
