//! `nanoshade test`

use super::arguments::{self, Jobs};
use super::messages::{self, Done, Failed};
use super::output;
use super::progress::ProgressBar;
use crate::{Extras, Options, Pipeline, Target};
use clap::Args;
use nanoshade_shader_test::{Known, Runner, Verdict, Workers, find_files, serve};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

/// Makes this same command a worker.
const WORKER: &str = "NANOSHADE_TEST_WORKER";

#[derive(Args)]
pub struct Test {
    /// .shader_test files, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// spirv, or any Direct3D profile of the shader model to run HLSL at
    #[arg(long, default_value_t)]
    target: Target,
    /// The passes to go through
    #[arg(long, value_parser = arguments::pipeline())]
    pipeline: Option<Pipeline>,
    /// Optimise
    #[arg(short = 'O')]
    optimize: bool,
    /// Fail a file whose SPIR-V does not pass spirv-val
    #[arg(long)]
    validate: bool,
    /// Succeed only if the files that do not pass are those listed here, as `PATH: REASON`
    #[arg(long, value_name = "FILE")]
    known: Option<PathBuf>,
    /// Run only every Nth file, from the Kth on
    #[arg(long, value_name = "K/N", value_parser = share, default_value = "1/1", hide_default_value = true)]
    share: (usize, usize),
    /// Fail a file that takes longer
    #[arg(long, value_name = "SECONDS", default_value = "60")]
    timeout: NonZeroU64,
    #[command(flatten)]
    jobs: Jobs,
}

fn share(text: &str) -> Result<(usize, usize), &'static str> {
    let number = |text: &str| text.parse().ok().map(NonZeroUsize::get);
    let parsed = text.split_once('/').and_then(|(first, step)| number(first).zip(number(step)));
    parsed.filter(|(first, step)| first <= step).ok_or("expected K/N, with K from 1 to N")
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    skipped: usize,
    /// How many files make the command fail.
    faults: usize,
}

impl Tally {
    /// Counts a verdict, and gives what there is to say of it.
    fn count(&mut self, file: &Path, verdict: Verdict, known: Option<&Known>) -> Option<String> {
        let is_listed = known.is_some_and(|known| known.reason(file).is_some());
        let (count, is_fault, said) = match verdict {
            Verdict::Passed => {
                let advice = "it passes, so take it off the list of known failures".to_owned();
                (&mut self.passed, is_listed, is_listed.then_some(("PASS", advice)))
            }
            Verdict::Failed(why) => {
                (&mut self.failed, !is_listed, (!is_listed).then_some(("FAIL", why)))
            }
            Verdict::Skipped(why) => (
                &mut self.skipped,
                known.is_some() && !is_listed,
                (!is_listed).then_some(("SKIP", why)),
            ),
        };
        *count += 1;
        self.faults += usize::from(is_fault);
        said.map(|(word, why)| {
            format!("{word} {}\n    {}\n", file.display(), why.replace('\n', "\n    "))
        })
    }
}

impl Test {
    pub fn run(self, extras: Extras) -> Done {
        if std::env::var_os(WORKER).is_some() {
            let mut options = Options::default();
            (options.extras, options.pipeline, options.optimize) =
                (extras, self.pipeline, self.optimize);
            options.target = self.target;
            let mut runner = Runner::new(options, self.validate);
            // The parent keeps the time, since only it can stop a shader.
            runner.iter_mut().for_each(|runner| runner.set_timeout(Duration::MAX));
            return serve(runner).map_err(messages::error);
        }
        let known = self.known.as_deref().map(read_known).transpose()?;
        let files = find_files(&self.paths).map_err(messages::error)?;
        if files.is_empty() {
            return Err(messages::error("there are no .shader_test files there"));
        }
        let files: Vec<_> =
            files.into_iter().skip(self.share.0 - 1).step_by(self.share.1).collect();
        let program = std::env::current_exe().map_err(messages::error)?;
        let count = self.jobs.threads(files.len());
        let command = || {
            let mut command = Command::new(&program);
            command.args(std::env::args_os().skip(1)).env(WORKER, "1");
            // The workers fill the cores, so lavapipe's own threads would only take turns.
            if count > 1 && std::env::var_os("LP_NUM_THREADS").is_none() {
                command.env("LP_NUM_THREADS", "0");
            }
            command
        };
        let workers =
            Workers { command: &command, count, timeout: Duration::from_secs(self.timeout.get()) };
        let (mut tally, mut printed, progress) =
            (Tally::default(), Ok(()), ProgressBar::new(files.len() as u64));
        let ran = workers.run(&files, |file, verdict| {
            if let (Some(text), Ok(())) = (tally.count(file, verdict, known.as_ref()), &printed) {
                printed = progress.suspend(|| output::print(text));
            }
            progress.advance();
        });
        progress.clear();
        ran.map_err(messages::error).and(printed)?;
        let Tally { passed, failed, skipped, faults } = tally;
        output::print(format!("{passed} passed, {failed} failed, {skipped} skipped\n"))?;
        if faults == 0 { Ok(()) } else { Err(Failed) }
    }
}

fn read_known(path: &Path) -> Result<Known, Failed> {
    let text = std::fs::read(path).map_err(|cause| cause.to_string());
    text.and_then(|bytes| Known::parse(&nanoshade_diagnostics::decode(&bytes)))
        .map_err(|cause| messages::error(format!("cannot read {}: {cause}", path.display())))
}
