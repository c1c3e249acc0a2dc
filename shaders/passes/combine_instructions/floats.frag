// A step becomes a choice, constants meet, and a length leaves its dot product.
// target: ps_5_0
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
void main() { o = vec4(v.x * step(0.0, v.y), v.z * 3.0 / 4.0, dot(normalize(v.xyz), v.wzy), pow(v.w, 3.0)); }
