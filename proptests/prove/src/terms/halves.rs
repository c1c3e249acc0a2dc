//! Numbers that are cut into the parts that memory holds, and put together again.

use super::*;

impl Store {
    /// A term as `count` parts of `bits` each, from the lowest up. The count is a power of two.
    pub fn cut(&mut self, term: Term, count: usize, bits: u32) -> List<Term> {
        if count <= 1 {
            return [term][..].into();
        }
        let halves = [false, true].map(|is_high| self.half(is_high, bits * count as u32 / 2, term));
        halves.into_iter().flat_map(|half| self.cut(half, count / 2, bits)).collect()
    }

    /// The term that [`cut`](Self::cut) makes these parts of.
    pub fn glue(&mut self, parts: &[Term], bits: u32) -> Term {
        if let [only] = *parts {
            return only;
        }
        let (low, high) = parts.split_at(parts.len() / 2);
        let (half, low, high) =
            (bits * low.len() as u32, self.glue(low, bits), self.glue(high, bits));
        self.join(half, low, high)
    }

    fn half(&mut self, is_high: bool, bits: u32, term: Term) -> Term {
        match *self.node(term) {
            Node::Constant(all) => {
                self.constant(if is_high { all >> bits } else { all } & u64::MAX >> (64 - bits))
            }
            Node::Join(own, low, high) if own == bits => {
                if is_high {
                    high
                } else {
                    low
                }
            }
            Node::Choice(_) => {
                let options: Vec<_> = self
                    .leaves(term)
                    .into_iter()
                    .map(|(guard, leaf)| (guard, self.half(is_high, bits, leaf)))
                    .collect();
                self.choice(options)
            }
            _ => self.add(Node::Half(is_high, bits, term)),
        }
    }

    fn join(&mut self, bits: u32, low: Term, high: Term) -> Term {
        match (self.node(low), self.node(high)) {
            (&Node::Constant(low), &Node::Constant(high)) => self.constant(high << bits | low),
            (&Node::Half(false, own, whole), other)
                if own == bits && *other == Node::Half(true, bits, whole) =>
            {
                whole
            }
            (Node::Choice(_), _) | (_, Node::Choice(_)) => {
                let options: Vec<_> = self
                    .pairs(low, high)
                    .into_iter()
                    .map(|(guard, low, high)| (guard, self.join(bits, low, high)))
                    .collect();
                self.choice(options)
            }
            _ => self.add(Node::Join(bits, low, high)),
        }
    }
}
