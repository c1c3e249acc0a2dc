//! Runs one program through passes, and interprets it after each.

use crate::compare::Comparer;
use crate::coverage::{Coverage, outline};
use crate::flags;
use nanopass::interpret::Trap;
use nanopass::{AnyStep, Program, Span, text};
use nanoshade_ir::run::{Fault, Inputs, Outcome, run};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What went wrong, and whose fault it is.
#[derive(Clone, Debug, derive_more::Display, derive_more::Error, PartialEq, Eq)]
#[display("{culprit}: {reason}")]
pub struct Failure {
    /// The first pass that broke a property, or another part of the compiler.
    pub culprit: &'static str,
    /// What it did.
    pub reason: String,
    /// Where in the source, if that is known.
    pub span: Span,
}

impl Failure {
    pub(crate) fn new(culprit: &'static str, reason: impl ToString) -> Self {
        Self { culprit, reason: reason.to_string(), span: Span::NONE }
    }
}

/// What examining a program found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every pass kept its meaning.
    Equivalent,
    /// The program has no meaning to keep on any of the inputs. This is the first reason.
    Meaningless(Fault),
    /// A pass broke a property.
    Broken(Failure),
}

/// Examines programs with some passes.
///
/// After each pass the program must be well typed, and its text must parse back to itself. On each
/// input, its outputs, memory writes and discards must be as before: bit for bit with all NaNs equal,
/// or within an inexact pass's tolerance. It may be more defined than before, and never less.
#[derive(Clone)]
pub struct Examiner {
    /// Each reads an IR that the source or an earlier one is in, so pipelines share their start.
    steps: Vec<AnyStep>,
    /// If not empty, only the programs that these passes read and write are examined.
    pub only: Vec<&'static str>,
    /// The text of one rung in this many is parsed back. Which ones depends on the program.
    pub round_trip_one_in: usize,
    /// What has been exercised so far.
    pub coverage: Coverage,
}

/// A program at one rung, with what it did on each input when it was last run.
struct Rung {
    program: Box<dyn Program>,
    outline: Vec<&'static str>,
    outcomes: Vec<Outcome>,
}

/// Lowering makes more instructions of one, so a run may take this many times more steps.
const SLOWDOWN: u64 = 50;

impl Examiner {
    /// An examiner of all the passes of some pipelines. A start that they share runs once.
    pub fn new(pipelines: impl IntoIterator<Item = Vec<AnyStep>>) -> Self {
        let key = |step: &AnyStep| (step.name, step.from.name, step.to.name);
        let mut steps: Vec<AnyStep> = Vec::new();
        for pipeline in pipelines {
            let shared = steps
                .iter()
                .zip(&pipeline)
                .take_while(|(known, step)| key(known) == key(step))
                .count();
            steps.extend(pipeline.into_iter().skip(shared));
        }
        Self { coverage: Coverage::of(&steps), steps, only: Vec::new(), round_trip_one_in: 1 }
    }

    /// An examiner of both stock pipelines.
    pub fn stock() -> Self {
        Self::new(nanoshade_pipelines::Stock::ALL.map(|stock| stock.steps()))
    }

