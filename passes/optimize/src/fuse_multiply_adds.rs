use crate::{TOLERANCE, must_be_exact};
use nanopass::{Edit, Editor, Step};
use nanoshade_analyze::Uses;
use nanoshade_ir::prelude::*;

/// Fuses a float product into the sum or difference that is its only use.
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
        let mut fuser = Fuser(Uses::of(&module));
        Editor::run(module, &mut fuser)
    });
    step.inexact(TOLERANCE)
}

struct Fuser(Uses);

impl Fuser {
    /// The operands of the fused operation, and which of them a subtraction negates.
    fn fusion(&self, p: &dyn Program, inst: Inst) -> Option<([Value; 3], Option<usize>)> {
        let Math { op: op @ (Op::Add | Op::Sub), operands: terms } = p.op(inst).to()? else {
            return None;
        };
        p.numeric_of(terms[0]).filter(|ty| ty.scalar == Scalar::F32)?;
        let mut sides =
            [0, 1].into_iter().filter(|&side| self.0.users(terms[side].def()).len() == 1);
        sides.find_map(|side| {
            let factors =
                &p.made_by::<Math>(terms[side]).filter(|math| math.op == Op::Mul)?.operands;
            Some((
                [factors[0], factors[1], terms[1 - side]],
                (*op == Op::Sub).then_some([2, 0][side]),
            ))
        })
    }
}

impl<I: Core> Edit<I> for Fuser {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let Some((mut operands, negated)) = self.fusion(e.program(), inst) else {
            return e.keep(self, inst);
        };
        negated.into_iter().for_each(|at| operands[at] = e.math(Op::Neg, &[operands[at]]));
        let fused = e.math(Op::Fma, &operands);
        e.replace(inst, &[fused]);
    }
}
