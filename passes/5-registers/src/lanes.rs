//! Following lanes through the moves that bring them together.

use crate::internal::*;
use crate::name_operands::{Target, immediate, join, pick};

/// How many joins back a lane is followed.
const REACH: usize = 8;

/// Where a lane was made, before any [`Join`] copied it.
pub fn origin(p: &dyn Program, lane: Lane) -> Lane {
    let before_join = |&lane: &Lane| {
        let Lane::Of(value, at) = lane else { return None };
        let parts = &p.made_by::<Join>(value)?.parts;
        parts.iter().flat_map(|&part| lanes_of(p, part)).nth(at.into())
    };
    std::iter::successors(Some(lane), before_join).take(REACH).last().unwrap_or(lane)
}

/// The [origin] of each lane of a value.
pub fn origins(p: &dyn Program, value: Value) -> List<Lane> {
    lanes_of(p, value).into_iter().map(|lane| origin(p, lane)).collect()
}

/// A value of these lanes, taken as `scalar`.
pub fn assemble<To: Target>(b: &mut Builder<To>, scalar: Scalar, lanes: &[Lane]) -> Value {
    let part = |&lane: &Lane| match lane {
        Lane::Of(value, at) => pick(b, value, &[at], Some(scalar)),
        Lane::Constant(literal) => immediate(b, Literal::new(scalar, literal.bits()), 1),
        Lane::Undefined => immediate(b, Literal::new(scalar, 0), 1),
    };
    let parts: Values = lanes.iter().map(part).collect();
    join(b, &parts)
}

/// Some lanes of a value, from where they were made.
pub fn gather<To: Target>(b: &mut Builder<To>, value: Value, lanes: &[u8]) -> Value {
    let (all, ty) = (origins(b.program(), value), b.numeric_of(value));
    let chosen: List<_> = lanes.iter().map(|&lane| all[usize::from(lane)]).collect();
    assemble(b, ty.map_or(Scalar::F32, |ty| ty.scalar), &chosen)
}
