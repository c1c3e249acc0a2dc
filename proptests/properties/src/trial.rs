//! One set of inputs, on which two programs are compared.

use crate::compare::{Comparer, Difference};
use crate::precision::{has_blurred, run_blurred};
use crate::rounding::{Spread, is_unsettled, makes_denormal, makes_undefined_value};
use nanopass::{Form, Program, Rewrites, Span};
use nanoshade_ir::Specialized;
use nanoshade_ir::run::{Fault, Input, Inputs, Outcome, run};

/// Lowering makes more instructions of one, so a run may take this many times more steps.
pub const SLOWDOWN: u64 = 50;

pub struct Trial<'a> {
    /// The shader as it was written.
    source: &'a dyn Program,
    /// With the steps that the source may take, and with those that a lowered program may.
    inputs: &'a Inputs,
    slower: Inputs,
    comparer: Comparer,
}

/// How a second program differs from a first.
pub enum Mismatch {
    Stops(Fault),
    Differs(String),
}

/// How far the second of two programs may move floats.
#[derive(Clone, Copy)]
pub enum Leeway {
    Exact,
    /// By this share, where a pass has rewritten the first.
    WhereRewritten(f32),
    /// By this share, anywhere.
    Anywhere(f32),
}

impl<'a> Trial<'a> {
    /// `bound` is `source` with its bindings.
    pub fn new(source: &'a dyn Program, bound: &dyn Program, inputs: &'a Inputs) -> Self {
        let slower = Inputs { steps: inputs.steps.saturating_mul(SLOWDOWN), ..inputs.clone() };
        Self { source, inputs, slower, comparer: Comparer::new(bound, inputs) }
    }

    /// Whether it gives a specialisation constant a value.
    pub fn specializes(&self) -> bool {
        self.inputs.given.keys().any(|input| matches!(input, Input::Constant(_)))
    }

    /// What a program that was made from the source does, if it has a meaning. It leaves steps for those after it.
    pub fn baseline(&self, program: &dyn Program) -> Option<Outcome> {
        run(program, &Inputs { steps: self.slower.steps / 10, ..self.inputs.clone() }).ok()
    }

    /// Runs `after`, and compares it with what `before` did. It gives the new outcome, if there is one to go on from.
    pub fn judge(
        &self,
        before: &dyn Program,
        old: &Outcome,
        after: &dyn Program,
        leeway: Leeway,
    ) -> Result<Option<Outcome>, Mismatch> {
        // A target with no specialisation takes the defaults.
        if !after.ir().has(Specialized::INFO) && self.specializes() {
            return Ok(None);
        }
        let new = run(after, &self.slower);
        let tolerance = match leeway {
            Leeway::Exact => 0.0,
            // Nothing is promised of inexact arithmetic at the edges.
            _ if !self.inputs.given.is_empty() => return Ok(new.ok()),
            Leeway::WhereRewritten(tolerance) | Leeway::Anywhere(tolerance) => tolerance,
        };
        let mut differences =
            new.as_ref().map_or(Vec::new(), |new| self.comparer.differences(old, new, tolerance));
        if new.is_ok() && differences.is_empty() {
            // Another compiler's idea of which operations are relaxed may differ.
            let is_judged = !matches!(leeway, Leeway::Anywhere(_)) && has_blurred(after);
            let loss = is_judged.then(|| self.lost_precision(before, after)).flatten();
            return loss.map_or(Ok(new.ok()), |loss| Err(Mismatch::Differs(loss)));
        }
        if is_unsettled(self.source, self.inputs) {
            return Ok(new.ok());
        }
        if new.as_ref().is_err_and(|fault| fault.trap.is_undecided())
            && makes_undefined_value(self.source, self.inputs)
        {
            return Ok(None);
        }
        if tolerance > 0.0 {
            let overflows = |difference: &Difference| matches!(difference.numbers, Some((_, Some(new))) if !new.number().is_finite());
            if differences.iter().any(overflows) && makes_denormal(self.source, self.inputs) {
                differences.retain(|difference| !overflows(difference));
            }
            let rewritten = || {
                Rewrites::between(before, after)
                    .0
                    .into_iter()
                    .map(|(_, span)| span)
                    .collect::<Vec<Span>>()
            };
            let spans = matches!(leeway, Leeway::WhereRewritten(_)).then(rewritten);
            let spread = |program, outcome, loses_nans| {
                Spread::of(
                    program,
                    outcome,
                    (&self.slower, &self.comparer),
                    spans.as_deref(),
                    tolerance,
                    loses_nans,
                )
            };
            let of_old = spread(before, old, true);
            if of_old.can_stop {
                return Ok(new.ok());
            }
            differences.retain(|difference| !of_old.covers(difference));
            // No shaking makes two floats equal, but it parts two that the pass has made equal.
            if let Some(new) = new.as_ref().ok().filter(|_| !differences.is_empty()) {
                let of_new = spread(after, new, false);
                differences.retain(|difference| !of_new.covers(difference));
            }
        }
        let new = new.map_err(Mismatch::Stops)?;
        match differences.first() {
            Some(first) => Err(Mismatch::Differs(self.comparer.describe(first, [old, &new]))),
            None => Ok(Some(new)),
        }
    }

    /// What no relaxed instruction has a part in `before`, and one has `after`.
    fn lost_precision(&self, before: &dyn Program, after: &dyn Program) -> Option<String> {
        let old = run_blurred(before, &self.slower).ok()?;
        let Ok(new) = run_blurred(after, &self.slower) else {
            // A pass may turn a choice between values into a branch.
            return (!has_blurred(before)).then(|| "a branch or an index is now relaxed".into());
        };
        let differences = self.comparer.differences(&old, &new, 0.0);
        let lost =
            differences.into_iter().find(|found| matches!(found.numbers, Some((_, None))))?;
        let what = self.comparer.describe(&Difference { numbers: None, ..lost }, [&old, &new]);
        Some(format!("{what} was exact, and now depends on a relaxed instruction"))
    }
}
