//! Asks an SMT solver whether some guards can hold.

mod operations;
mod solver;
#[cfg(test)]
mod tests;

pub use solver::Solver;

use crate::internal::*;
use std::fmt::Write;
use std::time::Duration;

/// How much of arithmetic the solver is told. The rest is unknown functions, which is quicker and proves less.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Linear,
    Integers,
    Floats,
}

pub enum Answer {
    Impossible,
    /// The bits of each input, and of each operand of one.
    Possible(FxHashMap<Term, u64>),
    Unknown(String),
}

/// Whether one of `faults` can hold, while none of `excuses` does.
pub struct Query<'a> {
    store: &'a Store,
    faults: &'a [Guard],
    excuses: &'a [Guard],
    /// All that those name, the oldest first.
    pub nodes: Vec<Term>,
}

struct Script<'a> {
    store: &'a Store,
    detail: Detail,
    text: String,
    /// The functions that have been declared, by what they stand for and their signature.
    functions: FxHashMap<String, usize>,
}

pub fn reachable(store: &Store, roots: impl Iterator<Item = Guard>) -> Vec<Term> {
    let (mut waiting, mut seen): (Vec<_>, _) = (roots.map(Guard::node).collect(), BTreeSet::new());
    while let Some(term) = waiting.pop() {
        if seen.insert(term) {
            store.parts(term, |part| waiting.push(part));
        }
    }
    seen.into_iter().collect()
}

impl<'a> Query<'a> {
    pub fn new(store: &'a Store, faults: &'a [Guard], excuses: &'a [Guard]) -> Self {
        Self {
            store,
            faults,
            excuses,
            nodes: reachable(store, faults.iter().chain(excuses).copied()),
        }
    }

    /// The details that tell the solver more than the one before.
    pub fn details(&self) -> BTreeSet<Detail> {
        self.nodes
            .iter()
            .map(|&term| operations::detail(self.store, self.store.node(term)))
            .chain([Detail::Linear])
            .collect()
    }

    pub fn ask(&self, solver: &Solver, detail: Detail, time: Duration) -> Answer {
        let mut script = Script {
            store: self.store,
            detail,
            text: "(set-option :produce-models true)\n(set-logic ALL)\n".into(),
            functions: FxHashMap::default(),
        };
        self.nodes.iter().for_each(|&term| script.define(term));
        let any = |guards: &[Guard]| {
            format!(
                "(or false false {})",
                Vec::from_iter(guards.iter().map(|guard| name(guard.node()))).join(" ")
            )
        };
        let mut wanted = BTreeSet::new();
        for &term in &self.nodes {
            if let Node::Unknown(_, 2.., operands) = self.store.node(term) {
                wanted.extend(operands.iter().copied().chain([term]));
            }
        }
        let _ = writeln!(
            script.text,
            "(assert {})\n(assert (not {}))\n(check-sat)",
            any(self.faults),
            any(self.excuses)
        );
        let _ = writeln!(
            script.text,
            "(get-value (true {}))",
            Vec::from_iter(wanted.into_iter().map(name)).join(" ")
        );
        solver.run(&script.text, time)
    }
}

fn name(Term(number): Term) -> String {
    format!("n{number}")
}

fn sort(bits: u32) -> String {
    if bits == 1 { "Bool".into() } else { format!("(_ BitVec {bits})") }
}

fn constant(bits: impl Into<u64>, width: u32) -> String {
    format!("(_ bv{} {width})", bits.into() & u64::MAX >> (64 - width))
}

impl Script<'_> {
    /// A term, cut or padded to some bits.
    fn sized(&self, term: Term, bits: u32) -> String {
        resized(name(term), self.store.bits(term), bits)
    }

    /// Applies a function of which the solver only knows that it is one.
    fn unknown(
        &mut self,
        what: impl std::fmt::Debug,
        operands: &[(Term, u32)],
        bits: u32,
    ) -> String {
        let signature = format!(
            "({}) {}",
            Vec::from_iter(operands.iter().map(|&(_, bits)| sort(bits))).join(" "),
            sort(bits)
        );
        let count = self.functions.len();
        let number = *self.functions.entry(format!("{what:?} {signature}")).or_insert_with(|| {
            let _ = writeln!(self.text, "(declare-fun f{count} {signature})");
            count
        });
        let operands =
            Vec::from_iter(operands.iter().map(|&(term, bits)| self.sized(term, bits))).join(" ");
        if operands.is_empty() { format!("f{number}") } else { format!("(f{number} {operands})") }
    }

    fn define(&mut self, term: Term) {
        let (store, own) = (self.store, name(term));
        let bits = store.bits(term);
        let _ = writeln!(self.text, "(declare-const {own} {})", sort(bits));
        let value = match store.node(term) {
            Node::Truth(truth) => truth.to_string(),
            &Node::Branch(atom, otherwise, then) => {
                format!("(ite {} {} {})", name(atom), name(then.node()), name(otherwise.node()))
            }
            &Node::Constant(value) => constant(value, bits),
            Node::Unknown(function, _, operands) => {
                let operands =
                    Vec::from_iter(operands.iter().map(|&term| (term, store.bits(term).max(32))));
                self.unknown(function, &operands, bits)
            }
            Node::Sum(start, multiples) => {
                let multiple = |&(term, factor): &(Term, u32)| {
                    format!("(bvmul {} {})", constant(factor, 32), self.sized(term, 32))
                };
                format!(
                    "(bvadd {} {})",
                    constant(*start, 32),
                    Vec::from_iter(multiples.iter().map(multiple)).join(" ")
                )
            }
            Node::Choice(leaves) => {
                let starts = leaves[1..].iter().map(|&(guard, leaf)| {
                    format!("(ite {} {} ", name(guard.node()), self.sized(leaf, bits))
                });
                String::from_iter(starts)
                    + &self.sized(leaves[0].1, bits)
                    + &")".repeat(leaves.len() - 1)
            }
            &Node::Half(is_high, _, whole) => {
                let low = if is_high { bits } else { 0 };
                format!("((_ extract {} {low}) {})", low + bits - 1, self.sized(whole, 2 * bits))
            }
            &Node::Join(half, low, high) => {
                format!("(concat {} {})", self.sized(high, half), self.sized(low, half))
            }
            node @ (Node::Apply(..) | Node::Convert(..) | Node::Fits(..)) => {
                self.operation(node, &own, bits)
            }
        };
        let _ = writeln!(self.text, "(assert (= {own} {value}))");
    }
}

fn resized(value: String, from: u32, to: u32) -> String {
    match from.cmp(&to) {
        std::cmp::Ordering::Equal => value,
        std::cmp::Ordering::Less => format!("((_ zero_extend {}) {value})", to - from),
        std::cmp::Ordering::Greater => format!("((_ extract {} 0) {value})", to - 1),
    }
}
