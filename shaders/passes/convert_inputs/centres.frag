#version 150
layout(pixel_center_integer) in vec4 gl_FragCoord;
out vec4 color;
void main() { color = gl_FragCoord; }
