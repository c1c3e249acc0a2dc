use crate::gradients::{Varyings, first_gradient, has_nested_gradient};
use crate::internal::*;
use nanopass::{Edit, Editor, Step};

/// Asks to unroll each loop that takes a gradient and that pixels may leave in different rounds.
///
/// ```text
/// for (i = 0; i < 8 && x < 1; i++) x += t.Sample(s, i * uv);    =>    [unroll] for (...) ...
/// ```
///
/// Its rounds then become branches, which [`flatten_gradients`](crate::flatten_gradients) removes.
pub fn mark_gradient_loops<I: Core>() -> Step<I, I> {
    Step::new("mark_gradient_loops", |module: Module<I>| {
        if !has_nested_gradient(&module) {
            return Ok(module);
        }
        let (p, varyings, mut loops) = (&module, Varyings::of(&module), Vec::new());
        p.walk(p.function(p.entry()).body, &mut |inst| {
            if varyings.is_divergent_loop(p, inst) && first_gradient(p, inst).is_some() {
                loops.push(inst);
            }
        });
        Editor::run(module, &mut Mark(loops))
    })
    .only_for::<Sample>()
}

struct Mark(Vec<Inst>);

impl<I: Core> Edit<I> for Mark {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        if !self.0.contains(&inst) {
            return e.keep(self, inst);
        }
        let results = keep_with_hint(self, inst, Some(Hint::Flatten), e);
        e.replace(inst, &results);
    }
}
