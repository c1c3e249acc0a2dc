//! How long each stage takes, over several runs.

use nanoshade_compiler::Progress;
use serde::Serialize;
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

const FEWEST_RUNS: usize = 3;
const MOST_RUNS: usize = 15;
/// After the fewest runs, no other starts once this much time has gone.
const BUDGET: Duration = Duration::from_millis(500);

pub type Watcher = Box<dyn FnMut(Progress<'_>) + Send + Sync>;

/// For each run, the time of each stage.
pub struct Timings(Vec<Vec<Duration>>);

/// In microseconds.
#[derive(Serialize, Debug, PartialEq)]
pub struct Time {
    median: f64,
    least: f64,
    most: f64,
}

impl Timings {
    /// Repeats `run`, which says whether it got to its end.
    pub fn measure(run: impl Fn(Watcher) -> bool) -> Self {
        let (start, mut runs) = (Instant::now(), Vec::new());
        while runs.len() < FEWEST_RUNS || runs.len() < MOST_RUNS && start.elapsed() < BUDGET {
            let (sender, receiver) = channel();
            // The receiver outlives the run.
            if !run(Box::new(move |progress| _ = sender.send(progress.time))) {
                break;
            }
            runs.push(receiver.try_iter().collect());
        }
        Self(runs)
    }

    pub fn runs(&self) -> usize {
        self.0.len()
    }

    /// The time of the stage at a position, if it has one.
    pub fn of(&self, stage: usize) -> Option<Time> {
        let mut times: Vec<_> = self.0.iter().filter_map(|run| run.get(stage)).collect();
        times.sort();
        let microseconds = |time: &&Duration| time.as_nanos() as f64 / 1e3;
        let most = times.last().filter(|most| !most.is_zero()).map(microseconds)?;
        Some(Time {
            median: microseconds(&times[times.len() / 2]),
            least: microseconds(&times[0]),
            most,
        })
    }
}

#[test]
fn one_slow_run_does_not_move_the_median() {
    let timings = Timings([900, 2, 3].map(|time| vec![Duration::from_micros(time)]).into());
    assert_eq!(timings.of(0), Some(Time { median: 3.0, least: 2.0, most: 900.0 }));
    assert_eq!(timings.of(1), None);
}
