#version 450
layout(binding = 0) buffer B { uint w[4]; };
layout(binding = 1) uniform U { uint table[4]; };
uint first(uint a[4]) { return a[0]; }
uint late(uint a[4]) { w[0] = 9u; return a[0]; }
uint changed(uint a[4]) { a[0]++; return a[0]; }
void main() { w[1] = first(table); w[2] = late(w); w[3] = changed(table); }
