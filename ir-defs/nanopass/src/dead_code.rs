//! Removes instructions that have no effect and whose results are unused, from any IR.

use crate::analysis::NestedEffects;
use crate::{Block, Inst, Key, Program};

/// Removes dead instructions, and the locals that nothing then names.
pub fn remove_dead_code(program: &mut dyn Program) {
    let mut liveness = Liveness {
        program,
        effects: NestedEffects::of(program),
        insts: vec![false; program.inst_count()],
        defs: vec![false; program.def_count()],
        variables: vec![false; program.var_count()],
    };
    for (_, function) in liveness.program.functions() {
        liveness.mark(function.body);
    }
    let Liveness { insts, variables, .. } = liveness;
    let shape = program.shape_mut();
    shape.blocks.iter_mut().for_each(|(_, block)| block.insts.retain(|inst| insts[inst.index()]));
    shape
        .functions
        .iter_mut()
        .for_each(|(_, function)| function.locals.retain(|var| variables[var.index()]));
}

struct Liveness<'a> {
    program: &'a dyn Program,
    effects: NestedEffects,
    insts: Vec<bool>,
    defs: Vec<bool>,
    variables: Vec<bool>,
}

impl Liveness<'_> {
    /// Uses follow definitions, so one walk backwards finds all that is live.
    fn mark(&mut self, block: Block) {
        let block = self.program.block(block);
        block.results.iter().for_each(|value| self.defs[value.index()] = true);
        for &inst in block.insts.iter().rev() {
            if self.effects.get(inst).is_observable()
                || self.program.results(inst).any(|def| self.defs[def.index()])
            {
                self.keep(inst);
            }
        }
    }

    fn keep(&mut self, inst: Inst) {
        self.insts[inst.index()] = true;
        let program = self.program;
        program.op(inst).visit(&mut |id| match (id, id.def(), id.var()) {
            (crate::Id::Block(inner), ..) => self.mark(inner),
            (_, Some(def), _) => self.defs[def.index()] = true,
            (_, _, Some(var)) => self.variables[var.index()] = true,
            _ => {}
        });
    }
}
