//! Sees through a cast whose operand is another.
//!
//! ```text
//! unpack32(pack64(v))    =>    v
//! uint(uint16_t(byte))   =>    uint(byte)
//! ```

use crate::Structured;
use nanopass::{Edit, Editor, IdMut};
use nanoshade_ir::prelude::*;

/// What a value has the bits of, if it is a cast of them.
fn bits_of(p: &dyn Program, value: Value) -> Option<Value> {
    let op = p.op(p.definition(value.def())?);
    let is_same_size = |of: &&Convert| {
        p.numeric_of(of.value).is_some_and(|from| {
            from.scalar.is_integer()
                && of.scalar.is_integer()
                && from.scalar.bits() == of.scalar.bits()
        })
    };
    op.to::<Repack>()
        .map(|of| of.value)
        .or(op.to::<Bitcast>().map(|of| of.value))
        .or(op.to::<Convert>().filter(is_same_size).map(|of| of.value))
}

/// Whether converting from one scalar to another keeps every number.
fn is_exact(from: Scalar, to: Scalar) -> bool {
    let is_wider = to.bits() > from.bits();
    match (from.kind(), to.kind()) {
        (ScalarKind::Unsigned, ScalarKind::Signed) => is_wider,
        (one, other) => one == other && is_wider,
    }
}

/// Folds an instruction, and says whether it did.
pub fn fold<I: Structured>(pass: &mut impl Edit<I>, inst: Inst, e: &mut Editor<I>) -> bool {
    let p = e.program();
    let Some(result) = p.result(inst, 0) else { return false };
    let (old, new) = if let Some(&Pointee { address, .. }) = p.op(inst).to() {
        // An address is as good in one number as in two.
        (
            address,
            bits_of(p, address).filter(|&long| p.numeric_of(long) == Some(Scalar::U64.times(1))),
        )
    } else if let Some(inner) = bits_of(p, result.value())
        && let Some(first) = bits_of(p, inner)
    {
        if p.type_of(first) == p.type_of(result.value()) {
            e.replace(inst, &[first]);
            return true;
        }
        let are_apart =
            p.op(inst).to::<Repack>().is_some() && p.lanes(first) != p.lanes(result.value());
        (inner, are_apart.then_some(first))
    } else if let Some(&Convert { scalar, value }) = p.op(inst).to()
        && let Some(inner) = p.made_by::<Convert>(value)
    {
        let from = p
            .numeric_of(inner.value)
            .map(|of| of.scalar)
            .filter(|&from| from.is_integer() && is_exact(from, inner.scalar));
        if from == Some(scalar) {
            let first = inner.value;
            e.replace(inst, &[first]);
            return true;
        }
        (value, from.map(|_| inner.value))
    } else {
        return false;
    };
    let Some(new) = new else { return false };
    e.change_operands(inst, &mut |id| match id {
        IdMut::Value(operand) if *operand == old => *operand = new,
        _ => {}
    });
    pass.edit(inst, e);
    true
}
