//! What the compiler says, and about where.

use derive_more::{Display, Error};

/// Where a token starts: a byte offset into all the text of one compilation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span(pub u32);

impl Span {
    /// The span of code that no source text stands for.
    pub const NONE: Span = Span(0);
}

/// Whether a diagnostic fails the compilation.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq)]
pub enum Severity {
    /// The compilation goes on.
    #[display("warning")]
    Warning,
    /// The compilation fails.
    #[display("error")]
    Error,
}

/// One message about one place.
#[derive(Clone, Debug, Display, Error, PartialEq, Eq)]
#[display("{severity}: {message}")]
pub struct Diagnostic {
    /// Whether it fails the compilation.
    pub severity: Severity,
    /// The place.
    pub span: Span,
    /// What is wrong, in lower case and with no full stop.
    pub message: String,
    /// Other places that explain it, such as an earlier declaration.
    pub notes: Vec<(Span, String)>,
}

impl Diagnostic {
    /// An error at `span`.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, span, message: message.into(), notes: Vec::new() }
    }

    /// A warning at `span`.
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// Whether it fails the compilation.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Adds a related place.
    #[must_use]
    pub fn note(mut self, span: Span, message: impl Into<String>) -> Self {
        self.notes.push((span, message.into()));
        self
    }
}
