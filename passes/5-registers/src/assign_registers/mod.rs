mod as_fxc;
mod ranges;

use crate::internal::*;
use nanopass::{Forbids, Ir, Refines, Step, generic_step};
use rustc_hash::FxHashSet;

/// Gives each buffer, texture and sampler its registers of shader models 4 and 5.
///
/// ```text
/// Texture2D a, unused, b : register(t0);    =>    a : register(t1);  b : register(t0);
/// ```
///
/// HLSL gets fxc's, which depend on what is left of a shader, so this comes last. In GLSL a binding of
/// set 0 is its register, if that is free. Any other resource takes the lowest that are.
pub fn assign_registers<
    From: Ir<Header = Header>,
    To: Refines<From> + Forbids<UnassignedResource>,
>() -> Step<From, To> {
    let step = generic_step!(From, "assign_registers", |module| {
        let assignments = assignments(&module)?;
        record(module, assignments)
    });
    step.partial().establishing()
}

/// Gives each buffer, texture and sampler its range of registers in a space, as shader model 5.1 has them.
///
/// ```text
/// Texture2D a[], b[3] : register(t1);    =>    a : register(t4) and up;  b : register(t1);
/// ```
///
/// In GLSL a set is a space.
pub fn assign_ranges<From: Ir<Header = Header>, To: Refines<From> + Forbids<UnassignedResource>>()
-> Step<From, To> {
    let step = generic_step!(From, "assign_ranges", |module| {
        let assignments = ranges::assign(&module)?;
        record(module, assignments)
    });
    step.partial().establishing()
}

fn record<I: Ir>(module: Module<I>, assignments: Vec<Assignment>) -> nanopass::Result<Module<I>> {
    let entry = module.entry();
    let mut b = Builder::resume(module);
    for Assignment { variable, class, first, space } in assignments {
        qualify(&mut b, variable, Qualifier::Register(class, first));
        if space != space_of(b.program(), variable) {
            qualify(&mut b, variable, Qualifier::Space(space));
        }
    }
    b.finish(entry)
}

/// Says something more of a buffer, a texture or a sampler.
pub fn qualify<I: Ir>(b: &mut Builder<I>, variable: Var, said: Qualifier) {
    b.variable_mut::<Buffer>(variable).into_iter().for_each(|of| of.qualifiers.push(said));
    b.variable_mut::<Resource>(variable).into_iter().for_each(|of| of.qualifiers.push(said));
}

/// The registers of one class that a variable gets, from `first` on.
#[derive(Clone, Copy)]
struct Assignment {
    variable: Var,
    class: RegisterClass,
    first: u32,
    space: u32,
}

/// No class has more. A register past a class's limit is refused when it is declared.
const REGISTERS: u32 = 256;

fn assignments(p: &dyn Program) -> nanopass::Result<Vec<Assignment>> {
    let (mut all, named) = (as_fxc::assign(p)?, p.named_variables());
    let span = |of: Assignment| {
        let count =
            p.type_as::<Descriptors>(p.type_at(of.variable)).and_then(|array| array.length.count());
        (of.first..of.first.saturating_add(count.unwrap_or(1)).min(REGISTERS))
            .map(move |number| (of.class, number))
    };
    let claimed: FxHashSet<_> = all.iter().map(|of| (of.variable, of.class)).collect();
    let used = p.globals().iter().filter(|var| named[var.index()]);
    let needs = used.flat_map(|&variable| {
        register_classes(p, variable).into_iter().map(move |class| (variable, class))
    });
    let mut taken: FxHashSet<_> =
        all.iter().filter(|of| named[of.variable.index()]).flat_map(|&of| span(of)).collect();
    let mut take = |wanted: Assignment| {
        let is_free = span(wanted).all(|register| !taken.contains(&register));
        if is_free {
            taken.extend(span(wanted));
            all.push(wanted);
        }
        is_free
    };
    let mut waiting = Vec::new();
    for (variable, class) in needs.filter(|need| !claimed.contains(need)) {
        if !glsl_binding(p, variable)
            .filter(|at| at.set == 0)
            .map(|at| at.binding)
            .is_some_and(|first| take(Assignment { variable, class, first, space: 0 }))
        {
            waiting.push((variable, class));
        }
    }
    for (variable, class) in waiting {
        (0..=REGISTERS).any(|first| take(Assignment { variable, class, first, space: 0 }));
    }
    Ok(all)
}

fn glsl_binding(p: &dyn Program, var: Var) -> Option<Binding> {
    let at = match p.variable_as::<Buffer>(var).map(|buffer| buffer.kind) {
        Some(BufferKind::Uniform(binding) | BufferKind::Storage(binding)) => binding,
        _ => p.variable_as::<Resource>(var)?.binding,
    };
    (!p.shader_header().hlsl).then_some(at)
}
