//! The types of values, and the types that only describe memory.

mod cooperative;
pub mod kind;
mod layout;
mod length;
mod memory;
mod opaque;
mod scalars;
mod spec;
mod values;

pub use cooperative::{CooperativeMatrix, MatrixUse};
pub use layout::*;
pub use length::Length;
pub(crate) use memory::is_laid_out;
pub use memory::{
    Descriptors, Member, NestedDescriptors, Record, Sequence, StoredMatrix, StoredVector,
};
pub use opaque::{
    AccelerationStructure, Dimension, Format, Image, RayQueryState, SampledImage, Sampler,
};
pub use scalars::*;
pub use spec::Spec;
pub use values::{Array, Matrix, Numeric, Struct, StructField};
