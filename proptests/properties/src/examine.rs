//! Runs one program through passes, and interprets it after each.

use crate::coverage::{self, Coverage, Outline};
use crate::trial::{Leeway, Trial};
use crate::{Failure, Verdict, declarations};
use nanopass::{AnyStep, Form, IrInfo, Program, Span, text};
use nanoshade_ir::run::{Fault, Inputs, Outcome, run};
use nanoshade_ir::{Query, Specialized};
use nanoshade_pipelines::Extras;
use rustc_hash::FxHashSet;
use std::cell::OnceCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Examines programs with some passes.
///
/// After each pass the program must be well typed, its text must parse back to itself, and it must
/// declare what it did. On each input, all that it hands on must be as before: bit for bit with all NaNs
/// equal, or within an inexact pass's tolerance. It may be more defined than before, and never less.
#[derive(Clone)]
pub struct Examiner {
    /// Passes that are trusted to take a program to the IR where `steps` start.
    approaches: Vec<Vec<AnyStep>>,
    /// Each pass, after the position of the one before it. Pipelines share their start.
    steps: Vec<(Option<usize>, AnyStep)>,
    /// The positions of the passes that lead to a target with specialisation constants. The others may take the defaults.
    specializing: FxHashSet<usize>,
    /// Saves time in a large campaign. Only the end of each pipeline and one in ten of the other rungs
    /// are checked and interpreted, and one rung's text is parsed back. Partial passes, which unroll
    /// everything, get one large program in eight. A failure is examined again in full, to place the blame.
    pub hasty: bool,
    /// The passes that are judged even in haste.
    pub watched: &'static [&'static str],
    /// What has been exercised so far.
    pub coverage: Coverage,
}

/// With no more passes than this, none is hurried, and texts are compared to see whether a pass did anything.
pub(crate) const FEW_STEPS: usize = 4;

/// A program with more instructions is large.
const LARGE: usize = 200;

/// A program at one rung.
struct Rung {
    program: Box<dyn Program>,
    outline: Outline,
    text: OnceCell<String>,
    /// The position of the last rung that was judged, which may be itself.
    judged: usize,
    /// What it does in each trial, where it has a meaning.
    outcomes: OnceCell<Vec<Option<Outcome>>>,
}

impl Rung {
    fn new(program: Box<dyn Program>, judged: usize) -> Self {
        Self {
            outline: Outline::of(&*program),
            text: OnceCell::new(),
            program,
            judged,
            outcomes: OnceCell::new(),
        }
    }

    fn text(&self) -> &str {
        self.text.get_or_init(|| text::print(&*self.program))
    }

    fn body(&self) -> (&str, &str) {
        around_name(self.text(), &*self.program)
    }

    /// Whether only the name of its IR differs. Such a rung need not be run or parsed again.
    fn is_same_as(&self, other: &Self) -> bool {
        self.outline == other.outline && self.body() == other.body()
    }
}

impl Examiner {
    /// An examiner of all the passes of some pipelines. A start that they share runs once.
    pub fn new(pipelines: impl IntoIterator<Item = Vec<AnyStep>>) -> Self {
        let mut steps: Vec<(Option<usize>, AnyStep)> = Vec::new();
        let mut specializing = FxHashSet::default();
        for pipeline in pipelines {
            let specializes = pipeline.last().is_some_and(|last| last.to.has(Specialized::INFO));
            pipeline.into_iter().fold(None, |previous, step| {
                let is_same = |(after, known): &(_, AnyStep)| {
                    (*after, known.name, known.to.name) == (previous, step.name, step.to.name)
                };
                let position = steps.iter().position(is_same).or_else(|| {
                    steps.push((previous, step));
                    Some(steps.len() - 1)
                });
                specializing.extend(position.filter(|_| specializes));
                position
            });
        }
        Self {
            coverage: Coverage::of(steps.iter().map(|(_, step)| step)),
            steps,
            specializing,
            approaches: Vec::new(),
            hasty: false,
            watched: &[],
        }
    }

    /// The same, for programs that one of `approaches` first takes to where its passes start. Those are not judged.
    #[must_use]
    pub fn after(self, approaches: Vec<Vec<AnyStep>>) -> Self {
        Self { approaches, ..self }
    }

    /// An examiner of every pipeline, with and without optimisations.
    pub fn stock() -> Self {
        Self::new(Extras::default().pipelines(true))
    }

    /// An examiner of the stock pipelines, without optimisations.
    pub fn plain() -> Self {
        Self::new(Extras::default().pipelines(false))
    }

    /// Whether it has passes for a program in `ir`.
    pub fn takes(&self, ir: &IrInfo) -> bool {
        self.approaches
            .iter()
            .flatten()
            .chain(self.steps.iter().map(|(_, step)| step))
            .any(|step| step.from == ir)
    }

    /// A program where the passes that are judged start, unless a pass on the way refuses it.
    pub fn approach(&self, source: &dyn Program) -> Option<Box<dyn Program>> {
        let mut rests = self
            .approaches
            .iter()
            .map(|steps| AnyStep::starting_in(steps, source.ir()))
            .filter(|rest| !rest.is_empty())
            .peekable();
        if rests.peek().is_none() {
            return Some(source.boxed());
        }
        rests.find_map(|rest| AnyStep::run_all(rest, source).ok())
    }

