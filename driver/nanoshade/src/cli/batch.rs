//! Many files in one process.

use super::messages::{self, Failed};
use super::progress::ProgressBar;
use crate::in_parallel;

/// Does every job, even after one fails. Their messages come in their order, whatever the threads.
pub fn run<J: Sync, R: Send>(
    threads: usize,
    jobs: &[J],
    work: impl Fn(&J) -> Result<R, Failed> + Sync,
) -> Result<Vec<R>, Failed> {
    if let [only] = jobs {
        return Ok(vec![work(only)?]);
    }
    let bar = ProgressBar::new(jobs.len() as u64);
    let outcomes = in_parallel(threads, jobs, |job| {
        let outcome = messages::gathered(|| work(job));
        bar.advance();
        outcome
    });
    bar.clear();
    outcomes.iter().for_each(|(_, said)| messages::say(said));
    outcomes.into_iter().map(|(result, _)| result).collect()
}
