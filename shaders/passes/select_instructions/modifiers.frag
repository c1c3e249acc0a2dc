// Three operations are one instruction, and so is the branch.
// target: ps_5_0
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
void main() { if (v.x <= 0.25) discard; o = clamp(v - abs(v.yzwx), 0.0, 1.0); }
