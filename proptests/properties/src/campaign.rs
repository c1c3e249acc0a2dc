//! Generates shaders, examines them, and shrinks those that fail.

use crate::compare::Comparer;
use crate::coverage;
use crate::edges::Edges;
use crate::{Driver, Examiner, Failure, Sample, Verdict, shrink, with_bindings};
use nanopass::{Ir, Module, Pipeline, Program};
use nanoshade_generate::{
    Config, Shader, ShaderTree, modern_sketch, shaders, sketch, tree_from_seed,
};
use nanoshade_ir::Literal;
use nanoshade_ir::irs::Source;
use nanoshade_ir::run::{Case, Inputs, Outcome, run};
use proptest::strategy::{Strategy, ValueTree};
use std::fmt;
use std::sync::Arc;

const GENERATOR: &str = "the generator";

/// How many sketches are drawn, at most, to find one that has a form.
const STEERING_TRIES: u64 = 400;

/// Which shaders to generate, and how to judge them. A seed gives the same shaders on any machine.
#[derive(Clone)]
pub struct Campaign {
    /// Which typed shaders. Their sizes vary with the seed, up to this one.
    pub config: Config,
    /// The passes, and what they have exercised.
    pub examiner: Examiner,
    /// Also runs them on a driver, which needs [`Config::portable`].
    pub driver: Option<Arc<Driver>>,
    /// How many [sketches](nanoshade_generate::sketch) each seed has, besides its typed shader. It has a quarter as
    /// many [modern ones](modern_sketch) too, rounded up.
    pub sketches: u64,
    /// How many sets of edge values each sketch runs on, besides its own inputs. A typed shader gets a quarter as many.
    pub edge_trials: u64,
    /// A form, an operation or a scalar that each sketch must have.
    pub toward: Option<String>,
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
        Self {
            config: Config::default(),
            examiner,
            driver: None,
            sketches: 1,
            edge_trials: 1,
            toward: None,
        }
    }

    /// Tries the shaders of one seed. It gives the typed one in each language, with its expected result.
    pub fn try_seed(&mut self, seed: u64) -> Result<Vec<Sample>, Box<Counterexample>> {
        let smallest = match self.judge_sketches(seed) {
            Err(failed) => self.shrink_sketch(failed),
            Ok(()) => match self.judge_tree(&self.tree(seed).current(), seed) {
                Ok(samples) => return Ok(samples),
                Err(failed) => self.shrink_tree(failed, seed),
            },
        };
        let (failure, sample) = *smallest;
        Err(Box::new(Counterexample { seed, failure, sample }))
    }

    /// Whether [`try_seed`](Self::try_seed) would fail. It shrinks nothing.
    pub(crate) fn has_fault(&mut self, seed: u64) -> bool {
        self.judge_sketches(seed).is_err()
            || self.judge_tree(&self.tree(seed).current(), seed).is_err()
    }

    /// Small programs are quick, and a fault in one is less often hidden by what follows.
    fn tree(&self, seed: u64) -> ShaderTree {
        tree_from_seed(
            &Config {
                size: self.config.size.div_ceil([6, 3, 2, 1][(seed / 2 % 4) as usize]),
                ..self.config
            },
            seed,
        )
    }

    fn judge_sketches(&mut self, seed: u64) -> Result<(), Failed> {
        let numbered = |is_modern, count: u64| {
            (0..count).map(move |at| (is_modern, seed.wrapping_mul(count).wrapping_add(at)))
        };
        let all = numbered(false, self.sketches).chain(numbered(true, self.sketches.div_ceil(4)));
        for (is_modern, seed) in all {
            let has_it = |sample: &Sample| {
                self.toward.as_ref().is_none_or(|name| {
                    let start = self
                        .start_of(sample)
                        .ok()
                        .and_then(|program| self.examiner.approach(&*program));
                    start.is_none_or(|start| coverage::names(&*start).contains(&**name))
                })
            };
            // Steering draws both kinds, since only one may have what is wanted.
            let mut drawn = (0..STEERING_TRIES).map(|attempt| {
                let draw = if is_modern != (attempt % 2 == 1) { modern_sketch } else { sketch };
                let seed = seed.wrapping_add(attempt << 40);
                Sample::of_sketch(draw(seed), seed)
            });
            let Some(sample) = drawn.find(has_it) else { continue };
            self.judge(&sample, Some(seed))?;
        }
        Ok(())
    }

    /// The two languages must agree. They take turns, by seed, to go through the passes.
    fn judge_tree(&mut self, shader: &Shader, seed: u64) -> Result<Vec<Sample>, Failed> {
        let all = Sample::all_of(shader, seed)
            .into_iter()
            .map(Translated::new)
            .collect::<Result<Vec<_>, _>>()?;
        if let [glsl, hlsl] = &all[..] {
            let comparer = Comparer::new(&glsl.module, &glsl.inputs);
            if let Some(difference) =
                comparer.differences(&glsl.outcome, &hlsl.outcome, 0.0).first()
            {
                let (mut sample, reason) = (
                    hlsl.sample.clone(),
                    comparer.describe(difference, [&glsl.outcome, &hlsl.outcome]),
                );
                sample.case.expect.clone_from(&glsl.sample.case.expect);
                return Err(Box::new((
                    Failure::new("the front ends", format!("from GLSL to HLSL, {reason}")),
                    sample,
                )));
            }
        }
        self.judge(&all[seed as usize % all.len()].sample, Some(seed))?;
        if let Some(driver) = &self.driver {
            all.iter().try_for_each(|one| {
                driver
                    .check(&one.sample, &one.module)
                    .map_err(|failure| Box::new((failure, one.sample.clone())))
            })?;
        }
        Ok(all.into_iter().map(|one| one.sample).collect())
    }

    /// A sample in the first IR that the examiner has passes for.
    fn start_of(&self, sample: &Sample) -> Result<Box<dyn Program>, Failure> {
        let written = sample.as_written()?;
        if self.examiner.takes(written.ir()) {
            Ok(written)
        } else {
            Ok(Box::new(Sample::lowered(written)?))
        }
    }

    /// Examines a sample on its own inputs and, with a seed, on edge values. One that fails has the inputs that show it.
    fn judge(&mut self, sample: &Sample, seed: Option<u64>) -> Result<(), Failed> {
        let program =
            self.start_of(sample).map_err(|failure| Box::new((failure, sample.clone())))?;
        if self.examiner.leaves_alone(&*program) {
            return Ok(());
        }
        let bound = with_bindings(&*program);
        let mut inputs = vec![sample.inputs(&*bound)];
        if let Some(seed) = seed {
            // A typed shader is long, and has most of its work in data and control flow.
            let (edges, is_typed) = (Edges::of(&*bound, &inputs[0]), sample.case.fill.is_none());
            for trial in
                0..if is_typed { (self.edge_trials + seed / 8 % 4) / 4 } else { self.edge_trials }
            {
                inputs.push(inputs[0].clone().give(&edges.choose(seed << 8 ^ trial)));
            }
        }
        let Verdict::Broken(failure) = self.examiner.examine(&*program, &inputs) else {
            return Ok(());
        };
        let case = match failure.trial {
            Some(trial @ 1..) => Case {
                given: inputs.swap_remove(trial).given,
                expect: Vec::new(),
                ..sample.case.clone()
            },
            _ => sample.case.clone(),
        };
        Err(Box::new((failure, Sample { case, ..sample.clone() })))
    }

    /// Keeps `candidate` if it fails as `smallest` does, and not for another fault.
    fn keeps(&mut self, smallest: &mut Failed, candidate: &Sample) -> bool {
        let failed =
            self.judge(candidate, None).err().filter(|failed| failed.0.is_like(&smallest.0));
        failed.map(|failed| *smallest = failed).is_some()
    }

    /// Shrinking works on a copy of the campaign, so that it does not count towards coverage.
    fn shrink_sketch(&self, mut smallest: Failed) -> Failed {
        // A sketch that the front end refuses would shrink to any text at all.
        if smallest.1.as_written().is_err() {
            return smallest;
        }
        let (mut scratch, first) = (self.clone(), smallest.1.clone());
        shrink::text(&first.text, |text| {
            scratch.keeps(&mut smallest, &Sample { text: text.into(), ..first.clone() })
        });
        scratch.shrink_case(smallest)
    }

    fn shrink_tree(&self, mut smallest: Failed, seed: u64) -> Failed {
        let (mut scratch, mut tree) = (self.clone(), self.tree(seed));
        // Edge values are given by position, and so would move as the tree lost its variables.
        if !smallest.1.case.given.is_empty() {
            return self.shrink_sketch(smallest);
        }
        scratch.edge_trials = 0;
        let mut moved = tree.simplify();
        while moved {
            moved = match scratch.judge_tree(&tree.current(), seed) {
                Err(failed) if failed.0.is_like(&smallest.0) => {
                    smallest = failed;
                    tree.simplify()
                }
                _ => tree.complicate(),
            };
        }
        smallest
    }

    fn shrink_case(&mut self, mut smallest: Failed) -> Failed {
        let first = smallest.1.clone();
        shrink::case(&first.case, |case| {
            self.keeps(&mut smallest, &Sample { case: case.clone(), ..first.clone() })
        });
        smallest
    }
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
