RWByteAddressBuffer one, other;
[numthreads(1, 1, 1)] void main() {
    RWByteAddressBuffer chosen = one;
    if (one.Load(0) & 1) chosen = other;
    chosen.Store(4, 7);
}
