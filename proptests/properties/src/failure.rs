//! What examining a program finds.

use crate::trial::Mismatch;
use nanopass::{Diagnostic, Span};
use nanoshade_ir::run::{Case, Fault};

/// What went wrong, and whose fault it is.
#[derive(Clone, Debug, derive_more::Display, derive_more::Error, PartialEq, Eq)]
#[display("{culprit}: {reason}")]
pub struct Failure {
    /// The first pass that broke a property, or another part of the compiler.
    pub culprit: &'static str,
    /// What it did.
    pub reason: String,
    /// Where in the source, if that is known.
    pub span: Span,
    /// The position of the inputs that show it, unless any do.
    pub trial: Option<usize>,
}

const STOPS: &str = "the run now stops";

impl Failure {
    /// Whether two may be one fault: of one culprit, and both or neither stopping the run.
    pub fn is_like(&self, other: &Self) -> bool {
        self.culprit == other.culprit
            && self.reason.starts_with(STOPS) == other.reason.starts_with(STOPS)
    }

    /// Ends the reason with some inputs, as comments for the shader.
    pub fn add_inputs(&mut self, case: &Case) {
        let lines: Vec<_> = case.to_string().lines().map(|line| format!("`{line}`")).collect();
        if !lines.is_empty() {
            self.reason += &format!(", on the inputs {}", lines.join(" "));
        }
    }

    pub(crate) fn new(culprit: &'static str, reason: impl ToString) -> Self {
        Self { culprit, reason: reason.to_string(), span: Span::NONE, trial: None }
    }

    pub(crate) fn of_error(culprit: &'static str, error: Diagnostic) -> Self {
        Self { span: error.span, ..Self::new(culprit, error.message) }
    }

    pub(crate) fn of_mismatch(culprit: &'static str, trial: usize, mismatch: Mismatch) -> Self {
        let (reason, span) = match mismatch {
            Mismatch::Stops(fault) => (format!("{STOPS}: {fault}"), fault.span),
            Mismatch::Differs(reason) => (reason, Span::NONE),
        };
        Self { culprit, reason, span, trial: Some(trial) }
    }
}

/// What examining a program found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every pass kept its meaning.
    Equivalent,
    /// The program has no meaning to keep on any of the inputs. This is the first reason.
    Meaningless(Fault),
    /// A pass broke a property.
    Broken(Failure),
}
