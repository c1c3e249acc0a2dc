//! Generates shaders, examines them, and shrinks those that fail.

use crate::compare::Comparer;
use crate::{Coverage, Driver, Examiner, Failure, Sample, Verdict};
use nanopass::limits::STACK_BYTES;
use nanopass::{AnyStep, Ir, Module, Pipeline};
use nanoshade_generate::{Config, Shader, shaders, tree_from_seed};
use nanoshade_ir::Literal;
use nanoshade_ir::irs::Source;
use nanoshade_ir::run::{Inputs, Outcome, run};
use nanoshade_pipelines::{Extras, Rung};
use proptest::strategy::{Strategy, ValueTree};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;

/// How many cases [`assert_equivalent`] examines before it turns [`hasty`](Examiner::hasty).
const THOROUGH_CASES: u64 = 24;
const GENERATOR: &str = "the generator";

/// Which shaders to generate, and how to judge them. A seed gives the same shader on any machine.
#[derive(Clone)]
pub struct Campaign {
    /// Which shaders. Their sizes vary with the seed, up to this one.
    pub config: Config,
    /// The passes, and what they have exercised.
    pub examiner: Examiner,
    /// Also runs them on a driver, which needs [`Config::portable`].
    pub driver: Option<Arc<Driver>>,
}

/// A failure, with the smallest shader that was found to have it.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Counterexample {
    pub seed: u64,
    pub failure: Failure,
    pub sample: Sample,
}

/// A file that `nanoshade check` replays.
impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = self
            .failure
            .to_string()
            .replace(|letter: char| letter.is_control() || letter == '\\', " ");
        write!(f, "// Shrunk from seed {}. {}\n{}", self.seed, reason.trim_end(), self.sample)
    }
}

/// A sample that has been translated and run.
struct Translated {
    sample: Sample,
    module: Module<Source>,
    inputs: Inputs,
    outcome: Outcome,
}

type Failed = Box<(Failure, Sample)>;

impl Translated {
    /// The sample now expects what the interpreter leaves in the storage buffer.
    fn new(mut sample: Sample) -> Result<Self, Failed> {
        let fail = |failure| Box::new((failure, sample.clone()));
        let module = sample.translate().map_err(fail)?;
        nanopass::check(&module)
            .map_err(|error| fail(Failure::new("the front end", error.message)))?;
        let inputs = sample.inputs(&module);
        let outcome =
            run(&module, &inputs).map_err(|fault| fail(Failure::new(GENERATOR, fault)))?;
        let words = outcome
            .buffers
            .values()
            .next()
            .cloned()
            .unwrap_or_else(|| sample.case.buffer.iter().copied().map(Some).collect());
        let used = words
            .iter()
            .rposition(|&word| word != Some(0))
            .map_or(1, |last| last + 1)
            .max(sample.case.buffer.len());
        sample.case.expect = (0..used)
            .map(|index| words.get(index).map_or(Some(0), |&word| word).map(Literal::U32))
            .collect();
        Ok(Self { sample, module, inputs, outcome })
    }
}

impl Campaign {
    /// A campaign of the default mix of shaders, in the interpreter alone.
    pub fn new(examiner: Examiner) -> Self {
        Self { config: Config::default(), examiner, driver: None }
    }

    /// Tries the shader of one seed. It gives the shader in each language, with its expected result.
    pub fn try_seed(&mut self, seed: u64) -> Result<Vec<Sample>, Box<Counterexample>> {
        // Small programs are quick, and a fault in one is less often hidden by what follows.
        let size = self.config.size.div_ceil([6, 3, 2, 1][(seed / 2 % 4) as usize]);
        let mut tree = tree_from_seed(&Config { size, ..self.config }, seed);
        let mut smallest = match self.judge(&tree.current(), seed) {
            Ok(samples) => return Ok(samples),
            Err(failed) => failed,
        };
        // Shrinking must not count towards coverage, or drift to another fault.
        let (mut scratch, mut moved) = (self.clone(), tree.simplify());
        while moved {
            moved = match scratch.judge(&tree.current(), seed) {
                Err(failed) if failed.0.is_like(&smallest.0) => {
                    smallest = failed;
                    tree.simplify()
                }
                _ => tree.complicate(),
            };
        }
        let (failure, sample) = *smallest;
        Err(Box::new(Counterexample { seed, failure, sample }))
    }

