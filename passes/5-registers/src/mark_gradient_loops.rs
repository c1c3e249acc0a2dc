use crate::internal::*;
use nanopass::{Edit, Editor, Step};

/// Asks to unroll each loop that takes a gradient and that pixels may leave in different rounds.
///
/// ```text
/// for (i = 0; i < 8 && x < 1; i++) x += t.Sample(s, i * uv);    =>    [unroll] for (...) ...
/// ```
///
/// Its rounds then become branches, which [`flatten_gradients`](crate::flatten_gradients) removes.
pub fn mark_gradient_loops() -> Step<FixedDistances, MarkedLoops> {
    Step::new("mark_gradient_loops", |module: Module<FixedDistances>| {
        let loops = gradient_loops(&module);
        if loops.is_empty() { Ok(module) } else { Editor::run(module, &mut Mark(loops)) }
    })
    .only_for::<Sample>()
    .establishing()
}

struct Mark(Vec<Inst>);

impl Edit<FixedDistances> for Mark {
    fn edit(&mut self, inst: Inst, e: &mut Editor<FixedDistances>) {
        if !self.0.contains(&inst) {
            return e.keep(self, inst);
        }
        let results = keep_with_hint(self, inst, Some(Hint::Flatten), e);
        e.replace(inst, &results);
    }
}
