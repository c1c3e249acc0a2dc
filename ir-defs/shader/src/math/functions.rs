//! The arithmetic behind the rows of the table.

use crate::Scalar;
use nanopass::List;
use nanopass::interpret::Word;

/// An integer's value, whichever kind it is.
pub fn wide(scalar: Scalar, bits: u32) -> i64 {
    if scalar == Scalar::I32 { (bits as i32).into() } else { bits.into() }
}

/// Any scalar's exact value.
fn number(scalar: Scalar, bits: u32) -> f64 {
    if scalar == Scalar::F32 { f32::from_bits(bits).into() } else { wide(scalar, bits) as f64 }
}

/// Integers wrap.
pub fn arithmetic(
    scalar: Scalar,
    [a, b, ..]: [u32; 4],
    floats: fn(f32, f32) -> f32,
    integers: fn(i64, i64) -> Option<i64>,
) -> Word {
    match scalar {
        Scalar::F32 => Some(floats(f32::from_bits(a), f32::from_bits(b)).to_bits()),
        _ => integers(wide(scalar, a), wide(scalar, b)).map(|result| result as u32),
    }
}

/// `b`, unless dividing by it is undefined.
pub fn divisor(a: i64, b: i64) -> Option<i64> {
    (b != 0 && (a, b) != (i32::MIN.into(), -1)).then_some(b)
}

pub fn compare(scalar: Scalar, [a, b, ..]: [u32; 4], holds: fn(f64, f64) -> bool) -> Word {
    Some(holds(number(scalar, a), number(scalar, b)).into())
}

pub fn min(scalar: Scalar, a: u32, b: u32) -> u32 {
    if number(scalar, b) < number(scalar, a) { b } else { a }
}

pub fn max(scalar: Scalar, a: u32, b: u32) -> u32 {
    if number(scalar, a) < number(scalar, b) { b } else { a }
}

/// Unlike `f32::min`, it is the same on every machine for zeros of both signs.
pub fn min_number<F: Copy + PartialOrd + Into<f64>>(a: F, b: F) -> F {
    if b < a || a.into().is_nan() { b } else { a }
}

pub fn max_number<F: Copy + PartialOrd + Into<f64>>(a: F, b: F) -> F {
    if a < b || a.into().is_nan() { b } else { a }
}

pub fn sign(a: f32) -> f32 {
    f32::from(i8::from(a > 0.0) - i8::from(a < 0.0))
}

pub fn saturate(a: f32) -> f32 {
    if a > 0.0 { a.min(1.0) } else { 0.0 }
}

pub fn smooth_step(low: f32, high: f32, a: f32) -> f32 {
    let t = saturate((a - low) / (high - low));
    t * t * (3.0 - 2.0 * t)
}

/// A result that is too small for a normal float is zero, as the specifications allow and drivers do.
pub fn ldexp(a: u32, power: i32) -> Word {
    let scaled = (number(Scalar::F32, a) * 2f64.powi(power)) as f32;
    (power <= 128)
        .then(|| if scaled.is_subnormal() { 0f32.copysign(scaled) } else { scaled }.to_bits())
}

pub fn frexp(a: u32) -> Option<(u32, i32)> {
    // As a double, even a subnormal float has its exponent in the usual place.
    let a = Some(number(Scalar::F32, a)).filter(|a| a.is_finite())?;
    let exponent = if a == 0.0 { 0 } else { (a.to_bits() >> 52 & 0x7ff) as i32 - 1022 };
    Some((((a * 2f64.powi(-exponent)) as f32).to_bits(), exponent))
}

pub fn one(word: u32) -> List<u32> {
    List::from_slice(&[word])
}

pub fn zip(a: &[u32], b: &[u32], lane: impl Fn(f32, f32) -> f32) -> List<u32> {
    a.iter().zip(b).map(|(&a, &b)| lane(f32::from_bits(a), f32::from_bits(b)).to_bits()).collect()
}

pub fn dot(a: &[u32], b: &[u32]) -> f32 {
    zip(a, b, |a, b| a * b)
        .into_iter()
        .map(f32::from_bits)
        .reduce(|sum, term| sum + term)
        .unwrap_or(0.0)
}

pub fn length(a: &[u32]) -> f32 {
    dot(a, a).sqrt()
}

pub fn cross(a: &[u32], b: &[u32]) -> List<u32> {
    let product = |i: usize, j: usize| f32::from_bits(a[i % 3]) * f32::from_bits(b[j % 3]);
    (0..3).map(|i| (product(i + 1, i + 2) - product(i + 2, i + 1)).to_bits()).collect()
}

pub fn refract(incident: &[u32], normal: &[u32], eta: f32) -> List<u32> {
    let cosine = dot(normal, incident);
    let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
    zip(
        incident,
        normal,
        |i, n| if k < 0.0 { 0.0 } else { eta * i - (eta * cosine + k.sqrt()) * n },
    )
}

/// `count` ones, unless the field does not fit in a word.
fn field_mask(offset: u32, count: u32) -> Option<u64> {
    (u64::from(offset) + u64::from(count) <= 32).then(|| (1 << count) - 1)
}

fn sign_extend(field: u32, count: u32) -> i32 {
    (field as i32).checked_shl(32 - count).map_or(0, |high| high >> (32 - count))
}

pub fn bitfield_extract(scalar: Scalar, [a, offset, count, _]: [u32; 4]) -> Word {
    let field = (field_mask(offset, count)? & u64::from(a) >> offset) as u32;
    Some(if scalar == Scalar::I32 { sign_extend(field, count) as u32 } else { field })
}

pub fn bitfield_insert(_: Scalar, [base, insert, offset, count]: [u32; 4]) -> Word {
    let mask = field_mask(offset, count)? << offset;
    Some((u64::from(base) & !mask | u64::from(insert) << offset & mask) as u32)
}

/// `encode` gets each lane and the width of its field.
pub fn pack(lanes: &[u32], encode: fn(f32, u32) -> u32) -> List<u32> {
    let width = 32 / lanes.len() as u32;
    let fields = lanes.iter().map(|&lane| encode(f32::from_bits(lane), width) & ((1 << width) - 1));
    one(fields.rev().fold(0, |word, field| word << width | field))
}

pub fn unpack(word: u32, lanes: u32, decode: fn(u32, u32) -> f32) -> List<u32> {
    let width = 32 / lanes;
    (0..lanes)
        .map(|lane| decode(word >> (lane * width) & ((1 << width) - 1), width).to_bits())
        .collect()
}

fn largest(width: u32) -> f32 {
    ((1u32 << width) - 1) as f32
}

pub fn to_unorm(a: f32, width: u32) -> u32 {
    (saturate(a) * largest(width)).round_ties_even() as u32
}

pub fn to_snorm(a: f32, width: u32) -> u32 {
    (a.clamp(-1.0, 1.0) * largest(width - 1)).round_ties_even() as i32 as u32
}

pub fn from_unorm(field: u32, width: u32) -> f32 {
    field as f32 / largest(width)
}

pub fn from_snorm(field: u32, width: u32) -> f32 {
    (sign_extend(field, width) as f32 / largest(width - 1)).max(-1.0)
}
