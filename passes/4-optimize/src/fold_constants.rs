//! Computes now what has only constant operands, by the form's own `eval`.
//!
//! ```text
//! a[2 * 5 + 1]    =>    a[11]
//! ```

use crate::{Structured, pure_value};
use nanopass::interpret::evaluate;
use nanopass::{Edit, Editor};
use nanoshade_ir::prelude::*;

/// Folds an instruction, and says whether it did. An undefined result is left to the target.
pub fn fold<I: Structured>(pass: &mut impl Edit<I>, inst: Inst, e: &mut Editor<I>) -> bool {
    let (p, op) = (e.program(), e.op(inst));
    // A constant that is `NonUniform` may meet another in a phi, and that index varies.
    if op.to::<Constant>().is_some()
        || op.to::<Construct>().is_some()
        || op.to::<NonUniform>().is_some()
    {
        return false;
    }
    let Some(ty) = pure_value(p, inst).map(|value| p.type_of(value)) else { return false };
    let column = p.column(ty);
    let words = column.and_then(|_| evaluate(p, inst, |operand| p.known(operand)));
    let literals = column.zip(words).and_then(|(column, words)| {
        Literal::each(column.scalar, &words).collect::<Option<Vec<_>>>()
    });
    let Some(literals) = literals else { return false };
    e.rebuild(pass, inst, |b| {
        let scalars: Vec<_> =
            literals.iter().map(|&literal| b.expect_emit(Constant { literal })).collect();
        b.assemble(ty, &scalars)
    });
    true
}
