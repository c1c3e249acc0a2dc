//! Conditions, as ordered binary decision diagrams (Bryant, 1986). Two that agree for all truths of their
//! atoms are the same node, however a pass has rearranged the branches and the flags that they come from.

use super::*;

/// A condition. The newest atom is at its top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Guard(u32);

pub const NEVER: Guard = Guard(0);
pub const ALWAYS: Guard = Guard(1);

impl Guard {
    pub fn node(self) -> Term {
        Term(self.0)
    }
}

impl Store {
    /// The guard of a node of one bit.
    pub fn atom(&mut self, node: Node) -> Guard {
        let atom = self.add(node);
        self.branch(atom, NEVER, ALWAYS)
    }

    fn branch(&mut self, atom: Term, otherwise: Guard, then: Guard) -> Guard {
        if otherwise == then {
            then
        } else {
            Guard(self.add(Node::Branch(atom, otherwise, then)).0)
        }
    }

    /// The newest atom of some guards, and what they are without it and with it.
    fn split<const N: usize>(&self, guards: [Guard; N]) -> (Term, [[Guard; N]; 2]) {
        let tops = guards.map(|guard| {
            if let Node::Branch(atom, otherwise, then) = *self.node(guard.node()) {
                (atom, [otherwise, then])
            } else {
                (Term(0), [guard; 2])
            }
        });
        let atom = tops.iter().map(|top| top.0).max().unwrap_or(Term(0));
        (
            atom,
            [0, 1].map(|side| {
                std::array::from_fn(
                    |at| if tops[at].0 == atom { tops[at].1[side] } else { guards[at] },
                )
            }),
        )
    }

    /// The second where the first holds, and elsewhere the third.
    pub fn either(&mut self, guards @ [condition, then, otherwise]: [Guard; 3]) -> Guard {
        match guards {
            [ALWAYS, ..] => return then,
            [NEVER, ..] => return otherwise,
            [_, ALWAYS, NEVER] => return condition,
            _ if then == otherwise => return then,
            _ if condition == then && otherwise == NEVER => return then,
            _ if let Some(&known) = self.choices.get(&guards) => return known,
            _ if !self.spend(2) => return NEVER,
            _ => {}
        }
        let (atom, sides) = self.split(guards);
        let [without, with] = sides.map(|side| self.either(side));
        let result = self.branch(atom, without, with);
        self.choices.insert(guards, result);
        result
    }

    pub fn and(&mut self, one: Guard, other: Guard) -> Guard {
        self.either([one.min(other), one.max(other), NEVER])
    }

    pub fn or(&mut self, one: Guard, other: Guard) -> Guard {
        self.either([one.min(other), ALWAYS, one.max(other)])
    }

    pub fn not(&mut self, guard: Guard) -> Guard {
        self.either([guard, NEVER, ALWAYS])
    }

    pub fn but_not(&mut self, one: Guard, other: Guard) -> Guard {
        if one == other { NEVER } else { self.either([other, NEVER, one]) }
    }

    /// A guard that is the same wherever `care` holds, and that depends on nothing else about it. It is the
    /// generalised cofactor of Coudert and Madre.
    pub fn constrain(&mut self, guard: Guard, care: Guard) -> Guard {
        match [guard, care] {
            [ALWAYS | NEVER, _] | [_, ALWAYS | NEVER] => return guard,
            _ if guard == care => return ALWAYS,
            pair if let Some(&known) = self.constraints.get(&pair) => return known,
            _ if !self.spend(2) => return NEVER,
            _ => {}
        }
        let result = match self.split([guard, care]) {
            (_, [[_, NEVER], [guard, care]] | [[guard, care], [_, NEVER]]) => {
                self.constrain(guard, care)
            }
            (atom, sides) => {
                let [without, with] = sides.map(|[guard, care]| self.constrain(guard, care));
                self.branch(atom, without, with)
            }
        };
        self.constraints.insert([guard, care], result);
        result
    }
}
