//! Values with operators, so that a formula reads as one.

use crate::internal::*;
use std::cell::RefCell;

/// What a formula needs of a builder, whatever its IR.
trait Emit {
    fn ty(&self, value: Value) -> Numeric;
    fn constant(&mut self, literal: Literal) -> Value;
    fn math(&mut self, op: Op, operands: &[Value]) -> Value;
    fn select(&mut self, operands: &[Value]) -> Value;
    fn cast(&mut self, scalar: Scalar, value: Value, keeps_bits: bool) -> Value;
    fn swizzle(&mut self, value: Value, lanes: &[u8]) -> Value;
    fn vector(&mut self, parts: &[Value]) -> Value;
}

impl<I: Core> Emit for Builder<I> {
    fn ty(&self, value: Value) -> Numeric {
        self.numeric_of(value).unwrap_or(Scalar::F32.times(1))
    }
    fn constant(&mut self, literal: Literal) -> Value {
        Build::constant(self, literal)
    }
    fn math(&mut self, op: Op, operands: &[Value]) -> Value {
        Build::math(self, op, operands)
    }
    fn select(&mut self, operands: &[Value]) -> Value {
        Build::select(self, operands[0], operands[1], operands[2])
    }
    fn cast(&mut self, scalar: Scalar, value: Value, keeps_bits: bool) -> Value {
        if keeps_bits { self.bitcast(scalar, value) } else { self.convert(scalar, value) }
    }
    fn swizzle(&mut self, value: Value, lanes: &[u8]) -> Value {
        Build::swizzle(self, value, lanes)
    }
    fn vector(&mut self, parts: &[Value]) -> Value {
        Build::vector(self, parts)
    }
}

pub struct Terms<'a>(RefCell<&'a mut dyn Emit>);

/// A scalar or a vector. Where it meets a vector, a scalar reaches every lane.
#[derive(Clone, Copy)]
pub struct Term<'a, 'b>(Value, &'a Terms<'b>);

/// A function of an operation's operands. Any that it lacks repeat the last.
pub type Formula = for<'a, 'b> fn([Term<'a, 'b>; 4]) -> Term<'a, 'b>;

impl Terms<'_> {
    pub fn compute<I: Core>(b: &mut Builder<I>, operands: &[Value], formula: Formula) -> Value {
        let terms = Terms(RefCell::new(b));
        formula(std::array::from_fn(|at| Term(operands[at.min(operands.len() - 1)], &terms))).0
    }
}

/// A term, or a number that becomes a constant of the same scalar as the term beside it.
pub trait Beside<'a, 'b> {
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
            Scalar::F32 => (self as f32).into(),
            scalar => Literal::new(scalar, self as i64 as u32),
        };
        other.with(|b| b.constant(literal))
    }
}

impl<'a, 'b> Term<'a, 'b> {
    fn with(self, emit: impl FnOnce(&mut dyn Emit) -> Value) -> Self {
        Self(emit(*self.1.0.borrow_mut()), self.1)
    }

    /// The values of some terms, each with the lanes of the longest.
    fn spread(terms: &[Self]) -> Values {
        let lanes = terms.iter().map(|term| term.ty().lanes).max().unwrap_or(1);
        let spread = |term: &Self| {
            if term.ty().lanes == lanes { term.0 } else { term.pick(&[0; 4][..lanes.into()]).0 }
        };
        terms.iter().map(spread).collect()
    }

    pub fn ty(self) -> Numeric {
        self.1.0.borrow().ty(self.0)
    }

    /// A constant of its scalar.
    pub fn number(self, number: f64) -> Self {
        number.beside(self)
    }

    pub fn apply(self, op: Op) -> Self {
        self.with(|b| b.math(op, &[self.0]))
    }

    pub fn by(self, op: Op, other: impl Beside<'a, 'b>) -> Self {
        let operands = Self::spread(&[self, other.beside(self)]);
        self.with(|b| b.math(op, &operands))
    }

    /// Itself, or `other` where `condition` holds.
    pub fn unless(self, condition: Self, other: impl Beside<'a, 'b>) -> Self {
        let operands = Self::spread(&[condition, other.beside(self), self]);
        self.with(|b| b.select(&operands))
    }

    pub fn to(self, scalar: Scalar) -> Self {
        self.with(|b| b.cast(scalar, self.0, false))
    }

    pub fn bits_as(self, scalar: Scalar) -> Self {
        self.with(|b| b.cast(scalar, self.0, true))
    }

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
