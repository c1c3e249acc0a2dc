//! Refuses what a target lacks. An older shader model has an IR without the newer instructions.

use crate::internal::*;
use nanopass::{Def, Ir, Step};

/// Refuses the first instruction that makes or names a double. The register targets have none.
pub fn refuse_doubles<I: Ir>() -> Step<I, I> {
    let step = Step::new("refuse_doubles", |module: Module<I>| {
        let is_double =
            |def: Def| module.numeric_of(def.value()).is_some_and(|ty| ty.scalar == Scalar::F64);
        let mut first = None;
        for (_, function) in module.functions() {
            module.walk(function.body, &mut |inst| {
                first = first.or(module.results(inst).any(is_double).then(|| module.span(inst)));
            });
        }
        first.map_or(Ok(module), |span| {
            Err(Diagnostic::error(span, "doubles are not supported on Direct3D"))
        })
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
