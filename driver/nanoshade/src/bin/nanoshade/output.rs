//! Writing results and messages.

use nanoshade::Report;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

/// A command failed, and has said why.
pub struct Failed;

pub type Done = Result<(), Failed>;

/// With nowhere to say that stderr is closed, a failure to write to it is ignored.
fn say(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn show(report: &Report) {
    if report.iter().next().is_some() {
        say(&report.render(io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none()));
    }
}

impl From<Report> for Failed {
    fn from(report: Report) -> Self {
        show(&report);
        Failed
    }
}

pub fn error(message: impl Display) -> Failed {
    say(&format!("error: {message}\n"));
    Failed
}

/// Writes to standard output. A reader that stops early is no error.
pub fn print(bytes: impl AsRef<[u8]>) -> Done {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(error(format!("cannot write the output: {cause}")))
        }
        _ => Ok(()),
    }
}

pub fn create_folder(path: &Path) -> Done {
    std::fs::create_dir_all(path)
        .map_err(|cause| error(format!("cannot create {}: {cause}", path.display())))
}

/// Writes a file, or standard output for `-`.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Done {
    if path == Path::new("-") {
        return print(bytes);
    }
    replace(path, bytes.as_ref())
        .map_err(|cause| error(format!("cannot write {}: {cause}", path.display())))
}

/// Replaces a file in one step, so that a failure leaves the old one whole.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = match path.metadata() {
        // A device or a pipe must be written to, not replaced.
        Ok(existing) if !existing.is_file() => return std::fs::write(path, bytes),
        Ok(_) => path.canonicalize()?,
        Err(_) => path.to_owned(),
    };
    let partial = path.with_added_extension(format!("{}.partial", std::process::id()));
    std::fs::write(&partial, bytes).and_then(|()| std::fs::rename(&partial, &path)).inspect_err(
        |_| {
            let _ = std::fs::remove_file(&partial);
        },
    )
}
