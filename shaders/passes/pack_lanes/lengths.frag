// The second dot product moves up, so that one instruction takes both roots.
// target: ps_5_0
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
void main() { o = vec4(normalize(v.xy), 0, 0) + normalize(v); }
