use crate::internal::*;
use nanopass::{Access, Edit, Editor, Step};
use rustc_hash::FxHashSet;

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
        let module =
            Editor::run(module, &mut Separator { guard, for_points: FxHashSet::default() })?;
        nanoshade_optimize::remove_dead_phis().run(module)
    })
}

struct Separator {
    guard: Inst,
    /// The instructions of the copy whose effects the first phase has already had.
    for_points: FxHashSet<Inst>,
}

/// Whether an instruction writes a control point or a view, or waits for the others.
fn is_shared_effect(p: &dyn Program, inst: Inst) -> bool {
    match p.op(inst).effects().writes {
        Access::Place(place) => p.is_shared(place),
        Access::Anything => p.blocks_of(inst).is_empty(),
        Access::Nothing => false,
    }
}

impl Edit<Sm5Ssa> for Separator {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm5Ssa>) {
        if let Some(guard) = e.op(inst).to::<IfPhi>().filter(|_| inst == self.guard).cloned() {
            let count = e.block(e.current()).insts.len();
            let all = [e.block(e.current()).insts.clone(), e.take(guard.then)].concat();
            let whole = e.nested(|b| all.into_iter().for_each(|inst| b.put(inst)));
            let then = e.duplicate(whole);
            e.take(whole);
            let (p, mut waiting) = (e.program(), e.block(then).insts[..count].to_vec());
            while let Some(inst) = waiting.pop() {
                self.for_points.extend(is_shared_effect(p, inst).then_some(inst));
                p.blocks_of(inst)
                    .into_iter()
                    .for_each(|inner| waiting.extend(&p.block(inner).insts));
            }
            e.edit_block(self, then);
            e.emit(IfPhi { then, ..guard });
        } else if !self.for_points.contains(&inst) {
            e.keep(self, inst);
        } else if let Some(found) = e.result(inst, 0) {
            let ty = e.type_of(found.value());
            let unknown = e.emit(Undef { ty });
            e.replace(inst, &[unknown]);
        }
    }
}
