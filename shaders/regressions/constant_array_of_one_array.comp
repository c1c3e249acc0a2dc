// glslang folds this to 0.
// expect: 0x3f000000 0 0 0
#version 450
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Storage { uint b1; };
void main() {
  b1 = floatBitsToUint(mat2x3[1][2](mat2x3[2](mat2x3(vec3(0.0, 0.0, 0.0), vec3(0.0, 0.0, 0.0)), mat2x3(vec3(0.0, 0.0, 0.0), vec3(0.0, 0.0, 0.0))))[0][1][0][0] + 0.5);
}
