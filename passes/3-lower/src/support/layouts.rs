//! Copies between values and the types of a buffer or a payload, leaf by leaf.

use super::arrays::{Elements, Loops, for_each, tabulate};
use nanoshade_ir::prelude::*;

needs!(pub Copies: Loops { MemberOf, PayloadField, MakeStruct, ExtractField, Matrix });

/// Reads a value of type `ty` from a place with a layout.
pub fn decode<To: Copies>(b: &mut Builder<To>, base: Place, ty: TypeId) -> Value {
    if let Some(&Sequence { .. }) = b.type_as(b.type_at(base))
        && let Some((element, _)) = b.array(ty)
    {
        tabulate(b, ty, |b, index| {
            let place = b.expect_element(base, index);
            decode(b, place, element)
        })
    } else if b.fields(b.type_at(base)).is_some() {
        let mut fields = Values::new();
        for (member, field) in (0..).zip(b.fields(ty).into_iter().flatten()) {
            let place = stored_part(b, base, member);
            fields.push(decode(b, place, field));
        }
        b.emit(MakeStruct { ty, fields })
    } else {
        let stored = b.load(base);
        convert_leaf(b, stored, ty)
    }
}

/// Writes a value to a place with a layout.
pub fn encode<To: Copies>(b: &mut Builder<To>, base: Place, value: Value) {
    if let Some(&Sequence { .. }) = b.type_as(b.type_at(base)) {
        let elements = Elements::of(b, value);
        for_each(b, b.type_of(value), |b, index| {
            let (place, element) = (b.expect_element(base, index), elements.at(b, index));
            encode(b, place, element);
        });
    } else if let Some(members) = b.fields(b.type_at(base)) {
        for field in 0..members.len() as u32 {
            let (place, value) =
                (stored_part(b, base, field), b.emit(ExtractField { value, field }));
            encode(b, place, value);
        }
    } else {
        let stored = convert_leaf(b, value, b.type_at(base));
        b.store(base, stored);
    }
}

/// A member of a record, or a field of either kind of struct.
pub fn part<To: Copies + Has<FieldOf>>(b: &mut Builder<To>, base: Place, field: u32) -> Place {
    if b.type_as::<Struct>(b.type_at(base)).is_some() {
        b.expect_field(base, field)
    } else {
        stored_part(b, base, field)
    }
}

/// A member of a record, or a field of a payload's struct.
fn stored_part<To: Copies>(b: &mut Builder<To>, base: Place, field: u32) -> Place {
    match b.place_of(base) {
        Some(base) => b.emit(PayloadField { base, field }),
        None => b.expect_member(base, field),
    }
}

/// A scalar, vector or matrix with the scalars of `ty`. Only bools differ in a buffer.
fn convert_leaf<To: Copies>(b: &mut Builder<To>, value: Value, ty: TypeId) -> Value {
    match (b.numeric(ty), b.matrix(ty)) {
        (Some(numeric), _) => b.convert(numeric.scalar, value),
        (_, Some(matrix)) if b.matrix_of(value) != Some(matrix) => {
            let mut parts = Values::new();
            for column in 0..matrix.columns.into() {
                let column = b.extract(value, column);
                parts.push(b.convert(matrix.scalar, column));
            }
            let ty = b.emit(matrix);
            b.emit(Construct { ty, parts })
        }
        _ => value,
    }
}