    /// Whether its passes are few, and none does anything to `source`. That is quicker to find than a verdict.
    pub(crate) fn leaves_alone(&mut self, source: &dyn Program) -> bool {
        if self.approaches.is_empty() || self.steps.len() > FEW_STEPS {
            return false;
        }
        let Some(start) = self.approach(source) else { return true };
        let forms = coverage::names(&*start);
        let end = self.steps.iter().try_fold(start, |before, (_, step)| {
            apply(step, &*before).ok()?.filter(|after| is_unchanged(&*before, &**after))
        });
        end.inspect(|_| self.coverage.record(&[], &forms)).is_some()
    }

    /// Examines `source` on those of `inputs` for which it has a meaning.
    pub fn examine(&mut self, source: &dyn Program, inputs: &[Inputs]) -> Verdict {
        if let Err(error) = nanopass::check(source) {
            return Verdict::Broken(Failure::of_error("the front end", error));
        }
        let Some(start) = self.approach(source) else { return Verdict::Equivalent };
        let (bound, top) = (with_bindings(source), Rung::new(start, 0));
        let trials: Vec<_> =
            inputs.iter().map(|inputs| Trial::new(source, &*bound, inputs)).collect();
        // After an approach, the source only runs if there is a difference to explain.
        if self.approaches.is_empty() {
            let runs: Vec<Result<Outcome, Fault>> =
                inputs.iter().map(|inputs| run(source, inputs)).collect();
            if let Some(Err(fault)) = runs.first().filter(|_| runs.iter().all(Result::is_err)) {
                return Verdict::Meaningless(fault.clone());
            }
            top.outcomes.get_or_init(|| runs.into_iter().map(Result::ok).collect());
        }
        let (mut rungs, hasty) = (vec![Some(top)], self.hasty && self.steps.len() > FEW_STEPS);
        let mut result = self.descend(&mut rungs, &trials, hasty);
        if hasty && result.is_err() {
            rungs.truncate(1);
            result = self.descend(&mut rungs, &trials, false).and(result);
        }
        let Err(failure) = result else { return Verdict::Equivalent };
        let is_culprit =
            |&at: &usize| self.steps.get(at).is_some_and(|(_, step)| step.name == failure.culprit);
        Verdict::Broken(Failure { step: Some(rungs.len() - 1).filter(is_culprit), ..failure })
    }

    /// The passes of a pipeline, up to and including a failure's [`step`](Failure::step).
    pub fn steps_to(&self, step: usize) -> Vec<AnyStep> {
        let backwards = std::iter::successors(Some(step), |&position| self.steps[position].0);
        let mut steps: Vec<_> = backwards.map(|position| self.steps[position].1.clone()).collect();
        steps.reverse();
        steps
    }

    /// `rungs` starts with the top one, and gains one for each step.
    fn descend(
        &mut self,
        rungs: &mut Vec<Option<Rung>>,
        trials: &[Trial],
        hasty: bool,
    ) -> Result<(), Failure> {
        let Some(top) = &rungs[0] else { return Ok(()) };
        let (ir, size, mut forms, mut changed) = (
            top.program.ir(),
            top.program.inst_count(),
            coverage::names(&*top.program),
            Vec::new(),
        );
        let is_due =
            |position: usize, one_in: usize| !hasty || (size + position).is_multiple_of(one_in);
        if is_due(self.steps.len(), self.steps.len() + 1) && self.approaches.is_empty() {
            round_trip(top, ir).map_err(|reason| Failure::new("IR text", reason))?;
        }
        for (position, (previous, step)) in self.steps.iter().enumerate() {
            let before = previous
                .and_then(|previous| rungs[previous + 1].as_ref())
                .or(rungs[0].as_ref().filter(|_| step.from.name == ir.name));
            let before = before.filter(|_| {
                !step.is_partial
                    || size <= LARGE
                    || is_due(0, 8)
                    || step.from.includes(nanopass::IrInfo::of::<nanoshade_ir::irs::Source>())
            });
            let Some((before, program)) = before
                .map(|before| Ok(apply(step, &*before.program)?.map(|after| (before, after))))
                .transpose()?
                .flatten()
            else {
                rungs.push(None);
                continue;
            };
            let mut after = Rung::new(program, before.judged);
            let has_changed = after.outline != before.outline
                || ((self.steps.len() <= FEW_STEPS || self.coverage.awaits(step))
                    && !only_drops_functions(before.body(), after.body(), &*after.program));
            // An inexact pass is judged alone, since nothing else may use its tolerance.
            let stands_alone =
                |step: &AnyStep| step.tolerance > 0.0 || self.watched.contains(&step.name);
            let mut next =
                self.steps.iter().filter(|(previous, _)| *previous == Some(position)).peekable();
            let is_judged = next.peek().is_none()
                || next.any(|(_, next)| stands_alone(next))
                || stands_alone(step)
                || is_due(position, 10);
            let judged = rungs[before.judged].as_ref().filter(|_| is_judged);
            let is_new = judged.is_none_or(|judged| !after.is_same_as(judged));
            if let Some(judged) = judged {
                let blame = |reason| Failure::new(step.name, reason);
                nanopass::check(&*after.program)
                    .map_err(|error| Failure::of_error(step.name, error))?;
                (step.promise)(&*before.program, &*after.program).map_err(blame)?;
                if is_new {
                    let applies = |trial: &&Trial| {
                        !trial.specializes() || self.specializing.contains(&position)
                    };
                    let trials: Vec<_> =
                        trials.iter().map(|trial| Some(trial).filter(applies)).collect();
                    after.outcomes =
                        judge(step, judged, [&*before.program, &*after.program], &trials)?.into();
                    after.judged = rungs.len();
                }
            }
            if is_new && is_due(position, self.steps.len() + 1) {
                round_trip(&after, step.to).map_err(|reason| Failure::new(step.name, reason))?;
            }
            changed.extend(has_changed.then_some(step));
            if has_changed {
                forms.extend(coverage::forms(&*after.program));
            }
            rungs.push(Some(after));
        }
        self.coverage.record(&changed, &forms);
        Ok(())
    }
}

