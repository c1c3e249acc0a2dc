//! Which values meet in each phi.

use nanopass::analysis::Point;
use nanoshade_ir::prelude::*;

/// A value that becomes a parameter of a block, or a result of a branch, a loop or a switch.
#[derive(Clone, Copy)]
pub struct PhiInput {
    /// Where it is handed over.
    pub at: Point,
    /// The value.
    pub input: Value,
    /// What it becomes.
    pub phi: Value,
    /// The branch, loop or switch that the phi belongs to.
    pub holder: Inst,
}

/// Every input of every phi.
pub fn phi_inputs(p: &dyn Program) -> Vec<PhiInput> {
    let mut found = Vec::new();
    p.functions().for_each(|(_, function)| collect(p, function.body, [None; 2], &mut found));
    found
}

/// An instruction, and its phis that a jump feeds.
type Landing<'a> = Option<(Inst, &'a [Value])>;

fn collect(
    p: &dyn Program,
    block: Block,
    outer @ [breaks, continues]: [Landing; 2],
    found: &mut Vec<PhiInput>,
) {
    let (params, yields) =
        (|block| &p.block(block).params[..], |block| &p.block(block).results[..]);
    for &inst in &p.block(block).insts {
        let (op, results): (_, Values) =
            (p.op(inst), p.results(inst).map(|def| def.value()).collect());
        let mut feed = |at: Point, inputs: &[Value], landing: Landing| {
            let Some((holder, phis)) = landing else { return };
            found.extend(inputs.iter().zip(phis).map(|(&input, &phi)| PhiInput {
                at,
                input,
                phi,
                holder,
            }));
        };
        let (start, end) = (|block| Some((inst, params(block))), Some((inst, &results[..])));
        let mut inner = outer;
        if let Some(&IfPhi { then, otherwise, .. }) = op.to() {
            [then, otherwise].into_iter().for_each(|side| feed(side.into(), yields(side), end));
        } else if let Some(&LoopPhi { ref initial, body, continuing, .. }) = op.to() {
            feed(inst.into(), initial, start(body));
            feed(body.into(), yields(body), start(continuing));
            feed(continuing.into(), yields(continuing), start(body));
            inner = [end, start(continuing)];
        } else if let Some(&UntilPhi { ref initial, body, continuing, .. }) = op.to() {
            feed(inst.into(), initial, start(body));
            [start(continuing), end]
                .into_iter()
                .for_each(|phis| feed(body.into(), &yields(body)[1..], phis));
            feed(continuing.into(), yields(continuing), start(body));
        } else if let Some(SwitchPhi { initial, cases, .. }) = op.to() {
            feed(inst.into(), initial, end.filter(|_| cases.iter().all(|case| !case.default)));
            for (position, case) in cases.iter().enumerate() {
                feed(inst.into(), initial, start(case.body));
                let next = cases.get(position + 1).map_or(end, |next| start(next.body));
                feed(case.body.into(), yields(case.body), next);
            }
            inner[0] = end;
        } else if let Some(BreakWith { values }) = op.to() {
            feed(inst.into(), values, breaks);
        } else if let Some(ContinueWith { values }) = op.to() {
            feed(inst.into(), values, continues);
        }
        p.blocks_of(inst).into_iter().for_each(|block| collect(p, block, inner, found));
    }
}
