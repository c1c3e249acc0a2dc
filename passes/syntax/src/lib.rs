//! The preprocessor and the parsers of GLSL and HLSL.
