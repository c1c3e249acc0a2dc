//! The formulas that pack numbers into words, and take fields out of them.

use super::formula::Term;
use crate::Op::*;
use crate::Scalar::*;

/// The difference of the two formats' biases, where a float has its exponent.
const REBIAS: f64 = (112 << 23) as f64;
/// The value of a half's last bit, where its exponent is zero.
const LEAST_HALF: f64 = 1.0 / (1 << 24) as f64;
const INFINITE_HALF: f64 = 0x7c00 as f64;
const HALF_SIGN: f64 = 0x8000 as f64;

pub fn to_half<'a, 'b>(a: Term<'a, 'b>) -> Term<'a, 'b> {
    let size = a.apply(Abs);
    let bits = size.bits_as(U32);
    let rounded = (bits - REBIAS + 4095.0 + (bits >> 13.0 & 1.0)) >> 13.0;
    let subnormal = (size / LEAST_HALF).apply(Round).to(U32);
    let half = rounded.by(Min, INFINITE_HALF).unless(size.by(Lt, 1024.0 * LEAST_HALF), subnormal);
    half.unless(a.apply(IsNan), INFINITE_HALF + 512.0) | a.bits_as(U32) >> 16.0 & HALF_SIGN
}

/// From the low 16 bits of each lane.
pub fn from_half<'a, 'b>(half: Term<'a, 'b>) -> Term<'a, 'b> {
    let size = half & (HALF_SIGN - 1.0);
    let normal = (size << 13.0) + REBIAS;
    let bits = normal.unless(size.by(Ge, INFINITE_HALF), normal + REBIAS);
    let bits = bits.unless(size.by(Lt, 1024.0), (size.to(F32) * LEAST_HALF).bits_as(U32));
    (bits | (half & HALF_SIGN) << 16.0).bits_as(F32)
}

fn largest(bits: u8) -> f64 {
    f64::from((1u32 << bits) - 1)
}

pub fn pack<'a, 'b>(a: Term<'a, 'b>, sign_bits: u8) -> Term<'a, 'b> {
    let (lanes, width) = (a.ty().lanes, 32 / a.ty().lanes);
    let fields = (a * largest(width - sign_bits)).apply(Round).to(I32).to(U32) & largest(width);
    (fields << fields.vector(lanes, |lane| lane * f64::from(width))).fold(Or)
}

pub fn unpack<'a, 'b>(a: Term<'a, 'b>, lanes: u8, sign_bits: u8) -> Term<'a, 'b> {
    let width = 32 / lanes;
    let at_the_top = a << a.vector(lanes, |lane| 32.0 - (lane + 1.0) * f64::from(width));
    (at_the_top >> f64::from(32 - width)).to(F32) / largest(width - sign_bits)
}

/// Whether `count` bits from `offset` on are all in a scalar of `bits` bits.
fn is_field<'a, 'b>(offset: Term<'a, 'b>, count: Term<'a, 'b>, bits: f64) -> Term<'a, 'b> {
    let (offset, count) = (offset.to(U32), count.to(U32));
    count.by(Le, bits) & offset.by(Le, count.number(bits) - count)
}

pub fn extract_field<'a, 'b>([a, offset, count, _]: [Term<'a, 'b>; 4]) -> Term<'a, 'b> {
    let bits = a.ty().scalar.bits().into();
    let spare = count.number(bits) - count;
    (a << (spare - offset) >> spare)
        .unless(count.by(Eq, 0.0), 0.0)
        .only_if(is_field(offset, count, bits))
}

pub fn insert_field<'a, 'b>([base, insert, offset, count]: [Term<'a, 'b>; 4]) -> Term<'a, 'b> {
    let bits = base.ty().scalar.bits().into();
    let ones = ((base.number(1.0) << count) - 1.0).unless(count.by(Eq, bits), -1.0);
    let shift = offset & (bits - 1.0);
    (base ^ (base ^ insert << shift) & ones << shift).only_if(is_field(offset, count, bits))
}

#[test]
fn the_formulas_for_halves_agree_with_conversion() {
    use crate::{Literal, Op, Scalar::*};
    use nanopass::interpret::Datum;
    for bits in 0..=u16::MAX {
        let Some(float) = Literal::F16(bits).convert(F32).filter(|float| !float.number().is_nan())
        else {
            continue;
        };
        assert_eq!(
            Op::UnpackHalf2x16.eval(U32.times(1), &[&Datum::word(bits.into())])[0].bits(),
            Some(float.cell())
        );
        // Around each half, and around the tie between it and the next.
        for step in [0, 1, 0xfff, 0x1000, 0x1001].into_iter().filter(|_| float.number().is_finite())
        {
            let near = Literal::F32(float.bits() + step);
            let packed = Op::PackHalf2x16
                .eval(F32.times(2), &[&Datum::from_iter([Some(near.cell()), Some(0)])]);
            assert_eq!(packed[0].bits(), near.convert(F16).map(Literal::cell), "{near}");
        }
    }
}
