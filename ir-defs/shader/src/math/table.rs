//! Every operation on scalars and vectors: its name, types and meaning, in one row.
//!
//! The meaning of a primitive is a function of known bits. Any other is a formula, which the
//! interpreter and every pass that expands it share.

use super::Meaning::{self, Bits, Floats, Lanes, Whole};
use super::Operand::{Integers, Just, Lane, Like, Same, Three};
use super::Signature;
use super::bits::*;
use super::packing::*;
use super::scalar_sets::*;
use crate::Scalar::{Bf16, Bool, F16, F32, F64, I32, U32, U64};
use Op::*;
use nanopass::Field;
use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::f64::consts::PI;

/// A value, whatever its type.
macro_rules! value {
    ($operand:ident) => {
        nanopass::Value
    };
}

/// The case of a result's width. One lane needs nothing but the row itself.
macro_rules! width {
    (1) => {
        Self
    };
    (2) => {
        crate::Vec2
    };
    (4) => {
        crate::Vec4
    };
}

macro_rules! ops {
    ($(
        $(#[$doc:meta])*
        $name:ident: $scalars:expr,
        [$($operand:ident $(($($of:tt)*))?),*] => $result:ident $(($scalar:ident $(, $lanes:tt)?))?,
        $meaning:expr;
    )*) => {
        /// An operation on scalars and vectors. Unless a row says more, it means what GLSL's does.
        #[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $(
                $(#[$doc])*
                #[doc = concat!("Its signature is `", stringify!([$($operand $(($($of)*))?),*] => $result $(($scalar $(, $lanes)?))?), "`.")]
                $name,
            )*
        }

        impl Op {
            /// Every operation.
            pub const ALL: &[Op] = &[$(Op::$name),*];

            /// The name of its type in [`op`].
            pub fn name(self) -> &'static str {
                [$(stringify!($name)),*][self as usize]
            }

            /// Its types.
            pub fn signature(self) -> Signature {
                match self {
                    $(Op::$name => Signature {
                        scalars: $scalars,
                        operands: &[$($operand $(($($of)*))?),*],
                        result: $result $(($scalar $(, $lanes)?))?,
                    },)*
                }
            }

            pub(super) fn meaning(self) -> Meaning {
                match self { $(Op::$name => $meaning,)* }
            }
        }

        /// Each operation as a type of its own, which an IR can lack and a pass can have a rule for.
        pub mod op {
            use crate::{Math, Op, OpRow, scalar};
            use nanopass::cases::{Allows, Case, Fits, Numbered};
            use nanopass::{CaseInfo, Emit, Holds};

            $(
                #[doc = concat!("[`Op::", stringify!($name), "`] of these operands.")]
                pub struct $name($(pub value!($operand)),*);

                impl OpRow for $name {
                    const OP: Op = Op::$name;
                }

                impl Emit for $name where Self: Numbered {
                    type Form = Math;

                    #[inline]
                    fn into_form(self) -> Math {
                        Math { op: Op::$name, operands: row!(operands self $($operand)*)[..].into() }
                    }

                    #[inline]
                    fn from_form(math: Math) -> Option<Self> {
                        let mut operands = math.operands.iter().copied().filter(|_| math.op == Op::$name);
                        Some(Self($(row!(next operands $operand)),*))
                    }
                }

                impl<Cases: Allows<Self, I>, I: Holds<Math>> Fits<Cases, I> for $name
                where
                    $(Cases: Allows<scalar::$scalar, I> $(+ Allows<width!($lanes), I>)?)?
                {
                }

                impl Case for $name {
                    const INFO: &'static CaseInfo = &CaseInfo {
                        name: stringify!($name),
                        occurs: |form, _| form.to::<Math>().is_some_and(|math| math.op == Op::$name),
                    };
                }
            )*
        }
    };
}

/// Moves the operands of a row to a list, or back.
macro_rules! row {
    (next $operands:ident $operand:ident) => {
        $operands.next()?
    };
    (operands $row:ident $a:ident) => {
        [$row.0]
    };
    (operands $row:ident $a:ident $b:ident) => {
        [$row.0, $row.1]
    };
    (operands $row:ident $a:ident $b:ident $c:ident) => {
        [$row.0, $row.1, $row.2]
    };
    (operands $row:ident $a:ident $b:ident $c:ident $d:ident) => {
        [$row.0, $row.1, $row.2, $row.3]
    };
}

