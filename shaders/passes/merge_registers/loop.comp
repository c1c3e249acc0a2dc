// Each round works in place, but the swap still needs its moves.
// target: cs_5_0
// buffer: 3 1 2
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B { uint w[]; };
void main() { uint a = w[1], b = w[2]; for (uint i = w[0] & 7u; i > 0u; i--) { uint t = a; a = b; b = t * 3u + b; } w[0] = a; w[1] = b; }
