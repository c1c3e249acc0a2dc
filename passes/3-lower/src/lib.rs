//! The lowerings, one to a file. Each is generic over its target, so pipelines share them.

mod build_ssa;
mod derefs_to_offsets;
mod desugar;
mod flatten_interface;
mod inline;
mod lower_jumps;
mod lower_returns;
mod lower_switches;
mod opengl;
mod pack_distances;
mod pass_by_value;
mod remove_array_values;
mod remove_vector_indexing;
mod resolve_views;
mod split_matrices;
mod split_structs;
mod support;
mod unpack_distances;

pub use build_ssa::BuildSsa;
pub use derefs_to_offsets::DerefsToOffsets;
pub use desugar::*;
pub use flatten_interface::FlattenInterface;
pub use inline::{Inline, InlineSome};
pub use lower_jumps::LowerJumps;
pub use lower_returns::LowerReturns;
pub use lower_switches::LowerSwitches;
pub use opengl::*;
pub use pack_distances::PackDistances;
pub use pass_by_value::PassByValue;
pub use remove_array_values::RemoveArrayValues;
pub use remove_vector_indexing::RemoveVectorIndexing;
pub use resolve_views::ResolveViews;
pub use split_matrices::SplitMatrices;
pub use split_structs::SplitStructs;
pub use unpack_distances::UnpackDistances;
