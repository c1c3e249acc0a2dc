//! Chooses the register of each resource.

use crate::Options;
use crate::internal::*;
use crate::resources::Bound;
use rustc_hash::{FxHashMap, FxHashSet};

/// HLSL has fxc's registers. In GLSL a binding of set 0 is its register, if that is free. Any other
/// resource takes the lowest that are.
pub fn assign(p: &dyn Program, all: &mut [Bound], options: &Options) {
    let declared = p.globals().iter().copied().filter(|&var| binding(p, var).is_some());
    let given: FxHashMap<_, _> = declared.zip(options.registers).collect();
    let (mut taken, mut waiting) = (FxHashSet::default(), Vec::new());
    // A register past any limit is refused later, so those need not be tracked.
    let span = |bound: &Bound, first: u32| {
        let file = bound.file;
        (first..first.saturating_add(bound.count).min(256)).map(move |number| (file, number))
    };
    for bound in all {
        let class =
            if bound.kind == crate::resources::Kind::Constants { "b" } else { bound.file.0 };
        let mut of_fxc = given.get(&bound.var).into_iter().flat_map(|given| &given.registers);
        let of_fxc = of_fxc
            .find(|register| class.starts_with(register.class))
            .map(|register| register.number);
        let of_glsl =
            binding(p, bound.var).filter(|at| at.set == 0 && !options.is_hlsl).map(|at| at.binding);
        match of_fxc.or(of_glsl.filter(|&first| !span(bound, first).any(|at| taken.contains(&at))))
        {
            Some(first) => {
                bound.first = first;
                taken.extend(span(bound, first));
            }
            None => waiting.push(bound),
        }
    }
    for bound in waiting {
        bound.first = (0..256)
            .find(|&first| !span(bound, first).any(|at| taken.contains(&at)))
            .unwrap_or(256);
        taken.extend(span(bound, bound.first));
    }
}

fn binding(p: &dyn Program, var: Var) -> Option<Binding> {
    match p.variable_as::<Buffer>(var).map(|buffer| buffer.kind) {
        Some(BufferKind::Uniform(binding) | BufferKind::Storage(binding)) => Some(binding),
        _ => p.variable_as::<Resource>(var).map(|resource| resource.binding),
    }
}
