use crate::support::arrays::{Loops, tabulate};
use nanoshade_ir::prelude::*;

/// Spells out implicit conversions and casts as constructors.
///
/// ```text
/// float3 v = i;       =>    f = float(i);  v = float3(f, f, f);
/// float2 w = v;       =>    w = compose<float2>(v);
/// mat3 n = mat3(m2);  =>    n = mat3(vec3(m2[0], 0), vec3(m2[1], 0), vec3(0, 0, 1));
/// ```
///
/// Broadcasts and matrix corners are the two cases that do not simply take components in order.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct ExpandCoercions;

needs!(pub Target: Loops { Compose, MakeStruct });

impl<To: Target> Rule<Coerce, To> for ExpandCoercions {
    fn lower(&mut self, Coerce { ty, value }: Coerce, b: &mut Lowering<Self, To>) -> Value {
        let from = b.type_of(value);
        match (b.matrix(from), b.matrix(ty)) {
            _ if from == ty => value,
            (Some(old), Some(new)) => {
                let parts = (0..new.columns)
                    .map(|column| corner_column(b, value, old, new, column))
                    .collect();
                b.emit(Construct { ty, parts })
            }
            _ if b.component_count(from) == 1 => broadcast(b, ty, value),
            _ => compose(b, ty, value),
        }
    }
}

fn compose<To: Target>(b: &mut Builder<To>, ty: TypeId, value: Value) -> Value {
    b.emit(Compose { ty, parts: Values::from_slice(&[value]) })
}

fn corner_column<To: Target>(
    b: &mut Builder<To>,
    matrix: Value,
    old: Matrix,
    new: Matrix,
    column: u8,
) -> Value {
    let kept = if column < old.columns { old.rows.min(new.rows) } else { 0 };
    let mut parts = Values::new();
    if kept > 0 {
        let whole = b.extract(matrix, column.into());
        let top = b.swizzle(whole, &[0, 1, 2, 3][..kept.into()]);
        parts.push(b.convert(new.scalar, top));
    }
    for row in kept..new.rows {
        parts.push(b.constant(if row == column {
            Literal::one(new.scalar)
        } else {
            Literal::new(new.scalar, 0)
        }));
    }
    b.vector(&parts)
}

fn broadcast<To: Target>(b: &mut Builder<To>, ty: TypeId, single: Value) -> Value {
    if let Some(Numeric { scalar, lanes }) = b.numeric(ty) {
        let lane = b.emit(scalar.times(1));
        let lane = compose(b, lane, single);
        b.splat(lane, lanes)
    } else if let Some(matrix) = b.matrix(ty) {
        let column = b.emit(matrix.column());
        let parts = Values::from_elem(broadcast(b, column, single), matrix.columns.into());
        b.emit(Construct { ty, parts })
    } else if let Some((element, _)) = b.array(ty) {
        let element = broadcast(b, element, single);
        tabulate(b, ty, |_, _| element)
    } else {
        let fields =
            b.fields(ty).into_iter().flatten().map(|field| broadcast(b, field, single)).collect();
        b.emit(MakeStruct { ty, fields })
    }
}
