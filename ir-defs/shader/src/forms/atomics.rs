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
    /// Keeps the lesser, as signed integers.
    SignedMin,
    /// Keeps the greater, as signed integers.
    SignedMax,
    /// Keeps the lesser, as unsigned integers.
    UnsignedMin,
    /// Keeps the greater, as unsigned integers.
    UnsignedMax,
    /// With a comparator, it only writes if that equals the old value.
    Exchange,
    /// Adds floats.
    FloatAdd,
    /// Keeps the lesser float.
    FloatMin,
    /// Keeps the greater float.
    FloatMax,
    /// Only reads. The operand is not used.
    Load,
    /// Only writes. The result is undefined.
    Store,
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
        use AtomicOp::*;
        let (is_integer, is_float) = (
            of.scalar.is_integer() && of.scalar.bits() >= 32,
            scalar_sets::FLOATS.contains(&of.scalar),
        );
        let fits = match self {
            FloatAdd | FloatMin | FloatMax => is_float,
            Exchange | Load | Store if comparator.is_none() => is_integer || is_float,
            _ => is_integer,
        };
        ensure(of.lanes == 1 && fits, "the atomic does not work on this type")?;
        ensure(comparator.is_none() || self == AtomicOp::Exchange, "only an exchange compares")?;
        expect::exactly(p, value, of)?;
        expect::optional(p, comparator, of).map(|()| p.type_of(value).into())
    }

    /// Changes the scalar at an address, and gives the old one.
    pub fn eval(
        self,
        m: &mut Machine,
        address: &Address,
        value: Value,
        comparator: Option<Value>,
    ) -> Eval {
        let scalar = expect::column(m, value)?.scalar;
        let (value, comparator) = (m.get(value)[0], comparator.map(|of| m.get(of)[0]));
        let old = m
            .memory
            .update(address, 0..scalar.bytes(), |old| self.apply(scalar, old, value, comparator))?;
        Ok(self.result(old))
    }

    pub(super) fn result(self, old: Cell) -> Next {
        Datum::of(if self == AtomicOp::Store { Cell::Undefined } else { old }).into()
    }

    /// The scalar to leave in memory.
    pub(super) fn apply(
        self,
        of: Scalar,
        old: Cell,
        value: Cell,
        comparator: Option<Cell>,
    ) -> Cell {
        let (op, scalar) = match self {
            AtomicOp::Add => (Op::Add, of.unsigned()),
            AtomicOp::And => (Op::And, of.unsigned()),
            AtomicOp::Or => (Op::Or, of.unsigned()),
            AtomicOp::Xor => (Op::Xor, of.unsigned()),
            AtomicOp::SignedMin => (Op::Min, of.signed()),
            AtomicOp::SignedMax => (Op::Max, of.signed()),
            AtomicOp::UnsignedMin => (Op::Min, of.unsigned()),
            AtomicOp::UnsignedMax => (Op::Max, of.unsigned()),
            AtomicOp::FloatAdd => (Op::Add, of),
            AtomicOp::FloatMin => (Op::Min, of),
            AtomicOp::FloatMax => (Op::Max, of),
            AtomicOp::Load => return old,
            AtomicOp::Exchange | AtomicOp::Store => {
                let is_equal =
                    |comparator| Cells.primitive(Op::Eq, of.unsigned(), &[comparator, old]);
                return comparator
                    .map_or(value, |comparator| Cells.choose([is_equal(comparator), value, old]));
            }
        };
        Cells.primitive(op, scalar, &[old, value])
    }
}

/// Changes a number, or one lane of a vector, in one step. The result is the old value.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Atomic {
    /// How it is changed.
    pub op: AtomicOp,
    /// The number or the vector.
    pub place: Place,
    /// The other operand.
    pub value: Value,
    /// Which lane, if the place is a vector.
    pub lane: Option<Value>,
    /// For an exchange, what the old value must be.
    pub comparator: Option<Value>,
    /// Who sees it, and what else it orders. With none, all see it and it orders nothing.
    pub order: Option<MemoryOrder>,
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
        if let Some(order) = self.order {
            let (p, root) = (m.program, m.program.root(self.place));
            let is_in_workgroup = |var| {
                p.variable_as::<Shared>(var).is_some()
                    || p.variable_as::<ZeroedShared>(var).is_some()
                    || p.variable_as::<Payload>(var).is_some()
            };
            order.announce(m, root.is_some_and(is_in_workgroup))?;
        }
        self.op.eval(m, &address, self.value, self.comparator)
    }
}
