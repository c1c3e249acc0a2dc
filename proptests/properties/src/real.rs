//! Inputs for a shader that a person wrote, and that may have a meaning on few.

use crate::edges::Edges;
use crate::trial::{Leeway, SLOWDOWN, Trial};
use crate::{Divergence, Examiner, Failure, Verdict, declarations, shrink, with_bindings};
use nanopass::Program;
use nanopass::interpret::{STEP_LIMIT, Trap};
use nanoshade_ir::run::{Case, Fault, Inputs, run};

/// How many sets of plain inputs and of edge values are wanted, and how many are tried for each.
const WANTED: usize = 3;
const TRIES: u64 = 24;
/// The steps that a run is given, in turn. Lowered programs get a multiple of the first that is enough, so that
/// one which never ends is soon stopped. After a run that needs the last, no more inputs are tried.
const STEPS: [u64; 4] = [50_000, 400_000, 2_000_000, STEP_LIMIT];

/// A case's inputs, with enough of `steps`, if the program has a meaning on them.
///
/// Made-up data often sends invocations to the same address. Where the program races, every
/// rung is run with the invocations in the same order instead.
fn fitted(
    source: &dyn Program,
    bound: &dyn Program,
    case: &Case,
    steps: &[u64],
) -> Result<Inputs, Fault> {
    let (mut inputs, mut more) =
        (Inputs { steps: steps[0], ..Inputs::of_case(bound, case) }, steps[1..].iter());
    loop {
        match run(source, &inputs) {
            Ok(_) => return Ok(inputs),
            Err(Fault { trap: Trap::Race, .. }) if !inputs.allow_races => inputs.allow_races = true,
            Err(Fault { trap: Trap::Limit(_), .. }) if let Some(&steps) = more.next() => {
                inputs.steps = steps
            }
            Err(fault) => return Err(fault),
        }
    }
}

/// Cases on which a program has a meaning, each with its inputs. If there is none, why the first has none.
fn usable_cases(
    source: &dyn Program,
    stated: Option<&Case>,
    steps: &[u64],
) -> Result<Vec<(Case, Inputs)>, Fault> {
    let (bound, mut usable, mut first_fault) = (with_bindings(source), Vec::new(), None);
    let mut gather = |cases: &mut dyn Iterator<Item = Case>, steps| {
        let mut found = Vec::new();
        for case in cases {
            let result = fitted(source, &*bound, &case, steps);
            let is_long = result.as_ref().map_or_else(
                |fault| matches!(fault.trap, Trap::Limit(_)),
                |inputs| inputs.steps == STEP_LIMIT,
            );
            match result {
                Ok(inputs) => found.push((case, inputs)),
                Err(fault) => _ = first_fault.get_or_insert(fault),
            }
            if is_long || found.len() == WANTED {
                break;
            }
        }
        found
    };
    let plain =
        (0..TRIES).map(|seed| Case { seed: Some(seed), fill: Some(seed), ..Case::default() });
    usable.extend(gather(&mut stated.cloned().into_iter().chain(plain), steps));
    if let Some((case, inputs)) =
        usable.last().cloned().filter(|(_, inputs)| inputs.steps < STEP_LIMIT)
    {
        let edges = Edges::of(&*bound, &inputs);
        usable.extend(gather(
            &mut (0..TRIES).map(|seed| Case { given: edges.choose(seed), ..case.clone() }),
            &STEPS[..3],
        ));
    }
    first_fault.filter(|_| usable.is_empty()).map_or(Ok(usable), Err)
}

/// Judges a program on usable cases. A failure that has inputs comes with the fewest that show it.
fn on_usable_cases(
    source: &dyn Program,
    stated: Option<&Case>,
    steps: &[u64],
    mut judge: impl FnMut(&[Inputs]) -> Verdict,
) -> (Verdict, Option<Case>) {
    let (cases, inputs): (Vec<_>, Vec<_>) = match usable_cases(source, stated, steps) {
        Ok(usable) => usable.into_iter().unzip(),
        Err(fault) => {
            return (
                Some(judge(&[]))
                    .filter(|verdict| *verdict != Verdict::Equivalent)
                    .unwrap_or(Verdict::Meaningless(fault)),
                None,
            );
        }
    };
    match judge(&inputs) {
        Verdict::Broken(failure @ Failure { trial: Some(trial), .. })
            if Some(&cases[trial]) != stated =>
        {
            let (failure, case) = shrunk(source, failure, &cases[trial], judge);
            (Verdict::Broken(failure), Some(case))
        }
        verdict => (verdict, None),
    }
}

