use crate::internal::*;
use nanopass::{Edit, Editor, Step};

/// Has the branch where a hull shader's first invocation goes on to the patch compute all that it needs itself.
///
/// ```text
/// t = f(v);  point = t;  if (id == 0) factor = t;    =>    point = f(v);  if (id == 0) factor = f(v);
/// ```
///
/// Direct3D runs that branch as a program of its own, with its own temporaries.
pub fn separate_patch_phase() -> Step<Sm5Ssa, Sm5Ssa> {
    Step::new("separate_patch_phase", |module| {
        let Some((guard, _)) = patch_phase(&module) else { return Ok(module) };
        let module = Editor::run(module, &mut Separator { guard, is_copying: false })?;
        nanoshade_optimize::remove_dead_phis().run(module)
    })
}

struct Separator {
    guard: Inst,
    is_copying: bool,
}

/// Whether an instruction writes a control point, or waits for the others.
fn is_for_points(p: &dyn Program, inst: Inst) -> bool {
    let written =
        p.op(inst).to::<Write>().and_then(|write| p.variable_as::<Varying>(p.root(write.place)?));
    written.is_some_and(|output| output.per_vertex) || p.op(inst).to::<Barrier>().is_some()
}

impl Edit<Sm5Ssa> for Separator {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm5Ssa>) {
        if let Some(guard) = e.op(inst).to::<IfPhi>().filter(|_| inst == self.guard).cloned() {
            let all = [e.block(e.current()).insts.clone(), e.take(guard.then)].concat();
            let whole = e.nested(|b| all.into_iter().for_each(|inst| b.put(inst)));
            let then = e.duplicate(whole);
            e.take(whole);
            self.is_copying = true;
            e.edit_block(self, then);
            e.emit(IfPhi { then, ..guard });
        } else if !self.is_copying || !is_for_points(e.program(), inst) {
            e.keep(self, inst);
        }
    }
}
