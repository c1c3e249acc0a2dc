//! `nanoshade fuzz`.

use super::arguments::{Jobs, wrong_usage};
use super::messages::{self, Done, Failed};
use super::output;
use super::progress::ProgressBar;
use crate::{Extras, in_parallel};
use nanoshade_generate::Config;
use nanoshade_properties::{Campaign, Counterexample, Coverage, Driver, Examiner};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The campaign stops once it has this many failures, since each takes a while to shrink.
const MOST_FAILURES: u64 = 5;
/// With fewer cases, a pass of the user's may well go unused.
const CASES_THAT_EXERCISE_ALL: u64 = 500;

#[derive(clap::Args)]
pub struct Fuzz {
    /// The first seed. Each case takes the next, so ranges split a campaign across machines
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many shaders to generate
    #[arg(long, value_name = "N", default_value_t = 1000)]
    cases: u64,
    /// Write each shader as SEED.comp and SEED.hlsl, with its inputs and results
    #[arg(long, value_name = "DIR")]
    emit: Option<PathBuf>,
    /// Also run each shader on Vulkan, through both pipelines and through glslang
    #[arg(long)]
    driver: bool,
    /// Draw only sketches that have this form or operation, such as Gather or Ldexp
    #[arg(long, value_name = "NAME")]
    toward: Option<String>,
    /// Fail if any pass changes no shader, or any form never occurs
    #[arg(long)]
    cover: bool,
    /// Leave the optimisations out
    #[arg(long)]
    no_optimize: bool,
    /// Where to save failing shaders
    #[arg(long, value_name = "DIR", default_value = messages::FAILURES)]
    save: PathBuf,
    #[command(flatten)]
    jobs: Jobs,
}

impl Fuzz {
    pub fn run(self, extras: Extras) -> Done {
        let Some(end) = self.seed.checked_add(self.cases) else {
            wrong_usage("the last seed does not fit in 64 bits")
        };
        let campaign = self.campaign(&extras)?;
        let bar = ProgressBar::new(self.cases);
        let (next, failed) = (AtomicU64::new(self.seed), AtomicU64::new(0));
        let seeds = || {
            std::iter::from_fn(|| {
                next.fetch_update(Relaxed, Relaxed, |seed| {
                    (seed < end && failed.load(Relaxed) < MOST_FAILURES).then(|| seed + 1)
                })
                .ok()
            })
        };
        let threads = self.jobs.threads(self.cases as usize);
        let workers = in_parallel(threads, 0..threads, |_| {
            let mut campaign = campaign.clone();
            for seed in seeds() {
                failed.fetch_add(self.try_seed(&mut campaign, seed, &bar).is_err().into(), Relaxed);
                bar.advance();
            }
            campaign.examiner.coverage
        });
        bar.clear();
        let mut coverage = Coverage::default();
        workers.iter().for_each(|worker| coverage.merge(worker));
        self.conclude(&coverage, self.seed..next.into_inner(), failed.into_inner())
    }

    /// Only compute shaders with exact floats give the same words on any driver.
    fn is_portable(&self) -> bool {
        self.driver || self.emit.is_some()
    }

    fn campaign(&self, extras: &Extras) -> Result<Campaign, Failed> {
        let mut campaign = Campaign::new(Examiner::new(extras.all_pipelines(!self.no_optimize)));
        campaign.examiner.hasty = true;
        campaign.toward.clone_from(&self.toward);
        if let Some(name) = self
            .toward
            .as_deref()
            .filter(|name| !campaign.examiner.coverage.forms.contains_key(name))
        {
            wrong_usage(format!("`{name}` is no form, operation or stage; docs/irs.md lists them"));
        }
        campaign.driver =
            self.driver.then(Driver::new).transpose().map_err(messages::error)?.map(Arc::new);
        if self.is_portable() {
            (campaign.config, campaign.sketches) = (Config::portable(), 0);
        }
        self.emit.iter().try_for_each(|folder| output::create_folder(folder))?;
        Ok(campaign)
    }

    fn try_seed(&self, campaign: &mut Campaign, seed: u64, bar: &ProgressBar) -> Done {
        match (campaign.try_seed(seed), &self.emit) {
            (Ok(_), None) => Ok(()),
            (Ok(samples), Some(folder)) => samples.iter().try_for_each(|sample| {
                output::write(
                    &folder.join(format!("{seed}.{}", sample.extension())),
                    sample.to_string(),
                )
            }),
            (Err(counterexample), _) => bar.suspend(|| self.save(&counterexample)),
        }
    }

    fn save(&self, counterexample: &Counterexample) -> Done {
        let Counterexample { seed, failure, sample } = counterexample;
        let path = self.save.join(format!("seed-{seed}.{}", sample.extension()));
        let failed =
            messages::error(format!("seed {seed}: {failure}\n  shrunk to {}", path.display()));
        output::create_folder(&self.save)?;
        output::write(&path, counterexample.to_string()).and(Err(failed))
    }

    fn conclude(&self, coverage: &Coverage, seeds: Range<u64>, failed: u64) -> Done {
        output::print(format!(
            "{coverage}{} passed, {failed} failed\n",
            seeds.end - seeds.start - failed
        ))?;
        let (mut idle, mut absent) = (coverage.idle_passes(), coverage.absent_forms());
        if !self.cover {
            let (stock, is_broad) = (
                Extras::default().all_pipelines(true).concat(),
                self.cases >= CASES_THAT_EXERCISE_ALL
                    && !self.is_portable()
                    && self.toward.is_none(),
            );
            idle.retain(|&pass| is_broad && stock.iter().all(|step| step.name != pass));
            absent.clear();
        }
        for (what, names) in [("exercised", idle), ("generated", absent)] {
            if failed == 0 && !names.is_empty() {
                return Err(messages::error(format!("never {what}: {}", names.join(", "))));
            }
        }
        if failed == 0 { Ok(()) } else { Err(Failed) }
    }
}
