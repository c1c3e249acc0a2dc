// Too long for `flatten_branches`, and still shorter with no branch.
// target: ps_5_0
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
void main() { if (v.x > 0.5) o = sqrt(abs(v)) * v.yzwx + floor(v.wzyx) * fract(v) - ceil(v.xxyy); else o = v * 12.0; }
