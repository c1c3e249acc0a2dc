//! Atomics on buffers and shared memory.

use super::expect;
use crate::internal::*;

/// What an atomic does. Signedness is part of it, so that it can work on a buffer of plain words.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    /// Adds, and wraps.
    Add,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// Keeps the lesser, as `i32`s.
    SignedMin,
    /// Keeps the greater, as `i32`s.
    SignedMax,
    /// Keeps the lesser, as `u32`s.
    UnsignedMin,
    /// Keeps the greater, as `u32`s.
    UnsignedMax,
    /// With a comparator, it only writes if that equals the old value.
    Exchange,
}

impl AtomicOp {
    /// The typing rule of an atomic on a number of type `of`.
    pub fn check(
        self,
        p: &dyn Program,
        of: Numeric,
        value: Value,
        comparator: Option<Value>,
    ) -> Typing {
        let swaps_floats = (self, comparator, of.scalar) == (AtomicOp::Exchange, None, Scalar::F32);
        ensure(
            of.lanes == 1 && (of.scalar.is_integer() || swaps_floats),
            "atomics work on one integer, or exchange one float",
        )?;
        ensure(comparator.is_none() || self == AtomicOp::Exchange, "only an exchange compares")?;
        expect::exactly(p, value, of)?;
        expect::optional(p, comparator, of).map(|()| p.type_of(value).into())
    }

    /// The word to leave in memory.
    pub fn apply(self, m: &Machine, old: Word, value: Value, comparator: Option<Value>) -> Word {
        let value = m.get(value)[0];
        if self == AtomicOp::Exchange {
            return match comparator {
                Some(comparator) if m.get(comparator)[0]? != old? => old,
                _ => value,
            };
        }
        let (old, value) = (old?, value?);
        Some(match self {
            AtomicOp::Add => old.wrapping_add(value),
            AtomicOp::And => old & value,
            AtomicOp::Or => old | value,
            AtomicOp::Xor => old ^ value,
            AtomicOp::SignedMin => (old as i32).min(value as i32) as u32,
            AtomicOp::SignedMax => (old as i32).max(value as i32) as u32,
            AtomicOp::UnsignedMin => old.min(value),
            AtomicOp::UnsignedMax => old.max(value),
            AtomicOp::Exchange => value,
        })
    }
}

/// Changes an integer, or one lane of a vector, in one step. The result is the old value.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Atomic {
    /// How it is changed.
    pub op: AtomicOp,
    /// The integer or the vector.
    pub place: Place,
    /// The other operand.
    pub value: Value,
    /// Which lane, if the place is a vector.
    pub lane: Option<Value>,
    /// For an exchange, what the old value must be.
    pub comparator: Option<Value>,
}

impl Operation for Atomic {
    fn typing(&self, p: &dyn Program) -> Typing {
        self.op.check(p, expect::target(p, self.place, self.lane)?, self.value, self.comparator)
    }
    fn effects(&self) -> Effects {
        Effects::updates(self.place)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let address = expect::target_address(m, self.place, self.lane)?;
        let old = *m.memory.atomic(&address)?;
        *m.memory.atomic(&address)? = self.op.apply(m, old, self.value, self.comparator);
        Ok(Datum::from_iter([old]).into())
    }
}
