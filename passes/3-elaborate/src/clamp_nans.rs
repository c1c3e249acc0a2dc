use nanoshade_ir::prelude::*;

/// Makes `min`, `max` and `clamp` of floats prefer a number to a NaN.
///
/// ```text
/// max(x, 0.0)    =>    nmax(x, 0.0)
/// ```
///
/// GLSL leaves the result open, and code that comes from Direct3D counts on getting the number.
#[derive(Default, Pass)]
pub struct ClampNans;

impl<To: Core> Rule<Math, To> for ClampNans {
    fn lower(&mut self, math: Math, b: &mut Lowering<Self, To>) -> Value {
        let operand = math.operands.first().and_then(|&first| b.numeric_of(first));
        let op = match math.op {
            op if !operand.is_some_and(|ty| ty.scalar.is_float()) => op,
            Op::Min => Op::NMin,
            Op::Max => Op::NMax,
            Op::Clamp => Op::NClamp,
            op => op,
        };
        b.emit(Math { op, ..math })
    }
}
