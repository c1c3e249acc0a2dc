#version 450
out mat2 wide;
layout(location = 1) out vec4 named;
out float narrow;
void main() { wide = mat2(1); named = vec4(2); narrow = 3; }
