//! Running files in other processes, so that a driver's crash or hang costs one file.
//!
//! A worker lives for as long as it can, so that the driver starts once. It reads one file's path
//! from each line of its input, and answers each with a line of JSON.

use crate::{Runner, Verdict};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

#[derive(Serialize, Deserialize)]
enum Reply {
    Ready,
    CannotStart(String),
    Done(Verdict),
}

/// Is a worker: answers requests on standard input until it ends.
pub fn serve(runner: Result<Runner, nanoshade_vulkan::Error>) -> io::Result<()> {
    // The driver may have left a line unfinished.
    let send = |reply| writeln!(io::stdout(), "\n{}", serde_json::to_string::<Reply>(&reply)?);
    let mut runner = match runner {
        Ok(runner) => runner,
        Err(error) => return send(Reply::CannotStart(error.to_string())),
    };
    send(Reply::Ready)?;
    for line in io::stdin().lines() {
        let path: OsString = serde_json::from_str(&line?)?;
        send(Reply::Done(runner.run_file(path.as_ref())))?;
    }
    Ok(())
}

/// How to run files in other processes.
pub struct Workers<'a> {
    /// Makes the command of a worker, which calls [`serve`].
    pub command: &'a (dyn Fn() -> Command + Sync),
    /// How many run at once.
    pub count: usize,
    /// How long one file may take.
    pub timeout: Duration,
}

impl Workers<'_> {
    /// Runs `files`, and gives each verdict to `report` in their order.
    /// It fails if a worker cannot start, as when there is no driver.
    pub fn run(
        &self,
        files: &[PathBuf],
        mut report: impl FnMut(&Path, Verdict),
    ) -> Result<(), String> {
        let (next, (sender, results)) = (&AtomicUsize::new(0), mpsc::channel());
        std::thread::scope(|scope| {
            for sender in vec![sender; self.count.min(files.len())] {
                scope.spawn(move || {
                    let mut worker = None;
                    loop {
                        let index = next.fetch_add(1, Ordering::Relaxed);
                        let Some(file) = files.get(index) else { break };
                        if sender.send((index, self.run_one(&mut worker, file))).is_err() {
                            break;
                        }
                    }
                });
            }
            let (mut waiting, mut due) = (BTreeMap::new(), 0);
            for (index, verdict) in results {
                waiting.insert(index, verdict?);
                while let Some(verdict) = waiting.remove(&due) {
                    report(&files[due], verdict);
                    due += 1;
                }
            }
            Ok(())
        })
    }

    fn run_one(&self, slot: &mut Option<Worker>, file: &Path) -> Result<Verdict, String> {
        let is_fresh = slot.is_none();
        let mut worker = slot.take().map_or_else(|| Worker::start((self.command)()), Ok)?;
        match worker.ask(file, self.timeout) {
            Ok(verdict) => {
                *slot = Some(worker);
                Ok(verdict)
            }
            // An earlier file may have done the damage, so only a fresh worker's death counts.
            Err(Silence::Died(_)) if !is_fresh => self.run_one(slot, file),
            Err(silence) => Ok(Verdict::Failed(silence.to_string())),
        }
    }
}

/// Why a worker did not answer.
enum Silence {
    Died(String),
    TimedOut(Duration),
}

impl std::fmt::Display for Silence {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Silence::Died(how) => write!(f, "the worker died ({})", how.trim_end()),
            Silence::TimedOut(limit) => write!(f, "it did not finish in {limit:?}"),
        }
    }
}

struct Worker {
    child: Child,
    /// The lines of its output and its errors.
    lines: Receiver<String>,
}

impl Worker {
    const START_LIMIT: Duration = Duration::from_secs(120);
    /// How many of a dead worker's last lines are shown.
    const LAST_WORDS: usize = 8;

    fn start(mut command: Command) -> Result<Self, String> {
        let spawn = move || {
            let (output, both) = io::pipe()?;
            command.stdin(Stdio::piped()).stdout(both.try_clone()?).stderr(both);
            io::Result::Ok((command.spawn()?, output))
        };
        // The command holds ends of the pipe, and must be gone for the output to end.
        let (child, output) =
            { spawn }().map_err(|cause| format!("cannot start a worker: {cause}"))?;
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            let lines = BufReader::new(output).split(b'\n').map_while(Result::ok);
            lines
                .map(|line| String::from_utf8_lossy(&line).into())
                .try_for_each(|line| sender.send(line))
        });
        let mut worker = Worker { child, lines };
        match worker.listen(Self::START_LIMIT) {
            Ok(Reply::CannotStart(reason)) => Err(reason),
            Ok(_) => Ok(worker),
            Err(silence) => Err(format!("cannot start a worker: {silence}")),
        }
    }

    fn ask(&mut self, file: &Path, limit: Duration) -> Result<Verdict, Silence> {
        if let (Some(input), Ok(request)) =
            (&mut self.child.stdin, serde_json::to_string(file.as_os_str()))
        {
            // If the worker has died, listening finds out how.
            let _ = writeln!(input, "{request}");
        }
        match self.listen(limit)? {
            Reply::Done(verdict) => Ok(verdict),
            _ => Err(Silence::Died("it gave no verdict".into())),
        }
    }

    fn listen(&mut self, limit: Duration) -> Result<Reply, Silence> {
        let (start, mut said) = (Instant::now(), Vec::new());
        loop {
            match self.lines.recv_timeout(limit.saturating_sub(start.elapsed())) {
                Ok(line) => match serde_json::from_str(&line) {
                    Ok(reply) => return Ok(reply),
                    Err(_) => said.extend((!line.is_empty()).then_some(line)),
                },
                Err(RecvTimeoutError::Timeout) => return Err(Silence::TimedOut(limit)),
                Err(RecvTimeoutError::Disconnected) => {
                    let status = self
                        .child
                        .wait()
                        .map_or_else(|cause| cause.to_string(), |status| status.to_string());
                    let last = said[said.len().saturating_sub(Self::LAST_WORDS)..].join("\n");
                    return Err(Silence::Died(format!("{status}\n{last}")));
                }
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Both fail only if it has already ended.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
