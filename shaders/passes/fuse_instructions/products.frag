// Products of the lanes of two registers are one dot product, and the others a chain that starts from the last term.
// target: ps_5_0
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
void main() { o = vec4(v.x * v.z + v.y * v.w, v.xyz * v.w + v.yzx * 3.0 + v.zxy); }
