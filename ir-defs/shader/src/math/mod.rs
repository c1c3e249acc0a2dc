//! Arithmetic and the built-in functions on scalars and vectors.

mod cofactors;
mod doubles;
mod functions;
mod literal;
pub mod scalar_sets;
mod table;

pub(crate) use cofactors::Now;
pub use cofactors::{Arithmetic, determinant, inverse};
pub use literal::Literal;
pub use table::Op;

use crate::internal::*;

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

/// How an operation computes. `None` is a result that the specifications leave undefined.
#[derive(Clone, Copy)]
enum Meaning {
    /// One lane at a time. A scalar operand reaches every lane.
    Lanes(fn(Scalar, [u32; 4]) -> Word),
    /// The same, for an operation that only takes floats.
    Floats(fn(f32, f32, f32) -> f32),
    /// All lanes together.
    Whole(fn(&[List<u32>]) -> List<u32>),
}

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

    /// The result for operands that fit, the first of which has the type `first`.
    pub fn eval(self, first: Numeric, operands: &[&Datum]) -> Datum {
        if first.scalar == Scalar::F64 && self != Op::UnpackDouble2x32 {
            return doubles::eval(self, first, operands);
        }
        let result = self.signature().result.given(first);
        let lanes = usize::from(result.lanes) * result.scalar.words() as usize;
        let lane = |lane: usize| {
            let mut words = [0; 4];
            for (word, operand) in words.iter_mut().zip(operands) {
                *word = operand[lane.min(operand.len() - 1)]?;
            }
            Some(words)
        };
        match self.meaning() {
            Meaning::Lanes(compute) => {
                (0..lanes).map(|index| compute(first.scalar, lane(index)?)).collect()
            }
            Meaning::Floats(compute) => {
                let floats = (0..lanes).map(|index| Some(lane(index)?.map(f32::from_bits)));
                floats.map(|floats| floats.map(|[a, b, c, _]| compute(a, b, c).to_bits())).collect()
            }
            Meaning::Whole(compute) => {
                let defined: Option<Vec<_>> =
                    operands.iter().map(|operand| operand.iter().copied().collect()).collect();
                let result = defined.map(|operands| compute(&operands));
                (0..lanes).map(|index| Some(result.as_ref()?[index])).collect()
            }
        }
    }

    /// The result for scalar constants, if they fit and it is a defined scalar.
    pub fn fold(self, operands: &[Literal]) -> Option<Literal> {
        let types: List<_> = operands.iter().map(|operand| operand.scalar().times(1)).collect();
        let result = self.result(&types).filter(|result| result.lanes == 1)?;
        let data: List<_> = operands.iter().map(|operand| operand.datum()).collect();
        Literal::read(result.scalar, &self.eval(types[0], &data.iter().collect::<List<_>>()))
    }
}
