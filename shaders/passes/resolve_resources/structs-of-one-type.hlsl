struct Holder { RWStructuredBuffer<int> data; };
Holder from, to;
[numthreads(1, 1, 1)] void main() { to.data[0] = from.data[0]; }
