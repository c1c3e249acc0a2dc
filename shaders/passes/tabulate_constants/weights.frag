// No instruction fills the array.
// target: ps_4_0
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
const vec2 weights[4] = vec2[](vec2(1, 2), vec2(3, 4), vec2(5, 6), vec2(7, 8));
void main() { o = weights[int(abs(v.x)) & 3].xyxy; }
