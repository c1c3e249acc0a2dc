//! Errors and warnings, with the text that they point into.

use crate::InternalError;
use crate::descent::Stopped;
use nanoshade_diagnostics::{Diagnostic, Diagnostics, Location, SourceMap, Span};
use std::fmt;

/// What the compiler said of one shader. `Display` shows each message with its source line.
pub struct Report(pub(crate) Box<Said>);

pub(crate) struct Said {
    pub name: String,
    pub sources: SourceMap,
    pub diagnostics: Diagnostics,
    internal_error: Option<Box<InternalError>>,
}

impl Report {
    pub(crate) fn about(name: &str) -> Self {
        Self(Box::new(Said {
            name: name.into(),
            sources: SourceMap::new(),
            diagnostics: Diagnostics::new(),
            internal_error: None,
        }))
    }

    pub(crate) fn with(mut self, diagnostic: Diagnostic) -> Self {
        self.0.diagnostics.push(diagnostic);
        self
    }

    pub(crate) fn with_error(self, span: Span, message: impl ToString) -> Self {
        self.with(Diagnostic::error(span, message.to_string()))
    }

    /// With a note on each of its errors.
    pub(crate) fn noting(mut self, span: Span, note: &str) -> Self {
        let noted = |said: &Diagnostic| {
            if said.is_error() { said.clone().note(span, note) } else { said.clone() }
        };
        let all = std::mem::take(&mut self.0.diagnostics);
        self.0.diagnostics.extend(all.iter().map(noted));
        self
    }

    pub(crate) fn stopped(mut self, Stopped(error, internal): Stopped) -> Self {
        self.0.internal_error = internal;
        self.with(error)
    }

    /// The shader's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The text of the shader and its includes.
    pub fn sources(&self) -> &SourceMap {
        &self.0.sources
    }

    /// If the compiler itself is at fault: its pass, and a way to make it fail again.
    pub fn internal_error(&self) -> Option<&InternalError> {
        self.0.internal_error.as_deref()
    }

    /// Each message, with its file, line and column if it has a place.
    pub fn iter(&self) -> impl Iterator<Item = (&Diagnostic, Option<Location<'_>>)> {
        self.0
            .diagnostics
            .iter()
            .map(|diagnostic| (diagnostic, self.0.sources.location(diagnostic.span)))
    }

    /// The messages as text, with a terminal's colours or without.
    pub fn render(&self, colour: bool) -> String {
        let render = |(diagnostic, location): (_, Option<_>)| {
            let file =
                if location.is_none() { format!("{}: ", self.0.name) } else { String::new() };
            format!("{file}{}\n", self.0.sources.render(diagnostic, colour).trim_end())
        };
        self.iter().map(render).collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

/// The same as `Display`, so that `unwrap` in a build script is readable.
impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Report {}
