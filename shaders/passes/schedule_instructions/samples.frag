// Each sample is added before the next is taken.
// target: ps_5_0
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
layout(binding = 0) uniform sampler2D t;
void main() { vec4 a = texture(t, v.xy), b = texture(t, v.yz), c = texture(t, v.zw); o = a + b + c; }
