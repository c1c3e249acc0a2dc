//! Five passes that use only the public API. Each file has a pass, any IR that it needs, and its property.

pub mod branch_on_signs;
pub mod clamp_indices;
pub mod count_divergence;
pub mod long_division;
pub mod scalarize;
