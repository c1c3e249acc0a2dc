//! Every operation on scalars and vectors: its name, types and meaning, in one row.
//! What an operation does with doubles is in `doubles`.

use super::Meaning::{self, Floats, Lanes, Whole};
use super::Operand::{Integers, Just, Lane, Like, Same, Three};
use super::Signature;
use super::functions::*;
use super::scalar_sets::*;
use crate::Scalar::{Bool, F32, F64, I32, U32};
use nanopass::Field;

macro_rules! ops {
    ($($(#[$doc:meta])* $name:ident: $scalars:expr, [$($operand:expr),*] => $result:expr, $meaning:expr;)*) => {
        /// An operation on scalars and vectors. Unless a row says more, it means what GLSL's does.
        #[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $(
                $(#[$doc])*
                #[doc = concat!("Its signature is `", stringify!([$($operand),*] => $result), "`.")]
                $name,
            )*
        }

        impl Op {
            /// Every operation.
            pub const ALL: &[Op] = &[$(Op::$name),*];

            /// Its types.
            pub fn signature(self) -> Signature {
                match self { $(Op::$name => Signature { scalars: $scalars, operands: &[$($operand),*], result: $result },)* }
            }

            pub(super) fn meaning(self) -> Meaning {
                match self { $(Op::$name => $meaning,)* }
            }
        }
    };
}

ops! {
    Neg: WIDE_NUMBER, [Same] => Same, Lanes(|s, [a, ..]| Some(if s == F32 { a ^ 1 << 31 } else { a.wrapping_neg() }));
    Add: WIDE_NUMBER, [Same, Same] => Same, Lanes(|s, x| arithmetic(s, x, |a, b| a + b, |a, b| a.checked_add(b)));
    Sub: WIDE_NUMBER, [Same, Same] => Same, Lanes(|s, x| arithmetic(s, x, |a, b| a - b, |a, b| a.checked_sub(b)));
    Mul: WIDE_NUMBER, [Same, Same] => Same, Lanes(|s, x| arithmetic(s, x, |a, b| a * b, |a, b| Some(a.wrapping_mul(b))));
    Div: WIDE_NUMBER, [Same, Same] => Same, Lanes(|s, x| arithmetic(s, x, |a, b| a / b, |a, b| Some(a / divisor(a, b)?)));
    /// The remainder, with the sign of the dividend.
    Rem: NUMBER, [Same, Same] => Same, Lanes(|s, x| arithmetic(s, x, |a, b| a % b, |a, b| Some(a % divisor(a, b)?)));
    /// The remainder, with the sign of the divisor.
    Mod: WIDE_FLOAT, [Same, Same] => Same, Floats(|a, b, _| a - b * (a / b).floor());
    /// The upper half of a 64-bit product.
    MulHigh: INTEGER, [Same, Same] => Same, Lanes(|s, [a, b, ..]| Some((wide(s, a).wrapping_mul(wide(s, b)) >> 32) as u32));

    Not: BITS, [Same] => Same, Lanes(|s, [a, ..]| Some(if s == Bool { a ^ 1 } else { !a }));
    And: BITS, [Same, Same] => Same, Lanes(|_, [a, b, ..]| Some(a & b));
    Or: BITS, [Same, Same] => Same, Lanes(|_, [a, b, ..]| Some(a | b));
    Xor: BITS, [Same, Same] => Same, Lanes(|_, [a, b, ..]| Some(a ^ b));
    /// Undefined for a count of 32 or more.
    Shl: INTEGER, [Same, Integers] => Same, Lanes(|_, [a, b, ..]| a.checked_shl(b));
    /// Undefined for a count of 32 or more.
    Shr: INTEGER, [Same, Integers] => Same, Lanes(|s, [a, b, ..]| (b < 32).then(|| (wide(s, a) >> b) as u32));

    Eq: WIDE_ANY, [Same, Same] => Like(Bool), Lanes(|s, x| compare(s, x, |a, b| a == b));
    Ne: WIDE_ANY, [Same, Same] => Like(Bool), Lanes(|s, x| compare(s, x, |a, b| a != b));
    Lt: WIDE_NUMBER, [Same, Same] => Like(Bool), Lanes(|s, x| compare(s, x, |a, b| a < b));
    Le: WIDE_NUMBER, [Same, Same] => Like(Bool), Lanes(|s, x| compare(s, x, |a, b| a <= b));
    Gt: WIDE_NUMBER, [Same, Same] => Like(Bool), Lanes(|s, x| compare(s, x, |a, b| a > b));
    Ge: WIDE_NUMBER, [Same, Same] => Like(Bool), Lanes(|s, x| compare(s, x, |a, b| a >= b));
    IsNan: WIDE_FLOAT, [Same] => Like(Bool), Lanes(|_, [a, ..]| Some(f32::from_bits(a).is_nan().into()));
    IsInf: WIDE_FLOAT, [Same] => Like(Bool), Lanes(|_, [a, ..]| Some(f32::from_bits(a).is_infinite().into()));
    Any: BOOL, [Same] => Lane, Whole(|x| one(x[0].contains(&1).into()));
    All: BOOL, [Same] => Lane, Whole(|x| one((!x[0].contains(&0)).into()));

    Abs: WIDE_SIGNED, [Same] => Same, Lanes(|s, x| arithmetic(s, x, |a, _| a.abs(), |a, _| Some(a.abs())));
    Sign: WIDE_SIGNED, [Same] => Same, Lanes(|s, x| arithmetic(s, x, |a, _| sign(a), |a, _| Some(a.signum())));
    Min: WIDE_NUMBER, [Same, Same] => Same, Lanes(|s, [a, b, ..]| Some(min(s, a, b)));
    Max: WIDE_NUMBER, [Same, Same] => Same, Lanes(|s, [a, b, ..]| Some(max(s, a, b)));
    Clamp: WIDE_NUMBER, [Same, Same, Same] => Same, Lanes(|s, [a, low, high, _]| Some(min(s, max(s, a, low), high)));
    /// The lesser, or the one that is not a NaN.
    NMin: WIDE_FLOAT, [Same, Same] => Same, Floats(|a, b, _| min_number(a, b));
    /// The greater, or the one that is not a NaN.
    NMax: WIDE_FLOAT, [Same, Same] => Same, Floats(|a, b, _| max_number(a, b));
    /// `NMax` with the second operand, and then `NMin` with the third.
    NClamp: WIDE_FLOAT, [Same, Same, Same] => Same, Floats(|a, low, high| min_number(max_number(a, low), high));
    /// A clamp to 0..1 that turns NaN into 0.
    Saturate: FLOAT, [Same] => Same, Floats(|a, _, _| saturate(a));
    Floor: WIDE_FLOAT, [Same] => Same, Floats(|a, _, _| a.floor());
    Ceil: WIDE_FLOAT, [Same] => Same, Floats(|a, _, _| a.ceil());
    Trunc: WIDE_FLOAT, [Same] => Same, Floats(|a, _, _| a.trunc());
    /// To the nearest whole number, and a half to the even one.
    Round: WIDE_FLOAT, [Same] => Same, Floats(|a, _, _| a.round_ties_even());
    Fract: WIDE_FLOAT, [Same] => Same, Floats(|a, _, _| a - a.floor());
    Mix: WIDE_FLOAT, [Same, Same, Same] => Same, Floats(|a, b, t| a * (1.0 - t) + b * t);
    Step: WIDE_FLOAT, [Same, Same] => Same, Floats(|edge, a, _| if a < edge { 0.0 } else { 1.0 });
    SmoothStep: WIDE_FLOAT, [Same, Same, Same] => Same, Floats(smooth_step);
    Fma: WIDE_FLOAT, [Same, Same, Same] => Same, Floats(f32::mul_add);
    Ldexp: WIDE_FLOAT, [Same, Like(I32)] => Same, Lanes(|_, [a, power, ..]| ldexp(a, power as i32));
    /// The result of `frexp`.
    Significand: WIDE_FLOAT, [Same] => Same, Lanes(|_, [a, ..]| Some(frexp(a)?.0));
    /// The output argument of `frexp`.
    Exponent: WIDE_FLOAT, [Same] => Like(I32), Lanes(|_, [a, ..]| Some(frexp(a)?.1 as u32));

    Sqrt: WIDE_FLOAT, [Same] => Same, Floats(|a, _, _| a.sqrt());
    InverseSqrt: WIDE_FLOAT, [Same] => Same, Floats(|a, _, _| a.sqrt().recip());
    Pow: FLOAT, [Same, Same] => Same, Floats(|a, b, _| libm::powf(a, b));
    Exp: FLOAT, [Same] => Same, Floats(|a, _, _| libm::expf(a));
    Exp2: FLOAT, [Same] => Same, Floats(|a, _, _| libm::exp2f(a));
    Log: FLOAT, [Same] => Same, Floats(|a, _, _| libm::logf(a));
    Log2: FLOAT, [Same] => Same, Floats(|a, _, _| libm::log2f(a));
    Radians: FLOAT, [Same] => Same, Floats(|a, _, _| a.to_radians());
    Degrees: FLOAT, [Same] => Same, Floats(|a, _, _| a.to_degrees());
    Sin: FLOAT, [Same] => Same, Floats(|a, _, _| libm::sinf(a));
    Cos: FLOAT, [Same] => Same, Floats(|a, _, _| libm::cosf(a));
    Tan: FLOAT, [Same] => Same, Floats(|a, _, _| libm::tanf(a));
    Asin: FLOAT, [Same] => Same, Floats(|a, _, _| libm::asinf(a));
    Acos: FLOAT, [Same] => Same, Floats(|a, _, _| libm::acosf(a));
    Atan: FLOAT, [Same] => Same, Floats(|a, _, _| libm::atanf(a));
    Atan2: FLOAT, [Same, Same] => Same, Floats(|y, x, _| libm::atan2f(y, x));
    Sinh: FLOAT, [Same] => Same, Floats(|a, _, _| libm::sinhf(a));
    Cosh: FLOAT, [Same] => Same, Floats(|a, _, _| libm::coshf(a));
    Tanh: FLOAT, [Same] => Same, Floats(|a, _, _| libm::tanhf(a));
    Asinh: FLOAT, [Same] => Same, Floats(|a, _, _| libm::asinhf(a));
    Acosh: FLOAT, [Same] => Same, Floats(|a, _, _| libm::acoshf(a));
    Atanh: FLOAT, [Same] => Same, Floats(|a, _, _| libm::atanhf(a));

    /// The products, added from the first lane to the last.
    Dot: WIDE_FLOAT, [Same, Same] => Lane, Whole(|x| one(dot(&x[0], &x[1]).to_bits()));
    Length: WIDE_FLOAT, [Same] => Lane, Whole(|x| one(length(&x[0]).to_bits()));
    Distance: WIDE_FLOAT, [Same, Same] => Lane, Whole(|x| one(length(&zip(&x[0], &x[1], |a, b| a - b)).to_bits()));
    Normalize: WIDE_FLOAT, [Same] => Same, Whole(|x| zip(&x[0], &x[0], |a, _| a / length(&x[0])));
    Cross: WIDE_FLOAT, [Three, Same] => Same, Whole(|x| cross(&x[0], &x[1]));
    FaceForward: WIDE_FLOAT, [Same, Same, Same] => Same, Whole(|x| zip(&x[0], &x[0], |n, _| if dot(&x[2], &x[1]) < 0.0 { n } else { -n }));
    Reflect: WIDE_FLOAT, [Same, Same] => Same, Whole(|x| zip(&x[0], &x[1], |i, n| i - 2.0 * dot(&x[1], &x[0]) * n));
    Refract: WIDE_FLOAT, [Same, Same, Lane] => Same, Whole(|x| refract(&x[0], &x[1], f32::from_bits(x[2][0])));

    BitCount: INTEGER, [Same] => Like(I32), Lanes(|_, [a, ..]| Some(a.count_ones()));
    BitReverse: INTEGER, [Same] => Same, Lanes(|_, [a, ..]| Some(a.reverse_bits()));
    FindLsb: INTEGER, [Same] => Like(I32), Lanes(|_, [a, ..]| Some(if a == 0 { !0 } else { a.trailing_zeros() }));
    FindMsb: INTEGER, [Same] => Like(I32), Lanes(|s, [a, ..]| Some((if wide(s, a) < 0 { !a } else { a }).checked_ilog2().unwrap_or(!0)));
    BitfieldExtract: INTEGER, [Same, Just(I32, 1), Just(I32, 1)] => Same, Lanes(bitfield_extract);
    BitfieldInsert: INTEGER, [Same, Same, Just(I32, 1), Just(I32, 1)] => Same, Lanes(bitfield_insert);

    PackHalf2x16: FLOAT, [Just(F32, 2)] => Just(U32, 1), Whole(|x| pack(&x[0], |a, _| half::f16::from_f32(a).to_bits().into()));
    PackUnorm2x16: FLOAT, [Just(F32, 2)] => Just(U32, 1), Whole(|x| pack(&x[0], to_unorm));
    PackSnorm2x16: FLOAT, [Just(F32, 2)] => Just(U32, 1), Whole(|x| pack(&x[0], to_snorm));
    PackUnorm4x8: FLOAT, [Just(F32, 4)] => Just(U32, 1), Whole(|x| pack(&x[0], to_unorm));
    PackSnorm4x8: FLOAT, [Just(F32, 4)] => Just(U32, 1), Whole(|x| pack(&x[0], to_snorm));
    PackDouble2x32: &[U32], [Just(U32, 2)] => Just(F64, 1), Whole(|x| x[0].clone());
    UnpackDouble2x32: &[F64], [Lane] => Just(U32, 2), Whole(|x| x[0].clone());
    UnpackHalf2x16: &[U32], [Lane] => Just(F32, 2), Whole(|x| unpack(x[0][0], 2, |a, _| half::f16::from_bits(a as u16).into()));
    UnpackUnorm2x16: &[U32], [Lane] => Just(F32, 2), Whole(|x| unpack(x[0][0], 2, from_unorm));
    UnpackSnorm2x16: &[U32], [Lane] => Just(F32, 2), Whole(|x| unpack(x[0][0], 2, from_snorm));
    UnpackUnorm4x8: &[U32], [Lane] => Just(F32, 4), Whole(|x| unpack(x[0][0], 4, from_unorm));
    UnpackSnorm4x8: &[U32], [Lane] => Just(F32, 4), Whole(|x| unpack(x[0][0], 4, from_snorm));
}
