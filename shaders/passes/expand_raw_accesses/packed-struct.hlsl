RWByteAddressBuffer b;
struct Item { float weight; uint2 cell; };
[numthreads(1, 1, 1)] void main() { b.Store<Item>(sizeof(Item), b.Load<Item>(0)); }
