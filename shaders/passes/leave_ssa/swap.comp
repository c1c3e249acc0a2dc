// The loop swaps two values, so one must be copied aside.
// target: cs_5_0
// buffer: 3 5 8
// expect: 3 8 5
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B { int n; uint words[]; };
void main() {
  uint a = words[0], b = words[1];
  for (int i = 0; i < n; i++) { uint t = a; a = b; b = t; }
  words[0] = a; words[1] = b;
}
