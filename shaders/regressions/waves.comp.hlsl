// Every kind of wave intrinsic, on scalars, vectors and matrices.
RWStructuredBuffer<float4> data;

[numthreads(4, 1, 1)]
void main(uint id : SV_GroupIndex) {
    float4 v = data[id];
    float4 sum = WaveActiveSum(v) + WavePrefixProduct(v.x) + WaveActiveMax((float2x2)v)._12 + WaveActiveBitXor(id);
    sum += WaveReadLaneFirst(v) + WaveReadLaneAt(v, WaveGetLaneCount() - 1) + WaveGetLaneIndex();
    sum += QuadReadAcrossX(v) + QuadReadLaneAt(v, 1);
    sum += WaveActiveAllEqual(v) + WaveActiveBallot(v.x > 0) + WavePrefixCountBits(v.y > 0);
    if (WaveIsFirstLane() && WaveActiveAnyTrue(v.z > 0))
        data[id] = sum;
}
