use crate::Structured;
use nanopass::{Access, Edit, Editor, Step, generic_step};
use nanoshade_analyze::Liveness;
use nanoshade_ir::memory::{components, private_root};
use nanoshade_ir::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// Removes stores to private memory that nothing can see: to a local that no path reads before it
/// is written again, or to a place that is written over further down the same block.
///
/// ```text
/// colour = a;  x = f(a);  colour = b;    =>    x = f(a);  colour = b;
/// ```
pub fn remove_dead_stores<I: Structured>() -> Step<I, I> {
    generic_step!(I, "remove_dead_stores", |module| {
        let mut stores =
            DeadStores { liveness: Liveness::of(&module), overwritten: FxHashSet::default() };
        module.functions().for_each(|(_, function)| stores.find(&module, function.body));
        Editor::run(module, &mut stores)
    })
}

struct DeadStores {
    liveness: Liveness,
    overwritten: FxHashSet<Inst>,
}

impl DeadStores {
    /// Walks backwards, with the places that are written before anything may read them.
    fn find(&mut self, p: &dyn Program, block: Block) {
        let mut doomed: FxHashMap<Var, FxHashSet<_>> = FxHashMap::default();
        for &inst in p.block(block).insts.iter().rev() {
            let (reads, blocks) = (p.op(inst).effects().reads, p.blocks_of(inst));
            if let Access::Place(place) = reads {
                p.root(place).into_iter().for_each(|var| drop(doomed.remove(&var)));
            } else if reads == Access::Anything || !blocks.is_empty() {
                doomed = FxHashMap::default();
                blocks.into_iter().for_each(|inner| self.find(p, inner));
            } else if let Some(&Store { place, .. }) = p.op(inst).to()
                && let Some((var, range)) = private_root(p, place).zip(components(p, place))
            {
                let later = doomed.entry(var).or_default();
                if !later.insert(range.clone())
                    || (range.len() as u64) < p.component_count(p.type_at(var))
                        && later.contains(&(0..p.component_count(p.type_at(var)) as u32))
                {
                    self.overwritten.insert(inst);
                }
            }
        }
    }
}

impl<I: Structured> Edit<I> for DeadStores {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let target = e.op(inst).to::<Store>().and_then(|store| e.root(store.place));
        let is_unread = target.is_some_and(|var| {
            e.variable_as::<InMemory>(var).is_some() && !self.liveness.is_live_after(inst, var)
        });
        if !is_unread && !self.overwritten.contains(&inst) {
            e.keep(self, inst);
        }
    }
}
