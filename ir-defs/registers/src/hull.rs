//! The phases of a hull shader.

use crate::{Index, Pick, Read, WordTest};
use nanoshade_ir::prelude::*;

/// The branch that ends a hull shader, in which its first invocation goes on to the patch, and the block of that phase.
pub fn patch_phase(p: &dyn Program) -> Option<(Inst, Block)> {
    let last = *p
        .block(p.function(p.entry()).body)
        .insts
        .last()
        .filter(|_| p.stage() == Stage::TessControl)?;
    let in_ssa = || p.op(last).to::<IfPhi>().map(|of| (of.condition, of.then, of.otherwise));
    let (condition, then, otherwise) =
        p.op(last).to::<If>().map(|of| (of.condition, of.then, of.otherwise)).or_else(in_ssa)?;
    let tested = p.made_by::<WordTest>(condition).filter(|test| test.is_zero)?.value;
    (reads_invocation_id(p, tested) && p.block(otherwise).insts.is_empty()).then_some((last, then))
}

/// Whether a variable is the number of the invocation within its patch or its primitive.
pub fn is_invocation_id(p: &dyn Program, var: Var) -> bool {
    p.variable_as::<Varying>(var)
        .is_some_and(|of| of.port.link == Link::BuiltIn(BuiltIn::InvocationId))
}

fn reads_invocation_id(p: &dyn Program, value: Value) -> bool {
    let read = p.made_by::<Read>(p.made_by::<Pick>(value).map_or(value, |pick| pick.value));
    read.and_then(|read| read.place.as_var()).is_some_and(|var| is_invocation_id(p, var))
}

/// Whether a variable is an output of each control point.
pub fn is_control_point(p: &dyn Program, var: Var) -> bool {
    p.variable_as::<Varying>(var).is_some_and(|of| of.per_vertex && of.direction == Direction::Out)
}

/// Whether an index into a variable chooses the invocation's own control point. The machine knows that one, so
/// the index needs no register.
pub fn is_own_point(p: &dyn Program, var: Var, Index { base, plus }: Index) -> bool {
    base == 0 && is_control_point(p, var) && plus.is_some_and(|plus| reads_invocation_id(p, plus))
}
