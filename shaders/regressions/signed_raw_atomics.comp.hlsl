// The operand's type says whether the words of a raw buffer compare with a sign.
// buffer: 5 5 -5 -5
// expect: -1 5 3 -5
RWByteAddressBuffer words;

[numthreads(1, 1, 1)]
void main() {
    int low = -1, high = 3;
    words.InterlockedMin(0, low);
    words.InterlockedMin(4, (uint)low);
    words.InterlockedMax(8, high);
    words.InterlockedMax(12, (uint)high);
}
