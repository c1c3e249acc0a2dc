//! Arithmetic and the built-in functions on scalars and vectors.

mod bits;
mod cofactors;
mod domain;
pub mod formula;
mod literal;
mod packing;
pub mod scalar_sets;
mod table;

pub use cofactors::{determinant, inverse};
pub use domain::{Cells, Domain, Symbols};
pub use literal::Literal;
pub use table::{Op, op};

use crate::internal::*;
use formula::Formula;

/// The type of an operand or a result, given the type `T` of the first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// `T` itself.
    Same,
    /// One lane of `T`.
    Lane,
    /// Three lanes of `T`.
    Three,
    /// As many lanes as `T`, of another scalar.
    Like(Scalar),
    /// As many lanes as `T`, of either integer.
    Integers,
    /// One type, whatever `T` is.
    Just(Scalar, u8),
}

impl Operand {
    /// The type, for a first operand of type `first`. Of the two integers it gives `T`'s.
    pub fn given(self, first: Numeric) -> Numeric {
        match self {
            Operand::Same | Operand::Integers => first,
            Operand::Lane => first.scalar.times(1),
            Operand::Three => first.scalar.times(3),
            Operand::Like(scalar) => scalar.times(first.lanes),
            Operand::Just(scalar, lanes) => scalar.times(lanes),
        }
    }

    fn admits(self, first: Numeric, operand: Numeric) -> bool {
        match self {
            Operand::Integers => operand.scalar.is_integer() && operand.lanes == first.lanes,
            _ => operand == self.given(first),
        }
    }
}

/// An operation's types.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    /// What the first operand may be made of.
    pub scalars: &'static [Scalar],
    /// Each operand.
    pub operands: &'static [Operand],
    /// The result.
    pub result: Operand,
}

/// How an operation computes.
#[derive(Clone, Copy)]
enum Meaning {
    /// A primitive, on the bits of one lane of each operand.
    Bits(fn(Scalar, [u64; 3]) -> Option<u64>),
    /// The same, for a primitive that only takes floats.
    Floats(fn(f64, f64) -> f64),
    /// A formula in which no lane depends on another.
    Lanes(Formula),
    /// Any other formula.
    Whole(Formula),
}

/// One of the types in [`op`].
pub trait OpRow: Emit<Form = Math> {
    /// Its operation.
    const OP: Op;
}

impl<Cases: cases::AllowsAll<Op, I>, I: Holds<Math>> cases::Fits<Cases, I> for Op {}

impl Op {
    /// The result's type, if the operands' types fit.
    pub fn result(self, operands: &[Numeric]) -> Option<Numeric> {
        let (signature, &first) = (self.signature(), operands.first()?);
        let fits = signature.scalars.contains(&first.scalar)
            && signature.operands.len() == operands.len()
            && signature
                .operands
                .iter()
                .zip(operands)
                .all(|(wanted, &operand)| wanted.admits(first, operand));
        fits.then(|| signature.result.given(first))
    }

    /// Whether each lane of the result depends on just that lane of the operands.
    pub fn is_lane_wise(self) -> bool {
        !matches!(self.meaning(), Meaning::Whole(_))
    }

    /// What it is in terms of other operations, unless it is a primitive.
    pub fn formula(self) -> Option<Formula> {
        match self.meaning() {
            Meaning::Lanes(formula) | Meaning::Whole(formula) => Some(formula),
            Meaning::Bits(_) | Meaning::Floats(_) => None,
        }
    }

    /// Whether an IR has it.
    pub fn is_in(self, ir: &IrInfo) -> bool {
        ir.lacks.iter().all(|case| case.name != self.name())
    }

    /// The result for operands that fit, the first of which has the type `first`.
    pub fn eval(self, first: Numeric, operands: &[&Datum]) -> Datum {
        let operands: List<&[Cell]> = operands.iter().map(|operand| &operand[..]).collect();
        Datum(self.compute(&mut Cells, first, &operands))
    }

    /// The result for scalar constants, if they fit and it is a defined scalar.
    pub fn fold(self, operands: &[Literal]) -> Option<Literal> {
        let types: List<_> = operands.iter().map(|operand| operand.scalar().times(1)).collect();
        let result = self.result(&types).filter(|result| result.lanes == 1)?;
        let data: List<_> = operands.iter().map(|operand| operand.datum()).collect();
        Some(Literal::from_cell(
            result.scalar,
            self.eval(types[0], &data.iter().collect::<List<_>>())[0].bits()?,
        ))
    }
}
