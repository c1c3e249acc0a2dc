// Each product goes straight to its lane of the output.
// target: ps_5_0
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
void main() { o = vec4(dot(v, v), dot(v, v.yxwz), v.xy); }
