//! Gives each resource a binding that Vulkan can tell from the others.
//!
//! ```text
//! Texture2D a : register(t1);  Texture2D b;    =>    a has binding 1, and b has binding 0
//! ```
//!
//! The lowest free binding depends on declarations that come later, so a front end only says what
//! each resource asks for.

use nanopass::{Ir, Step};
use nanoshade_ir::prelude::*;
use nanoshade_language_ir::irs::{BoundGlsl, BoundHlsl, Glsl, Hlsl};
use nanoshade_language_ir::{Bindings, Bound, Sharing, Unbound};
use rustc_hash::FxHashMap;

/// The pass for GLSL.
pub fn assign_glsl_bindings() -> Step<Glsl, BoundGlsl> {
    step(|b| bind_glsl(b, &Bindings::of(&[b.program()])))
}

/// The pass for HLSL.
pub fn assign_hlsl_bindings() -> Step<Hlsl, BoundHlsl> {
    step(|b| {
        bind(b, &Bindings::of(&[b.program()]), |b, var, bound| match bound {
            Bound::Buffer(form) => b.redeclare(var, form),
            Bound::Resource(form) => b.redeclare(var, form),
            Bound::Uniform(_) | Bound::Counter(_) => {
                b.fail("HLSL has none of OpenGL's loose uniforms or counters")
            }
        })
    })
}

fn step<From: Ir, To: Ir>(redeclare: fn(&mut Builder<To>)) -> Step<From, To> {
    let warnings = |p: &dyn Program| {
        Bindings::of(&[p]).clashes.into_iter().filter(|said| !said.is_error()).collect()
    };
    Step::redeclaring("assign_bindings", redeclare).warning(warnings).promising(promise).partial()
}

pub(crate) fn bind_glsl(b: &mut Builder<BoundGlsl>, bindings: &Bindings) {
    bind(b, bindings, |b, var, bound| match bound {
        Bound::Buffer(form) => b.redeclare(var, form),
        Bound::Resource(form) => b.redeclare(var, form),
        Bound::Uniform(form) => b.redeclare(var, form),
        Bound::Counter(form) => b.redeclare(var, form),
    })
}

fn bind<To: Ir>(
    b: &mut Builder<To>,
    bindings: &Bindings,
    redeclare: fn(&mut Builder<To>, Var, Bound),
) {
    if let Some(error) = bindings.clashes.iter().find(|said| said.is_error()) {
        b.span = error.span;
        b.fail(&error.message);
    }
    for var in b.globals().to_vec() {
        if let Some(bound) =
            b.variable_as::<Unbound>(var).map(|unbound| unbound.at(bindings.get(&unbound.request)))
        {
            redeclare(b, var, bound);
        }
    }
}

/// A resource keeps a binding that it may share with any other, and two resources only have one binding
/// if both name it.
fn promise(before: &dyn Program, after: &dyn Program) -> Result<(), String> {
    let mut owners = FxHashMap::default();
    for &var in before.globals() {
        let Some(Unbound { request, .. }) =
            before.variable_as(var).filter(|of: &&Unbound| !of.request.if_used)
        else {
            continue;
        };
        let (label, binding) =
            (&request.label, binding_of(after, var).ok_or("a resource has no binding")?);
        let is_named = [request.exact, request.preferred].contains(&Some(binding.binding));
        if request.sharing == Sharing::Any
            && request.exact.is_some_and(|exact| exact != binding.binding)
        {
            return Err(format!("`{label}` has lost the binding that it names"));
        }
        let (number, was_named) = *owners.entry(binding).or_insert((request.number, is_named));
        if number != request.number && !(is_named && was_named) {
            return Err(format!("`{label}` is given a binding that another resource has"));
        }
    }
    Ok(())
}

fn binding_of(p: &dyn Program, var: Var) -> Option<Binding> {
    let of_buffer = p.variable_as::<Buffer>(var).and_then(|buffer| match buffer.kind {
        BufferKind::Uniform(binding) | BufferKind::Storage(binding) => Some(binding),
        BufferKind::PushConstants | BufferKind::ShaderRecord => None,
    });
    let loose = p
        .variable_as::<Uniform>(var)
        .map(|of| of.binding)
        .or(p.variable_as::<Counter>(var).map(|of| of.binding));
    of_buffer.or(loose).or(p.variable_as::<Resource>(var).map(|of| of.binding))
}
