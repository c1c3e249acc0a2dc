//! Writing results and messages.

use crate::{InternalError, Progress, Report};
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

/// The folder for files that show a fault in the compiler.
pub const FAILURES: &str = "nanoshade-failures";

/// A command failed, and has said why.
pub struct Failed;

pub type Done = Result<(), Failed>;

/// With nowhere to say that stderr is closed, a failure to write to it is ignored.
pub fn say(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

fn has_colour() -> bool {
    io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none()
}

/// Says a diff, with added lines in green and removed ones in red.
pub fn say_diff(diff: &str) {
    let paint = |line: &str| match line.chars().next() {
        Some('+') => format!("\x1b[32m{line}\x1b[0m\n"),
        Some('-') => format!("\x1b[31m{line}\x1b[0m\n"),
        Some('=') => format!("\x1b[1m{line}\x1b[0m\n"),
        _ => format!("{line}\n"),
    };
    if has_colour() { say(&diff.lines().map(paint).collect::<String>()) } else { say(diff) }
}

pub fn show(report: &Report) {
    if report.iter().next().is_some() {
        say(&report.render(has_colour()));
    }
}

impl From<Report> for Failed {
    fn from(report: Report) -> Self {
        show(&report);
        // Failing to save it has its own message, and the command fails either way.
        let _ = report.internal_error().map(|error| save_reproducer(report.name(), error));
        Failed
    }
}

fn save_reproducer(shader: &str, InternalError { pass, input, .. }: &InternalError) -> Done {
    let name = Path::new(shader).file_name().unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(&format!(".{pass}.ir")).unwrap_or(&name);
    let path = Path::new(FAILURES).join(format!("{name}.{pass}.ir"));
    create_folder(Path::new(FAILURES))?;
    write(&path, input)?;
    let again = match *pass {
        Progress::BACK_END => format!("compile {}", path.display()),
        _ => format!("opt {} --pass {pass}", path.display()),
    };
    say(&format!("note: the input of `{pass}` is saved; `{again}` fails again\n"));
    Ok(())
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

/// Refuses an output that is the same file as an input.
pub fn spare_input(output: &Path, input: &Path) -> Done {
    match (output.canonicalize(), input.canonicalize()) {
        (Ok(first), Ok(second)) if first == second && first.is_file() => {
            Err(error(format!("the output {} would replace an input", output.display())))
        }
        _ => Ok(()),
    }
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