    /// Tries the first `cases` seeds on all cores. A failure is that of the lowest seed that has one.
    fn try_seeds(&self, cases: u64) -> Result<Coverage, Box<Counterexample>> {
        let (next, end) = (AtomicU64::new(0), AtomicU64::new(cases));
        let work = || {
            let mut own = self.clone();
            while let Some(seed) =
                Some(next.fetch_add(1, Relaxed)).filter(|&seed| seed < end.load(Relaxed))
            {
                own.examiner.hasty = seed >= THOROUGH_CASES;
                own.try_seed(seed).inspect_err(|_| _ = end.fetch_min(seed, Relaxed))?;
            }
            Ok::<_, Box<Counterexample>>(own.examiner.coverage)
        };
        let outcomes: Vec<_> = thread::scope(|scope| {
            let start = |_| {
                thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, work)
                    .expect("a thread starts")
            };
            let workers: Vec<_> =
                (0..thread::available_parallelism().map_or(1, usize::from)).map(start).collect();
            workers
                .into_iter()
                .map(|worker| {
                    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect()
        });
        let mut coverage = Coverage::default();
        outcomes.iter().flatten().for_each(|own| coverage.merge(own));
        outcomes
            .into_iter()
            .filter_map(Result::err)
            .min_by_key(|found| found.seed)
            .map_or(Ok(coverage), Err)
    }

    /// The two languages must agree. They take turns, by seed, to go through the passes.
    fn judge(&mut self, shader: &Shader, seed: u64) -> Result<Vec<Sample>, Failed> {
        let all = Sample::all_of(shader, seed)
            .into_iter()
            .map(Translated::new)
            .collect::<Result<Vec<_>, _>>()?;
        if let [glsl, hlsl] = &all[..]
            && let Some(reason) = Comparer::new(&glsl.module, &glsl.inputs).difference(
                &glsl.outcome,
                &hlsl.outcome,
                0.0,
            )
        {
            let mut sample = hlsl.sample.clone();
            sample.case.expect.clone_from(&glsl.sample.case.expect);
            return Err(Box::new((
                Failure::new("the front ends", format!("from GLSL to HLSL, {reason}")),
                sample,
            )));
        }
        let chosen = &all[seed as usize % all.len()];
        if let Verdict::Broken(failure) =
            self.examiner.examine(&chosen.module, std::slice::from_ref(&chosen.inputs))
        {
            return Err(Box::new((failure, chosen.sample.clone())));
        }
        if let Some(driver) = &self.driver {
            all.iter().try_for_each(|one| {
                driver
                    .check(&one.sample, &one.module)
                    .map_err(|failure| Box::new((failure, one.sample.clone())))
            })?;
        }
        Ok(all.into_iter().map(|one| one.sample).collect())
    }
}

/// The property of a pass, or of every pass in a pipeline, on the shaders of the first `cases` seeds.
/// Stock passes first take each shader to the IR where `passes` start.
///
/// # Panics
/// With a shrunk shader and the name of the first pass that changes its meaning, or if a pass
/// changes none of the shaders.
pub fn assert_equivalent<From: Rung, To: Ir>(passes: impl Into<Pipeline<From, To>>, cases: u64) {
    let passes = passes.into();
    let approach = |steps: &Vec<AnyStep>| {
        Some(steps[..steps.iter().position(|step| step.from.name == From::NAME)?].to_vec())
    };
    let mut pipelines = Extras::default().pipelines(false);
    pipelines.push(nanoshade_pipelines::inlined(false).into_steps());
    let approach = pipelines.iter().find_map(approach).unwrap_or_default();
    let campaign = Campaign::new(Examiner::new([[&approach, passes.steps()].concat()]));
    let coverage = campaign
        .try_seeds(cases)
        .unwrap_or_else(|counterexample| panic!("{}\n\n{counterexample}", counterexample.failure));
    let mut idle = coverage.idle_passes();
    idle.retain(|&idle| passes.steps().iter().any(|step| step.name == idle));
    assert!(idle.is_empty(), "never exercised: {}\n\n{coverage}", idle.join(", "));
}

/// A proptest strategy for programs in the IR where `pipeline` ends, each with its inputs.
pub fn programs<To: Ir>(
    pipeline: Pipeline<Source, To>,
    config: Config,
) -> impl Strategy<Value = (Module<To>, Inputs)> {
    (shaders(config), proptest::num::u64::ANY.no_shrink()).prop_filter_map(
        "the shader has no meaning",
        move |(shader, seed)| {
            let mut samples = Sample::all_of(&shader, seed);
            let Translated { module, inputs, .. } =
                Translated::new(samples.swap_remove(seed as usize % samples.len())).ok()?;
            Some((pipeline.run(module).ok()?, inputs))
        },
    )
}
