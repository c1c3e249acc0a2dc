// A product in a sum, a field that is taken out, and one that is put in.
// target: cs_5_0
// buffer: 1234567 89 0
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B { uint w[]; };
void main() { uint a = w[0], b = w[1]; w[0] = a * b + 7u; w[1] = a >> 4 & 63u; w[2] = b & ~0xf0u | (a & 15u) << 4; }
