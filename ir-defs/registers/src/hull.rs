//! The phases of a hull shader.

use crate::{Read, WordTest};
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
    let input = p.variable_as::<Varying>(p.made_by::<Read>(tested)?.place.as_var()?)?;
    (input.port.link == Link::BuiltIn(BuiltIn::InvocationId) && p.block(otherwise).insts.is_empty())
        .then_some((last, then))
}