fn shrunk(
    source: &dyn Program,
    mut failure: Failure,
    case: &Case,
    mut judge: impl FnMut(&[Inputs]) -> Verdict,
) -> (Failure, Case) {
    let bound = with_bindings(source);
    let case = shrink::case(case, |case| {
        match fitted(source, &*bound, case, &STEPS[..3]).map(|inputs| judge(&[inputs])) {
            Ok(Verdict::Broken(smaller)) if smaller.is_like(&failure) => failure = smaller,
            _ => return false,
        }
        true
    });
    (failure, case)
}

/// A failure's message ends with its inputs, as comments for the shader.
fn with_inputs((mut verdict, case): (Verdict, Option<Case>)) -> Verdict {
    if let (Verdict::Broken(failure), Some(case)) = (&mut verdict, case) {
        failure.inputs = Some(Box::new(case));
    }
    verdict
}

impl Examiner {
    /// Examines a real shader on the inputs that it states, on made-up ones, and on edge values.
    pub fn examine_real(&mut self, source: &dyn Program, stated: Option<&Case>) -> Verdict {
        with_inputs(on_usable_cases(source, stated, &STEPS, |inputs| self.examine(source, inputs)))
    }
}

/// Two programs, of which the second should do what the first does wherever that has a meaning.
pub struct Pair<'a> {
    /// The shader that the first is, or was made from.
    pub source: &'a dyn Program,
    #[allow(missing_docs)]
    pub before: &'a dyn Program,
    #[allow(missing_docs)]
    pub after: &'a dyn Program,
    /// Who is blamed for a difference.
    pub culprit: &'static str,
}

impl Pair<'_> {
    /// What is wrong with the second, whatever the inputs.
    pub fn static_failure(&self) -> Option<Failure> {
        self.failure_by(declarations::difference)
    }

    fn failure_by(
        &self,
        difference: fn(&dyn Program, &dyn Program) -> Option<String>,
    ) -> Option<Failure> {
        let ill_formed =
            nanopass::check(self.after).err().map(|error| Failure::of_error(self.culprit, error));
        ill_formed
            .or_else(|| Some(Failure::new(self.culprit, difference(self.before, self.after)?)))
    }

    /// Compares them on the inputs that the shader states, on made-up ones, and on edge values. Floats may differ by
    /// `tolerance` on all but the last.
    pub fn examine(&self, stated: Option<&Case>, tolerance: f32) -> Verdict {
        let leeway = if tolerance > 0.0 { Leeway::Anywhere(tolerance) } else { Leeway::Exact };
        self.failure_by(declarations::difference_from_peer).map_or_else(
            || {
                with_inputs(on_usable_cases(self.source, stated, &STEPS, |inputs| {
                    self.judge(inputs, leeway)
                }))
            },
            Verdict::Broken,
        )
    }

    /// A difference on such inputs, with the fewest that show it.
    pub fn search(&self) -> Option<(Failure, Case)> {
        let (Verdict::Broken(failure), case) =
            on_usable_cases(self.source, None, &STEPS[..3], |inputs| {
                self.judge(inputs, Leeway::Exact)
            })
        else {
            return None;
        };
        Some((failure, case?))
    }

    /// A difference on one case, with the fewest of its inputs that show it.
    pub fn replay(&self, case: &Case) -> Option<(Failure, Case)> {
        let judge = |inputs: &[Inputs]| self.judge(inputs, Leeway::Exact);
        let Verdict::Broken(failure) =
            judge(&[fitted(self.source, &*with_bindings(self.source), case, &STEPS[..3]).ok()?])
        else {
            return None;
        };
        Some(shrunk(self.source, failure, case, judge))
    }

    /// The first value on one case that the second has otherwise. The first must be its [baseline](nanopass::Provenance).
    pub fn first_divergence(&self, case: &Case, tolerance: f32) -> Option<Divergence> {
        let inputs = fitted(self.source, &*with_bindings(self.source), case, &STEPS).ok()?;
        let inputs = Inputs { steps: inputs.steps.saturating_mul(SLOWDOWN), ..inputs };
        Divergence::first(self.before, self.after, &inputs, tolerance)
    }

    fn judge(&self, inputs: &[Inputs], leeway: Leeway) -> Verdict {
        let bound = with_bindings(self.source);
        let failure = inputs.iter().enumerate().find_map(|(position, inputs)| {
            let trial = Trial::new(self.source, &*bound, inputs);
            let mismatch = trial
                .judge(self.before, &trial.baseline(self.before)?, self.after, leeway)
                .err()?;
            Some(Failure::of_mismatch(self.culprit, position, mismatch))
        });
        failure.map_or(Verdict::Equivalent, Verdict::Broken)
    }
}
