//! Whether a pass has let a result lose precision. A plain run computes relaxed instructions exactly, and so
//! cannot show that.

use nanopass::interpret::{Cell, Datum};
use nanopass::{Inst, Program};
use nanoshade_ir::run::{Fault, Inputs, Outcome, run_meddled};

/// Whether a target may compute an instruction's result with less precision.
pub fn is_blurred(p: &dyn Program, inst: Inst) -> bool {
    p.is_relaxed(inst) && p.blocks_of(inst).is_empty()
}

/// Whether a program has such an instruction.
pub fn has_blurred(p: &dyn Program) -> bool {
    p.find(|inst| is_blurred(p, inst)).is_some()
}

/// A run in which each such result is undefined. What is still defined at its end is exact on any target.
pub fn run_blurred(program: &dyn Program, inputs: &Inputs) -> Result<Outcome, Fault> {
    let blur = |p: &dyn Program, inst, datum: &mut Datum| {
        if is_blurred(p, inst) {
            datum.iter_mut().for_each(|cell| *cell = Cell::Undefined);
        }
    };
    run_meddled(program, inputs, Some(&blur))
}
