//! Takes out of indices and addresses what the machine does for itself.

use super::{Code, Combiner};
use crate::internal::*;
use crate::terms::{Arithmetic, Term};
use AluOp as A;

impl Combiner {
    /// An index with any constant of its sum in the base, and the rest in a temporary that others can share.
    pub(super) fn index(&mut self, b: &mut Code, Index { mut base, plus }: Index) -> Index {
        let Some(mut term) = plus.map(|plus| Term::of(b.program(), plus)) else {
            return Index { base, plus };
        };
        if let Some((rest, more)) =
            split_sum(b.program(), &term).filter(|sum| sum.1.max(base) < 1 << 16)
        {
            (term, base) = (rest, base + more);
        }
        if !term.is_temporary(b.program()) {
            term = self
                .reuse(b, Arithmetic { scalar: Scalar::U32, ..Arithmetic::new(A::Mov, [term]) });
        }
        Index { base, plus: Some(term.emit(b, Scalar::U32)) }
    }

    /// The position of a word in raw memory, if it need not be rounded down to a whole word first.
    pub(super) fn unrounded(&mut self, b: &mut Code, address: &WordAddress) -> Option<Value> {
        let (p, position) = (b.program(), Term::of(b.program(), address.position));
        let (rounded, more) = split_sum(p, &position).unwrap_or((position, 0));
        let made =
            self.maker(p, &rounded).filter(|made| made.is(A::And) && made.operands[1].is_all(!3));
        let made = made.filter(|made| {
            address.stride.is_none() && more % 4 == 0 && !made.operands[0].is_bool
        })?;
        let sum = self.apply(b, A::Iadd, [made.operands[0], Term::constant([more])]);
        Some(self.as_result(b, sum, Scalar::U32).emit(b, Scalar::U32))
    }
}

/// One integer as something plus a constant, if it is such a sum.
pub fn split_sum(p: &dyn Program, term: &Term) -> Option<(Term, u32)> {
    let sum =
        Arithmetic::of(p, term.maker(p)?).filter(|made| made.is(A::Iadd))?.swizzled(p, &term.lanes);
    [0, 1].into_iter().find_map(|at| {
        let rest = Some(&sum.operands[1 - at]).filter(|rest| rest.is_plain() && !rest.is_bool)?;
        Some((*rest, sum.operands[at].words()?[0]))
    })
}
