// Both sides write the output, and the dot product goes to each of its lanes.
// target: ps_5_0
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
layout(binding = 0) uniform sampler2D t;
void main() { if (v.x > 0.5) o = textureLod(t, v.xy, 0.0); else o = vec4(dot(v, v)); }
