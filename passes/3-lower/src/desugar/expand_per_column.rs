use nanoshade_ir::prelude::*;

/// Does component-wise arithmetic on matrices one column at a time.
///
/// ```text
/// m + n    =>    mat2(m[0] + n[0], m[1] + n[1])
/// ```
///
/// Even SPIR-V, which has matrices, can only multiply them.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct ExpandPerColumn;

impl<To: Core> Rule<PerColumn, To> for ExpandPerColumn {
    fn lower(
        &mut self,
        PerColumn { op, operands }: PerColumn,
        b: &mut Lowering<Self, To>,
    ) -> Value {
        let (ty, mut parts) = (b.result_types()[0], Values::new());
        let Some(matrix) = b.matrix(ty) else { return b.expected("a matrix") };
        for column in 0..matrix.columns.into() {
            let columns: Values =
                operands.iter().map(|&matrix| b.extract(matrix, column)).collect();
            parts.push(b.math(op, &columns));
        }
        b.emit(Construct { ty, parts })
    }
}
