//! Terms: what a number is, as a function of the inputs. Equal nodes are stored once, and each is made in a
//! normal form, so two programs that compute alike mostly get the very same terms.

mod arithmetic;
mod guards;
mod halves;
mod sums;
mod values;

pub use guards::{ALWAYS, Guard, NEVER};
pub use values::Number;

use crate::internal::*;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// Bits, with zeros above them. A term of one bit is only ever an atom of a [`Guard`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub u32);

/// A node only names older ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Truth(bool),
    /// An atom, the guard if it does not hold, and the guard if it does.
    Branch(Term, Guard, Guard),
    Constant(u64),
    /// Any function of the operands, with a result of so many bits.
    Unknown(Unknown, u32, List<Term>),
    /// A primitive operation. Where it is undefined it is some number.
    Apply(Op, Scalar, List<Term>),
    Convert(Scalar, Scalar, Term),
    /// Whether a float is in the range of an integer.
    Fits(Scalar, Scalar, Term),
    /// A constant and multiples of terms, in 32 bits.
    Sum(u32, Box<[(Term, u32)]>),
    /// Terms that are no choices, in order, each after when it is chosen. Exactly one is.
    Choice(Box<[(Guard, Term)]>),
    /// The low half of a term, or if true the high one. A half has so many bits.
    Half(bool, u32, Term),
    /// A low half and a high one, each of so many bits.
    Join(u32, Term, Term),
}

/// Memory that other invocations or the application can see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Public {
    Buffer(BufferId),
    /// A shared variable, by the order of declarations.
    Shared(u32),
    Images,
}

/// A function of which nothing is known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Unknown {
    Input(Input),
    /// The grain that memory has at the start of an epoch, by the epoch and the byte.
    Memory(Public),
    /// What a texture gives. So many of the operands are integers.
    Texture(usize),
    /// This fragment's position in its quad, by bit.
    Position(u8),
    /// Whether a guard holds in all of the quad.
    Together(Guard),
    /// What the node with this number is in one fragment of the quad. It is no function of what it is in this one.
    Neighbor(u8, u32),
    /// Something about an instruction whose `eval` cannot be followed.
    Form(String),
}

pub struct Store {
    nodes: IndexSet<Node, FxBuildHasher>,
    bits: Vec<u8>,
    numbers: IndexSet<Number, FxBuildHasher>,
    choices: FxHashMap<[Guard; 3], Guard>,
    constraints: FxHashMap<[Guard; 2], Guard>,
    narrowed: FxHashMap<(Number, Guard), Number>,
    /// For each term that has been compared with constants, where it is each, and where it is any.
    cases: FxHashMap<Term, (FxHashMap<Term, Guard>, Guard)>,
    /// Whether identities of floats are applied, and not left to the solver.
    pub knows_identities: bool,
    /// How much more work may be done. With none left, all results are meaningless.
    pub fuel: u64,
}

impl Store {
    pub fn new(knows_identities: bool) -> Self {
        let (nodes, bits, numbers, choices, constraints, narrowed, cases) = Default::default();
        let mut store = Self {
            nodes,
            bits,
            numbers,
            choices,
            constraints,
            narrowed,
            cases,
            knows_identities,
            fuel: u64::MAX,
        };
        [false, true].into_iter().for_each(|truth| _ = store.add(Node::Truth(truth)));
        store
    }

    /// Whether there was fuel for some work.
    pub fn spend(&mut self, work: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(work as u64);
        self.fuel > 0
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn node(&self, Term(number): Term) -> &Node {
        &self.nodes[number as usize]
    }

    /// How many bits a term may have. A guard has one.
    pub fn bits(&self, Term(number): Term) -> u32 {
        self.bits[number as usize].into()
    }

    pub fn add(&mut self, node: Node) -> Term {
        let (number, is_new) = self.nodes.insert_full(node);
        if is_new {
            self.bits.push(self.measure(&self.nodes[number]) as u8);
        }
        self.spend(1);
        Term(number as u32)
    }

    fn measure(&self, node: &Node) -> u32 {
        match *node {
            Node::Truth(_)
            | Node::Branch(..)
            | Node::Fits(..)
            | Node::Apply(Op::Eq | Op::Lt | Op::Le, ..) => 1,
            Node::Constant(bits) => {
                if bits >> 32 == 0 {
                    32
                } else {
                    64
                }
            }
            Node::Unknown(_, bits, _) => bits,
            Node::Apply(op, scalar, _) => {
                op.signature().result.given(scalar.times(1)).scalar.bits()
            }
            Node::Convert(_, to, _) => to.bits(),
            Node::Sum(..) => 32,
            Node::Half(_, bits, _) => bits,
            Node::Choice(ref leaves) => {
                leaves.iter().map(|&(_, leaf)| self.bits(leaf)).max().unwrap_or(32)
            }
            Node::Join(bits, ..) => 2 * bits,
        }
    }

    pub fn constant(&mut self, bits: impl Into<u64>) -> Term {
        self.add(Node::Constant(bits.into()))
    }

    pub fn known(&self, term: Term) -> Option<u64> {
        if let Node::Constant(bits) = *self.node(term) { Some(bits) } else { None }
    }

    pub fn unknown(&mut self, function: Unknown, bits: u32, operands: &[Term]) -> Term {
        self.add(Node::Unknown(function, bits, operands.into()))
    }

    /// Calls `each` with the nodes that one names.
    pub fn parts(&self, term: Term, mut each: impl FnMut(Term)) {
        match self.node(term) {
            Node::Truth(_) | Node::Constant(_) => {}
            &Node::Branch(atom, otherwise, then) => {
                [atom, otherwise.node(), then.node()].into_iter().for_each(each)
            }
            Node::Unknown(_, _, operands) | Node::Apply(_, _, operands) => {
                operands.iter().copied().for_each(each)
            }
            &Node::Convert(.., operand) | &Node::Fits(.., operand) | &Node::Half(.., operand) => {
                each(operand)
            }
            Node::Sum(_, multiples) => multiples.iter().for_each(|&(term, _)| each(term)),
            Node::Choice(leaves) => {
                leaves.iter().flat_map(|&(guard, leaf)| [guard.node(), leaf]).for_each(each)
            }
            &Node::Join(_, low, high) => [low, high].into_iter().for_each(each),
        }
    }
}
