//! Source files, spans and diagnostics.
//!
//! ```
//! use nanoshade_diagnostics::{Diagnostic, SourceMap, Span};
//!
//! let mut sources = SourceMap::new();
//! let file = sources.add("a.txt", "one\ntwo three\n");
//! let error = Diagnostic::error(Span(sources.start(file).0 + 8), "too many");
//! assert_eq!(
//!     sources.render(&error, false),
//!     "a.txt:2:5: error: too many\n  |\n2 | two three\n  |     ^^^^^\n"
//! );
//! ```

mod diagnostic;
mod map;
mod render;
mod sink;

pub use diagnostic::{Diagnostic, Severity, Span};
pub use map::{FileId, Location, SourceMap, decode};
pub use sink::{Diagnostics, MAX_ERRORS, MAX_WARNINGS};
