//! Generators of well-typed shaders.
