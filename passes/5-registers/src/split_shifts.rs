use crate::internal::*;
use nanopass::{Edit, Editor, Step};

/// Shifts each lane alone, unless all lanes have one count. Shader model 4's count is a scalar.
///
/// ```text
/// v << uvec2(a, b)    =>    uvec2(v.x << a, v.y << b)
/// ```
pub fn split_shifts() -> Step<BasicMath, ScalarShifts> {
    Step::new("split_shifts", |module| Editor::run(module, &mut Split)).establishing()
}

struct Split;

impl Edit<BasicMath> for Split {
    fn edit(&mut self, inst: Inst, e: &mut Editor<BasicMath>) {
        match e.op(inst).to().cloned() {
            Some(math) if is_vector_shift(e.program(), &math) => {
                let (values, counts) = (e.split(math.operands[0]), e.split(math.operands[1]));
                let shift = |(value, count)| match math.op {
                    Op::Shl => e.emit(op::Shl(value, count)),
                    _ => e.emit(op::Shr(value, count)),
                };
                let lanes: Values = values.into_iter().zip(counts).map(shift).collect();
                let shifted = e.vector(&lanes);
                e.replace(inst, &[shifted]);
            }
            _ => e.keep(self, inst),
        }
    }
}
