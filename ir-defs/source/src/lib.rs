//! Source files, spans and diagnostics.

mod diagnostic;

pub use diagnostic::{Diagnostic, Severity, Span};
