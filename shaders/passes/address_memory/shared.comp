// A lane of shared memory, and the length of a buffer.
// target: cs_5_0
// buffer: 1
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B { int n; uint words[]; };
shared uvec2 pairs[4];
void main() { pairs[n].y = uint(words.length()); words[n] = pairs[n].y; }
