//! Three lowerings that use only the public API. Each file has an IR, a pass into it and its property.

pub mod long_division;
pub mod scalarize;
pub mod signs;
