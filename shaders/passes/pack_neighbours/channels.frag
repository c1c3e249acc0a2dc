// The same work on each channel is done on the vector.
// target: ps_5_0
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
float curve(float x) { return floor(x * 3.0); }
void main() { o = vec4(curve(v.x), curve(v.y), curve(v.z), 1); }
