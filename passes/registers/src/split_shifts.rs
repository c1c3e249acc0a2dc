use crate::internal::*;
use nanopass::{Edit, Editor, Step};

/// Shifts each lane alone, unless all lanes have one count. Shader model 4's count is a scalar.
///
/// ```text
/// v << uvec2(a, b)    =>    uvec2(v.x << a, v.y << b)
/// ```
pub fn split_shifts<I: Core>() -> Step<I, I> {
    Step::new("split_shifts", |module| Editor::run(module, &mut Split))
}

struct Split;

impl<I: Core> Edit<I> for Split {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        match e.op(inst).to().cloned() {
            Some(Math { op: op @ (Op::Shl | Op::Shr), operands })
                if !is_splat(e.program(), operands[1]) =>
            {
                let (values, counts) = (e.split(operands[0]), e.split(operands[1]));
                let shift = |(value, count)| e.math(op, &[value, count]);
                let lanes: Values = values.into_iter().zip(counts).map(shift).collect();
                let shifted = e.vector(&lanes);
                e.replace(inst, &[shifted]);
            }
            _ => e.keep(self, inst),
        }
    }
}

/// Whether all lanes of a value are plainly the same.
fn is_splat(p: &dyn Program, value: Value) -> bool {
    let are_same =
        |one, other| one == other || p.literal(one).is_some_and(|of| p.literal(other) == Some(of));
    match (p.made_by(value), p.made_by(value)) {
        (Some(Construct { parts, .. }), _) => {
            p.lanes(parts[0]) == 1 && parts.iter().all(|&part| are_same(parts[0], part))
        }
        (_, Some(Swizzle { lanes, .. })) => lanes.iter().all(|&lane| lane == lanes[0]),
        _ => p.lanes(value) == 1,
    }
}
