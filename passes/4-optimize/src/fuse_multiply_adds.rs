use crate::{TOLERANCE, must_be_exact};
use nanopass::{Edit, Editor, Step, generic_step};
use nanoshade_analyze::Uses;
use nanoshade_ir::prelude::*;

needs! {
    /// An IR with what a fused multiplication and addition is written in.
    pub Fusable: Basic { op::Fma, op::Neg }
}

/// Fuses a float product into the sum or difference that is its only use.
///
/// ```text
/// a * b + c    =>    fma(a, b, c)
/// ```
///
/// Register targets count instructions, and have one for this. SPIR-V does not want it: drivers
/// fuse for themselves, and must make an explicit `fma` exact even where that is slow.
pub fn fuse_multiply_adds<I: Fusable>() -> Step<I, I> {
    let step = generic_step!(I, "fuse_multiply_adds", |module| {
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

impl<I: Fusable> Edit<I> for Fuser {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let Some((mut operands, negated)) = self.fusion(e.program(), inst) else {
            return e.keep(self, inst);
        };
        negated.into_iter().for_each(|at| operands[at] = e.emit(op::Neg(operands[at])));
        let fused = e.emit(op::Fma(operands[0], operands[1], operands[2]));
        e.replace(inst, &[fused]);
    }
}
