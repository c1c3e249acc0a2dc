//! Which loops a profile of Direct3D 9 wants unrolled.

use crate::internal::*;
use nanoshade_register_ir::static_flow::{Count, count, has_gradient, search};

/// Whether a loop must be unrolled for a profile, or is small enough that it should be.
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
