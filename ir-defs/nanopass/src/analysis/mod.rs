//! Facts about a program of any IR. They ask each form about itself, so they work on yours too.
//!
//! | question | analysis |
//! | --- | --- |
//! | what uses this value? | [`Uses`] |
//! | does this always run before that? how deep is it in loops? | [`Dominance`] |
//! | may this value still be needed here? | [`LiveRanges`] |
//! | what may this do, with all that is nested in it? | [`NestedEffects`] |
//! | which functions call which? | [`CallGraph`] |
//! | what holds on every path, or on some? | your own [`Dataflow`] |
//!
//! Each is a snapshot, which knows nothing of what an editor adds later.

mod calls;
mod dataflow;
mod dominance;
mod effects;
mod flow_graph;
mod live_ranges;
mod uses;

pub use calls::CallGraph;
pub use dataflow::{Dataflow, Facts, Way};
pub use dominance::Dominance;
pub use effects::NestedEffects;
pub use live_ranges::LiveRanges;
pub use uses::Uses;

use crate::{Block, Inst};

/// Somewhere that values are used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, derive_more::From)]
pub enum Point {
    /// An instruction, before any block in it runs.
    Inst(Inst),
    /// The end of a block, where it yields.
    End(Block),
}
