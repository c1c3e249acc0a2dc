//! The GLSL and HLSL front ends.
