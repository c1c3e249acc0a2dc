//! The operands and results of shader model 5 that cannot be in just any components.

use crate::{DoubleAlu, Masked, Read, Virtual, Write};
use nanopass::Id;
use nanoshade_ir::prelude::*;

/// The minimum precision that an input or an output is declared with.
pub fn minimum_precision(port: &Port) -> Option<MinPrecision> {
    port.decorations.iter().find_map(|said| match *said {
        Decoration::MinPrecision(min_precision) => Some(min_precision),
        _ => None,
    })
}

fn varying(p: &dyn Program, place: Place) -> Option<&Varying> {
    p.variable_as(p.root(place)?)
}

/// Such a register does not hold the bits of a word, so only a move, which converts, may touch it.
fn is_narrow(p: &dyn Program, place: Place) -> bool {
    varying(p, place).is_some_and(|of| minimum_precision(&of.port).is_some())
}

/// Whether a program may have an operand or a result that cannot be just anywhere.
pub fn has_limits(p: &dyn Program) -> bool {
    p.may_have::<DoubleAlu>() || p.globals().iter().any(|&var| is_narrow(p, var.into()))
}

/// The operands of an instruction that it cannot take from where they are.
pub fn misplaced_operands(p: &dyn Program, inst: Inst) -> Values {
    let (op, mut found) = (p.op(inst), Values::new());
    let is_misplaced = |Read { place, lanes, .. }: &Read| match op.to::<Write>() {
        Some(write) => is_narrow(p, *place) && is_narrow(p, write.place),
        None if op.to::<DoubleAlu>().is_some() && lanes.len() == 2 => {
            !is_half(lanes) || varying(p, *place).is_some()
        }
        None => is_narrow(p, *place),
    };
    op.visit(&mut |id| match id {
        Id::Value(value) if p.made_by(value).is_some_and(is_misplaced) => found.push(value),
        _ => {}
    });
    found
}

/// Whether an instruction cannot put its result where a write sends it.
pub fn is_misplaced_result(p: &dyn Program, Write { place, lanes, value }: &Write) -> bool {
    let whole = p.made_by::<Masked>(*value).map_or(*value, |masked| masked.value);
    if p.made_by::<DoubleAlu>(whole).is_some() && p.lanes(whole) == 2 {
        return !is_half(lanes)
            || place.as_var().is_none_or(|var| p.variable_as::<Virtual>(var).is_none());
    }
    let is_move = p.made_by::<Read>(whole).is_some()
        || p.made_by::<crate::Immediate>(whole).is_some()
        || p.made_by::<Undef>(whole).is_some();
    !is_move && is_narrow(p, *place)
}

/// A double is in one half of a register.
fn is_half(lanes: &[u8]) -> bool {
    matches!(lanes, [0, 1] | [2, 3])
}

/// The array of resources that an instruction indexes at run time.
pub fn computed_resource(p: &dyn Program, inst: Inst) -> Option<Var> {
    let crate::Indexed { variable, indices } = p.op(inst).to()?;
    indices.first()?.plus.and(p.type_as::<Descriptors>(p.type_at(*variable))).and(Some(*variable))
}
