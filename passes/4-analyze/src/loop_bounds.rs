//! How often a loop can run.
//!
//! No pattern of counters is matched. The loop is run on the values that are known now, through the
//! forms' own `eval`, and takes both sides of any branch that depends on the rest.

use nanopass::interpret::{Datum, Jump, evaluate};
use nanopass::{Catch, Effects};
use nanoshade_ir::prelude::*;
use rustc_hash::FxHashMap;

/// The most times that a loop in SSA can enter its body, if looking at `steps` instructions proves
/// a bound. `for (i = 0; i < 3; i++)` has four rounds, the last of which only leaves.
pub fn most_rounds(p: &dyn Program, inst: Inst, steps: usize) -> Option<usize> {
    let (initial, body, continuing, has_exit) = match (p.op(inst).to(), p.op(inst).to()) {
        (Some(LoopPhi { initial, body, continuing, .. }), _) => {
            (initial, *body, *continuing, false)
        }
        (_, Some(UntilPhi { initial, body, continuing, .. })) => {
            (initial, *body, *continuing, true)
        }
        _ => return None,
    };
    let mut trial = Trial { p, known: FxHashMap::default(), continued: None, steps_left: steps };
    let (mut carried, mut rounds) = (trial.all(initial), 1);
    loop {
        let ended = trial.run(body, &carried).ok()?;
        let Some(mut yielded) = join(ended, trial.continued.take()) else { return Some(rounds) };
        if has_exit && truth(&yielded.remove(0)) == Some(true) {
            return Some(rounds);
        }
        let Some(next) = trial.run(continuing, &yielded).ok()? else { return Some(rounds) };
        if next == carried {
            return None;
        }
        (carried, rounds) = (next, rounds + 1);
    }
}

/// Some values, each of which may be unknown.
type Known = Vec<Option<Datum>>;

/// What is known where two paths meet. `None` is a path that never gets there.
fn join(first: Option<Known>, second: Option<Known>) -> Option<Known> {
    let agreed = |(first, second): (Option<_>, _)| if first == second { first } else { None };
    match (first, second) {
        (Some(first), Some(second)) => Some(first.into_iter().zip(second).map(agreed).collect()),
        (first, second) => first.or(second),
    }
}

fn truth(condition: &Option<Datum>) -> Option<bool> {
    Some(condition.as_ref()?[0].bits()? != 0)
}

struct OutOfSteps;

struct Trial<'a> {
    p: &'a dyn Program,
    known: FxHashMap<Value, Option<Datum>>,
    /// What the `continue`s of this round carry.
    continued: Option<Known>,
    steps_left: usize,
}

impl Trial<'_> {
    fn get(&self, value: Value) -> Option<Datum> {
        let outside = || self.p.literal(value).and(self.p.definition(value.def()));
        self.known.get(&value).cloned().unwrap_or_else(|| evaluate(self.p, outside()?, |_| None))
    }

    fn all(&self, values: &[Value]) -> Known {
        values.iter().map(|&value| self.get(value)).collect()
    }

    /// Values past the end of `known` are unknown.
    fn bind(&mut self, values: impl Iterator<Item = Value>, known: &[Option<Datum>]) {
        self.known.extend(values.zip(known.iter().cloned().chain(std::iter::repeat(None))));
    }

    /// What a block yields, unless it cannot reach its end.
    fn run(&mut self, block: Block, given: &[Option<Datum>]) -> Result<Option<Known>, OutOfSteps> {
        let block = self.p.block(block);
        self.steps_left = self.steps_left.checked_sub(1 + block.insts.len()).ok_or(OutOfSteps)?;
        self.bind(block.params.iter().copied(), given);
        for &inst in &block.insts {
            let Some(results) = self.step(inst)? else { return Ok(None) };
            self.bind(self.p.results(inst).map(|def| def.value()), &results);
        }
        Ok(Some(self.all(&block.results)))
    }

    fn step(&mut self, inst: Inst) -> Result<Option<Known>, OutOfSteps> {
        let (p, op) = (self.p, self.p.op(inst));
        if let Some(&IfPhi { condition, then, otherwise, .. }) = op.to() {
            return match truth(&self.get(condition)) {
                Some(holds) => self.run(if holds { then } else { otherwise }, &[]),
                None => Ok(join(self.run(then, &[])?, self.run(otherwise, &[])?)),
            };
        }
        if let Some(ContinueWith { values }) = op.to() {
            self.continued = join(self.continued.take(), Some(self.all(values)));
        }
        for block in p.blocks_of(inst) {
            if matches!(op.catches(Jump::Continue, block, p), Catch::Passes) {
                self.run(block, &[])?;
            }
        }
        let is_pure = op.effects() == Effects::PURE;
        let result = is_pure.then(|| evaluate(p, inst, |value| self.get(value))).flatten();
        Ok((!op.diverges(p)).then(|| vec![result]))
    }
}
