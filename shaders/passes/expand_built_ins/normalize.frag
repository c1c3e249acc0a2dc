// A function and a lane at a run-time index.
// target: ps_5_0
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
void main() { o = normalize(v) * v[int(v.x) & 3]; }
