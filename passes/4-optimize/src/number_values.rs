//! Reuses an equal instruction that is still in scope.
//!
//! ```text
//! x = a + b;  if (c) y = b + a;    =>    x = a + b;  if (c) y = x;
//! ```
//!
//! That covers derivatives and samples, whose earlier copy ran in at least the same invocations,
//! and loads of memory that nothing writes. Equal values on different paths are merged by
//! [`move_code`](crate::move_code), which can find them a common place.

use crate::Structured;
use nanopass::{Access, Comparable, Editor, Operation};
use nanoshade_ir::memory::is_constant;
use nanoshade_ir::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// The instructions in scope, by their [`fingerprint`]s.
#[derive(Default)]
pub struct Numbers {
    known: FxHashMap<u64, Inst>,
    /// What was added, in order, and how much of it each open block found there.
    added: Vec<u64>,
    starts: Vec<usize>,
}

/// An operation whose operands commute, with them in a fixed order.
fn sorted(op: &(dyn Operation + 'static)) -> Option<Math> {
    let mut math = op.to::<Math>().filter(|math| crate::algebra::commutes(math.op))?.clone();
    math.operands.sort_unstable();
    Some(math)
}

/// A hash that [equal](are_equal) instructions share.
pub fn fingerprint(p: &dyn Program, inst: Inst) -> u64 {
    let op = p.op(inst);
    sorted(op).map_or_else(|| op.fingerprint(), |math| math.fingerprint())
        ^ u64::from(p.is_relaxed(inst))
}

/// Whether two instructions are the same, but for the order of operands that commute. They have one precision.
pub fn are_equal(p: &dyn Program, first: Inst, second: Inst) -> bool {
    let (one, other) = (p.op(first), p.op(second));
    let is_same = one.equals(other) || sorted(one).is_some_and(|one| Some(one) == sorted(other));
    is_same && p.is_relaxed(first) == p.is_relaxed(second)
}

impl Numbers {
    pub fn enter(&mut self) {
        self.starts.push(self.added.len());
    }

    pub fn leave(&mut self) {
        for key in self.added.drain(self.starts.pop().unwrap_or(0)..) {
            self.known.remove(&key);
        }
        if self.starts.is_empty() {
            self.known.clear();
        }
    }

    /// Replaces an instruction with an earlier one, and says whether it did.
    pub fn reuse<I: Structured>(&mut self, inst: Inst, e: &mut Editor<I>) -> bool {
        let effects = e.op(inst).effects();
        let is_repeatable = match effects.reads {
            Access::Nothing => true,
            Access::Place(place) => is_constant(e.program(), place),
            Access::Anything => false,
        };
        let Some(result) = e
            .result(inst, 0)
            .filter(|_| is_repeatable && !effects.is_observable() && e.blocks_of(inst).is_empty())
        else {
            return false;
        };
        match self.known.entry(fingerprint(e.program(), inst)) {
            Entry::Occupied(earlier) => {
                let same = e
                    .result(*earlier.get(), 0)
                    .filter(|_| are_equal(e.program(), *earlier.get(), inst));
                same.map(|same| e.replace_def(result, same)).is_some()
            }
            Entry::Vacant(slot) => {
                // When the function's own block closes, the whole table is cleared.
                self.added.extend((self.starts.len() > 1).then_some(*slot.key()));
                slot.insert(inst);
                false
            }
        }
    }
}
