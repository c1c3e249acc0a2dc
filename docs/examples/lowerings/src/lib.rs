//! Three lowerings that use only the public API. Each file has an IR, a pass into it and its property.

pub mod branch_on_signs;
pub mod long_division;
pub mod scalarize;
