//! The sets of scalars that the rows of a table apply to.

use crate::Scalar::{self, *};

/// Every scalar of one word. The sets that follow are of such scalars too, until those named in the plural.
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

/// Every scalar but `Bf16`, which has no arithmetic.
pub const SCALARS: &[Scalar] = &[Bool, I32, U32, F32, F64, F16, I8, U8, I16, U16, I64, U64];
/// Integers and floats of any size.
pub const NUMBERS: &[Scalar] = &[I32, U32, F32, F64, F16, I8, U8, I16, U16, I64, U64];
/// Those of any size that can be negative.
pub const SIGNED_NUMBERS: &[Scalar] = &[I32, F32, F64, F16, I8, I16, I64];
/// Integers of any size.
pub const INTEGERS: &[Scalar] = &[I32, U32, I8, U8, I16, U16, I64, U64];
/// Floats of any size.
pub const FLOATS: &[Scalar] = &[F32, F64, F16];
/// Floats of up to 32 bits.
pub const SHORT_FLOATS: &[Scalar] = &[F32, F16];
/// Bools, and integers of any size.
pub const LOGICAL: &[Scalar] = &[Bool, I32, U32, I8, U8, I16, U16, I64, U64];
