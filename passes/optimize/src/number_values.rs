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
use nanopass::{Access, Def, Editor, Set};
use nanoshade_analyze::memory::is_constant;
use nanoshade_ir::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// The instructions in scope.
pub struct Numbers<I: Structured> {
    known: FxHashMap<I::Op, Def>,
    /// What was added, in order, and how much of it each open block found there.
    added: Vec<I::Op>,
    starts: Vec<usize>,
}

impl<I: Structured> Default for Numbers<I> {
    fn default() -> Self {
        Self { known: FxHashMap::default(), added: Vec::new(), starts: Vec::new() }
    }
}

/// An instruction, with operands that commute in a fixed order.
pub fn key<I: Structured>(op: &I::Op) -> I::Op {
    let mut key = op.clone();
    if let Some(math) =
        key.as_dyn_mut().to_mut::<Math>().filter(|math| crate::algebra::commutes(math.op))
    {
        math.operands.sort_unstable();
    }
    key
}

impl<I: Structured> Numbers<I> {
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
    pub fn reuse(&mut self, inst: Inst, e: &mut Editor<I>) -> bool {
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
        match self.known.entry(key::<I>(e.op_form(inst))) {
            Entry::Occupied(earlier) => {
                e.replace_def(result, *earlier.get());
                true
            }
            Entry::Vacant(slot) => {
                // When the function's own block closes, the whole table is cleared.
                self.added.extend((self.starts.len() > 1).then(|| slot.key().clone()));
                slot.insert(result);
                false
            }
        }
    }
}
