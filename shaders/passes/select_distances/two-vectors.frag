// target: ps_5_0
#version 450
in float gl_ClipDistance[6];
layout(location = 0) flat in uint which;
layout(location = 0) out float nearest;
void main() { nearest = gl_ClipDistance[which % 6u]; }
