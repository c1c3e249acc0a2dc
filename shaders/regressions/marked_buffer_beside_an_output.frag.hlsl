// The index that stands for `words` keeps its mark in a call that has an output.
StructuredBuffer<uint> buffers[4];

uint next(StructuredBuffer<uint> words, inout uint at) { return words[at++]; }

uint main(uint which : WHICH) : SV_Target {
    uint at = 0;
    StructuredBuffer<uint> words = buffers[NonUniformResourceIndex(which & 3)];
    return next(words, at) + next(words, at) + words[at];
}
