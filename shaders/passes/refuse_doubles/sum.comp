// refused: `i64` is not supported on Direct3D
#version 450
#extension GL_ARB_gpu_shader_int64 : require
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer B { int n; uint words[]; };
void main() { n = int(int64_t(n) * n >> 32); }
