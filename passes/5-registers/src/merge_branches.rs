use crate::internal::*;
use crate::schedule_instructions::is_operand;
use crate::terms::Term;
use nanopass::{Edit, Editor, IdMut, Step};
use rustc_hash::FxHashMap;

/// Makes one branch of two in a row that have the same condition.
///
/// ```text
/// if (c) x = A; else x = B;  if (c) y = f(x);    =>    if (c) { x = A;  y = f(x); } else x = B;
/// ```
pub fn merge_branches() -> Step<Sm5Ssa, Sm5Ssa> {
    Step::new("merge_branches", |module: Module<Sm5Ssa>| {
        // The last branch of a hull shader is a phase of its own.
        if !module.may_have::<IfPhi>() || module.stage() == Stage::TessControl {
            return Ok(module);
        }
        let mut merger = Merger::default();
        let module = Editor::run(module, &mut merger)?;
        if merger.has_merged {
            nanoshade_optimize::remove_dead_phis().run(module)
        } else {
            Ok(module)
        }
    })
}

/// The most results that a branch may have and still take in another, and the most operands between the two.
const RESULTS: usize = 64;
const GAP: usize = 16;

#[derive(Default)]
struct Merger {
    has_merged: bool,
}

/// The last branch of the open block, if it is like `later` and only what does not need it comes after it.
fn partner(e: &Editor<Sm5Ssa>, later: &IfPhi) -> Option<(Inst, usize)> {
    let (p, insts) = (e.program(), &e.block(e.current()).insts);
    let is_idle = |&&inst: &&Inst| {
        is_operand(p, inst) && p.op(inst).effects() == nanopass::Effects::PURE
            || p.form::<Read>(inst).is_some_and(|read| is_read_only(p, read.place))
    };
    let gap = insts.iter().rev().take(GAP).take_while(is_idle).count();
    let (&inst, between) = insts[insts.len().checked_sub(gap + 1)?..].split_first()?;
    let first = p.form::<IfPhi>(inst).filter(|first| first.results.len() <= RESULTS)?;
    let sides = [first.then, first.otherwise, later.then, later.otherwise];
    (Term::of(p, first.condition) == Term::of(p, later.condition)
        && first.hint == later.hint
        && sides.iter().all(|&side| !p.block(side).diverges)
        && between.iter().all(|&next| !crate::dependencies::makers(p, next).contains(&inst)))
    .then_some((inst, gap))
}

/// Moves the code of `later` to the end of a side of the branch `first`, whose results it may use.
fn append(first: Inst, side: Block, later: Block, e: &mut Editor<Sm5Ssa>) {
    let mut yields = e.reopen(side);
    let own: FxHashMap<_, _> =
        e.results(first).map(|def| def.value()).zip(yields.clone()).collect();
    let rename = |value: &mut Value| *value = own.get(value).copied().unwrap_or(*value);
    let mut blocks = vec![later];
    while let Some(block) = blocks.pop().filter(|_| !own.is_empty()) {
        for inst in e.block(block).insts.clone() {
            e.change_operands(inst, &mut |id| match id {
                IdMut::Value(value) => rename(value),
                IdMut::Block(inner) => blocks.push(*inner),
                _ => {}
            });
        }
        let mut results = e.reopen(block);
        results.iter_mut().for_each(rename);
        e.close(&results);
    }
    yields.extend(e.unnest(later));
    e.close(&yields);
}

impl Edit<Sm5Ssa> for Merger {
    fn edit(&mut self, inst: Inst, e: &mut Editor<Sm5Ssa>) {
        e.blocks_of(inst).into_iter().for_each(|block| e.edit_block(self, block));
        let later = e.form::<IfPhi>(inst);
        let Some(((first, gap), later)) =
            later.and_then(|later| partner(e, later)).zip(later.cloned())
        else {
            return e.put(inst);
        };
        let block = e.current();
        let between: Vec<_> = (0..=gap).filter_map(|_| e.pop(block)).collect();
        between[..gap].iter().rev().for_each(|&operand| e.put(operand));
        for (side, more) in e.blocks_of(first).into_iter().zip([later.then, later.otherwise]) {
            append(first, side, more, e);
        }
        let merged = e.emit_changed(first, |op| {
            op.to_mut::<IfPhi>()
                .into_iter()
                .for_each(|form| form.results.extend(later.results.clone()))
        });
        e.replace(first, &merged);
        e.replace(inst, &merged[merged.len().saturating_sub(later.results.len())..]);
        self.has_merged = true;
    }
}
