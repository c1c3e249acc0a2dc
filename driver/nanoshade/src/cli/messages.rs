//! What a command says on standard error.

use super::output::{create_folder, write};
use crate::{Diagnostic, InternalError, Progress, Report};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The folder for files that show a fault in the compiler.
pub const FAILURES: &str = "nanoshade-failures";

/// A command failed, and has said why.
pub struct Failed;

pub type Done = Result<(), Failed>;

static IS_JSON: AtomicBool = AtomicBool::new(false);
static IS_ON_STDOUT: AtomicBool = AtomicBool::new(false);

thread_local! {
    static GATHERED: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// From now on, each error and warning is a line of JSON.
pub fn speak_json() {
    IS_JSON.store(true, Relaxed);
}

/// From now on, messages go to standard output.
pub fn speak_on_stdout() {
    IS_ON_STDOUT.store(true, Relaxed);
}

/// With nowhere to say that the stream is closed, a failure to write to it is ignored.
pub fn say(text: &str) {
    GATHERED.with_borrow_mut(|gathered| match gathered {
        Some(gathered) => *gathered += text,
        None if IS_ON_STDOUT.load(Relaxed) => drop(io::stdout().write_all(text.as_bytes())),
        None => drop(io::stderr().write_all(text.as_bytes())),
    });
}

/// Does `work`, and gives what it would have said.
pub fn gathered<T>(work: impl FnOnce() -> T) -> (T, String) {
    GATHERED.set(Some(String::new()));
    (work(), GATHERED.take().unwrap_or_default())
}

fn has_colour() -> bool {
    let is_terminal = match IS_ON_STDOUT.load(Relaxed) {
        true => io::stdout().is_terminal(),
        false => io::stderr().is_terminal(),
    };
    is_terminal && std::env::var_os("NO_COLOR").is_none()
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
    if IS_JSON.load(Relaxed) {
        report.iter().for_each(|(diagnostic, _)| say_json(as_json(report, diagnostic)));
    } else if report.iter().next().is_some() {
        say(&report.render(has_colour()));
    }
}

fn as_json(report: &Report, Diagnostic { severity, span, message, notes }: &Diagnostic) -> Value {
    let placed = |span, message: &str| {
        let place = report.sources().location(span);
        let (file, line, column) = (
            place.map_or(report.name(), |at| at.file),
            place.map(|at| at.line),
            place.map(|at| at.column),
        );
        json!({ "message": message, "file": file, "line": line, "column": column })
    };
    let mut object = placed(*span, message);
    object["severity"] = severity.to_string().into();
    object["notes"] = notes.iter().map(|(span, note)| placed(*span, note)).collect();
    object
}

fn say_json(object: Value) {
    say(&format!("{object}\n"));
}

/// Says something that has no place in a shader.
pub fn remark(severity: &str, message: impl Display) {
    if IS_JSON.load(Relaxed) {
        let message = message.to_string();
        say_json(
            json!({ "severity": severity, "message": message, "file": null, "line": null, "column": null, "notes": [] }),
        );
    } else {
        say(&format!("{severity}: {message}\n"));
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
    remark("note", format!("the input of `{pass}` is saved; `{again}` fails again"));
    Ok(())
}

pub fn error(message: impl Display) -> Failed {
    remark("error", message);
    Failed
}
