//! Refuses what a target lacks. An older shader model has an IR without the newer instructions.

use crate::internal::*;
use nanopass::{Ir, Step};

/// Refuses the first instruction that makes or names a double. The register targets have none.
pub fn refuse_doubles<I: Ir>() -> Step<I, I> {
    refuse("refuse_doubles", "doubles are not supported on Direct3D", |p, inst| {
        p.results(inst)
            .any(|def| p.numeric_of(def.value()).is_some_and(|ty| ty.scalar == Scalar::F64))
    })
}

/// Refuses the first `bitcast`. In Direct3D 9 an integer is a float, and has no bits.
pub fn refuse_bitcasts<I: Ir>() -> Step<I, I> {
    refuse("refuse_bitcasts", "taking the bits of a number needs shader model 4", |p, inst| {
        p.op(inst).to::<Bitcast>().is_some()
    })
}

fn refuse<I: Ir>(
    name: &'static str,
    message: &'static str,
    is_refused: fn(&dyn Program, Inst) -> bool,
) -> Step<I, I> {
    let step = Step::new(name, move |module: Module<I>| {
        let mut first = None;
        for (_, function) in module.functions() {
            module.walk(function.body, &mut |inst| {
                first = first.or(is_refused(&module, inst).then(|| module.span(inst)));
            });
        }
        first.map_or(Ok(module), |span| Err(Diagnostic::error(span, message)))
    });
    step.partial()
}

/// Refuses what only shader model 5 has, at its place. A program with none of it is left as it is.
#[derive(Default, Pass)]
pub struct RefuseModel5;

refuses! { RefuseModel5:
    Alu5 => Value::INVALID, "counting or reversing bits needs shader model 5";
    AtomicWord => Value::INVALID, "atomics need shader model 5";
    TexelAtomic => Value::INVALID, "atomics need shader model 5";
    BufferSize => Value::INVALID, "the size of a buffer needs shader model 5";
    WriteTexel => (), "writable textures need shader model 5";
    Interpolate => Value::INVALID, "interpolating an input again needs shader model 5";
    Shared => Var::INVALID, "shared memory is only supported in shader model 5";
}

/// Refuses what shader model 4.1 adds, at its place.
#[derive(Default, Pass)]
pub struct RefuseModel41;

refuses! { RefuseModel41:
    Gather => Value::INVALID, "gathering texels needs shader model 4.1";
    QueryLod => Value::INVALID, "asking for the level of detail needs shader model 4.1";
}

/// Refuses what only a vertex shader of Direct3D 9 has.
#[derive(Default, Pass)]
pub struct RefuseVertexForms;

refuses! { RefuseVertexForms:
    VertexAlu => Value::INVALID, "only a vertex shader has this instruction";
}

/// Refuses what `vs_3_0` adds to `vs_2_0`, at its place.
#[derive(Default, Pass)]
pub struct RefuseVs3;

refuses! { RefuseVs3:
    Test => Value::INVALID, "vs_2_0 can only repeat `for (i = 0; i < uniform; i++)`, and this loop has no provable bound to unroll it by";
    Sample => Value::INVALID, "sampling a texture in a vertex shader needs shader model 3";
}

/// Refuses what `ps_3_0` adds to `ps_2_0`, at its place.
#[derive(Default, Pass)]
pub struct RefusePs3;

const NO_LOOPS: &str = "ps_2_0 has no loops, and this one has no provable bound to unroll it by";

refuses! { RefusePs3:
    If => (), NO_LOOPS;
    Until => (), NO_LOOPS;
    Test => Value::INVALID, NO_LOOPS;
    Exhausted => Value::INVALID, NO_LOOPS;
    Flag => Value::INVALID, "ps_2_0 has no branches";
    Derivative => Value::INVALID, "derivatives need shader model 3";
}
