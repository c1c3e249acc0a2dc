// Lanes of one value are an operand. Lanes of two need joining.
// target: ps_5_0
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
void main() { o = vec4(v.z, v.x, v.x, v.y) * vec4(v.w, 1.0, 2.0, 3.0); }
