RWStructuredBuffer<uint> free;
RWStructuredBuffer<uint> placed : register(u0);
[numthreads(1, 1, 1)] void main() { placed[0] = free[0] + 1; }
