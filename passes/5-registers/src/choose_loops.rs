//! Which loops a profile wants unrolled.

use crate::internal::*;
use nanopass::Def;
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
    let mut varying = FxHashSet::default();
    p.op(inst).to::<UntilPhi>().is_some_and(|form| {
        [form.body, form.continuing].into_iter().any(|block| {
            varying.extend(p.block(block).params.iter().map(|param| param.def()));
            is_indexed_by(p, block, &mut varying)
        })
    })
}

/// Whether a block indexes resources by any of `varying`, which gains all that is computed from it.
fn is_indexed_by(p: &dyn Program, block: Block, varying: &mut FxHashSet<Def>) -> bool {
    p.block(block).insts.iter().any(|&inst| {
        let mut depends = false;
        p.op(inst).visit(&mut |id| depends |= id.def().is_some_and(|def| varying.contains(&def)));
        // The counter of an inner loop varies only if its start or its bound does.
        let mut passed = p.op(inst).to::<UntilPhi>().map_or(&[][..], |form| &form.initial);
        let mut exit_varies = false;
        for inner in p.blocks_of(inst) {
            for (param, value) in p.block(inner).params.iter().zip(passed) {
                if exit_varies || varying.contains(&value.def()) {
                    varying.insert(param.def());
                }
            }
            if is_indexed_by(p, inner, varying) {
                return true;
            }
            let results = &p.block(inner).results;
            depends |= results.iter().any(|value| varying.contains(&value.def()));
            if let Some((exit, rest)) = results.split_first() {
                (exit_varies, passed) = (varying.contains(&exit.def()), rest);
            }
        }
        varying.extend(p.results(inst).filter(|_| depends));
        let is_of_resources =
            |of: &ElementOf| p.type_as::<Descriptors>(p.type_at(*of.base)).is_some();
        depends && p.op(inst).to().is_some_and(is_of_resources)
    })
}