ops! {
    Neg: NUMBERS, [Same] => Same, Bits(|s, x| if s.is_float() { Some(x[0] ^ sign_bit(s)) } else { integers(s, x, |a, _| -a) });
    Add: NUMBERS, [Same, Same] => Same, Bits(|s, x| arithmetic(s, x, |a, b| a + b, |a, b| a + b));
    Sub: NUMBERS, [Same, Same] => Same, Bits(|s, x| arithmetic(s, x, |a, b| a - b, |a, b| a - b));
    Mul: NUMBERS, [Same, Same] => Same, Bits(|s, x| arithmetic(s, x, |a, b| a * b, i128::wrapping_mul));
    Div: NUMBERS, [Same, Same] => Same, Bits(|s, x| arithmetic(s, divisible(s, x)?, |a, b| a / b, |a, b| a / b));
    /// The remainder, with the sign of the dividend.
    Rem: NUMBERS, [Same, Same] => Same, Bits(|s, x| arithmetic(s, divisible(s, x)?, |a, b| a % b, |a, b| a % b));
    /// The remainder, with the sign of the divisor.
    Mod: FLOATS, [Same, Same] => Same, Lanes(|[a, b, ..]| a - b * (a / b).apply(Floor));
    /// The upper half of a product of twice the bits.
    MulHigh: INTEGERS, [Same, Same] => Same, Bits(|s, [a, b, _]| Some(of_integer(s, integer(s, a).wrapping_mul(integer(s, b)) >> s.bits())));

    Not: LOGICAL, [Same] => Same, Bits(|s, x| if s == Bool { Some(x[0] ^ 1) } else { integers(s, x, |a, _| !a) });
    And: LOGICAL, [Same, Same] => Same, Bits(|_, [a, b, _]| Some(a & b));
    Or: LOGICAL, [Same, Same] => Same, Bits(|_, [a, b, _]| Some(a | b));
    Xor: LOGICAL, [Same, Same] => Same, Bits(|_, [a, b, _]| Some(a ^ b));
    /// Undefined unless the count is less than the scalar's bits.
    Shl: INTEGERS, [Same, Integers] => Same, Bits(|s, x| integers(s, shiftable(s, x)?, |a, b| a << b));
    /// Undefined unless the count is less than the scalar's bits.
    Shr: INTEGERS, [Same, Integers] => Same, Bits(|s, x| integers(s, shiftable(s, x)?, |a, b| a >> b));

    Eq: SCALARS, [Same, Same] => Like(Bool), Bits(|s, x| compare(s, x, Ordering::is_eq));
    Ne: SCALARS, [Same, Same] => Like(Bool), Bits(|s, x| Some((order(s, x) != Some(Equal)).into()));
    Lt: NUMBERS, [Same, Same] => Like(Bool), Bits(|s, x| compare(s, x, Ordering::is_lt));
    Le: NUMBERS, [Same, Same] => Like(Bool), Bits(|s, x| compare(s, x, Ordering::is_le));
    Gt: NUMBERS, [Same, Same] => Like(Bool), Bits(|s, x| compare(s, x, Ordering::is_gt));
    Ge: NUMBERS, [Same, Same] => Like(Bool), Bits(|s, x| compare(s, x, Ordering::is_ge));
    IsNan: FLOATS, [Same] => Like(Bool), Lanes(|[a, ..]| a.by(Ne, a));
    IsInf: FLOATS, [Same] => Like(Bool), Lanes(|[a, ..]| a.apply(Abs).by(Eq, f64::INFINITY));
    Any: BOOL, [Same] => Lane, Whole(|[a, ..]| a.fold_halves(Or));
    All: BOOL, [Same] => Lane, Whole(|[a, ..]| a.fold_halves(And));

    Abs: SIGNED_NUMBERS, [Same] => Same, Bits(|s, x| if s.is_float() { Some(x[0] & !sign_bit(s)) } else { integers(s, x, |a, _| a.abs()) });
    Sign: SIGNED_NUMBERS, [Same] => Same, Lanes(|[a, ..]| a.by(Gt, 0.0).to(a.ty().scalar) - a.by(Lt, 0.0).to(a.ty().scalar));
    /// Undefined for a NaN.
    Min: NUMBERS, [Same, Same] => Same, Bits(|s, x| best(s, x, Greater));
    /// Undefined for a NaN.
    Max: NUMBERS, [Same, Same] => Same, Bits(|s, x| best(s, x, Less));
    Clamp: NUMBERS, [Same, Same, Same] => Same, Lanes(|[a, low, high, _]| a.by(Max, low).by(Min, high));
    /// The lesser, or the one that is not a NaN.
    NMin: FLOATS, [Same, Same] => Same, Bits(|s, x| best_number(s, x, Greater));
    /// The greater, or the one that is not a NaN.
    NMax: FLOATS, [Same, Same] => Same, Bits(|s, x| best_number(s, x, Less));
    /// `NMax` with the second operand, and then `NMin` with the third.
    NClamp: FLOATS, [Same, Same, Same] => Same, Lanes(|[a, low, high, _]| a.by(NMax, low).by(NMin, high));
    /// A clamp to 0..1 that turns NaN into 0.
    Saturate: FLOATS, [Same] => Same, Floats(|a, _| if a > 0.0 { a.min(1.0) } else { 0.0 });
    Floor: FLOATS, [Same] => Same, Floats(|a, _| a.floor());
    Ceil: FLOATS, [Same] => Same, Floats(|a, _| a.ceil());
    Trunc: FLOATS, [Same] => Same, Floats(|a, _| a.trunc());
    /// To the nearest whole number, and a half to the even one.
    Round: FLOATS, [Same] => Same, Floats(|a, _| a.round_ties_even());
    Fract: FLOATS, [Same] => Same, Lanes(|[a, ..]| a - a.apply(Floor));
    Mix: FLOATS, [Same, Same, Same] => Same, Lanes(|[a, b, t, _]| a * (t.number(1.0) - t) + b * t);
    Step: FLOATS, [Same, Same] => Same, Lanes(|[edge, a, ..]| a.number(1.0).unless(a.by(Lt, edge), 0.0));
    SmoothStep: FLOATS, [Same, Same, Same] => Same, Lanes(|[low, high, a, _]| {
        let t = ((a - low) / (high - low)).apply(Saturate);
        t * t * (t * -2.0 + 3.0)
    });
    Fma: FLOATS, [Same, Same, Same] => Same, Bits(fused);
    Ldexp: FLOATS, [Same, Like(I32)] => Same, Bits(ldexp);
    /// The result of `frexp`.
    Significand: FLOATS, [Same] => Same, Bits(|s, [a, ..]| Some(of_float(s, frexp(s, a)?.0)));
    /// The output argument of `frexp`.
    Exponent: FLOATS, [Same] => Like(I32), Bits(|s, [a, ..]| Some(of_integer(I32, frexp(s, a)?.1.into())));

    Sqrt: FLOATS, [Same] => Same, Floats(|a, _| a.sqrt());
    InverseSqrt: FLOATS, [Same] => Same, Lanes(|[a, ..]| a.number(1.0) / a.apply(Sqrt));
    Pow: SHORT_FLOATS, [Same, Same] => Same, Floats(libm::pow);
    Exp: SHORT_FLOATS, [Same] => Same, Floats(|a, _| libm::exp(a));
    Exp2: SHORT_FLOATS, [Same] => Same, Floats(|a, _| libm::exp2(a));
    Log: SHORT_FLOATS, [Same] => Same, Floats(|a, _| libm::log(a));
    Log2: SHORT_FLOATS, [Same] => Same, Floats(|a, _| libm::log2(a));
    Radians: SHORT_FLOATS, [Same] => Same, Lanes(|[a, ..]| a * (PI / 180.0));
    Degrees: SHORT_FLOATS, [Same] => Same, Lanes(|[a, ..]| a * (180.0 / PI));
    Sin: SHORT_FLOATS, [Same] => Same, Floats(|a, _| libm::sin(a));
    Cos: SHORT_FLOATS, [Same] => Same, Floats(|a, _| libm::cos(a));
    Tan: SHORT_FLOATS, [Same] => Same, Floats(|a, _| libm::tan(a));
    Asin: SHORT_FLOATS, [Same] => Same, Floats(|a, _| libm::asin(a));
    Acos: SHORT_FLOATS, [Same] => Same, Floats(|a, _| libm::acos(a));
    Atan: SHORT_FLOATS, [Same] => Same, Floats(|a, _| libm::atan(a));
    Atan2: SHORT_FLOATS, [Same, Same] => Same, Floats(libm::atan2);
    Sinh: SHORT_FLOATS, [Same] => Same, Floats(|a, _| libm::sinh(a));
    Cosh: SHORT_FLOATS, [Same] => Same, Floats(|a, _| libm::cosh(a));
    Tanh: SHORT_FLOATS, [Same] => Same, Floats(|a, _| libm::tanh(a));
    Asinh: SHORT_FLOATS, [Same] => Same, Floats(|a, _| libm::asinh(a));
    Acosh: SHORT_FLOATS, [Same] => Same, Floats(|a, _| libm::acosh(a));
    Atanh: SHORT_FLOATS, [Same] => Same, Floats(|a, _| libm::atanh(a));

    /// The products, added from the first lane to the last.
    Dot: &[F32, F64, F16, Bf16], [Same, Same] => Lane, Whole(|[a, b, ..]| (a * b).fold(Add));
    Length: FLOATS, [Same] => Lane, Whole(|[a, ..]| a.by(Dot, a).apply(Sqrt));
    Distance: FLOATS, [Same, Same] => Lane, Whole(|[a, b, ..]| (a - b).apply(Length));
    Normalize: FLOATS, [Same] => Same, Whole(|[a, ..]| a / a.apply(Length));
    Cross: FLOATS, [Three, Same] => Same, Whole(|[a, b, ..]| {
        a.pick(&[1, 2, 0]) * b.pick(&[2, 0, 1]) - a.pick(&[2, 0, 1]) * b.pick(&[1, 2, 0])
    });
    FaceForward: FLOATS, [Same, Same, Same] => Same, Whole(|[n, i, reference, _]| (-n).unless(reference.by(Dot, i).by(Lt, 0.0), n));
    Reflect: FLOATS, [Same, Same] => Same, Whole(|[i, n, ..]| n * (n.by(Dot, i) * -2.0) + i);
    Refract: FLOATS, [Same, Same, Lane] => Same, Whole(|[i, n, eta, _]| {
        let (cosine, one) = (n.by(Dot, i), eta.number(1.0));
        let k = one - eta * eta * (one - cosine * cosine);
        (i * eta - n * (eta * cosine + k.apply(Sqrt))).unless(k.by(Lt, 0.0), 0.0)
    });

    // Vulkan has these only for 32 bits.
    BitCount: INTEGER, [Same] => Like(I32), Bits(|_, [a, ..]| Some(a.count_ones().into()));
    BitReverse: INTEGER, [Same] => Same, Bits(|s, [a, ..]| Some(a.reverse_bits() >> (64 - s.bits())));
    FindLsb: INTEGER, [Same] => Like(I32), Bits(|_, [a, ..]| position((a != 0).then(|| a.trailing_zeros())));
    FindMsb: INTEGER, [Same] => Like(I32), Bits(|s, [a, ..]| position(integer(s, a).max(!integer(s, a)).checked_ilog2()));
    BitfieldExtract: INTEGER, [Same, Just(I32, 1), Just(I32, 1)] => Same, Lanes(extract_field);
    BitfieldInsert: INTEGER, [Same, Same, Just(I32, 1), Just(I32, 1)] => Same, Lanes(insert_field);

    PackHalf2x16: FLOAT, [Just(F32, 2)] => Just(U32, 1), Whole(|[a, ..]| (to_half(a) << a.bits_as(U32).vector(2, |lane| 16.0 * lane)).fold(Or));
    PackUnorm2x16: FLOAT, [Just(F32, 2)] => Just(U32, 1), Whole(|[a, ..]| pack(a.apply(Saturate), 0));
    PackSnorm2x16: FLOAT, [Just(F32, 2)] => Just(U32, 1), Whole(|[a, ..]| pack(a.by(Max, -1.0).by(Min, 1.0), 1));
    PackUnorm4x8: FLOAT, [Just(F32, 4)] => Just(U32, 1), Whole(|[a, ..]| pack(a.apply(Saturate), 0));
    PackSnorm4x8: FLOAT, [Just(F32, 4)] => Just(U32, 1), Whole(|[a, ..]| pack(a.by(Max, -1.0).by(Min, 1.0), 1));
    PackDouble2x32: &[U32], [Just(U32, 2)] => Just(F64, 1), Whole(|[a, ..]| (a.to(U64) << a.vector(2, |lane| 32.0 * lane)).fold(Or).bits_as(F64));
    UnpackDouble2x32: &[F64], [Lane] => Just(U32, 2), Whole(|[a, ..]| (a.bits_as(U64) >> a.bits_as(U64).vector(2, |lane| 32.0 * lane)).to(U32));
    UnpackHalf2x16: &[U32], [Lane] => Just(F32, 2), Whole(|[a, ..]| from_half(a >> a.vector(2, |lane| 16.0 * lane)));
    UnpackUnorm2x16: &[U32], [Lane] => Just(F32, 2), Whole(|[a, ..]| unpack(a, 2, 0));
    UnpackSnorm2x16: &[U32], [Lane] => Just(F32, 2), Whole(|[a, ..]| unpack(a.to(I32), 2, 1).by(Max, -1.0));
    UnpackUnorm4x8: &[U32], [Lane] => Just(F32, 4), Whole(|[a, ..]| unpack(a, 4, 0));
    UnpackSnorm4x8: &[U32], [Lane] => Just(F32, 4), Whole(|[a, ..]| unpack(a.to(I32), 4, 1).by(Max, -1.0));
}
