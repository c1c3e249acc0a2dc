//! Putting instructions in another order, with each still after those that make its operands.

use crate::internal::*;
use rustc_hash::FxHashSet;

/// The values and places that an instruction names.
pub fn operands(p: &dyn Program, inst: Inst) -> List<nanopass::Def> {
    let mut operands = List::new();
    p.op(inst).visit(&mut |id| operands.extend(id.def()));
    operands
}

/// The instructions that make an instruction's operands.
pub fn makers(p: &dyn Program, inst: Inst) -> List<Inst> {
    let mut makers = List::new();
    p.op(inst).visit(&mut |id| makers.extend(id.def().and_then(|def| p.definition(def))));
    makers
}

/// All `insts` of a block that has no blocks inside. First come those that are `wanted`, in that
/// order, each just after what it needs.
pub fn on_demand(p: &dyn Program, insts: &[Inst], wanted: &[Inst]) -> Vec<Inst> {
    let (mut order, mut left) = (Vec::new(), insts.iter().copied().collect::<FxHashSet<_>>());
    let mut waiting: Vec<_> = wanted.iter().chain(insts).rev().copied().collect();
    while let Some(&inst) = waiting.last() {
        match makers(p, inst).into_iter().find(|maker| left.contains(maker)) {
            Some(maker) => waiting.push(maker),
            None => order.extend(waiting.pop().filter(|inst| left.remove(inst))),
        }
    }
    order
}

/// A module with the instructions of some blocks in another order.
pub fn reordered<I: nanopass::Ir>(
    module: Module<I>,
    blocks: Vec<(Block, Vec<Inst>)>,
) -> nanopass::Result<Module<I>> {
    let entry = module.entry();
    let mut b = Builder::resume(module);
    for (block, insts) in blocks {
        b.take(block);
        b.at_end(block, |b| insts.into_iter().for_each(|inst| b.put(inst)));
    }
    b.finish(entry)
}
