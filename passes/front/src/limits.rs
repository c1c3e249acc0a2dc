//! The limits of the front ends. Each refusal names the limit that it met.

/// One more than the highest location of an input or an output.
pub const MAX_LOCATIONS: u32 = 4096;

/// The most clip distances, and the most cull distances.
pub const MAX_DISTANCES: u32 = 8;

/// The vertices of a patch that a tessellation stage can read.
pub const MAX_PATCH_VERTICES: u32 = 32;

/// The most components that a cast makes from one scalar.
pub const MAX_BROADCAST: u64 = 1 << 20;

/// The most bytes of one type in a buffer.
pub const MAX_BUFFER_BYTES: u64 = 1 << 30;

/// The most overloads of one function.
pub const MAX_OVERLOADS: usize = 1024;

/// Through how many calls the format of a storage image reaches a parameter.
pub const MAX_IMAGE_CALL_DEPTH: usize = 14;
