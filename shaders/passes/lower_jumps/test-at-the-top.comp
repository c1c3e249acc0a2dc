// The first branch is the only break, so it is the exit, and only the continue needs a flag.
// buffer: 3 1 0 1
// expect: 3 2 0 2
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B { int n; uint words[]; };
void main() {
  for (int i = 0; i < n; i++) { if (words[i] == 0u) continue; words[i]++; }
}
