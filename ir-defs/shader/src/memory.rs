//! What is known of places.

use crate::internal::*;
use std::ops::Range;

/// Whether nothing can write to a place while the shader runs.
pub fn is_constant(p: &dyn Program, place: Place) -> bool {
    p.root(place).is_some_and(|var| match p.variable_as::<Buffer>(var) {
        Some(_) => !p.is_shared(place),
        None if p.variable_as::<Payload>(var).is_some() => !p.is_shared(place),
        None => {
            direction(p, var) == Some(Direction::In) && !is_volatile_input(p, var)
                || p.variable_as::<Resource>(var).is_some()
        }
    })
}

/// Whether a built-in input may change when the shader traces a ray, calls another or reports a hit.
pub fn is_volatile_input(p: &dyn Program, var: Var) -> bool {
    use BuiltIn::*;
    p.stage().is_ray_tracing()
        && match p.variable_as::<Varying>(var).map(|varying| varying.port.link) {
            Some(Link::BuiltIn(RayTmax)) => p.stage() == Stage::Intersection,
            Some(Link::BuiltIn(built_in)) => matches!(
                built_in,
                SubgroupSize
                    | SubgroupLocalInvocationId
                    | SubgroupEqMask
                    | SubgroupGeMask
                    | SubgroupGtMask
                    | SubgroupLeMask
                    | SubgroupLtMask
            ),
            _ => false,
        }
}

/// Whether an instruction reads memory that another invocation may change at any time, so that a
/// loop may be waiting for that.
pub fn polls(p: &dyn Program, inst: Inst) -> bool {
    match p.op(inst).effects().reads {
        Access::Nothing => false,
        Access::Anything => true,
        Access::Place(place) => match p.root(place).and_then(|var| p.variable_as::<Buffer>(var)) {
            Some(buffer) => buffer.qualifiers.iter().any(Qualifier::admits_other_writers),
            None => p.is_shared(place),
        },
    }
}

/// Whether a variable is an input or an output.
pub fn direction(p: &dyn Program, var: Var) -> Option<Direction> {
    let distances = || p.variable_as::<Distances>(var).map(|of| of.direction);
    let packed = || p.variable_as::<PackedDistances>(var).map(|of| of.direction);
    p.variable_as::<Varying>(var).map(|of| of.direction).or_else(distances).or_else(packed)
}

/// The variable that a place is in, if this invocation may write it and no other can see it.
pub fn private_root(p: &dyn Program, place: Place) -> Option<Var> {
    p.root(place).filter(|_| !p.is_shared(place) && !is_constant(p, place))
}

/// Which components of its variable a place is, if its indices are constants and in range.
pub fn components(p: &dyn Program, place: Place) -> Option<Range<u32>> {
    let start = start(p, place)?;
    Some(start..start + p.component_count(p.type_at(place)) as u32)
}

fn start(p: &dyn Program, place: Place) -> Option<u32> {
    let Some(def) = place.def() else { return has_fixed_size(p, p.type_at(place)).then_some(0) };
    let op = p.op(p.definition(def)?);
    let (base, indices): (Place, Values) = match (op.to(), op.to(), op.to()) {
        (Some(&ElementOf { base, index }), ..) => (*base, Values::from_slice(&[index])),
        (_, Some(&Offset { variable, offset, descriptor: None }), _) => {
            (variable.into(), Values::from_slice(&[offset]))
        }
        (.., Some(Slot { variable, indices })) => ((*variable).into(), indices.clone()),
        _ => return None,
    };
    let (mut start, mut ty) = (start(p, base)?, p.type_at(base));
    for index in indices {
        let (count, index) = (p.component_count(ty) as u32, p.literal(index)?.bits());
        ty = p.array(ty).map_or(p.type_at(place), |(element, _)| element);
        start +=
            index.checked_mul(p.component_count(ty) as u32).filter(|&offset| offset < count)?;
    }
    Some(start)
}

/// A length that is specialised would move components after compiling.
fn has_fixed_size(p: &dyn Program, ty: TypeId) -> bool {
    p.is_plain(ty) && p.is_flattenable(ty)
}

/// Whether Direct3D addresses a variable by the byte: a storage buffer, a `tbuffer` or shared memory.
pub fn is_addressed(p: &dyn Program, var: Var) -> bool {
    let is_storage = |buffer: &Buffer| {
        matches!(buffer.kind, BufferKind::Storage(_)) || buffer.is_texture_buffer()
    };
    p.variable_as::<Shared>(var).is_some() || p.variable_as(var).is_some_and(is_storage)
}
