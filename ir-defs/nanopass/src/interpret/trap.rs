//! Why a run has no result.

use derive_more::{Display, Error};

/// Why a run has no result.
#[derive(Clone, Debug, Display, Error, PartialEq, Eq)]
pub enum Trap {
    /// The program did something that has no meaning.
    #[display("undefined behaviour: {_0}")]
    Undefined(#[error(not(source))] String),
    /// Two threads touched a byte with nothing to order them, and one of them wrote it.
    #[display("a data race: another invocation uses this memory, with no barrier between")]
    Race,
    /// The run is too long or too large.
    #[display("the run is past the limit of {_0}")]
    Limit(#[error(not(source))] String),
    /// The program needs something that the host does not give.
    #[display("{_0}")]
    Missing(#[error(not(source))] String),
}

impl Trap {
    /// Whether the behaviour is undefined because a value that decides something is.
    pub fn is_undecided(&self) -> bool {
        matches!(self, Self::Undefined(what) if what.ends_with("is undefined"))
    }

    /// Undefined behaviour.
    pub fn undefined(what: &str) -> Self {
        Self::Undefined(what.to_owned())
    }
}
