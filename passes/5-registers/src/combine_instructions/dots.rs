//! Makes dot products of sums, and takes scalars out of them.

use super::{Code, Combiner};
use crate::internal::*;
use crate::terms::{Arithmetic, Few, Term};
use AluOp as A;

impl Combiner {
    pub(super) fn shorten_dots(&mut self, b: &mut Code, arithmetic: &Arithmetic) -> Option<Term> {
        match &arithmetic.operands[..] {
            _ if self.is_exact => None,
            [left, right] if arithmetic.is(A::Dot) => (self.drop_zeros(b, left, right))
                .or_else(|| self.factor_out(b, left, right))
                .or_else(|| self.factor_out(b, right, left)),
            [left, right] if arithmetic.is(A::Add) && self.fuses && arithmetic.lanes() == 1 => {
                self.gather_products(b, left, right)
            }
            _ => None,
        }
    }

    fn dot(&mut self, b: &mut Code, left: Term, right: Term) -> Term {
        self.apply(b, if left.lanes.len() == 1 { A::Mul } else { A::Dot }, [left, right])
    }

    /// `dot(float3(a, 0), b)` is `dot(a, b.xy)`.
    fn drop_zeros(&mut self, b: &mut Code, left: &Term, right: &Term) -> Option<Term> {
        let some = |term: &Term, lanes: &[u32]| term.swizzled(lanes).traced(b.program());
        let counts = |&lane: &u32| [left, right].iter().all(|term| !some(term, &[lane]).is_all(0));
        let lanes: List<_> = (0..left.lanes.len() as u32).filter(counts).collect();
        match lanes.len() {
            0 => Some(Term::splat(0, 1)),
            count if count == left.lanes.len() => None,
            _ => {
                let (left, right) = (some(left, &lanes), some(right, &lanes));
                Some(self.dot(b, left, right))
            }
        }
    }

    /// `dot(a * s, b)` is `dot(a, b) * s`, whose product can share an instruction with others.
    fn factor_out(&mut self, b: &mut Code, scaled: &Term, other: &Term) -> Option<Term> {
        let factors = self
            .only_made_by(b.program(), scaled, A::Mul)
            .filter(|_| scaled.origin != other.origin)?;
        let at = factors.iter().position(Term::is_splat)?;
        let product = self.dot(b, factors[1 - at], *other);
        Some(self.apply(b, A::Mul, [product, factors[at].swizzled(&[0])]))
    }

    /// `a.x * b.x + a.y * b.y` is `dot(a.xy, b.xy)`, and `a.x + a.y + a.z` is `dot(a, 1)`.
    fn gather_products(&mut self, b: &mut Code, left: &Term, right: &Term) -> Option<Term> {
        let p = b.program();
        let as_dot = |term: &Term| {
            let one = |lanes| Term::splat(1f32.to_bits(), lanes);
            let sum = || self.only_made_by(p, term, A::Add).and_then(|terms| Term::whole(&terms));
            let product =
                self.only_made_by(p, term, A::Dot).or_else(|| self.only_made_by(p, term, A::Mul));
            let product = product.or_else(|| Some(Few::from_iter([sum()?, one(2)])));
            [product.map(|factors| (factors, 1)), Some((Few::from_iter([*term, one(1)]), 0))]
        };
        // Two lanes of one product are read once, by this sum.
        let (lefts, rights) = (as_dot(left), as_dot(right));
        let pairs = lefts
            .iter()
            .flatten()
            .flat_map(|left| rights.iter().flatten().map(move |right| (left, right)));
        let [one, other] = pairs.filter(|(left, right)| left.1 + right.1 > 0).find_map(
            |((left, _), (right, _))| {
                let beside = |own: usize, theirs: usize| Term::whole(&[left[own], right[theirs]]);
                [0, 1].into_iter().find_map(|at| Some([beside(0, at)?, beside(1, 1 - at)?]))
            },
        )?;
        Some(self.dot(b, one, other))
    }
}
