//! What examining a program finds.

use crate::trial::Mismatch;
use nanopass::{Diagnostic, Span};
use nanoshade_ir::run::{Case, Fault};

/// What went wrong, and whose fault it is.
#[derive(Clone, Debug, derive_more::Display, derive_more::Error, PartialEq, Eq)]
#[display("{culprit}: {reason}{}", inputs.as_deref().map(in_words).unwrap_or_default())]
pub struct Failure {
    /// The first pass that broke a property, or another part of the compiler.
    pub culprit: &'static str,
    /// What it did.
    pub reason: String,
    /// Where in the source, if that is known.
    pub span: Span,
    /// The position of the inputs that show it, unless any do.
    pub trial: Option<usize>,
    /// The inputs that show it, if they are to be part of the message.
    pub inputs: Option<Box<Case>>,
    /// Which of an [examiner's passes](crate::Examiner::steps_to) the culprit is, since a name may come often.
    pub step: Option<usize>,
}

/// Inputs as comments for the shader.
fn in_words(case: &Case) -> String {
    let lines: Vec<_> = case.to_string().lines().map(|line| format!("`{line}`")).collect();
    if lines.is_empty() { String::new() } else { format!(", on the inputs {}", lines.join(" ")) }
}

const STOPS: &str = "the run now stops";

impl Failure {
    /// Whether two may be one fault: of one culprit, and both or neither stopping the run.
    pub fn is_like(&self, other: &Self) -> bool {
        self.culprit == other.culprit
            && self.reason.starts_with(STOPS) == other.reason.starts_with(STOPS)
    }

    pub(crate) fn new(culprit: &'static str, reason: impl ToString) -> Self {
        let (trial, inputs, step) = Default::default();
        Self { culprit, reason: reason.to_string(), span: Span::NONE, trial, inputs, step }
    }

    pub(crate) fn of_error(culprit: &'static str, error: Diagnostic) -> Self {
        Self { span: error.span, ..Self::new(culprit, error.message) }
    }

    pub(crate) fn of_mismatch(culprit: &'static str, trial: usize, mismatch: Mismatch) -> Self {
        let (reason, span) = match mismatch {
            Mismatch::Stops(fault) => (format!("{STOPS}: {fault}"), fault.span),
            Mismatch::Differs(reason) => (reason, Span::NONE),
        };
        Self { span, trial: Some(trial), ..Self::new(culprit, reason) }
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
