// The branch needs no comparison.
// target: cs_5_0
// buffer: 0 2
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B { uint w[]; };
void main() { if (w[0] == 0u) w[1] = 7u; }
