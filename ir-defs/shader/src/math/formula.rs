//! Values with operators, so that a formula reads as one.

use crate::{Literal, Numeric, Op, Scalar};
use nanopass::{Value, Values};
use std::cell::RefCell;

/// What a formula computes in. It names its own scalars and vectors by ids.
pub trait Vectors {
    /// A value's type.
    fn ty(&self, value: Value) -> Numeric;
    /// A scalar constant.
    fn constant(&mut self, literal: Literal) -> Value;
    /// Applies any operation.
    fn math(&mut self, op: Op, operands: &[Value]) -> Value;
    /// Each lane of the second where that of the first is true, and else of the third.
    fn select(&mut self, operands: [Value; 3]) -> Value;
    /// The same numbers as another scalar.
    fn convert(&mut self, to: Scalar, value: Value) -> Value;
    /// The same bits as another scalar.
    fn bitcast(&mut self, to: Scalar, value: Value) -> Value;
    /// Some lanes of a value.
    fn swizzle(&mut self, value: Value, lanes: &[u8]) -> Value;
    /// The lanes of several values.
    fn vector(&mut self, parts: &[Value]) -> Value;
    /// A value that is undefined in each lane where a condition is false.
    fn only_if(&mut self, _condition: Value, value: Value) -> Value {
        value
    }
}

/// A scalar or a vector. Where it meets a vector, a scalar reaches every lane.
#[derive(Clone, Copy)]
pub struct Term<'a, 'b>(Value, &'a RefCell<&'b mut dyn Vectors>);

/// A function of an operation's operands. Any that it lacks repeat the last.
pub type Formula = for<'a, 'b> fn([Term<'a, 'b>; 4]) -> Term<'a, 'b>;

/// What a formula gives for some operands.
pub fn apply(formula: Formula, vectors: &mut dyn Vectors, operands: &[Value]) -> Value {
    let vectors = RefCell::new(vectors);
    formula(std::array::from_fn(|at| Term(operands[at.min(operands.len() - 1)], &vectors))).0
}

/// A term, or a number that becomes a constant of the same scalar as the term beside it.
pub trait Beside<'a, 'b> {
    /// Itself as a term.
    fn beside(self, other: Term<'a, 'b>) -> Term<'a, 'b>;
}

impl<'a, 'b> Beside<'a, 'b> for Term<'a, 'b> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'a, 'b> Beside<'a, 'b> for f64 {
    fn beside(self, other: Term<'a, 'b>) -> Term<'a, 'b> {
        let literal = match other.ty().scalar {
            scalar if scalar.is_float() => {
                Literal::from_cell(scalar, super::bits::of_float(scalar, self))
            }
            scalar => Literal::from_cell(scalar, self as i64 as u64),
        };
        other.with(|b| b.constant(literal))
    }
}

impl<'a, 'b> Term<'a, 'b> {
    fn with(self, emit: impl FnOnce(&mut dyn Vectors) -> Value) -> Self {
        Self(emit(*self.1.borrow_mut()), self.1)
    }

    /// The values of some terms, each with the lanes of the longest.
    fn spread(terms: &[Self]) -> Values {
        let lanes = terms.iter().map(|term| term.ty().lanes).max().unwrap_or(1);
        let spread = |term: &Self| {
            if term.ty().lanes == lanes { term.0 } else { term.pick(&[0; 4][..lanes.into()]).0 }
        };
        terms.iter().map(spread).collect()
    }

    /// Its type.
    pub fn ty(self) -> Numeric {
        self.1.borrow().ty(self.0)
    }

    /// A constant of its scalar.
    pub fn number(self, number: f64) -> Self {
        number.beside(self)
    }

    /// An operation on it alone.
    pub fn apply(self, op: Op) -> Self {
        self.with(|b| b.math(op, &[self.0]))
    }

    /// An operation on it and another.
    pub fn by(self, op: Op, other: impl Beside<'a, 'b>) -> Self {
        let operands = Self::spread(&[self, other.beside(self)]);
        self.with(|b| b.math(op, &operands))
    }

    /// Itself, or `other` where `condition` holds.
    pub fn unless(self, condition: Self, other: impl Beside<'a, 'b>) -> Self {
        let operands = Self::spread(&[condition, other.beside(self), self]);
        self.with(|b| b.select([0, 1, 2].map(|at| operands[at])))
    }

    /// The same numbers as `scalar`.
    pub fn to(self, scalar: Scalar) -> Self {
        self.with(|b| b.convert(scalar, self.0))
    }

    /// The same bits as `scalar`.
    pub fn bits_as(self, scalar: Scalar) -> Self {
        self.with(|b| b.bitcast(scalar, self.0))
    }

    /// Itself, but undefined where `condition` does not hold.
    pub fn only_if(self, condition: Self) -> Self {
        let operands = Self::spread(&[condition, self]);
        self.with(|b| b.only_if(operands[0], operands[1]))
    }

    /// Some of its lanes.
    pub fn pick(self, lanes: &[u8]) -> Self {
        self.with(|b| b.swizzle(self.0, lanes))
    }

    /// A vector of its scalar, from a number for each of `lanes` lanes.
    pub fn vector(self, lanes: u8, number: impl Fn(f64) -> f64) -> Self {
        let parts: Values = (0..lanes).map(|lane| self.number(number(lane.into())).0).collect();
        self.with(|b| b.vector(&parts))
    }

    /// Its lanes, combined from the first to the last.
    pub fn fold(self, op: Op) -> Self {
        (1..self.ty().lanes).fold(self.pick(&[0]), |all, lane| all.by(op, self.pick(&[lane])))
    }

    /// Like [`fold`](Self::fold), in fewer steps, for an operation whose order does not matter.
    pub fn fold_halves(self, op: Op) -> Self {
        match self.ty().lanes {
            4 => self.pick(&[0, 1]).by(op, self.pick(&[2, 3])).fold(op),
            _ => self.fold(op),
        }
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident $op:ident,)*) => {$(
        impl<'a, 'b, Other: Beside<'a, 'b>> std::ops::$operator<Other> for Term<'a, 'b> {
            type Output = Self;
            fn $method(self, other: Other) -> Self {
                self.by(Op::$op, other)
            }
        }
    )*};
}

operators! {
    Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem,
    BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr,
}

impl std::ops::Neg for Term<'_, '_> {
    type Output = Self;
    fn neg(self) -> Self {
        self.apply(Op::Neg)
    }
}
