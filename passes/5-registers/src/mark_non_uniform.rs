use crate::assign_registers::qualify;
use crate::internal::*;
use nanopass::Step;
use nanoshade_analyze::marked_non_uniform;
use rustc_hash::FxHashSet;

/// Marks each array of resources that a `NonUniform` value indexes.
///
/// ```text
/// Texture2D t[];  t[NonUniformResourceIndex(i)]    =>    non_uniform Texture2D t[];  t[NonUniformResourceIndex(i)]
/// ```
///
/// Shader model 5.1 says so in the operand, and the mark on the value is gone by then. To say it of another
/// index into the same array costs a little time, and changes no result.
pub fn mark_non_uniform() -> Step<BasicMath, BasicMath> {
    Step::new("mark_non_uniform", |module| {
        let (arrays, entry) = (arrays(&module), module.entry());
        let mut b = Builder::resume(module);
        arrays.into_iter().for_each(|array| qualify(&mut b, array, Qualifier::NonUniform));
        b.finish(entry)
    })
}

fn arrays(p: &dyn Program) -> FxHashSet<Var> {
    let (marked, mut arrays) = (marked_non_uniform(p), FxHashSet::default());
    // GLSL may mark a texture after it is chosen, and that can be of any array.
    let is_any = p
        .find(|inst| p.op(inst).to().is_some_and(|&NonUniform { value }| p.lanes(value) == 0))
        .is_some();
    p.walk_all(&mut |inst| {
        let choice = match (p.op(inst).to(), p.op(inst).to()) {
            (Some(&Offset { variable, descriptor: Some(index), .. }), _) => Some((variable, index)),
            (_, Some(Slot { variable, indices })) => {
                indices.first().map(|&index| (*variable, index))
            }
            _ => None,
        };
        arrays.extend(choice.filter(|of| is_any || marked.contains(&of.1.def())).map(|of| of.0));
    });
    arrays
}
