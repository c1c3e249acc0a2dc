#version 120
uniform float scale = 2.0;
uniform bool flipped[2];
void main() { gl_Position = gl_ModelViewMatrix[3] * (flipped[1] ? -scale : scale); }
