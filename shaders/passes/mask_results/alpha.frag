// The sample takes one component.
// target: ps_5_0
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
layout(binding = 0) uniform sampler2D t;
void main() { o = v * texture(t, v.xy).a; }
