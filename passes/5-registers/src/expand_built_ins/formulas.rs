//! What shader models 4 and 5 compute in place of an operation, where that is not its own formula: because
//! it has none, or because this is shorter and close enough.

use nanoshade_ir::Op::{self, *};
use nanoshade_ir::formula::{Formula, Term};
use nanoshade_ir::{Numeric, Scalar::*};
use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

/// The formula of an operation whose first operand has the type `ty`.
pub fn find(op: Op, ty: Numeric) -> Option<Formula> {
    Some(match (op, ty.scalar) {
        (Div, I32) => |[a, b, ..]| with_sign_of(a ^ b, size(a) / size(b)),
        (Rem, I32) => |[a, b, ..]| with_sign_of(a, size(a) % size(b)),
        (Rem, F32) => |[a, b, ..]| a - b * (a / b).apply(Trunc),
        (Abs, I32) => |[a, ..]| a.by(Max, -a),
        (Mix, _) => |[a, b, t, _]| t * (b - a) + a,
        (Ldexp, _) => |[a, power, ..]| {
            // In two halves, since the whole power of two may not be a float.
            let half = power >> 1.0;
            a * half.to(F32).apply(Exp2) * (power - half).to(F32).apply(Exp2)
        },
        (Significand, _) => |[a, ..]| {
            (a.bits_as(U32) & 2155872255.0 | 1056964608.0).bits_as(F32).unless(a.by(Eq, 0.0), a)
        },
        (Exponent, _) => {
            |[a, ..]| ((a.bits_as(I32) >> 23.0 & 255.0) - 126.0).unless(a.by(Eq, 0.0), 0.0)
        }

        (BitCount, _) => |[a, ..]| {
            // Sums of two, four and eight bits, and then of all four bytes in the highest.
            let a = a.to(U32);
            let twos = a - (a >> 1.0 & every(0x55));
            let fours = (twos & every(0x33)) + (twos >> 2.0 & every(0x33));
            ((((fours + (fours >> 4.0)) & every(0x0f)) * every(1)) >> 24.0).to(I32)
        },
        (BitReverse, _) => |[a, ..]| {
            let steps = [
                (1.0, every(0x55)),
                (2.0, every(0x33)),
                (4.0, every(0x0f)),
                (8.0, f64::from(0x00ff_00ff)),
            ];
            let bytes =
                steps.into_iter().fold(a.to(U32), |a, (by, low)| a >> by & low | (a & low) << by);
            (bytes >> 16.0 | bytes << 16.0).to(a.ty().scalar)
        },
        (FindLsb, _) => |[a, ..]| top_bit((a & -a).to(U32)),
        (FindMsb, I32) => |[a, ..]| (a ^ a >> 31.0).to(U32).apply(FindMsb),
        // Without the bit below the highest, a number cannot round up to the next power of two.
        (FindMsb, _) => |[a, ..]| top_bit(a & (a >> 1.0).apply(Not)),

        (Pow, _) => |[a, b, ..]| (a.apply(Log2) * b).apply(Exp2),
        (Exp, _) => |[a, ..]| (a * LOG2_E).apply(Exp2),
        (Log, _) => |[a, ..]| a.apply(Log2) * LN_2,
        (Tan, _) => |[a, ..]| a.apply(Sin) / a.apply(Cos),
        (Asin, _) => |[a, ..]| a.number(FRAC_PI_2) - a.apply(Acos),
        (Acos, _) => |[a, ..]| {
            let size = a.apply(Abs);
            let angle = (a.number(1.0) - size).apply(Sqrt) * polynomial(size, &ARCCOSINE);
            angle.unless(a.by(Lt, 0.0), a.number(PI) - angle)
        },
        (Atan, _) => |[a, ..]| with_sign_of(a, arctangent(a.apply(Abs), a.number(1.0))),
        (Atan2, _) => |[y, x, ..]| {
            let angle = arctangent(y.apply(Abs), x.apply(Abs));
            with_sign_of(y, angle.unless(x.by(Lt, 0.0), x.number(PI) - angle))
        },
        (Sinh, _) => |[a, ..]| (a.apply(Exp) - (-a).apply(Exp)) * 0.5,
        (Cosh, _) => |[a, ..]| (a.apply(Exp) + (-a).apply(Exp)) * 0.5,
        (Tanh, _) => |[a, ..]| {
            // The power is never positive, so it cannot overflow.
            let small = (a.apply(Abs) * -2.0).apply(Exp);
            with_sign_of(a, (a.number(1.0) - small) / (small + 1.0))
        },
        (Asinh, _) => {
            |[a, ..]| with_sign_of(a, (a.apply(Abs) + (a * a + 1.0).apply(Sqrt)).apply(Log))
        }
        (Acosh, _) => |[a, ..]| (a + (a * a - 1.0).apply(Sqrt)).apply(Log),
        (Atanh, _) => |[a, ..]| ((a + 1.0) / (a.number(1.0) - a)).apply(Log) * 0.5,

        (Normalize, _) => |[a, ..]| a * a.by(Dot, a).apply(InverseSqrt),
        _ => return op.formula(),
    })
}

/// `acos(x) / sqrt(1 - x)` on 0..1, from the constant term up (Abramowitz and Stegun, 4.4.46).
const ARCCOSINE: [f64; 8] = [
    1.570796305,
    -0.2145988016,
    0.0889789874,
    -0.0501743046,
    0.030891881,
    -0.0170881256,
    0.0066700901,
    -0.0012624911,
];
/// `atan(x) / x` on 0..1, in powers of `x * x` (Abramowitz and Stegun, 4.4.49).
const ARCTANGENT: [f64; 9] = [
    1.0,
    -0.3333314528,
    0.1999355085,
    -0.1420889944,
    0.1065626393,
    -0.07528964,
    0.0429096138,
    -0.0161657367,
    0.0028662257,
];

fn polynomial<'a, 'b>(x: Term<'a, 'b>, terms: &[f64]) -> Term<'a, 'b> {
    terms.iter().rev().skip(1).fold(x.number(terms[terms.len() - 1]), |sum, &term| sum * x + term)
}

/// The angle of a point in the first quadrant, which is 0 at the origin.
fn arctangent<'a, 'b>(y: Term<'a, 'b>, x: Term<'a, 'b>) -> Term<'a, 'b> {
    let ratio = y.by(Min, x) / y.by(Max, x).by(Max, f64::from(f32::MIN_POSITIVE));
    let angle = ratio * polynomial(ratio * ratio, &ARCTANGENT);
    angle.unless(x.by(Lt, y), x.number(FRAC_PI_2) - angle)
}

/// An integer's distance from zero, which only a `u32` can always hold.
fn size<'a, 'b>(a: Term<'a, 'b>) -> Term<'a, 'b> {
    a.apply(Abs).to(U32)
}

fn with_sign_of<'a, 'b>(sign: Term<'a, 'b>, size: Term<'a, 'b>) -> Term<'a, 'b> {
    let size = size.to(sign.ty().scalar);
    size.unless(sign.by(Lt, 0.0), -size)
}

/// A word of four such bytes.
fn every(byte: u8) -> f64 {
    u32::from_le_bytes([byte; 4]).into()
}

/// The exponent of a number as a float, or -1 for zero.
fn top_bit<'a, 'b>(a: Term<'a, 'b>) -> Term<'a, 'b> {
    ((a.to(F32).bits_as(I32) >> 23.0) - 127.0).by(Max, -1.0)
}
