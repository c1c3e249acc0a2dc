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
            of.lanes == 1 && (of.scalar.is_index() || swaps_floats),
            "atomics work on one integer, or exchange one float",
        )?;
        ensure(comparator.is_none() || self == AtomicOp::Exchange, "only an exchange compares")?;
        expect::exactly(p, value, of)?;
        expect::optional(p, comparator, of).map(|()| p.type_of(value).into())
    }

    /// Changes the word at an address, and gives the old one.
    pub fn eval(
        self,
        m: &mut Machine,
        address: &Address,
        value: Value,
        comparator: Option<Value>,
    ) -> Eval {
        let (value, comparator) = (m.get(value)[0], comparator.map(|of| m.get(of)[0]));
        Ok(Datum::of(m.memory.update(address, 0..4, |old| self.apply(old, value, comparator))?)
            .into())
    }

    /// The word to leave in memory.
    pub(super) fn apply(self, old: Cell, value: Cell, comparator: Option<Cell>) -> Cell {
        let (op, scalar) = match self {
            AtomicOp::Add => (Op::Add, Scalar::U32),
            AtomicOp::And => (Op::And, Scalar::U32),
            AtomicOp::Or => (Op::Or, Scalar::U32),
            AtomicOp::Xor => (Op::Xor, Scalar::U32),
            AtomicOp::SignedMin => (Op::Min, Scalar::I32),
            AtomicOp::SignedMax => (Op::Max, Scalar::I32),
            AtomicOp::UnsignedMin => (Op::Min, Scalar::U32),
            AtomicOp::UnsignedMax => (Op::Max, Scalar::U32),
            AtomicOp::Exchange => {
                let is_equal =
                    |comparator| Cells.primitive(Op::Eq, Scalar::U32, &[comparator, old]);
                return comparator
                    .map_or(value, |comparator| Cells.choose([is_equal(comparator), value, old]));
            }
        };
        Cells.primitive(op, scalar, &[old, value])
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
        self.op.eval(m, &address, self.value, self.comparator)
    }
}
