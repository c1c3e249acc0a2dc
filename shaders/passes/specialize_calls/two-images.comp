#version 450
layout(binding = 0, r32f) uniform image2D one;
layout(binding = 1, rgba8) uniform image2D layers[2];
void fill(writeonly image2D target, float value) { imageStore(target, ivec2(0), vec4(value)); }
void main() { fill(one, 1.0); fill(layers[1], 0.0); fill(layers[0], 1.0); }
