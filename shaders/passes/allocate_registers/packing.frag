// A pair and two scalars share one register.
// target: ps_5_0
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
void main() { vec2 a = sin(v.xy); float b = cos(v.z), c = sqrt(v.w * v.w); o = a.xyxy * (b + c); }
