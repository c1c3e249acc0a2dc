//! Where diagnostics are collected.

use crate::{Diagnostic, Severity, Span};

/// The most errors that one compilation reports.
pub const MAX_ERRORS: usize = 20;

/// The most warnings that one compilation reports.
pub const MAX_WARNINGS: usize = 100;

/// The diagnostics of one compilation, in the order of their discovery.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl Diagnostics {
    /// An empty sink.
    pub fn new() -> Self {
        Self::default()
    }

    /// Records a diagnostic, unless it is a repeat or past its limit.
    /// The one that reaches a limit is followed by another that says so.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        let severity = diagnostic.severity;
        let stopped = self.is_full();
        let (count, limit) = match severity {
            Severity::Error => (&mut self.errors, MAX_ERRORS),
            Severity::Warning => (&mut self.warnings, MAX_WARNINGS),
        };
        if stopped || *count == limit || self.list.contains(&diagnostic) {
            return;
        }
        *count += 1;
        self.list.push(diagnostic);
        if *count == limit {
            self.list.push(match severity {
                Severity::Error => {
                    Diagnostic::error(Span::NONE, format!("stopping after {limit} errors"))
                }
                Severity::Warning => {
                    Diagnostic::warning(Span::NONE, format!("only {limit} warnings are shown"))
                }
            });
        }
    }

    /// Records an error.
    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.push(Diagnostic::error(span, message));
    }

    /// Records a warning.
    pub fn warning(&mut self, span: Span, message: impl Into<String>) {
        self.push(Diagnostic::warning(span, message));
    }

    /// Whether the compilation has failed.
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether [`MAX_ERRORS`] is reached, so that further work can report nothing.
    pub fn is_full(&self) -> bool {
        self.errors == MAX_ERRORS
    }

    /// Whether there is neither an error nor a warning.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// The diagnostics so far.
    pub fn iter(&self) -> std::slice::Iter<'_, Diagnostic> {
        self.list.iter()
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.into_iter()
    }
}

impl<'a> IntoIterator for &'a Diagnostics {
    type Item = &'a Diagnostic;
    type IntoIter = std::slice::Iter<'a, Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
