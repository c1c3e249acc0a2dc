//! Runs one program through passes, and interprets it after each.

use crate::compare::Comparer;
use crate::coverage::{Coverage, Outline};

use nanopass::interpret::Trap;
use nanopass::{AnyStep, Program, Span, text};
use nanoshade_ir::run::{Fault, Inputs, Outcome, run};
use nanoshade_pipelines::Extras;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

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

const STOPS: &str = "the run now stops";

impl Failure {
    /// Whether two may be one fault: of one culprit, and both or neither stopping the run.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.culprit == other.culprit
            && self.reason.starts_with(STOPS) == other.reason.starts_with(STOPS)
    }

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
    /// Each pass, after the position of the one before it. Pipelines share their start.
    steps: Vec<(Option<usize>, AnyStep)>,
    /// Saves time in a large campaign. Only the end of each pipeline and one in five of the other rungs
    /// are checked and interpreted, and one rung's text is parsed back. Partial passes, which unroll
    /// everything, get one program in eight. A failure is examined again in full, to place the blame.
    pub hasty: bool,
    /// The passes that are judged even in haste.
    pub watched: &'static [&'static str],
    /// What has been exercised so far.
    pub coverage: Coverage,
}

/// A program at one rung, with what it did on each input when it was last run.
struct Rung {
    program: Box<dyn Program>,
    outline: Outline,
    outcomes: Rc<[Outcome]>,
}

/// Lowering makes more instructions of one, so a run may take this many times more steps.
const SLOWDOWN: u64 = 50;

impl Examiner {
    /// An examiner of all the passes of some pipelines. A start that they share runs once.
    pub fn new(pipelines: impl IntoIterator<Item = Vec<AnyStep>>) -> Self {
        let mut steps: Vec<(Option<usize>, AnyStep)> = Vec::new();
        for pipeline in pipelines {
            pipeline.into_iter().fold(None, |previous, step| {
                let is_same = |(after, known): &(_, AnyStep)| {
                    (*after, known.name, known.to.name) == (previous, step.name, step.to.name)
                };
                steps.iter().position(is_same).or_else(|| {
                    steps.push((previous, step));
                    Some(steps.len() - 1)
                })
            });
        }
        Self {
            coverage: Coverage::of(steps.iter().map(|(_, step)| step)),
            steps,
            hasty: false,
            watched: &[],
        }
    }

    /// An examiner of every pipeline, with and without optimisations.
    pub fn stock() -> Self {
        Self::new(Extras::default().pipelines(true))
    }

    /// An examiner of the stock pipelines, without optimisations.
    pub fn plain() -> Self {
        Self::new(Extras::default().pipelines(false))
    }

