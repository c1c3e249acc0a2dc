//! Arithmetic on known bits, for a scalar of any size. `None` is a result that is undefined.
//!
//! A float is worked on as a double and then rounded. For the basic operations that gives the same
//! result as rounding once, since a double has more than twice the bits of any smaller float.

use crate::{Scalar, ScalarKind};
use half::{bf16, f16};

use std::cmp::Ordering;

pub fn float(scalar: Scalar, bits: u64) -> f64 {
    match scalar.bits() {
        _ if scalar == Scalar::Bf16 => f32::from_bits((bits as u32) << 16).into(),
        16 => f16::from_bits(bits as u16).into(),
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

pub fn of_float(scalar: Scalar, number: f64) -> u64 {
    match scalar.bits() {
        16 => {
            // The library ignores the low word, so a bit above it must say whether that breaks a tie.
            let sticky = u64::from(number.to_bits() as u32 != 0) << 32;
            let number = f64::from_bits(number.to_bits() | sticky);
            match scalar {
                Scalar::Bf16 => bf16::from_f64(number).to_bits().into(),
                _ => f16::from_f64(number).to_bits().into(),
            }
        }
        32 => (number as f32).to_bits().into(),
        _ => number.to_bits(),
    }
}

pub fn integer(scalar: Scalar, bits: u64) -> i128 {
    let spare = 64 - scalar.bits();
    if scalar.kind() == ScalarKind::Signed {
        ((bits << spare) as i64 >> spare).into()
    } else {
        bits.into()
    }
}

/// It wraps.
pub fn of_integer(scalar: Scalar, number: i128) -> u64 {
    number as u64 & u64::MAX >> (64 - scalar.bits())
}

/// The bits of a number that is in an integer's range.
pub fn exactly(scalar: Scalar, number: i128) -> Option<u64> {
    Some(of_integer(scalar, number)).filter(|&bits| integer(scalar, bits) == number)
}

pub fn sign_bit(scalar: Scalar) -> u64 {
    1 << (scalar.bits() - 1)
}

pub fn convert(from: Scalar, to: Scalar, bits: u64) -> Option<u64> {
    let (number, whole) = (|| float(from, bits), || integer(from, bits));
    Some(match (from.is_float(), to.kind()) {
        _ if from == to => bits,
        (true, ScalarKind::Bool) => (number() != 0.0).into(),
        (true, ScalarKind::Float) => of_float(to, number()),
        (true, _) => exactly(to, (!number().is_nan()).then(|| number() as i128)?)?,
        (false, ScalarKind::Bool) => (bits != 0).into(),
        // By way of a double, a long integer would be rounded twice.
        (false, _) if to == Scalar::F32 => (whole() as f32).to_bits().into(),
        (false, _) if to == Scalar::Bf16 && whole().abs() >> 53 != 0 => {
            of_float(to, (whole() & !0xfff | i128::from(bits & 0xfff != 0) << 11) as f64)
        }
        (false, ScalarKind::Float) => of_float(to, whole() as f64),
        (false, _) => of_integer(to, whole()),
    })
}

pub fn integers(
    scalar: Scalar,
    [a, b, _]: [u64; 3],
    compute: fn(i128, i128) -> i128,
) -> Option<u64> {
    Some(of_integer(scalar, compute(integer(scalar, a), integer(scalar, b))))
}

pub fn arithmetic(
    scalar: Scalar,
    operands @ [a, b, _]: [u64; 3],
    of_floats: fn(f64, f64) -> f64,
    of_integers: fn(i128, i128) -> i128,
) -> Option<u64> {
    if scalar.is_float() {
        return Some(of_float(scalar, of_floats(float(scalar, a), float(scalar, b))));
    }
    integers(scalar, operands, of_integers)
}

/// The operands, unless they are integers whose quotient is undefined.
pub fn divisible(scalar: Scalar, operands @ [a, b, _]: [u64; 3]) -> Option<[u64; 3]> {
    let quotient = || exactly(scalar, integer(scalar, a).checked_div(integer(scalar, b))?);
    (scalar.is_float() || quotient().is_some()).then_some(operands)
}

/// The operands, if the second is less than the bits of the first.
pub fn shiftable(scalar: Scalar, operands: [u64; 3]) -> Option<[u64; 3]> {
    (operands[1] < scalar.bits().into()).then_some(operands)
}

pub fn order(scalar: Scalar, [a, b, _]: [u64; 3]) -> Option<Ordering> {
    if scalar.is_float() {
        return float(scalar, a).partial_cmp(&float(scalar, b));
    }
    Some(integer(scalar, a).cmp(&integer(scalar, b)))
}

pub fn compare(scalar: Scalar, operands: [u64; 3], holds: fn(Ordering) -> bool) -> Option<u64> {
    Some(order(scalar, operands).is_some_and(holds).into())
}

/// The first operand, unless it is `worse` than the second. Zeros of both signs tie.
pub fn best(scalar: Scalar, operands: [u64; 3], worse: Ordering) -> Option<u64> {
    Some(operands[usize::from(order(scalar, operands)? == worse)])
}

/// Like [`best`], but never a NaN if there is a number.
pub fn best_number(scalar: Scalar, operands @ [a, b, _]: [u64; 3], worse: Ordering) -> Option<u64> {
    if float(scalar, a).is_nan() { Some(b) } else { best(scalar, operands, worse).or(Some(a)) }
}

/// A product and a sum, rounded once.
pub fn fused(scalar: Scalar, operands: [u64; 3]) -> Option<u64> {
    let [a, b, c] = operands.map(|bits| float(scalar, bits));
    let narrow = || (a as f32).mul_add(b as f32, c as f32).into();
    Some(of_float(scalar, if scalar == Scalar::F32 { narrow() } else { a.mul_add(b, c) }))
}

/// A result that is too small for a normal `f32` is zero, as the specifications allow and drivers do.
pub fn ldexp(scalar: Scalar, [a, power, _]: [u64; 3]) -> Option<u64> {
    let (power, limit) = (power as i32, [16, 128, 1024][scalar.bits() as usize / 32]);
    let scaled = libm::ldexp(float(scalar, a), power);
    let is_flushed = scalar == Scalar::F32 && (scaled as f32).is_subnormal();
    (power <= limit)
        .then(|| of_float(scalar, if is_flushed { 0f64.copysign(scaled) } else { scaled }))
}

pub fn frexp(scalar: Scalar, bits: u64) -> Option<(f64, i32)> {
    Some(float(scalar, bits)).filter(|number| number.is_finite()).map(libm::frexp)
}

/// The position of a bit as an `i32`, which is -1 for none.
pub fn position(bit: Option<u32>) -> Option<u64> {
    Some(bit.unwrap_or(u32::MAX).into())
}
