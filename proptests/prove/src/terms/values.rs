//! Numbers that may be undefined, and choices between them.

use super::*;

/// What a [`Cell`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    pub defined: Guard,
    pub term: Term,
}

impl From<Term> for Number {
    fn from(term: Term) -> Self {
        Self { defined: ALWAYS, term }
    }
}

impl Store {
    pub fn undefined(&mut self) -> Number {
        Number { defined: NEVER, term: self.constant(0u32) }
    }

    pub fn number(&mut self, cell: Cell) -> Number {
        match cell {
            Cell::Undefined => self.undefined(),
            Cell::Known(bits) => self.constant(bits).into(),
            Cell::Symbolic(Symbol(number)) => self.numbers[number as usize],
        }
    }

    pub fn cell(&mut self, number: Number) -> Cell {
        match (number.defined, self.known(number.term)) {
            (NEVER, _) => Cell::Undefined,
            (ALWAYS, Some(bits)) => Cell::Known(bits),
            _ => Cell::Symbolic(Symbol(self.numbers.insert_full(number).0 as u32)),
        }
    }

    pub fn leaves(&self, term: Term) -> List<(Guard, Term)> {
        if let Node::Choice(leaves) = self.node(term) {
            leaves[..].into()
        } else {
            [(ALWAYS, term)][..].into()
        }
    }

    /// The bits that a term may have, each after when it has them, if they are all known.
    pub fn alternatives(&self, term: Term) -> Option<List<(Guard, u64)>> {
        match self.node(term) {
            &Node::Constant(bits) => Some([(ALWAYS, bits)][..].into()),
            Node::Choice(leaves) => {
                leaves.iter().map(|&(guard, leaf)| Some((guard, self.known(leaf)?))).collect()
            }
            _ => None,
        }
    }

    /// One of some terms, exactly one of whose guards holds.
    pub fn choice(&mut self, options: impl IntoIterator<Item = (Guard, Term)>) -> Term {
        let mut all = Vec::new();
        for (guard, term) in options {
            all.extend(
                self.leaves(term)
                    .into_iter()
                    .map(|(own, leaf)| (self.and(guard, own), leaf))
                    .filter(|&(guard, _)| guard != NEVER),
            );
        }
        self.spend(all.len());
        all.sort_by_key(|&(_, leaf)| leaf);
        all.dedup_by(|next, kept| {
            (next.1 == kept.1).then(|| kept.0 = self.or(kept.0, next.0)).is_some()
        });
        match all[..] {
            [] => self.constant(0u32),
            [(_, only)] => only,
            _ => self.add(Node::Choice(all.into())),
        }
    }

    /// `then` where a guard holds, and elsewhere `otherwise`.
    pub fn select(&mut self, guard: Guard, then: Number, otherwise: Number) -> Number {
        let term = if then.term == otherwise.term || self.but_not(otherwise.defined, guard) == NEVER
        {
            then.term
        } else if self.and(then.defined, guard) == NEVER {
            otherwise.term
        } else {
            let opposite = self.not(guard);
            self.choice([(guard, then.term), (opposite, otherwise.term)])
        };
        Number { defined: self.either([guard, then.defined, otherwise.defined]), term }
    }

    /// A guard as a `bool`.
    pub fn truth(&mut self, guard: Guard) -> Term {
        let options = [(guard, self.constant(1u32)), (self.not(guard), self.constant(0u32))];
        self.choice(options)
    }

    /// Where a term is not zero.
    pub fn holds(&mut self, term: Term) -> Guard {
        let zero = self.constant(0u32);
        let is_zero = self.equal(term, zero);
        self.not(is_zero)
    }

    /// The simplest number that is the same wherever `care` holds.
    pub fn narrow(&mut self, number: Number, care: Guard) -> Number {
        let is_choice = matches!(self.node(number.term), Node::Choice(_));
        if care == ALWAYS || !is_choice {
            return Number { defined: self.constrain(number.defined, care), ..number };
        } else if let Some(&known) = self.narrowed.get(&(number, care)) {
            return known;
        }
        let options: Vec<_> = self
            .leaves(number.term)
            .into_iter()
            .map(|(guard, leaf)| (self.constrain(guard, care), leaf))
            .collect();
        let result =
            Number { defined: self.constrain(number.defined, care), term: self.choice(options) };
        self.narrowed.insert((number, care), result);
        result
    }

    /// Each leaf of one term with each of another, after when both are chosen, if they can be.
    pub fn pairs(&mut self, one: Term, other: Term) -> Vec<(Guard, Term, Term)> {
        let (ones, others, mut pairs) = (self.leaves(one), self.leaves(other), Vec::new());
        if self.spend(ones.len() * others.len()) {
            for (guard, one) in ones {
                pairs.extend(
                    others
                        .iter()
                        .map(|&(own, other)| (self.and(guard, own), one, other))
                        .filter(|pair| pair.0 != NEVER),
                );
            }
        }
        pairs
    }
}
