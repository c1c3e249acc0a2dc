//! The sets of scalars that the rows of a table apply to.

use crate::Scalar::{self, Bool, F32, F64, I32, U32};

/// Every scalar of one word. The sets that follow are of such scalars too, until the `WIDE` ones.
pub const ANY: &[Scalar] = &[Bool, I32, U32, F32];
/// All but bools.
pub const NUMBER: &[Scalar] = &[I32, U32, F32];
/// Those that can be negative.
pub const SIGNED: &[Scalar] = &[I32, F32];
/// All but floats.
pub const BITS: &[Scalar] = &[Bool, I32, U32];
/// Both integers.
pub const INTEGER: &[Scalar] = &[I32, U32];
/// Floats alone.
pub const FLOAT: &[Scalar] = &[F32];
/// Bools alone.
pub const BOOL: &[Scalar] = &[Bool];

/// [`ANY`], and doubles.
pub const WIDE_ANY: &[Scalar] = &[Bool, I32, U32, F32, F64];
/// [`NUMBER`], and doubles.
pub const WIDE_NUMBER: &[Scalar] = &[I32, U32, F32, F64];
/// [`SIGNED`], and doubles.
pub const WIDE_SIGNED: &[Scalar] = &[I32, F32, F64];
/// Floats and doubles.
pub const WIDE_FLOAT: &[Scalar] = &[F32, F64];
