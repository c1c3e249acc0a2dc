//! Running passes on a program: under a watcher, and with a fault in the compiler traced to its pass.

use crate::panics::catching;
use nanopass::{AnyStep, Diagnostic, IrInfo, Program, Rewrites, Span, text};

use std::time::{Duration, Instant};

/// What a watcher sees when one part of the compiler is done.
#[non_exhaustive]
pub struct Progress<'a> {
    /// A pass's name, or [`FRONT_END`](Self::FRONT_END) or [`BACK_END`](Self::BACK_END).
    pub name: &'static str,
    /// What it wrote. A pass's has a [`Provenance`](nanopass::Provenance) that leads back to what it read. The back end writes no program.
    pub program: Option<&'a dyn Program>,
    /// The IR that a pass read.
    pub from: Option<&'static IrInfo>,
    /// Whether it is a pass on demand that had nothing to do.
    pub is_skipped: bool,
    /// How long it took.
    pub time: Duration,
    /// The instructions and variables that a pass replaced or removed.
    pub rewrites: Rewrites,
}

impl Progress<'_> {
    /// The name of all that comes before the first pass.
    pub const FRONT_END: &'static str = "front_end";
    /// The name of emitting the target's code.
    pub const BACK_END: &'static str = "back_end";
}

impl<'a> Progress<'a> {
    /// What the front end wrote for one stage of a program. The stages share its time, so this has none.
    pub fn front_end(program: &'a dyn Program) -> Self {
        Self { program: Some(program), ..Self::of(Self::FRONT_END, Duration::ZERO) }
    }

    fn of(name: &'static str, time: Duration) -> Self {
        Self {
            name,
            program: None,
            from: None,
            is_skipped: false,
            time,
            rewrites: Rewrites::default(),
        }
    }
}

pub(crate) type Watcher = Box<dyn FnMut(Progress<'_>) + Send + Sync>;

/// A fault in the compiler, not in the shader.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct InternalError {
    /// The pass that panicked, or first wrote an ill-formed program.
    pub pass: &'static str,
    /// IR text on which that pass fails again.
    pub input: String,
}

/// Why the passes stopped.
pub(crate) struct Stopped(pub Diagnostic, pub Option<Box<InternalError>>);

impl From<Diagnostic> for Stopped {
    fn from(error: Diagnostic) -> Self {
        Self(error, None)
    }
}

/// Runs `steps`, and gives the program to `finish`.
pub(crate) fn descend<T>(
    start: Box<dyn Program>,
    steps: &[AnyStep],
    watcher: &mut Option<Watcher>,
    finish: impl FnOnce(Box<dyn Program>, &mut Option<Watcher>) -> nanopass::Result<T>,
) -> Result<T, Stopped> {
    let start = match steps.first() {
        Some(first) => first.from.adopt(start)?,
        None => start,
    };
    let outcome = guarded(|| {
        let end = match watcher {
            None => AnyStep::run_all(steps, &*start)?,
            Some(watcher) => steps
                .iter()
                .try_fold(start.boxed(), |before, step| watched(step, before, watcher))?,
        };
        finish(end, watcher)
    });
    outcome.map_err(|error| {
        if nanopass::is_internal(&error) { blame(start, steps, error) } else { error.into() }
    })
}

/// Runs the passes of a language. They mostly work in place, so no copy is kept to [`blame`] one.
pub(crate) fn elaborate(
    start: Box<dyn Program>,
    steps: &[AnyStep],
    watcher: &mut Option<Watcher>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Box<dyn Program>, Stopped> {
    Ok(guarded(|| match watcher {
        None => AnyStep::run_owned(steps, start, warnings),
        Some(watcher) => steps.iter().try_fold(start, |before, step| {
            warnings.extend((step.warnings)(&*before));
            watched(step, before, watcher)
        }),
    })?)
}

pub(crate) fn watched(
    step: &AnyStep,
    mut before: Box<dyn Program>,
    watcher: &mut Watcher,
) -> nanopass::Result<Box<dyn Program>> {
    let (copy, is_skipped) = (before.boxed(), step.skips(&*before));
    before.start_recording();
    let start = Instant::now();
    let after = step.run(before)?;
    let (time, rewrites) = (start.elapsed(), Rewrites::between(&*copy, &*after));
    watcher(Progress {
        name: step.name,
        program: Some(&*after),
        from: Some(step.from),
        is_skipped,
        time,
        rewrites,
    });
    Ok(after)
}

/// Runs a back end, and tells the watcher of it.
pub(crate) fn emitting<T>(
    watcher: &mut Option<Watcher>,
    emit: impl FnOnce() -> nanopass::Result<T>,
) -> nanopass::Result<T> {
    let Some(watcher) = watcher else { return emit() };
    let start = Instant::now();
    let code = emit()?;
    watcher(Progress::of(Progress::BACK_END, start.elapsed()));
    Ok(code)
}

fn guarded<T>(work: impl FnOnce() -> nanopass::Result<T>) -> nanopass::Result<T> {
    catching(work)
        .unwrap_or_else(|panic| Err(nanopass::internal_error(Span::NONE, "program", panic)))
}

/// Runs the passes again with the checker between them, since the one that failed may only have
/// tripped over what an earlier one wrote.
fn blame(mut program: Box<dyn Program>, steps: &[AnyStep], error: Diagnostic) -> Stopped {
    let stop = |pass, input: &dyn Program, error: Diagnostic| {
        let message = format!("internal error in `{pass}`: {}", error.message);
        let internal = InternalError { pass, input: text::print(input) };
        Stopped(Diagnostic { message, ..error }, Some(Box::new(internal)))
    };
    if let Err(error) = guarded(|| nanopass::check(&*program)) {
        let message = format!("internal error in `{}`: {}", Progress::FRONT_END, error.message);
        return Diagnostic { message, ..error }.into();
    }
    for step in steps {
        let checked = |next: Box<dyn Program>| nanopass::check(&*next).map(|()| next);
        match guarded(|| AnyStep::run_all(std::slice::from_ref(step), &*program).and_then(checked))
        {
            Ok(next) => program = next,
            Err(error) => {
                let input = step.from.adopt(program.boxed()).unwrap_or(program);
                return stop(step.name, &*input, error);
            }
        }
    }
    stop(Progress::BACK_END, &*program, error)
}
