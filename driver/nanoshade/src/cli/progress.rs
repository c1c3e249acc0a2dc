//! A progress bar on standard error, if that is a terminal.
//!
//! indicatif would bring in the system's libm, which takes a tenth of a small compile to load.

use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

const WIDTH: u64 = 30;
const BETWEEN_DRAWS: Duration = Duration::from_millis(50);

pub struct ProgressBar {
    total: u64,
    done: AtomicU64,
    start: Instant,
    /// When it was last drawn. A bar that is never shown has none.
    drawn: Option<Mutex<Option<Instant>>>,
}

fn draw(line: &str) {
    let _ = io::stderr().write_all(format!("\r\x1b[K{line}").as_bytes());
}

impl ProgressBar {
    pub fn new(total: u64) -> Self {
        let is_shown = io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        Self {
            total,
            done: AtomicU64::new(0),
            start: Instant::now(),
            drawn: is_shown.then(Mutex::default),
        }
    }

    pub fn advance(&self) {
        let (done, total) = (self.done.fetch_add(1, Relaxed) + 1, self.total);
        self.show(|| {
            let share = done as f64 / total.max(done) as f64;
            let left = self.start.elapsed().as_secs_f64() * (1.0 / share - 1.0);
            let bar = "#".repeat((share * WIDTH as f64) as usize);
            format!("[{bar:<0$}] {done}/{total}, {left:.0} s left", WIDTH as usize)
        });
    }

    /// Shows a line in place of the bar, unless something was only just shown.
    pub fn show(&self, line: impl FnOnce() -> String) {
        if let Some(Ok(mut drawn)) = self.drawn.as_ref().map(Mutex::lock)
            && drawn.is_none_or(|last| last.elapsed() >= BETWEEN_DRAWS)
        {
            draw(&line());
            *drawn = Some(Instant::now());
        }
    }

    /// Takes the bar away while `print` runs.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        let mut drawn = self.drawn.as_ref().and_then(|drawn| drawn.lock().ok());
        if drawn.as_mut().and_then(|drawn| drawn.take()).is_some() {
            draw("");
        }
        print()
    }

    pub fn clear(&self) {
        self.suspend(|| {});
    }
}
