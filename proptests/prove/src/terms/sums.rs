//! Linear arithmetic in 32 bits. An address gets one form, however a pass has worked it out.

use super::*;

impl Store {
    /// A term as a constant and multiples of other terms.
    pub fn linear(&self, term: Term) -> (u32, Vec<(Term, u32)>) {
        match self.node(term) {
            &Node::Constant(bits) => (bits as u32, Vec::new()),
            Node::Sum(constant, multiples) => (*constant, multiples.to_vec()),
            _ => (0, vec![(term, 1)]),
        }
    }

    /// The sum of multiples of some terms.
    pub fn sum(&mut self, parts: impl IntoIterator<Item = (Term, u32)>) -> Term {
        /// A longer sum counts as one term of the next, so that a long run of additions takes linear time.
        const LONGEST: usize = 32;
        let (mut constant, mut all) = (0u32, Vec::new());
        for (term, factor) in parts {
            let (own, multiples) = Some(self.linear(term))
                .filter(|(_, multiples)| multiples.len() <= LONGEST)
                .unwrap_or((0, vec![(term, 1)]));
            constant = constant.wrapping_add(own.wrapping_mul(factor));
            all.extend(multiples.into_iter().map(|(term, own)| (term, own.wrapping_mul(factor))));
        }
        all.sort_by_key(|&(term, _)| term);
        all.dedup_by(|next, kept| {
            (next.0 == kept.0).then(|| kept.1 = kept.1.wrapping_add(next.1)).is_some()
        });
        all.retain(|&(_, factor)| factor != 0);
        match (constant, &all[..]) {
            (_, []) => self.constant(constant),
            (0, &[(only, 1)]) => only,
            _ => self.add(Node::Sum(constant, all.into())),
        }
    }

    /// How many of a term's two lowest bits are known to be zeros, as far as `depth` nodes below it show.
    pub fn low_zeros(&self, term: Term, depth: u32) -> u32 {
        let inner = |term| self.low_zeros(term, depth - 1);
        let zeros = match self.node(term) {
            Node::Constant(bits) => bits.trailing_zeros(),
            _ if depth == 0 => 0,
            Node::Sum(constant, multiples) => multiples
                .iter()
                .filter(|(_, factor)| !factor.is_multiple_of(4))
                .map(|&(term, factor)| factor.trailing_zeros() + inner(term))
                .fold(constant.trailing_zeros(), u32::min),
            Node::Choice(leaves) => leaves.iter().map(|&(_, leaf)| inner(leaf)).fold(2, u32::min),
            _ => 0,
        };
        zeros.min(2)
    }

    /// Where two terms have the same bits.
    pub fn equal(&mut self, one: Term, other: Term) -> Guard {
        if one == other {
            return ALWAYS;
        } else if self.alternatives(one).is_some() && self.alternatives(other).is_some() {
            return self
                .pairs(one, other)
                .into_iter()
                .filter(|pair| pair.1 == pair.2)
                .fold(NEVER, |all, pair| self.or(all, pair.0));
        } else if self.bits(one).max(self.bits(other)) > 32 {
            return self.atom(Node::Apply(
                Op::Eq,
                Scalar::U64,
                [one.min(other), one.max(other)][..].into(),
            ));
        }
        // The difference is zero. Of it and its opposite, that is taken whose first factor is less.
        let difference = self.sum([(one, 1), (other, u32::MAX)]);
        let (constant, multiples) = self.linear(difference);
        let Some(&(_, first)) = multiples.first() else {
            return if constant == 0 { ALWAYS } else { NEVER };
        };
        let sign = if first <= first.wrapping_neg() { 1 } else { u32::MAX };
        let sides = match multiples[..] {
            [(one, left), (other, right)]
                if constant == 0 && [left, right] == [sign, sign.wrapping_neg()] =>
            {
                [one, other]
            }
            _ => [
                self.sum(
                    multiples.into_iter().map(|(term, factor)| (term, factor.wrapping_mul(sign))),
                ),
                self.constant(constant.wrapping_mul(sign).wrapping_neg()),
            ],
        };
        let atom = self.atom(Node::Apply(Op::Eq, Scalar::U32, sides[..].into()));
        if self.known(sides[1]).is_none() {
            return atom;
        }
        // A term is one constant at most. Saying so lets guards see that the arms of a switch exclude each other.
        let (mut each, any) = self.cases.remove(&sides[0]).unwrap_or((FxHashMap::default(), NEVER));
        let (guard, any) =
            (*each.entry(sides[1]).or_insert_with(|| self.but_not(atom, any)), self.or(any, atom));
        self.cases.insert(sides[0], (each, any));
        guard
    }
}
