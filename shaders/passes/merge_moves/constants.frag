// The constants on both sides of the lanes between take one move.
// target: ps_5_0
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
void main() { o = vec4(1, v.xy, 0); }
