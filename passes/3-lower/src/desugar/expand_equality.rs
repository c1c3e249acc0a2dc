use crate::support::arrays::{Elements, Loops, for_each};
use nanoshade_ir::prelude::*;

/// Turns a comparison of whole values into comparisons of their vectors.
///
/// ```text
/// s == t    =>    all(equal(s.v, t.v)) & s.n == t.n
/// ```
///
/// Splitting structs and matrices then has only copies left to deal with.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct ExpandEquality;

needs!(pub Target: Loops { ExtractField });

impl<To: Target> Rule<Equal, To> for ExpandEquality {
    fn lower(&mut self, Equal { left, right }: Equal, b: &mut Lowering<Self, To>) -> Value {
        equal(b, [left, right])
    }
}

fn equal<To: Target>(b: &mut Builder<To>, pair: [Value; 2]) -> Value {
    let ty = b.type_of(pair[0]);
    if let Some(Numeric { lanes, .. }) = b.numeric(ty) {
        let each = b.math(Op::Eq, &pair);
        if lanes == 1 { each } else { b.math(Op::All, &[each]) }
    } else if let Some(matrix) = b.matrix(ty) {
        all_equal(b, matrix.columns.into(), |b, column| {
            pair.map(|matrix| b.extract(matrix, column))
        })
    } else if let Some(fields) = b.fields(ty) {
        all_equal(b, fields.len() as u32, |b, field| {
            pair.map(|value| b.emit(ExtractField { value, field }))
        })
    } else {
        let (arrays, yes) = (pair.map(|array| Elements::of(b, array)), b.constant(true));
        let so_far = b.local_with("equal", yes);
        for_each(b, ty, |b, index| {
            let elements = arrays.each_ref().map(|array| array.at(b, index));
            let both = [b.load(so_far), equal(b, elements)];
            let both = b.math(Op::And, &both);
            b.store(so_far, both);
        });
        b.load(so_far)
    }
}

fn all_equal<To: Target>(
    b: &mut Builder<To>,
    count: u32,
    part: impl Fn(&mut Builder<To>, u32) -> [Value; 2],
) -> Value {
    let mut all = None;
    for index in 0..count {
        let parts = part(b, index);
        let these = equal(b, parts);
        all = Some(all.map_or(these, |all| b.math(Op::And, &[all, these])));
    }
    all.unwrap_or_else(|| b.constant(true))
}
