use crate::{TOLERANCE, must_be_exact};
use nanopass::{Edit, Editor, Step};
use nanoshade_ir::prelude::*;

/// Fuses a float product into the sum that is its only use.
///
/// ```text
/// a * b + c    =>    fma(a, b, c)
/// ```
///
/// Register targets count instructions, and have one for this. SPIR-V does not want it: drivers
/// fuse for themselves, and must make an explicit `fma` exact even where that is slow.
pub fn fuse_multiply_adds<I: Core>() -> Step<I, I> {
    let step = Step::new("fuse_multiply_adds", |module: Module<I>| {
        if must_be_exact(&module) {
            return Ok(module);
        }
        let mut uses = Uses(vec![0; module.def_count()]);
        module.functions().for_each(|(_, function)| uses.count(&module, function.body));
        Editor::run(module, &mut uses)
    });
    step.inexact(TOLERANCE)
}

struct Uses(Vec<u32>);

impl Uses {
    fn count(&mut self, p: &dyn Program, block: Block) {
        p.block(block).results.iter().for_each(|value| self.0[value.index()] += 1);
        for &inst in &p.block(block).insts {
            p.op(inst)
                .visit(&mut |id| id.def().into_iter().for_each(|def| self.0[def.index()] += 1));
            p.blocks_of(inst).into_iter().for_each(|inner| self.count(p, inner));
        }
    }

    fn fusion(&self, p: &dyn Program, inst: Inst) -> Option<[Value; 3]> {
        let terms = &p.op(inst).to::<Math>().filter(|math| math.op == Op::Add)?.operands;
        p.numeric_of(terms[0]).filter(|ty| ty.scalar == Scalar::F32)?;
        [0, 1].into_iter().filter(|&side| self.0.get(terms[side].index()) == Some(&1)).find_map(
            |side| {
                let factors =
                    &p.made_by::<Math>(terms[side]).filter(|math| math.op == Op::Mul)?.operands;
                Some([factors[0], factors[1], terms[1 - side]])
            },
        )
    }
}

impl<I: Core> Edit<I> for Uses {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let Some(operands) = self.fusion(e.program(), inst) else { return e.keep(self, inst) };
        let fused = e.math(Op::Fma, &operands);
        e.replace(inst, &[fused]);
    }
}
