//! The types of values, and the types that only describe memory.

mod length;
mod memory;
mod opaque;
mod values;

pub use length::{Length, Spec};
pub(crate) use memory::is_laid_out;
pub use memory::{Descriptors, Member, NestedDescriptors, Record, Sequence, StoredMatrix};
pub use opaque::{Dimension, Format, Image, SampledImage, Sampler};
pub use values::{Array, Matrix, Numeric, Scalar, Struct, StructField};
