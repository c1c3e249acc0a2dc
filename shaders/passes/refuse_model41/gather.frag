// refused: gathering texels needs shader model 4.1
#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 o;
layout(binding = 0) uniform sampler2D s;
void main() { o = textureGather(s, v.xy); }
