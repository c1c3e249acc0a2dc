// An output is read and written again.
// target: ps_5_0
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
void main() { o = v; if (v.x > 0.5) o *= 2.0; }
