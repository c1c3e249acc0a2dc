//! Runs one invocation on all inputs at once. It has no meaning of its own for any form, but calls its `eval`.

mod memory;
mod opaque;
mod state;
mod walk;
mod world;

pub use memory::MOST_WORDS;
pub use state::{Grains, State, with};
pub use walk::{Limits, TOO_LARGE, execute};

use crate::internal::*;
use nanoshade_ir::run::Wire;

/// A position in the order of what is done to one memory, or else of what the stage hands on.
pub type Position = (Option<Public>, u64);

/// All that a program may do.
#[derive(Default)]
pub struct Summary {
    /// Where its behaviour is undefined.
    pub undefined: BTreeSet<Guard>,
    /// Where the summary may be wrong. That must be shown never to happen.
    pub doubts: BTreeSet<Guard>,
    /// Where a loop has run past the bound, and has not been followed.
    pub beyond: BTreeSet<Guard>,

    pub effects: BTreeMap<Position, Vec<(Guard, Effect)>>,
    pub memories: BTreeMap<Public, Footprint>,
}

#[derive(Clone, PartialEq)]
pub enum Effect {
    Outputs(BTreeMap<(u32, Wire), (Scalar, Number)>),
    Event(Event),
    /// An atomic or a write of a texel: where it is, and what it leaves there.
    Change(Vec<Number>),
}

/// A grain of public memory, at some time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub epoch: Term,
    pub byte: Term,
}

#[derive(Default, PartialEq)]
pub struct Footprint {
    /// In order.
    pub writes: Vec<(Guard, Spot, Number)>,
    /// Only of memory that others may write.
    pub reads: BTreeMap<Spot, Guard>,
}
