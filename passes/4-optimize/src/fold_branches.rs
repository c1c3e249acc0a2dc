//! Removes control flow that has nothing to decide.
//!
//! ```text
//! if (true) A else B          =>    A
//! x = c ? y : y               =>    x = y
//! x = c ? true : false        =>    x = c
//! loop { A;  break; }         =>    A
//! ```

use crate::Structured;
use nanopass::{Edit, Editor};
use nanoshade_ir::prelude::*;

/// Folds or keeps an `if` or a loop, and says whether the instruction was one.
pub fn fold<I: Structured>(pass: &mut impl Edit<I>, inst: Inst, e: &mut Editor<I>) -> bool {
    if let Some(&IfPhi { condition, then, otherwise, .. }) = e.op(inst).to() {
        if let Some(Literal::Bool(holds)) = e.literal(condition) {
            let results = e.splice(pass, if holds { then } else { otherwise }, &[]);
            e.replace(inst, &results);
        } else {
            e.keep(pass, inst);
            fold_phis(inst, condition, [then, otherwise], e);
        }
    } else if let Some(LoopPhi { initial, body, .. }) = e.op(inst).to::<LoopPhi>().cloned()
        && let Some(exit) = only_exit(e.program(), body)
    {
        e.pop(body);
        e.reopen(body);
        e.close(&exit);
        let results = e.splice(pass, body, &initial);
        e.replace(inst, &results);
    } else if let Some(UntilPhi { initial, body, .. }) = e.op(inst).to::<UntilPhi>().cloned()
        && e.literal(e.block(body).results[0]) == Some(Literal::Bool(true))
    {
        let results = e.splice(pass, body, &initial);
        e.replace(inst, &results[1..]);
    } else {
        return false;
    }
    true
}

/// An `Undef` equals nothing else, so a phi of one and a real value stays.
fn fold_phis<I: Structured>(inst: Inst, condition: Value, sides: [Block; 2], e: &mut Editor<I>) {
    let [left, right] = sides.map(|side| e.block(side).results.clone());
    for (result, (left, right)) in e.results(inst).zip(left.into_iter().zip(right)) {
        if left == right {
            e.replace_def(result, left.def());
        } else if let Some(literal) =
            e.literal(left).filter(|&literal| e.literal(right) == Some(literal))
        {
            let constant = e.expect_emit(Constant { literal });
            e.replace_def(result, constant.def());
        } else if let [Some(Literal::Bool(holds)), Some(_)] =
            [left, right].map(|side| e.literal(side))
        {
            let flag = if holds {
                condition
            } else {
                let [no, yes] = [false, true].map(|truth| e.constant(truth));
                e.select(condition, no, yes)
            };
            e.replace_def(result, flag.def());
        }
    }
}

/// What the `break` at the end of a loop's body carries, if no other jump leaves the body.
pub fn only_exit(p: &dyn Program, body: Block) -> Option<Values> {
    let (&last, rest) = p.block(body).insts.split_last()?;
    let exit = p.op(last).to::<BreakWith>()?;
    rest.iter().all(|&inst| !jumps_out(p, inst, true)).then(|| exit.values.clone())
}

/// Whether a `continue`, or also a `break`, may leave an instruction.
pub fn jumps_out(p: &dyn Program, inst: Inst, breaks: bool) -> bool {
    let op = p.op(inst);
    if op.to::<LoopPhi>().is_some() {
        return false;
    }
    let inner = |block: &Block| {
        p.block(*block)
            .insts
            .iter()
            .any(|&inst| jumps_out(p, inst, breaks && op.to::<SwitchPhi>().is_none()))
    };
    op.to::<ContinueWith>().is_some()
        || (breaks && op.to::<BreakWith>().is_some())
        || p.blocks_of(inst).iter().any(inner)
}