/// Whether a pass has done nothing but change the IR's name, and drop functions that are never called.
pub fn is_unchanged(before: &dyn Program, after: &dyn Program) -> bool {
    let [old, new] = [before, after].map(text::print);
    only_drops_functions(around_name(&old, before), around_name(&new, after), after)
}

/// A program's text before the name of its IR, and after it.
fn around_name<'a>(text: &'a str, program: &dyn Program) -> (&'a str, &'a str) {
    text.split_once(program.ir_name()).unwrap_or((text, ""))
}

fn only_drops_functions(old: (&str, &str), new: (&str, &str), after: &dyn Program) -> bool {
    let rest = old.1.strip_prefix(new.1).filter(|_| old.0 == new.0);
    rest.is_some_and(|rest| rest.is_empty() || nanopass::check(after).is_ok())
}

/// A program whose buffers have their bindings, so that [`Inputs`] can be made for it. Those of a language's
/// first IR have none yet.
pub fn with_bindings(program: &dyn Program) -> Box<dyn Program> {
    let steps = nanoshade_pipelines::elaboration(program.ir());
    let bound = AnyStep::run_all(&steps[..steps.len().min(1)], program);
    bound.unwrap_or_else(|_| program.boxed())
}

/// The next program, unless a partial pass refuses this one.
pub fn apply(step: &AnyStep, before: &dyn Program) -> Result<Option<Box<dyn Program>>, Failure> {
    let result = catch_unwind(AssertUnwindSafe(|| step.run(before.boxed())));
    match result.map_err(|_| Failure::new(step.name, "it panicked"))? {
        Err(error) if step.is_partial && !nanopass::is_internal(&error) => Ok(None),
        result => result.map(Some).map_err(|error| Failure::of_error(step.name, error)),
    }
}

/// Judges what `step` has made of its `input`, against the last rung that was `judged`.
fn judge(
    step: &AnyStep,
    judged: &Rung,
    [input, after]: [&dyn Program; 2],
    trials: &[Option<&Trial>],
) -> Result<Vec<Option<Outcome>>, Failure> {
    let is_looser = judged.program.shader_header().precise && !after.shader_header().precise;
    if let Some(reason) = declarations::difference(&*judged.program, after)
        .or(is_looser.then(|| "`precise` is lost".into()))
    {
        return Err(Failure::new(step.name, reason));
    }
    let outcomes = judged
        .outcomes
        .get_or_init(|| trials.iter().map(|&trial| trial?.baseline(&*judged.program)).collect());
    // The input of an inexact pass reads as the judged rung does, but only it knows what the pass rewrote.
    let (before, leeway) = match step.tolerance {
        0.0 => (&*judged.program, Leeway::Exact),
        tolerance => (input, Leeway::WhereRewritten(tolerance)),
    };
    let one = |(position, (trial, old)): (usize, (&Option<&Trial>, &Option<Outcome>))| match trial
        .zip(old.as_ref())
    {
        Some((trial, old)) => trial
            .judge(before, old, after, leeway)
            .map_err(|mismatch| Failure::of_mismatch(step.name, position, mismatch)),
        None => Ok(None),
    };
    trials.iter().zip(outcomes).enumerate().map(one).collect()
}

fn round_trip(rung: &Rung, ir: &'static nanopass::IrInfo) -> Result<(), String> {
    let printed = rung.text();
    let parsed = ir
        .parse(printed, Span(1))
        .map_err(|error| format!("the text does not parse: {}", error.message))?;
    let again = text::print(&*parsed);
    match printed.lines().zip(again.lines()).find(|(first, second)| first != second) {
        Some((first, second)) => {
            Err(format!("`{}` parses back as `{}`", first.trim(), second.trim()))
        }
        None => nanopass::ensure(printed == again, "the text parses back with other lines"),
    }
}
