//! The limits of the front ends. Each refusal names the limit that it met.

/// One more than the highest location of an input or an output.
pub const MAX_LOCATIONS: u32 = nanoshade_language_ir::LOCATION_LIMIT;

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

/// The most files in one linked program.
pub const MAX_LINKED_FILES: usize = 256;

/// The most colour attachments.
pub const MAX_DRAW_BUFFERS: u32 = 8;

/// The most vertices that one invocation of a geometry shader emits.
pub const MAX_EMITTED_VERTICES: u32 = 1024;

/// The most invocations of a geometry shader for one primitive.
pub const MAX_GEOMETRY_INVOCATIONS: u32 = 127;

/// The most invocations of a workgroup, along one axis.
pub const MAX_LOCAL_SIZE: u32 = 65_535;

/// The most images and samplers in one struct, counting an array as one.
pub const MAX_STRUCT_OBJECTS: usize = 1024;

/// The most components of an HLSL aggregate that is handled one component at a time: one that holds
/// resources, is assigned to through a cast, or is an input or an output under a shader model.
pub const MAX_PIECES: u64 = 4096;

/// How many instances of templates in a row may each ask for the next.
pub const MAX_INSTANTIATION_DEPTH: u32 = 256;

/// The most instances of all templates, counting those that are only tried.
pub const MAX_INSTANTIATIONS: usize = 65_536;

/// The most specialisations of one template.
pub const MAX_SPECIALIZATIONS: usize = 1024;

/// The most namespaces that `using` opens at once.
pub const MAX_USINGS: usize = 256;
