//! A panic is a fault in the compiler. It fails the shader that met it, and nothing else.

use crate::Report;
use crate::stack::with_room;
use nanopass::Span;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// What `work` gives, or else what it panicked with.
pub(crate) fn catching<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        format!("a panic: {}", text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default())
    })
}

/// Does some work on the shader called `name`, on a large stack. A panic becomes an internal error.
pub(crate) fn contained<T: Send>(
    name: &str,
    work: impl FnOnce() -> Result<T, Report> + Send,
) -> Result<T, Report> {
    with_room(|| catching(work)).unwrap_or_else(|panic| {
        Err(Report::about(name).with_error(Span::NONE, format!("internal error: {panic}")))
    })
}
