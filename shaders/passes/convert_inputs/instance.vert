#version 140
void main() { gl_Position = vec4(gl_InstanceID); }
