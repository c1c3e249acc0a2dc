//! The passes that spell out what GLSL and HLSL leave implicit, one to a file.

mod assign_bindings;
mod assign_locations;
mod borrow_arrays;
mod calls;
mod clamp_nans;
mod combine_samplers;
mod connect_semantics;
mod expand_raw_accesses;
mod gather_globals;
mod invert_y;
mod link;
mod lower_methods;
mod pair_samplers;
mod resolve_resources;
mod scalars;
mod sequence_hull_phases;
mod specialize_calls;

pub use assign_bindings::{assign_glsl_bindings, assign_hlsl_bindings};
pub use assign_locations::assign_locations;
pub use borrow_arrays::BorrowArrays;
pub use clamp_nans::ClampNans;
pub use combine_samplers::CombineSamplers;
pub use connect_semantics::ConnectSemantics;
pub use expand_raw_accesses::ExpandRawAccesses;
pub use gather_globals::GatherGlobals;
pub use invert_y::InvertY;
pub use link::link;
pub use lower_methods::LowerMethods;
pub use pair_samplers::PairSamplers;
pub use resolve_resources::ResolveResources;
pub use sequence_hull_phases::SequenceHullPhases;
pub use specialize_calls::SpecializeCalls;
