// refused: atomics need shader model 5
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B { int n; uint words[]; };
void main() { atomicAdd(n, 1); }
