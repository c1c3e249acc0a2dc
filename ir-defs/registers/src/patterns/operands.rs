//! Where the operands of a machine's instructions come from.

use crate::{Immediate, Index, Indexed, Pick, Read};
use nanoshade_ir::prelude::*;

/// One lane of a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lane {
    /// A constant.
    Constant(Literal),
    /// Any will do.
    Undefined,
    /// A lane of what an instruction makes or reads.
    Of(Value, u8),
}

/// Where each lane of a value was first made.
pub fn lanes_of(p: &dyn Program, value: Value) -> List<Lane> {
    if let Some(Immediate { lanes }) = p.made_by(value) {
        lanes.iter().copied().map(Lane::Constant).collect()
    } else if let Some(Pick { value, lanes, .. }) = p.made_by(value) {
        lanes.iter().map(|&lane| Lane::Of(*value, lane)).collect()
    } else if p.made_by::<Undef>(value).is_some() {
        List::from_elem(Lane::Undefined, p.lanes(value).into())
    } else {
        (0..p.lanes(value)).map(|lane| Lane::Of(value, lane)).collect()
    }
}

/// A value's word, if it is one constant.
pub fn constant(p: &dyn Program, value: Value) -> Option<u32> {
    p.made_by::<Immediate>(value).map(|immediate| immediate.lanes[0].bits())
}

/// A kind of register of which one instruction can read only one, and which that is.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ReadPort {
    /// An input.
    Input(Var, List<Index>),
    /// A uniform.
    Constant(Var, List<Index>),
    /// The constants of one instruction share a register where they fit.
    Immediates,
}

/// The port that an operand goes through. A temporary register needs none.
pub fn port(p: &dyn Program, value: Value) -> Option<ReadPort> {
    let Lane::Of(source, _) = *lanes_of(p, value).first()? else {
        return Some(ReadPort::Immediates);
    };
    let place = p.made_by::<Read>(source)?.place;
    let indexed = place.def().and_then(|def| p.op(p.definition(def)?).to::<Indexed>());
    let (var, indices) = (p.root(place)?, indexed.map(|of| of.indices.clone()).unwrap_or_default());
    let is_constant = p.variable_as::<Buffer>(var).is_some();
    Some(if is_constant { ReadPort::Constant(var, indices) } else { ReadPort::Input(var, indices) })
}

/// The component of its register that holds a lane of a variable, in Direct3D 9.
///
/// Only the `level_9` profiles put several inputs or outputs in one register. A pair in its second
/// half is reversed, since `wzyx` is the one swizzle of `ps_2_0` that brings it to the first.
pub fn varying_component(p: &dyn Program, var: Var, lane: u8) -> u8 {
    let Some(Varying { port, ty, .. }) = p.variable_as(var) else { return lane };
    let first = port.decorations.iter().find_map(|said| match *said {
        Decoration::Component(first) => Some(first as u8),
        _ => None,
    });
    match (first.unwrap_or(0), p.numeric(p.innermost(*ty)).map(|ty| ty.lanes)) {
        (2, Some(2)) => 3 - lane,
        (first, _) => first.saturating_add(lane).min(3),
    }
}
