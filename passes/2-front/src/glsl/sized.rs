//! The built-in functions that come with numbers of 8, 16 and 64 bits.

use crate::internal::*;
use Takes::{Just, Same};

/// A function that gives the bits of `lanes` of a scalar as other scalars.
macro_rules! repacking {
    ($($from:ident $lanes:literal => $to:ident),+) => {
        vec![$(Row::computed(&[$from], &[Just($from, $lanes)], |b, x| b.repack($to, x[0])).across_lanes()),+]
    };
}

macro_rules! bits {
    ($from:ident => $to:ident) => {
        vec![Row::computed(&[$from], &[Same], |b, x| b.bitcast($to, x[0]))]
    };
}

/// The function called `name`, and what brings it.
#[rustfmt::skip]
pub fn function(name: &str) -> Option<(BuiltInFunction, Feature)> {
    use Feature::*;
    let (rows, feature) = match name {
        "pack16" => (repacking!(I8 2 => I16, U8 2 => U16), Packing),
        "pack32" => (repacking!(I8 4 => I32, U8 4 => U32, I16 2 => I32, U16 2 => U32), Packing),
        "pack64" => (repacking!(I16 4 => I64, U16 4 => U64, I32 2 => I64, U32 2 => U64), Packing),
        "unpack8" => (repacking!(I16 1 => I8, U16 1 => U8, I32 1 => I8, U32 1 => U8), Packing),
        "unpack16" => (repacking!(I32 1 => I16, U32 1 => U16, I64 1 => I16, U64 1 => U16), Packing),
        "unpack32" => (repacking!(I64 1 => I32, U64 1 => U32), Packing),
        "packFloat2x16" => (repacking!(F16 2 => U32), StoredHalves),
        "unpackFloat2x16" => (repacking!(U32 1 => F16), StoredHalves),
        "packInt2x16" => (repacking!(I16 2 => I32), StoredShorts),
        "packUint2x16" => (repacking!(U16 2 => U32), StoredShorts),
        "unpackInt2x16" => (repacking!(I32 1 => I16), StoredShorts),
        "unpackUint2x16" => (repacking!(U32 1 => U16), StoredShorts),
        "packInt4x16" => (repacking!(I16 4 => I64), StoredShorts),
        "packUint4x16" => (repacking!(U16 4 => U64), StoredShorts),
        "unpackInt4x16" => (repacking!(I64 1 => I16), StoredShorts),
        "unpackUint4x16" => (repacking!(U64 1 => U16), StoredShorts),
        "packInt2x32" => (repacking!(I32 2 => I64), Longs),
        "packUint2x32" => (repacking!(U32 2 => U64), Longs),
        "unpackInt2x32" => (repacking!(I64 1 => I32), Longs),
        "unpackUint2x32" => (repacking!(U64 1 => U32), Longs),
        "halfBitsToInt16" | "float16BitsToInt16" => (bits!(F16 => I16), StoredHalves),
        "halfBitsToUint16" | "float16BitsToUint16" => (bits!(F16 => U16), StoredHalves),
        "int16BitsToHalf" | "int16BitsToFloat16" => (bits!(I16 => F16), StoredShorts),
        "uint16BitsToHalf" | "uint16BitsToFloat16" => (bits!(U16 => F16), StoredShorts),
        "doubleBitsToInt64" => (bits!(F64 => I64), Longs),
        "doubleBitsToUint64" => (bits!(F64 => U64), Longs),
        "int64BitsToDouble" => (bits!(I64 => F64), Longs),
        "uint64BitsToDouble" => (bits!(U64 => F64), Longs),
        "bfloat16BitsToIntEXT" => (bits!(Bf16 => I16), BrainFloats),
        "bfloat16BitsToUintEXT" => (bits!(Bf16 => U16), BrainFloats),
        "intBitsToBFloat16EXT" => (bits!(I16 => Bf16), BrainFloats),
        "uintBitsToBFloat16EXT" => (bits!(U16 => Bf16), BrainFloats),
        "dotEXT" | "dotAccSatEXT" | "dotPacked4x8EXT" | "dotPacked4x8AccSatEXT" => {
            return Some((BuiltInFunction::Special(0, integer_dot), IntegerDots));
        }
        _ => return None,
    };
    Some((BuiltInFunction::Rows(rows), feature))
}

fn integer_dot(c: &mut Checker, site: &mut Site) -> Checked<Term> {
    let is_packed = site.name.contains("Packed");
    let mut factor = || {
        let term = c.next_argument(site)?;
        match term.ty.number().filter(|number| {
            number.scalar.is_integer() && (number.shape == Shape::Scalar) == is_packed
        }) {
            Some(number) if is_packed && number.scalar.bits() <= 32 => Ok((
                number.of(number.scalar.widened()),
                c.convert(term, number.scalar.widened().into())?,
            )),
            Some(number) if !is_packed => Ok((number, c.read(term)?)),
            _ => c.inapplicable(site, term),
        }
    };
    let ((one, left), (other, right)) = (factor()?, factor()?);
    let are_alike = (one.scalar.bits(), one.shape) == (other.scalar.bits(), other.shape);
    require!(c, are_alike, site.span, "`{}` takes two vectors of one size", site.name);
    let scalar = IntegerDot::scalar(one.scalar, other.scalar);
    let addend = c.argument_if(site.name.contains("AccSat"), site, scalar)?;
    Ok(Term::value(scalar, c.b.emit(IntegerDot { left, right, addend }), site.span))
}

/// `bitCount`, `findLSB` or `findMSB` for any integer. Vulkan has them for 32 bits, so another size goes by words.
/// The result is signed, and of the operand's size.
pub fn on_bits(b: &mut Writer, op: Op, value: Value) -> Value {
    let scalar = b.numeric_of(value).map_or(U32, |of| of.scalar);
    let result = if scalar.bits() == 64 {
        by_halves(b, op, value)
    } else {
        // Copies of the sign would be counted.
        let plain = if op == Op::BitCount && scalar.bits() < 32 {
            b.convert(scalar.unsigned(), value)
        } else {
            value
        };
        let word = b.convert(scalar.widened(), plain);
        folding_math(b, op, &[word])
    };
    b.convert(scalar.signed(), result)
}

fn by_halves(b: &mut Writer, op: Op, mut value: Value) -> Value {
    // The highest bit of a negative number is its highest zero.
    if op == Op::FindMsb && b.numeric_of(value).is_some_and(|of| of.scalar == I64) {
        let signs = b.math_with(Op::Shr, value, 63);
        value = b.math(Op::Xor, &[value, signs]);
    }
    let words = [value, b.math_with(Op::Shr, value, 32)].map(|half| b.convert(U32, half));
    let [low, high] = words.map(|word| b.math(op, &[word]));
    if op == Op::BitCount {
        return b.math(Op::Add, &[low, high]);
    }
    // This leaves -1, for no bit, as it is.
    let high = b.math_with(Op::Or, high, 32);
    if op == Op::FindMsb {
        return b.math(Op::Max, &[low, high]);
    }
    let has_low = b.math_with(Op::Ne, words[0], 0);
    b.select(has_low, low, high)
}
