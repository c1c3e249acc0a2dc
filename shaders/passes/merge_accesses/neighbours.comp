// One read and one write serve three words, and the word just written is not read again.
// target: cs_5_0
// buffer: 1 2 3 4 5
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B { uint w[]; };
void main() { uint a = w[0], b = w[1], c = w[2]; w[2] = a; w[1] = b + 1u; w[3] = c; w[4] = w[1] * 3u; }
