//! Which loops a profile wants unrolled.

use crate::internal::*;
use nanoshade_register_ir::static_flow::{Count, count, has_gradient, search};
use rustc_hash::FxHashSet;

/// Whether a loop must be unrolled for a profile of Direct3D 9, or is small enough that it should be.
pub fn should_unroll(profile: Profile, p: &dyn Program, inst: Inst) -> bool {
    const SMALL: usize = 256;
    let Some(form) = p.op(inst).to::<UntilPhi>() else { return false };
    match count(p, form) {
        _ if profile.is_ps_2() => true,
        None if !profile.has_dynamic_flow() => true,
        Some(Count::Constant(rounds)) => {
            let (size, has_loop) = search(p, inst, |inner| p.op(inner).to::<UntilPhi>().is_some());
            let is_small = size.saturating_mul(rounds.bits() as usize) <= SMALL;
            is_small && form.hint.is_none() || has_loop && profile.limits().loops == 1
        }
        Some(Count::Uniform(_)) => false,
        None => search(p, inst, |inner| has_gradient(p, inner)).1,
    }
}

/// Whether a loop's rounds choose from an array of resources. Before shader model 5.1, only a constant may.
pub fn chooses_resources(p: &dyn Program, inst: Inst) -> bool {
    let Some(form) = p.op(inst).to::<UntilPhi>() else {
        return false;
    };
    let mut carried = p.block(form.body).params.iter().map(|param| param.def()).collect();
    is_indexed_by(p, form.body, &mut carried)
}

/// Whether a block indexes resources by any of `carried`, which gains all that is computed from it.
fn is_indexed_by(p: &dyn Program, block: Block, carried: &mut FxHashSet<nanopass::Def>) -> bool {
    p.block(block).insts.iter().any(|&inst| {
        let mut depends = false;
        p.op(inst).visit(&mut |id| depends |= id.def().is_some_and(|def| carried.contains(&def)));
        for inner in p.blocks_of(inst) {
            carried
                .extend(p.block(inner).params.iter().filter(|_| depends).map(|param| param.def()));
            if is_indexed_by(p, inner, carried) {
                return true;
            }
            depends |= p.block(inner).results.iter().any(|value| carried.contains(&value.def()));
        }
        carried.extend(p.results(inst).filter(|_| depends));
        let is_of_resources =
            |of: &ElementOf| p.type_as::<Descriptors>(p.type_at(*of.base)).is_some();
        depends && p.op(inst).to().is_some_and(is_of_resources)
    })
}
