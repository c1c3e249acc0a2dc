//! The one-line test of a pass.

use crate::examine::FEW_STEPS;
use crate::{Campaign, Counterexample, Coverage, Examiner, Sample, Verdict};
use nanopass::limits::STACK_BYTES;
use nanopass::{Ir, Pipeline};
use nanoshade_pipelines::{Extras, Rung};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread;

/// How many cases are examined before the examiner turns [`hasty`](Examiner::hasty).
const THOROUGH_CASES: u64 = 24;

/// The property of a pass, or of every pass in a pipeline. Stock passes first take each shader to the IR where those start.
///
/// ```no_run
/// # use nanoshade_properties::Property;
/// Property::of(nanoshade_pipelines::lowered(false)).toward("Gather").with_shaders("assets/shaders").assert(200);
/// ```
pub struct Property {
    /// The passes that must change some shader. In a long pipeline, one that is only for some form need not.
    names: Vec<&'static str>,
    campaign: Campaign,
    folders: Vec<PathBuf>,
}

impl Property {
    /// On generated shaders of every kind.
    pub fn of<From: Rung, To: Ir>(passes: impl Into<Pipeline<From, To>>) -> Self {
        let steps = passes.into().into_steps();
        let is_few = steps.len() <= FEW_STEPS;
        let names = steps
            .iter()
            .filter(|step| is_few || step.subject.is_none())
            .map(|step| step.name)
            .collect();
        let mut campaign =
            Campaign::new(Examiner::new([steps]).after(Extras::default().approaches(From::INFO)));
        if is_few {
            (campaign.sketches, campaign.edge_trials) = (8, 12);
        }
        Self { names, campaign, folders: Vec::new() }
    }

    /// Each [sketch](nanoshade_generate::sketch) has this where the passes start. It is the name of a form, an
    /// operation or a scalar, such as `Gather`, `Ldexp` or `F64`.
    #[must_use]
    pub fn toward(mut self, name: &str) -> Self {
        self.campaign.toward = Some(name.into());
        self
    }

    /// Also on each file under a folder whose name gives a stage, such as `a.frag` or `a.frag.hlsl`.
    #[must_use]
    pub fn with_shaders(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push(folder.into());
        self
    }

    /// Tries the first `cases` seeds.
    ///
    /// # Panics
    /// With a shrunk shader, its inputs and the name of the first pass that changes its meaning, or if a pass
    /// changes none of the shaders.
    pub fn assert(self, cases: u64) {
        let mut coverage =
            self.try_seeds(cases).unwrap_or_else(|found| panic!("{}\n\n{found}", found.failure));
        let mut examiner = self.campaign.examiner.clone();
        for folder in &self.folders {
            let shaders = Sample::all_under(folder).unwrap_or_else(|error| panic!("{error}"));
            for (path, program, case) in shaders {
                if let Verdict::Broken(failure) =
                    on_large_stack(|| examiner.examine_real(&*program, case.as_ref()))
                {
                    panic!("{}: {failure}", path.display());
                }
            }
        }
        coverage.merge(&examiner.coverage);
        let mut idle = coverage.idle_passes();
        idle.retain(|idle| self.names.contains(idle));
        assert!(idle.is_empty(), "never exercised: {}\n\n{coverage}", idle.join(", "));
    }

    /// Tries the first `cases` seeds on all cores. A failure is that of the lowest seed that has one.
    pub fn try_seeds(&self, cases: u64) -> Result<Coverage, Box<Counterexample>> {
        let (next, end) = (AtomicU64::new(0), AtomicU64::new(cases));
        let work = || {
            let mut own = self.campaign.clone();
            while let Some(seed) =
                Some(next.fetch_add(1, Relaxed)).filter(|&seed| seed < end.load(Relaxed))
            {
                own.examiner.hasty = seed >= THOROUGH_CASES;
                if own.has_fault(seed) {
                    end.fetch_min(seed, Relaxed);
                }
            }
            own.examiner.coverage
        };
        let mut coverage = Coverage::default();
        thread::scope(|scope| {
            let workers: Vec<_> = (0..thread::available_parallelism().map_or(1, usize::from))
                .map(|_| scope.spawn(|| on_large_stack(work)))
                .collect();
            workers.into_iter().for_each(|worker| {
                coverage
                    .merge(&worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            });
        });
        match end.into_inner() {
            seed if seed < cases => {
                let mut own = self.campaign.clone();
                own.examiner.hasty = seed >= THOROUGH_CASES;
                on_large_stack(|| own.try_seed(seed)).map(|_| coverage)
            }
            _ => Ok(coverage),
        }
    }
}

/// Does some work on a stack that has room for the deepest nesting that the limits allow.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let worker = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work)
            .expect("a thread starts");
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// [`Property::assert`], with nothing else said.
pub fn assert_equivalent<From: Rung, To: Ir>(passes: impl Into<Pipeline<From, To>>, cases: u64) {
    Property::of(passes).assert(cases)
}
