//! What a machine can index at run time.

use nanoshade_ir::prelude::*;

/// Whether Direct3D 9 can address an array by a register, or could not select among its elements anyway.
pub fn is_left(p: &dyn Program, array: Place) -> bool {
    let (root, ty) = (p.root(array), p.type_at(array));
    let has_whole_registers =
        p.type_as::<Sequence>(ty).and_then(|of| of.stride).is_some_and(|stride| stride % 16 == 0);
    match root.and_then(|var| p.variable_as::<Buffer>(var)).map(|buffer| buffer.kind) {
        Some(BufferKind::Uniform(_)) => has_whole_registers && p.stage() == Stage::Vertex,
        Some(kind) => kind != BufferKind::PushConstants,
        None => p.is_shared(array),
    }
}

/// How many elements Direct3D 9 must select among, to index an array at run time.
pub fn choices(p: &dyn Program, array: Place) -> Option<u32> {
    let ty = p.type_at(array);
    let count = p.matrix(ty).map(|of| of.columns.into()).or_else(|| p.array(ty)?.1.count());
    count.filter(|_| !is_left(p, array) && !p.is_opaque(p.innermost(ty)))
}

/// The element that an instruction loads, and the number of vectors, if it is one of distances at
/// a computed index.
pub fn indexed_distances(p: &dyn Program, inst: Inst) -> Option<(ElementOf, u32)> {
    let place = p.op(inst).to::<Load>()?.place;
    let distances = p.variable_as::<PackedDistances>(p.root(place)?)?;
    let element = p.op(p.definition(place.def()?)?).to::<ElementOf>()?;
    p.literal(element.index).is_none().then(|| (element.clone(), distances.count.div_ceil(4)))
}
