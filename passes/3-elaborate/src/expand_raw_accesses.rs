use crate::scalars::{Scalars, composed, scalars_of};
use nanoshade_ir::prelude::*;
use nanoshade_language_ir::{LoadRaw, StoreRaw, is_of_shorts};

/// Turns a typed load or store of a raw buffer into one for each word.
///
/// ```text
/// b.Load<float2>(8)    =>    float2(asfloat(b[2]), asfloat(b[3]))
/// ```
///
/// Vulkan gives a buffer one type, so that of a raw buffer is an array of words. Half of a word is
/// stored by two atomics, since another invocation may be storing the other half.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct ExpandRawAccesses;

needs!(pub Target: Scalars { ElementOf, Atomic, Repack });

/// The word that is `offset` bytes after the one with the index `first`.
fn word<To: Target>(b: &mut Builder<To>, buffer: Place, first: Value, offset: u32) -> Place {
    let index = if offset == 0 { first } else { b.math_with(Op::Add, first, offset / 4) };
    b.expect_element(buffer, index)
}

/// The word that holds the 16 bits that are `offset` bytes after `address`, and the first of those bits.
fn half_word<To: Target>(
    b: &mut Builder<To>,
    buffer: Place,
    address: Value,
    layout: TypeId,
    offset: u32,
) -> (Place, Value) {
    let start =
        if is_of_shorts(b.program(), layout) { address } else { b.math_with(Op::And, address, !3) };
    let byte = b.math_with(Op::Add, start, offset);
    let (index, within) = (b.math_with(Op::Shr, byte, 2), b.math_with(Op::And, byte, 2));
    (b.expect_element(buffer, index), b.math_with(Op::Mul, within, 8))
}

impl<To: Target> Rule<LoadRaw, To> for ExpandRawAccesses {
    fn lower(
        &mut self,
        LoadRaw { ty, layout, buffer, address }: LoadRaw,
        b: &mut Lowering<Self, To>,
    ) -> Value {
        let (first, components) = (b.math_with(Op::Shr, address, 2), b.components(layout));
        let load = |b: &mut Builder<To>, offsets: &[u32]| {
            let each = |&offset: &u32| {
                let place = word(b, buffer, first, offset);
                b.load(place)
            };
            let words: Values = offsets.iter().map(each).collect();
            b.vector(&words)
        };
        // A vector's bits are cast at once.
        if let Some((held, stored)) =
            b.numeric(ty).zip(b.numeric(layout)).filter(|(_, stored)| stored.scalar.bits() == 32)
        {
            let words = load(b, &components.iter().map(|&(_, offset)| offset).collect::<List<_>>());
            let value = b.bitcast(stored.scalar, words);
            return b.convert(held.scalar, value);
        }
        let scalar = |(scalar, offset): (Scalar, u32)| match scalar {
            Scalar::F64 => {
                let words = load(b, &[offset, offset + 4]);
                b.math(Op::PackDouble2x32, &[words])
            }
            Scalar::I64 | Scalar::U64 => {
                let words = load(b, &[offset, offset + 4]);
                b.repack(scalar, words)
            }
            _ if scalar.bits() == 16 => {
                let (place, shift) = half_word(b, buffer, address, layout, offset);
                let word = b.load(place);
                let bits = b.math(Op::Shr, &[word, shift]);
                let bits = b.convert(Scalar::U16, bits);
                b.bitcast(scalar, bits)
            }
            _ => {
                let bits = load(b, &[offset]);
                b.bitcast(scalar, bits)
            }
        };
        let scalars: Values = components.iter().copied().map(scalar).collect();
        composed(b, ty, &scalars)
    }
}

impl<To: Target> Rule<StoreRaw, To> for ExpandRawAccesses {
    fn lower(
        &mut self,
        StoreRaw { layout, buffer, address, value }: StoreRaw,
        b: &mut Lowering<Self, To>,
    ) {
        let (first, components) = (b.math_with(Op::Shr, address, 2), b.components(layout));
        let parts = match b
            .numeric(layout)
            .filter(|stored| stored.scalar.bits() == 32 && b.lanes(value) > 0)
        {
            // A vector's bits are cast at once.
            Some(stored) => vec![(value, (stored.scalar, 0))],
            None => scalars_of(b, value).into_iter().zip(components.iter().copied()).collect(),
        };
        for (part, (scalar, offset)) in parts {
            let stored = b.convert(scalar, part);
            if scalar.bits() == 16 {
                let (place, shift) = half_word(b, buffer, address, layout, offset);
                store_half(b, place, shift, stored);
                continue;
            }
            let words = match scalar {
                Scalar::F64 => b.math(Op::UnpackDouble2x32, &[stored]),
                Scalar::I64 | Scalar::U64 => b.repack(Scalar::U32, stored),
                _ => b.bitcast(Scalar::U32, stored),
            };
            for (bits, offset) in b.split(words).into_iter().zip((offset..).step_by(4)) {
                let place = word(b, buffer, first, offset);
                b.store(place, bits);
            }
        }
    }
}

fn store_half<To: Target>(b: &mut Builder<To>, place: Place, shift: Value, value: Value) {
    let bits = b.bitcast(Scalar::U16, value);
    let [mask, bits] = [b.constant(0xffffu32), b.convert(Scalar::U32, bits)]
        .map(|half| b.math(Op::Shl, &[half, shift]));
    for (op, value) in [(AtomicOp::And, b.math(Op::Not, &[mask])), (AtomicOp::Or, bits)] {
        b.emit(Atomic { op, place, value, lane: None, comparator: None, order: None });
    }
}