    /// Examines `source` on those of `inputs` for which it has a meaning.
    pub fn examine(&mut self, source: &dyn Program, inputs: &[Inputs]) -> Verdict {
        if let Err(error) = nanopass::check(source) {
            return Verdict::Broken(Failure {
                span: error.span,
                ..Failure::new("the front end", error.message)
            });
        }
        let bound = with_bindings(source);
        let (mut trials, mut outcomes, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        for inputs in inputs {
            match run(source, inputs) {
                Ok(outcome) => {
                    let slower =
                        Inputs { steps: inputs.steps.saturating_mul(SLOWDOWN), ..inputs.clone() };
                    trials.push((slower, Comparer::new(&*bound, inputs)));
                    outcomes.push(outcome);
                }
                Err(fault) => faults.push(fault),
            }
        }
        if let Some(fault) = faults.into_iter().next().filter(|_| trials.is_empty()) {
            return Verdict::Meaningless(fault);
        }
        let mut result = self.descend(source, &trials, &outcomes, self.hasty);
        if self.hasty && result.is_err() {
            result = self.descend(source, &trials, &outcomes, false).and(result);
        }
        result.map_or_else(Verdict::Broken, |()| Verdict::Equivalent)
    }

    /// Examines a real shader on `given` inputs and on generated ones.
    ///
    /// Made-up data often sends invocations to the same address. Where the source races, every
    /// rung is run with the invocations in the same order instead.
    pub fn examine_real(&mut self, source: &dyn Program, given: Option<Inputs>) -> Verdict {
        const WANTED: usize = 3;
        const TRIES: u64 = 24;
        /// After a run that is longer than this, no more inputs are tried.
        const SHORT_RUN: u64 = 2_000_000;
        let bound = with_bindings(source);
        let generated = (0..TRIES).map(|seed| Inputs::generated(&*bound, seed));
        let (mut usable, mut first_fault) = (Vec::new(), None);
        for mut inputs in given.into_iter().chain(generated) {
            let (mut result, mut is_long) =
                (run(source, &Inputs { steps: SHORT_RUN, ..inputs.clone() }), false);
            if matches!(result, Err(Fault { trap: Trap::Race, .. })) {
                inputs.allow_races = true;
                result = run(source, &Inputs { steps: SHORT_RUN, ..inputs.clone() });
            }
            if matches!(result, Err(Fault { trap: Trap::Limit(_), .. })) {
                (inputs.allow_races, is_long) = (true, true);
                result = run(source, &inputs);
            }
            match result {
                Ok(_) => usable.push(inputs),
                Err(fault) => first_fault = first_fault.or(Some(fault)),
            }
            if usable.len() == WANTED || is_long {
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
        outcomes: &[Outcome],
        hasty: bool,
    ) -> Result<(), Failure> {
        let top = Rung {
            program: source.boxed(),
            outline: Outline::of(source),
            outcomes: outcomes.into(),
        };
        let (mut rungs, mut changed, mut forms) =
            (Vec::<Option<Rung>>::new(), Vec::new(), top.outline.forms.clone());
        let is_due = |position: usize, one_in: usize| {
            !hasty || (source.inst_count() + position).is_multiple_of(one_in)
        };
        if let Some((_, first)) =
            self.steps.iter().find(|(_, step)| step.from.name == source.ir_name())
            && is_due(self.steps.len(), self.steps.len() + 1)
        {
            round_trip(source, first.from).map_err(|reason| Failure::new("IR text", reason))?;
        }
        for (position, (previous, step)) in self.steps.iter().enumerate() {
            let start = (step.from.name == source.ir_name()).then_some(&top);
            let before = previous.and_then(|previous| rungs[previous].as_ref()).or(start);
            let before = before.filter(|_| !step.is_partial || is_due(0, 8));
            let mut after = before.map(|before| apply(step, before)).transpose()?.flatten();
            if let (Some(before), Some(after)) = (before, &mut after) {
                // An inexact pass is judged alone, since nothing else may use its tolerance.
                let stands_alone =
                    |step: &AnyStep| step.tolerance > 0.0 || self.watched.contains(&step.name);
                let mut next = self
                    .steps
                    .iter()
                    .filter(|(previous, _)| *previous == Some(position))
                    .peekable();
                if next.peek().is_none()
                    || next.any(|(_, next)| stands_alone(next))
                    || stands_alone(step)
                    || is_due(position, 5)
                {
                    after.outcomes = judge(step, before, &*after.program, trials)?;
                }
                if is_due(position, self.steps.len() + 1) {
                    round_trip(&*after.program, step.to)
                        .map_err(|reason| Failure::new(step.name, reason))?;
                }
                changed.extend(after.outline.differs_from(&before.outline).then_some(step));
                forms.extend(&after.outline.forms);
            }
            rungs.push(after);
        }
        self.coverage.record(&changed, &forms);
        Ok(())
    }
}

/// A program whose buffers have their bindings, so that [`Inputs`] can be made for it. Those of a language's
/// first IR have none yet.
pub fn with_bindings(program: &dyn Program) -> Box<dyn Program> {
    let steps = nanoshade_pipelines::elaboration(program.ir());
    let bound = AnyStep::run_all(&steps[..steps.len().min(1)], program);
    bound.unwrap_or_else(|_| program.boxed())
}

/// The next rung, unless a partial pass refuses the program.
fn apply(step: &AnyStep, before: &Rung) -> Result<Option<Rung>, Failure> {
    let result = catch_unwind(AssertUnwindSafe(|| step.run(before.program.boxed())));
    let result = result.map_err(|_| Failure::new(step.name, "it panicked"))?;
    if result.as_ref().is_err_and(|error| step.is_partial && !nanopass::is_internal(error)) {
        return Ok(None);
    }
    let program = result
        .map_err(|error| Failure { span: error.span, ..Failure::new(step.name, error.message) })?;
    Ok(Some(Rung { outline: Outline::of(&*program), program, outcomes: before.outcomes.clone() }))
}

fn judge(
    step: &AnyStep,
    before: &Rung,
    after: &dyn Program,
    trials: &[(Inputs, Comparer)],
) -> Result<Rc<[Outcome]>, Failure> {
    nanopass::check(after)
        .map_err(|error| Failure { span: error.span, ..Failure::new(step.name, error.message) })?;
    (step.promise)(&*before.program, after).map_err(|reason| Failure::new(step.name, reason))?;
    let trial = |((inputs, comparer), old): (&(Inputs, Comparer), &Outcome)| {
        let stopped = |fault: Fault| Failure {
            span: fault.span,
            ..Failure::new(step.name, format!("{STOPS}: {fault}"))
        };
        let new = run(after, inputs).map_err(stopped)?;
        comparer
            .difference(old, &new, step.tolerance)
            .map_or(Ok(new), |reason| Err(Failure::new(step.name, reason)))
    };
    trials.iter().zip(&*before.outcomes).map(trial).collect()
}

fn round_trip(program: &dyn Program, ir: &'static nanopass::IrInfo) -> Result<(), String> {
    let printed = text::print(program);
    let parsed = ir
        .parse(&printed, Span(1))
        .map_err(|error| format!("the text does not parse: {}", error.message))?;
    let again = text::print(&*parsed);
    match printed.lines().zip(again.lines()).find(|(first, second)| first != second) {
        Some((first, second)) => {
            Err(format!("`{}` parses back as `{}`", first.trim(), second.trim()))
        }
        None => nanopass::ensure(printed == again, "the text parses back with other lines"),
    }
}
