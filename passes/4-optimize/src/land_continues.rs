use crate::Structured;
use crate::fold_branches::jumps_out;
use nanopass::{Edit, Editor, Step};
use nanoshade_ir::prelude::*;
use rustc_hash::FxHashSet;

needs! {
/// Structured SSA that still has jumps.
pub WithJumps: Structured { LoopPhi, BreakWith, ContinueWith }
}

/// Turns each `continue` into a `break` from an inner loop that runs once, so that the outer loop
/// can be unrolled.
///
/// ```text
/// loop { A;  if (c) continue;  B }    =>    loop { A;  loop { if (c) break;  B;  break; } }
/// ```
///
/// A loop with a `continue` inside a `switch` stays as it is, since a `break` there ends the `switch`.
pub fn land_continues<I: WithJumps>() -> Step<I, I> {
    Step::new("land_continues", |module| Editor::run(module, &mut LandContinues))
}

struct LandContinues;

/// A jump out of a loop's body, at the end of `block`.
struct Exit {
    block: Block,
    is_break: bool,
    values: Values,
}

impl<I: WithJumps> Edit<I> for LandContinues {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        e.keep(self, inst);
        let (p, Some(&LoopPhi { body, .. })) = (e.program(), e.op(inst).to()) else { return };
        let insts = &p.block(body).insts;
        let Some(first) = insts.iter().position(|&inst| jumps_out(p, inst, false)) else { return };
        if !find_exits(p, body, &mut Vec::new()) {
            return;
        }
        let (insts, values) = (e.take(body), e.reopen(body));
        insts[..first].iter().for_each(|&inst| e.put(inst));
        let rest = e.nested(|b| {
            insts[first..].iter().for_each(|&inst| b.put(inst));
            b.emit(ContinueWith { values });
        });
        let continued = run_once(rest, e);
        e.close(&continued);
    }
}

/// Makes the end of a loop's body a loop of its own, and gives what goes on to the continuing block.
fn run_once<I: WithJumps>(rest: Block, b: &mut Builder<I>) -> Values {
    let mut exits = Vec::new();
    find_exits(b.program(), rest, &mut exits);
    let types = [false, true].map(|is_break| {
        let exit = exits.iter().find(|exit| exit.is_break == is_break);
        exit.map(|exit| b.types_of(&exit.values)).unwrap_or_default()
    });
    let unchanged = unchanged(b.program(), rest, &exits);
    // Each exit now says which jump it was, and has room for the values of both.
    for Exit { block, is_break, values } in &exits {
        let cause = b.pop(*block).map_or(b.cause(), |jump| b.cause_of(jump));
        let jump = |b: &mut Builder<I>| {
            let mut carried = Values::from_elem(b.constant(*is_break), 1);
            for (side, types) in [false, true].into_iter().zip(&types) {
                match side == *is_break {
                    true => carried.extend_from_slice(values),
                    false => carried.extend(types.iter().map(|&ty| b.emit(Undef { ty }))),
                }
            }
            b.emit(BreakWith { values: carried });
        };
        b.because_of(cause, |b| b.at_end(*block, jump));
    }
    let (flag, continuing) = (b.emit(scalar::Bool), b.nested(|_| {}));
    let results = [flag].into_iter().chain(types.iter().flatten().copied()).collect();
    let results =
        b.emit(LoopPhi { initial: Values::new(), results, hint: None, body: rest, continuing });
    let Some((&condition, carried)) = results.split_first() else { return Values::new() };
    let (continued, broken) = carried.split_at(types[0].len());
    if exits.iter().any(|exit| exit.is_break) {
        let then = b.nested(|b| b.emit(BreakWith { values: broken.into() }));
        let otherwise = b.nested(|_| {});
        b.emit(IfPhi { condition, results: List::new(), hint: None, then, otherwise });
    }
    unchanged.into_iter().zip(continued).map(|(known, &result)| known.unwrap_or(result)).collect()
}

/// Lists the jumps out of a block, and says whether all of them are outside any `switch`.
fn find_exits(p: &dyn Program, block: Block, exits: &mut Vec<Exit>) -> bool {
    p.block(block).insts.iter().all(|&inst| {
        let op = p.op(inst);
        match (op.to(), op.to(), op.to()) {
            (Some(BreakWith { values }), ..) => {
                exits.push(Exit { block, is_break: true, values: values.clone() })
            }
            (_, Some(ContinueWith { values }), _) => {
                exits.push(Exit { block, is_break: false, values: values.clone() })
            }
            (.., Some(&IfPhi { then, otherwise, .. })) => {
                return find_exits(p, then, exits) && find_exits(p, otherwise, exits);
            }
            _ => return !jumps_out(p, inst, true),
        }
        true
    })
}

/// The values from before `rest` that every `continue` carries. They bypass the inner loop, which
/// would hide a counter from the unroller.
fn unchanged(p: &dyn Program, rest: Block, exits: &[Exit]) -> Vec<Option<Value>> {
    let mut own = FxHashSet::default();
    p.walk(rest, &mut |inst| own.extend(p.results(inst)));
    let continues = || exits.iter().filter(|exit| !exit.is_break).map(|exit| &exit.values);
    let agree = |(at, &value): (usize, &Value)| {
        (!own.contains(&value.def()) && continues().all(|values| values[at] == value))
            .then_some(value)
    };
    continues().next().into_iter().flatten().enumerate().map(agree).collect()
}
