//! What an instruction does, with all that is nested in it.

use crate::{Block, Effects, Inst, Key, Program};

/// The effects of each instruction, joined with those of all the instructions in its blocks.
pub struct NestedEffects(Vec<Effects>);

impl NestedEffects {
    /// The effects in all functions.
    pub fn of(program: &dyn Program) -> Self {
        let mut this = Self(vec![Effects::ANY; program.inst_count()]);
        for (_, function) in program.functions() {
            this.gather(program, function.body);
        }
        this
    }

    /// All that running an instruction may do.
    pub fn get(&self, inst: Inst) -> Effects {
        self.0.get(inst.index()).copied().unwrap_or(Effects::ANY)
    }

    fn gather(&mut self, program: &dyn Program, block: Block) -> Effects {
        program.block(block).insts.iter().fold(Effects::PURE, |all, &inst| {
            let nested =
                program.blocks_of(inst).into_iter().map(|inner| self.gather(program, inner));
            let effects = nested.fold(program.op(inst).effects(), Effects::and);
            self.0[inst.index()] = effects;
            all.and(effects)
        })
    }
}
