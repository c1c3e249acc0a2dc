//! The intrinsics of shader model 6 on numbers of 8, 16 and 64 bits.

use crate::internal::*;
use Takes::{Just, Same};

const SHORTS: &[Scalar] = &[I16, U16, F16];

/// The intrinsic called `name`.
#[rustfmt::skip]
pub fn row(name: &str) -> Option<Row> {
    Some(match name {
        "asfloat16" => Row::computed(SHORTS, &[Same], |b, x| b.bitcast(F16, x[0])),
        "asint16" => Row::computed(SHORTS, &[Same], |b, x| b.bitcast(I16, x[0])),
        "asuint16" => Row::computed(SHORTS, &[Same], |b, x| b.bitcast(U16, x[0])),
        "dot2add" => Row::computed(&[F32], &[Just(F32, 2), Just(F32, 2), Just(F32, 1)], |b, x| {
            let product = b.math(Op::Dot, &x[..2]);
            b.math(Op::Add, &[product, x[2]])
        }),
        "dot4add_u8packed" => Row::computed(&[U32], &[Just(U32, 1); 3], |b, x| packed_dot(b, U32, x)),
        "dot4add_i8packed" => Row::computed(&[U32], &[Just(U32, 1), Just(U32, 1), Just(I32, 1)], |b, x| packed_dot(b, I32, x)),
        "unpack_u8u32" => Row::computed(&[U32], &[Just(U32, 1)], |b, x| unpack(b, U32, x[0])),
        "unpack_s8s32" => Row::computed(&[U32], &[Just(U32, 1)], |b, x| unpack(b, I32, x[0])),
        "unpack_u8u16" => Row::computed(&[U32], &[Just(U32, 1)], |b, x| unpack(b, U16, x[0])),
        "unpack_s8s16" => Row::computed(&[U32], &[Just(U32, 1)], |b, x| unpack(b, I16, x[0])),
        "pack_u8" | "pack_s8" => Row::computed(&[U32], &[Just(U32, 4)], |b, x| pack(b, x[0])),
        "pack_clamp_u8" => Row::computed(&[I32], &[Just(I32, 4)], |b, x| pack_clamped(b, x[0], [0, 255])),
        "pack_clamp_s8" => Row::computed(&[I32], &[Just(I32, 4)], |b, x| pack_clamped(b, x[0], [-128, 127])),
        "AddUint64" => Row::computed(&[U32], &[Same; 2], add_long),
        "isnormal" => Row::computed(scalar_sets::SHORT_FLOATS, &[Same], |b, x| {
            let is_half = super::intrinsics::is_of(b, x[0], F16);
            let (scalar, least, most) = if is_half { (U16, 0x0400, 0x7c00) } else { (U32, 0x0080_0000, 0x7f80_0000) };
            let bits = b.bitcast(scalar, x[0]);
            let exponent = b.math_with(Op::And, bits, most);
            let above = b.math_with(Op::Sub, exponent, least);
            b.math_with(Op::Lt, above, most - least)
        }),
        _ => return None,
    })
}

fn byte_offsets(b: &mut Writer, offsets: [u32; 4]) -> Value {
    let lanes = offsets.map(|offset| b.constant(offset));
    b.vector(&lanes)
}

/// The four bytes of a word, with their signs if `scalar` has one. It needs no integers of 8 bits.
fn unpack(b: &mut Writer, scalar: Scalar, word: Value) -> Value {
    let (word, offsets) = (b.convert(scalar.widened(), word), byte_offsets(b, [24, 16, 8, 0]));
    let words = b.splat(word, 4);
    let high = b.math(Op::Shl, &[words, offsets]);
    let bytes = b.math_with(Op::Shr, high, 24);
    b.convert(scalar, bytes)
}

fn pack(b: &mut Writer, lanes: Value) -> Value {
    let (bytes, offsets) = (b.math_with(Op::And, lanes, 255), byte_offsets(b, [0, 8, 16, 24]));
    let placed = b.math(Op::Shl, &[bytes, offsets]);
    let parts = b.split(placed);
    parts[1..].iter().fold(parts[0], |word, &part| b.math(Op::Or, &[word, part]))
}

fn pack_clamped(b: &mut Writer, lanes: Value, range: [i32; 2]) -> Value {
    let [least, most] = range.map(|bound| b.constants(bound, 4));
    let clamped = b.math(Op::Clamp, &[lanes, least, most]);
    let unsigned = b.convert(U32, clamped);
    pack(b, unsigned)
}

fn packed_dot(b: &mut Writer, scalar: Scalar, x: &[Value]) -> Value {
    let [left, right] = [x[0], x[1]].map(|word| b.convert(scalar, word));
    let product = b.emit(IntegerDot { left, right, addend: None });
    b.math(Op::Add, &[product, x[2]])
}

/// The sums of integers that are each a low word and then a high one.
fn add_long(b: &mut Writer, x: &[Value]) -> Value {
    let sums = b.math(Op::Add, x);
    let (mut lanes, left) = (b.split(sums), b.split(x[0]));
    for high in (1..lanes.len()).step_by(2) {
        let has_wrapped = b.math(Op::Lt, &[lanes[high - 1], left[high - 1]]);
        let carry = b.convert(U32, has_wrapped);
        lanes[high] = b.math(Op::Add, &[lanes[high], carry]);
    }
    b.vector(&lanes)
}
