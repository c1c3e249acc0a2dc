// refused: not supported on Direct3D
#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 1) in;
void main() { debugPrintfEXT("%u", gl_LocalInvocationIndex); }
