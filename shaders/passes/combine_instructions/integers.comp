// Powers of two need no division, and a mask that clears nothing goes.
// target: cs_5_0
// buffer: 1234567 89
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B { uint w[]; };
void main() { uint a = w[0]; w[0] = a / 8u + a % 16u; w[1] = (a >> 24) & 255u; }
