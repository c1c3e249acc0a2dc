//! Skips the rest of a block once a jump, now only a write to a flag, may have been taken.
//!
//! Successive guards are siblings, never nested, because targets limit the depth of control flow.

use super::scopes::Escapes;
use nanopass::{Cause, Cursor, RawBuilder};
use nanoshade_ir::prelude::*;

needs!(pub Guarded: Core { Local, If });

/// A jump whose code is written later, once it is known what tests it.
#[derive(Clone, Copy)]
pub struct Jump {
    /// The block that it ends.
    pub block: Block,
    cause: Cause,
}

impl Jump {
    /// The jump that is being lowered.
    pub fn here(b: &RawBuilder) -> Self {
        Self { block: b.current(), cause: b.cause() }
    }

    /// Adds code where the jump was, and credits the jump with it.
    pub fn write<I: Guarded>(&self, b: &mut Builder<I>, fill: impl FnOnce(&mut Builder<I>)) {
        b.because_of(self.cause, |b| b.at_end(self.block, fill));
    }
}

/// How to test that no jump has been taken.
pub enum Test {
    IsSet(Value),
    IsClear(Value),
}

/// A pass that turns jumps into flags.
pub trait Flags<To: Guarded>: Pass<To> {
    /// How many jumps have been lowered so far.
    type Count: Copy + PartialEq;

    fn count(&self) -> Self::Count;

    /// Emits the test that none of the jumps after the first `since` was taken.
    fn test(&mut self, since: Self::Count, b: &mut Builder<To>) -> Test;

    fn guards(&mut self) -> &mut Guards;

    /// A block of the last instruction that runs just when none of its jumps is taken.
    fn way_on(&self) -> Option<Block> {
        None
    }

    /// Lowers the code of `block` into the open block, with a guard after each possible jump.
    fn splice_guarded(&mut self, block: Block, b: &mut Lowering<Self, To>) {
        self.splice_guarded_from(b.cursor(block), b);
    }

    /// The same, for what is left of a block.
    fn splice_guarded_from(&mut self, mut cursor: Cursor, b: &mut Lowering<Self, To>) {
        let start = self.count();
        let until_jump = |pass: &mut Self, b: &mut Lowering<Self, To>, cursor: &mut _| {
            let before = pass.count();
            while pass.count() == before && b.lower_next(pass, cursor) {}
        };
        until_jump(self, b, &mut cursor);
        let mut way_on = self.way_on();
        while b.has_next(&cursor) {
            let guard = if let Some(side) = way_on.take() {
                b.reopen(side);
                until_jump(self, b, &mut cursor);
                b.close(&[])
            } else {
                let test = self.test(start, b);
                let rest = b.nested(|b| until_jump(self, b, &mut cursor));
                match test {
                    Test::IsSet(flag) => b.when(flag, rest),
                    Test::IsClear(flag) => b.unless(flag, rest),
                }
                rest
            };
            if b.has_next(&cursor) || b.yields_values(&cursor) {
                self.guards().add(guard);
            }
        }
    }
}

/// The guarded blocks of one function.
#[derive(Default)]
pub struct Guards(Vec<Block>);

impl Guards {
    /// Notes a new block, which ends the scope of what was moved into it.
    pub fn add(&mut self, block: Block) {
        self.0.push(block);
    }

    /// A guard ends the scope of what is defined in it. This brings whatever is used later back
    /// into scope, throughout the open block and for its `results`.
    pub fn repair<I: Guarded>(&mut self, b: &mut Builder<I>, results: Values) -> Values {
        if self.0.is_empty() || b.error().is_some() {
            return results;
        }
        Escapes::new(self.0.drain(..)).repair(b, results)
    }
}
