#version 430
layout(binding = 0) uniform sampler2D maps[2][3];
layout(location = 0) flat in int row;
layout(location = 0) out vec4 color;
vec4 last(sampler2D some[3]) { return texture(some[2], vec2(0.5)); }
void main() { color = last(maps[row & 1]) + texture(maps[1][0], vec2(0.25)); }
