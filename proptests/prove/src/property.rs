//! The one-line proof of a pass.

use crate::{Prover, Verdict};
use nanopass::{Ir, Pipeline};
use nanoshade_generate::{modern_sketch, sketch};
use nanoshade_pipelines::{Extras, Rung};
use nanoshade_properties::{Counterexample, Examiner, Sample, shrink_text};
use std::fmt;

/// How many sketches are drawn, at most, for each that the passes change.
const TRIES: u64 = 300;

/// How many shaders got each verdict.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Tally {
    pub proved: u64,
    pub bounded: u64,
    pub unknown: u64,
    pub refuted: u64,
}

impl Tally {
    /// Counts one more.
    pub fn add(&mut self, verdict: &Verdict) {
        *match verdict {
            Verdict::Proved => &mut self.proved,
            Verdict::Bounded(_) => &mut self.bounded,
            Verdict::Unknown(_) => &mut self.unknown,
            Verdict::Refuted(_) => &mut self.refuted,
        } += 1;
    }

    /// How many there are in all.
    pub fn total(&self) -> u64 {
        self.proved + self.bounded + self.unknown + self.refuted
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { proved, bounded, unknown, refuted } = self;
        write!(f, "{proved} proved, {bounded} bounded, {unknown} unknown, {refuted} refuted")
    }
}

/// Proves passes on the first `cases` generated shaders that they change. Stock passes first take each to the IR
/// where those start. A refutation comes with its shader shrunk.
pub fn prove_sketches<From: Rung, To: Ir>(
    prover: &Prover,
    passes: impl Into<Pipeline<From, To>>,
    cases: u64,
) -> Result<Tally, Box<Counterexample>> {
    let steps = passes.into().into_steps();
    let (approach, mut tally) =
        (Examiner::new([]).after(Extras::default().approaches(From::INFO)), Tally::default());
    let judge = |sample: &Sample| {
        let (source, mut all) = (sample.as_written().ok()?, None::<Verdict>);
        prover.steps(&*source, &*approach.approach(&*source)?, &steps, |_, verdict| {
            all = all.take().into_iter().chain(verdict).reduce(Verdict::and)
        });
        all
    };
    // Every fourth seed has a modern sketch too.
    let both = |seed: u64| {
        [(sketch(seed), seed)]
            .into_iter()
            .chain((seed % 4 == 3).then(|| (modern_sketch(seed), seed)))
    };
    for (drawn, seed) in (0..cases.saturating_mul(TRIES)).flat_map(both) {
        let mut sample = Sample::of_sketch(drawn, seed);
        match judge(&sample) {
            Some(Verdict::Refuted(mut smallest)) => {
                sample.text = shrink_text(&sample.text, |text| {
                    match judge(&Sample { text: text.into(), ..sample.clone() }) {
                        Some(Verdict::Refuted(smaller))
                            if smaller.failure.is_like(&smallest.failure) =>
                        {
                            smallest = smaller;
                            true
                        }
                        _ => false,
                    }
                });
                return Err(Box::new(Counterexample {
                    seed,
                    failure: smallest.failure,
                    sample: Sample { case: smallest.case, ..sample },
                }));
            }
            verdict => verdict.iter().for_each(|verdict| tally.add(verdict)),
        }
        if tally.total() == cases {
            break;
        }
    }
    Ok(tally)
}

/// [`prove_sketches`], as a test.
///
/// # Panics
/// With a shrunk shader and its inputs, if a pass is refuted. Also if there is no solver, if the passes change
/// no shader, or if more than one verdict in five is unknown.
pub fn assert_proved<From: Rung, To: Ir>(passes: impl Into<Pipeline<From, To>>, cases: u64) {
    let prover = Prover::new().unwrap_or_else(|error| panic!("{error}"));
    let tally = prove_sketches(&prover, passes, cases)
        .unwrap_or_else(|found| panic!("refuted: {}\n\n{found}", found.failure));
    println!("{tally}");
    assert!(tally.total() > 0, "the exact passes have changed no shader");
    assert!(5 * tally.unknown <= tally.total(), "too little is proved: {tally}");
}
