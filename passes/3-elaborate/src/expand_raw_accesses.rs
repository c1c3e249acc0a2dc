use crate::scalars::{Scalars, composed, scalars_of};
use nanoshade_ir::prelude::*;
use nanoshade_language_ir::{LoadRaw, StoreRaw};

/// Turns a typed load or store of a raw buffer into one for each word.
///
/// ```text
/// b.Load<float2>(8)    =>    float2(asfloat(b[2]), asfloat(b[3]))
/// ```
///
/// Vulkan gives a buffer one type, so that of a raw buffer is an array of words.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct ExpandRawAccesses;

needs!(pub Target: Scalars { ElementOf });

/// The word that is `offset` bytes after the one with the index `first`.
fn word<To: Target>(b: &mut Builder<To>, buffer: Place, first: Value, offset: u32) -> Place {
    let index = if offset == 0 { first } else { b.math_with(Op::Add, first, offset / 4) };
    b.expect_element(buffer, index)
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
            b.numeric(ty).zip(b.numeric(layout)).filter(|(_, stored)| stored.scalar != Scalar::F64)
        {
            let words = load(b, &components.iter().map(|&(_, offset)| offset).collect::<List<_>>());
            let value = b.bitcast(stored.scalar, words);
            return b.convert(held.scalar, value);
        }
        let scalar = |(scalar, offset)| match scalar {
            Scalar::F64 => {
                let words = load(b, &[offset, offset + 4]);
                b.math(Op::PackDouble2x32, &[words])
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
        let as_words = |b: &mut Builder<To>, scalar, value| {
            let stored = b.convert(scalar, value);
            let words = if scalar == Scalar::F64 {
                b.math(Op::UnpackDouble2x32, &[stored])
            } else {
                b.bitcast(Scalar::U32, stored)
            };
            b.split(words)
        };
        let words: Vec<_> = match b
            .numeric(layout)
            .filter(|stored| stored.scalar != Scalar::F64 && b.lanes(value) > 0)
        {
            Some(stored) => as_words(b, stored.scalar, value).into_vec(),
            None => scalars_of(b, value)
                .into_iter()
                .zip(&components)
                .flat_map(|(part, &(scalar, _))| as_words(b, scalar, part))
                .collect(),
        };
        let offsets = components
            .iter()
            .flat_map(|&(scalar, offset)| (offset..offset + scalar.bytes()).step_by(4));
        for (offset, bits) in offsets.zip(words) {
            let place = word(b, buffer, first, offset);
            b.store(place, bits);
        }
    }
}
