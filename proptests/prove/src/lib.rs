//! Proves that a pass keeps one shader's meaning on all inputs, or finds inputs on which it does not.
//!
//! ```no_run
//! nanoshade_prove::assert_proved(nanoshade_pipelines::lowered(false), 20);
//! ```
//!
//! Both programs are run on symbols, by the same `eval`s that the interpreter calls. What they do is compared
//! as terms, and an SMT solver gets what that leaves open. `docs/proving.md` says what is assumed.

mod execute;
mod property;
mod prover;
mod refinement;
mod replay;
mod smt;
mod terms;

pub use property::{Tally, assert_proved, prove_sketches};
pub use prover::Prover;

use nanoshade_ir::run::Case;
use nanoshade_properties::Failure;
use std::fmt;

/// Whether a program stands for another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It does on all inputs.
    Proved,
    /// It does on those for which no loop of the first has more than so many rounds that the inputs decide, or more
    /// than [`Prover::most_rounds`] in all.
    Bounded(u32),
    /// It may or may not, for this reason.
    Unknown(String),
    /// It does not, as the interpreter has confirmed.
    Refuted(Box<Refutation>),
}

/// What is wrong, and inputs that show it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Refutation {
    pub failure: Failure,
    pub case: Case,
}

impl Verdict {
    /// What can be said of two passes together.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        let badness = |verdict: &Self| match *verdict {
            Self::Proved => (0, 0),
            Self::Bounded(rounds) => (1, u32::MAX - rounds),
            Self::Unknown(_) => (2, 0),
            Self::Refuted(_) => (3, 0),
        };
        if badness(&other) > badness(&self) { other } else { self }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Proved => f.write_str("proved"),
            Self::Bounded(rounds) => {
                write!(f, "bounded: proved for loops of up to {rounds} rounds")
            }
            Self::Unknown(reason) => write!(f, "unknown: {reason}"),
            Self::Refuted(refutation) => write!(f, "refuted: {}", refutation.failure),
        }
    }
}

/// What the files of this crate share.
mod internal {
    pub use crate::terms::{ALWAYS, Guard, NEVER, Node, Number, Public, Store, Term, Unknown};
    pub use nanopass::interpret::{Cell, Datum, Symbol, Trap};
    pub use nanopass::{List, Program};
    pub use nanoshade_ir::run::{BufferId, Event, Input};
    pub use nanoshade_ir::{
        Cells, Domain, Literal, Op, Query as _, Scalar, ScalarKind, Stage, Symbols,
    };
    pub use rustc_hash::{FxHashMap, FxHashSet};
    pub use std::collections::{BTreeMap, BTreeSet};
}
