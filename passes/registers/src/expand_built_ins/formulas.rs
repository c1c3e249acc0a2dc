//! Each operation in terms of simpler ones, a row each.

use super::term::{Formula, Term};
use nanoshade_ir::Op::{self, *};
use nanoshade_ir::{Numeric, Scalar::*};
use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

/// The formula of an operation whose first operand has the type `ty`.
pub fn find(op: Op, ty: Numeric) -> Option<Formula> {
    Some(match (op, ty.scalar) {
        (Div, I32) => |[a, b, ..]| with_sign_of(a ^ b, size(a) / size(b)),
        (Rem, I32) => |[a, b, ..]| with_sign_of(a, size(a) % size(b)),
        (Rem, F32) => |[a, b, ..]| a - b * (a / b).apply(Trunc),
        (Mod, _) => |[a, b, ..]| a - b * (a / b).apply(Floor),
        (IsNan, _) => |[a, ..]| a.by(Ne, a),
        (IsInf, _) => |[a, ..]| (a.bits_as(U32) & 2147483647.0).by(Eq, 2139095040.0),
        (Any, _) => |[a, ..]| a.fold(Or),
        (All, _) => |[a, ..]| a.fold(And),
        (Abs, I32) => |[a, ..]| a.by(Max, -a),
        (Sign, _) => |[a, ..]| a.by(Gt, 0.0).to(a.ty().scalar) - a.by(Lt, 0.0).to(a.ty().scalar),
        (Clamp, _) => |[a, low, high, _]| a.by(Max, low).by(Min, high),
        (NClamp, _) => |[a, low, high, _]| a.by(NMax, low).by(NMin, high),
        (Mix, _) => |[a, b, t, _]| t * (b - a) + a,
        (Step, _) => |[edge, a, ..]| a.number(1.0).unless(a.by(Lt, edge), 0.0),
        (SmoothStep, _) => |[low, high, a, _]| {
            let t = ((a - low) / (high - low)).apply(Saturate);
            t * t * (t * -2.0 + 3.0)
        },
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

        (Pow, _) => |[a, b, ..]| (a.apply(Log2) * b).apply(Exp2),
        (Exp, _) => |[a, ..]| (a * LOG2_E).apply(Exp2),
        (Log, _) => |[a, ..]| a.apply(Log2) * LN_2,
        (Radians, _) => |[a, ..]| a * (PI / 180.0),
        (Degrees, _) => |[a, ..]| a * (180.0 / PI),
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

        (Dot, _) => |[a, b, ..]| (a * b).fold(Add),
        (Length, _) => |[a, ..]| a.by(Dot, a).apply(Sqrt),
        (Distance, _) => |[a, b, ..]| (a - b).apply(Length),
        (Normalize, _) => |[a, ..]| a * a.by(Dot, a).apply(InverseSqrt),
        (Cross, _) => |[a, b, ..]| {
            a.pick(&[1, 2, 0]) * b.pick(&[2, 0, 1]) - a.pick(&[2, 0, 1]) * b.pick(&[1, 2, 0])
        },
        (FaceForward, _) => |[n, i, reference, _]| (-n).unless(reference.by(Dot, i).by(Lt, 0.0), n),
        (Reflect, _) => |[i, n, ..]| n * (n.by(Dot, i) * -2.0) + i,
        (Refract, _) => |[i, n, eta, _]| {
            let (cosine, one) = (n.by(Dot, i), eta.number(1.0));
            let k = one - eta * eta * (one - cosine * cosine);
            (i * eta - n * (eta * cosine + k.apply(Sqrt))).unless(k.by(Lt, 0.0), 0.0)
        },

        (BitfieldExtract, _) => |[a, offset, count, _]| {
            let spare = count.number(32.0) - count;
            (a << (spare - offset) >> spare).unless(count.by(Eq, 0.0), 0.0)
        },
        (BitfieldInsert, _) => |[base, insert, offset, count]| {
            let ones = ((base.number(1.0) << count) - 1.0).unless(count.by(Eq, 32.0), -1.0);
            base ^ (base ^ insert << (offset & 31.0)) & ones << (offset & 31.0)
        },
        (PackUnorm2x16 | PackUnorm4x8, _) => |[a, ..]| pack(a.apply(Saturate), 0),
        (PackSnorm2x16 | PackSnorm4x8, _) => |[a, ..]| pack(a.by(Max, -1.0).by(Min, 1.0), 1),
        (PackHalf2x16, _) => {
            |[a, ..]| (to_half(a) << a.bits_as(U32).vector(2, |lane| 16.0 * lane)).fold(Or)
        }
        (UnpackHalf2x16, _) => |[a, ..]| from_half(a >> a.vector(2, |lane| 16.0 * lane)),
        (UnpackUnorm2x16, _) => |[a, ..]| unpack(a, 2, 0),
        (UnpackUnorm4x8, _) => |[a, ..]| unpack(a, 4, 0),
        (UnpackSnorm2x16, _) => |[a, ..]| unpack(a.to(I32), 2, 1).by(Max, -1.0),
        (UnpackSnorm4x8, _) => |[a, ..]| unpack(a.to(I32), 4, 1).by(Max, -1.0),
        _ => return None,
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

/// The difference of the two formats' biases, where a float has its exponent.
const REBIAS: f64 = (112 << 23) as f64;
/// The value of a half's last bit, where its exponent is zero.
const LEAST_HALF: f64 = 1.0 / (1 << 24) as f64;
const INFINITE_HALF: f64 = 0x7c00 as f64;
const HALF_SIGN: f64 = 0x8000 as f64;

fn to_half<'a, 'b>(a: Term<'a, 'b>) -> Term<'a, 'b> {
    let size = a.apply(Abs);
    let bits = size.bits_as(U32);
    let rounded = (bits - REBIAS + 4095.0 + (bits >> 13.0 & 1.0)) >> 13.0;
    let subnormal = (size / LEAST_HALF).apply(Round).to(U32);
    let half = rounded.by(Min, INFINITE_HALF).unless(size.by(Lt, 1024.0 * LEAST_HALF), subnormal);
    half.unless(a.apply(IsNan), INFINITE_HALF + 512.0) | a.bits_as(U32) >> 16.0 & HALF_SIGN
}

/// From the low 16 bits of each lane.
fn from_half<'a, 'b>(half: Term<'a, 'b>) -> Term<'a, 'b> {
    let size = half & (HALF_SIGN - 1.0);
    let normal = (size << 13.0) + REBIAS;
    let bits = normal.unless(size.by(Ge, INFINITE_HALF), normal + REBIAS);
    let bits = bits.unless(size.by(Lt, 1024.0), (size.to(F32) * LEAST_HALF).bits_as(U32));
    (bits | (half & HALF_SIGN) << 16.0).bits_as(F32)
}

fn largest(bits: u8) -> f64 {
    f64::from((1u32 << bits) - 1)
}

fn pack<'a, 'b>(a: Term<'a, 'b>, sign_bits: u8) -> Term<'a, 'b> {
    let (lanes, width) = (a.ty().lanes, 32 / a.ty().lanes);
    let fields = (a * largest(width - sign_bits)).apply(Round).to(I32).to(U32) & largest(width);
    (fields << fields.vector(lanes, |lane| lane * f64::from(width))).fold(Or)
}

fn unpack<'a, 'b>(a: Term<'a, 'b>, lanes: u8, sign_bits: u8) -> Term<'a, 'b> {
    let width = 32 / lanes;
    let at_the_top = a << a.vector(lanes, |lane| 32.0 - (lane + 1.0) * f64::from(width));
    (at_the_top >> f64::from(32 - width)).to(F32) / largest(width - sign_bits)
}