    /// Examines `source` on those of `inputs` for which it has a meaning.
    pub fn examine(&mut self, source: &dyn Program, inputs: &[Inputs]) -> Verdict {
        if let Err(error) = nanopass::check(source) {
            return Verdict::Broken(Failure {
                span: error.span,
                ..Failure::new("the front end", error.message)
            });
        }
        let (mut trials, mut outcomes, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        for inputs in inputs {
            match run(source, inputs) {
                Ok(outcome) => {
                    let slower =
                        Inputs { steps: inputs.steps.saturating_mul(SLOWDOWN), ..inputs.clone() };
                    trials.push((slower, Comparer::new(source, inputs)));
                    outcomes.push(outcome);
                }
                Err(fault) => faults.push(fault),
            }
        }
        match faults.into_iter().next().filter(|_| trials.is_empty()) {
            Some(fault) => Verdict::Meaningless(fault),
            None => self
                .descend(source, &trials, outcomes)
                .map_or_else(Verdict::Broken, |()| Verdict::Equivalent),
        }
    }

    /// Examines a real shader on `given` inputs and on generated ones.
    ///
    /// Made-up data often sends invocations to the same address. Where the source races, every
    /// rung is run with the invocations in the same order instead.
    pub fn examine_real(&mut self, source: &dyn Program, given: Option<Inputs>) -> Verdict {
        const WANTED: usize = 3;
        const TRIES: u64 = 24;
        let generated =
            (0..TRIES).map(|seed| Inputs { steps: 5_000_000, ..Inputs::generated(source, seed) });
        let (mut usable, mut first_fault) = (Vec::new(), None);
        for mut inputs in given.into_iter().chain(generated) {
            let mut result = run(source, &inputs);
            if matches!(result, Err(Fault { trap: Trap::Race, .. })) {
                inputs.allow_races = true;
                result = run(source, &inputs);
            }
            match result {
                Ok(_) => usable.push(inputs),
                Err(fault) => first_fault = first_fault.or(Some(fault)),
            }
            if usable.len() == WANTED {
                break;
            }
        }
        match (self.examine(source, &usable), first_fault) {
            (Verdict::Equivalent, Some(fault)) if usable.is_empty() => Verdict::Meaningless(fault),
            (verdict, _) => verdict,
        }
    }

    fn descend(
        &mut self,
        source: &dyn Program,
        trials: &[(Inputs, Comparer)],
        outcomes: Vec<Outcome>,
    ) -> Result<(), Failure> {
        let mut rungs = vec![Rung { program: source.boxed(), outline: outline(source), outcomes }];
        let (mut changed, mut forms) =
            (Vec::new(), BTreeSet::from_iter(rungs[0].outline.iter().copied()));
        let mut round_trips =
            (source.inst_count()..).map(|turn| turn % self.round_trip_one_in == 0);
        if let Some(step) = self
            .steps
            .iter()
            .find(|step| step.from.name == source.ir_name() && round_trips.next() == Some(true))
        {
            round_trip(source, &step.from).map_err(|reason| Failure::new("IR text", reason))?;
        }
        for (position, step) in self.steps.iter().enumerate() {
            let Some(before) = rungs.iter().rfind(|rung| rung.program.ir_name() == step.from.name)
            else {
                continue;
            };
            let mut after = apply(step, before)?;
            let next_is_wanted = self.steps[position..]
                .iter()
                .any(|next| next.from.name == step.to.name && self.only.contains(&next.name));
            if self.only.is_empty() || self.only.contains(&step.name) || next_is_wanted {
                after.outcomes = judge(step, before, &*after.program, trials)?;
                if round_trips.next() == Some(true) {
                    round_trip(&*after.program, &step.to)
                        .map_err(|reason| Failure::new(step.name, reason))?;
                }
            }
            if after.outline != before.outline {
                changed.push(step);
                let is_new = |form: &&nanopass::FormInfo| {
                    !forms.contains(form.name) && after.outline.contains(&form.name)
                };
                let new: Vec<_> = step.to.forms().filter(is_new).map(|form| form.name).collect();
                forms.extend(new);
            }
            rungs.push(after);
        }
        self.coverage.record(&changed, &forms);
        Ok(())
    }
}

fn apply(step: &AnyStep, before: &Rung) -> Result<Rung, Failure> {
    let result = catch_unwind(AssertUnwindSafe(|| step.run(before.program.boxed())));
    let result = result.map_err(|_| Failure::new(step.name, "it panicked"))?;
    let program = result.and_then(|program| nanopass::check(&*program).map(|()| program));
    let program = program
        .map_err(|error| Failure { span: error.span, ..Failure::new(step.name, error.message) })?;
    Ok(Rung { outline: outline(&*program), program, outcomes: before.outcomes.clone() })
}

fn judge(
    step: &AnyStep,
    before: &Rung,
    after: &dyn Program,
    trials: &[(Inputs, Comparer)],
) -> Result<Vec<Outcome>, Failure> {
    if step.name == "lower_jumps" {
        flags::check(&*before.program, after).map_err(|reason| Failure::new(step.name, reason))?;
    }
    let trial = |((inputs, comparer), old): (&(Inputs, Comparer), &Outcome)| {
        let stopped = |fault: Fault| Failure {
            span: fault.span,
            ..Failure::new(step.name, format!("the run now stops: {fault}"))
        };
        let new = run(after, inputs).map_err(stopped)?;
        comparer
            .difference(old, &new, step.tolerance)
            .map_or(Ok(new), |reason| Err(Failure::new(step.name, reason)))
    };
    trials.iter().zip(&before.outcomes).map(trial).collect()
}

fn round_trip(program: &dyn Program, ir: &nanopass::IrInfo) -> Result<(), String> {
    let printed = text::print(program);
    let parsed = (ir.parse)(&printed, Span(1))
        .map_err(|error| format!("the text does not parse: {}", error.message))?;
    let again = text::print(&*parsed);
    match printed.lines().zip(again.lines()).find(|(first, second)| first != second) {
        Some((first, second)) => {
            Err(format!("`{}` parses back as `{}`", first.trim(), second.trim()))
        }
        None => nanopass::ensure(printed == again, "the text parses back with other lines"),
    }
}
