// refused: doubles are not supported on Direct3D
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B { int n; uint words[]; };
void main() { n = int(double(n) * 1.5lf); }
