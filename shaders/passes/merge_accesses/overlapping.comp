// The computed index may be any of the words, so nothing moves past it.
// target: cs_5_0
// buffer: 1 2 3 4
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B { uint w[]; };
void main() { uint a = w[0], b = w[1]; w[2] = b; w[a & 3u] = 9u; w[3] = w[1] + w[2]; }
