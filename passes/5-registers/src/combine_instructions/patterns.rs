//! Matches and builds the rows of [`RULES`].

use super::rules::RULES;
use super::{Code, Combiner};
use crate::internal::*;
use crate::terms::{Arithmetic, Few, Opcode, Origin, Term};
use std::sync::LazyLock;

/// What an operand must be, to be given a name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Any,
    Bool,
    Undefined,
    Constant,
    /// A float constant far from the ends of the range, so that its products with others are too.
    Moderate,
    /// A moderate float that is a power of two, by which a product needs no rounding.
    FloatPower,
    IntegerPower,
    /// A product, or a chain of `mad`s that starts with one, which nothing else needs.
    Product,
}

/// Who else may read the result of an instruction in a pattern.
#[derive(Clone, Copy, Debug)]
pub enum Sharing {
    Nobody,
    Sums,
    Anybody,
}

#[derive(Debug)]
pub enum Pattern {
    Variable(usize, Kind),
    /// This word in every lane.
    Word(u32),
    Instruction(Opcode, Sharing, &'static [Pattern]),
    Saturated(&'static Pattern),
}

#[derive(Debug)]
pub struct Rule {
    /// Whether it holds bit for bit. If not, it may lose a NaN, an infinity, a zero's sign or a rounding.
    pub is_exact: bool,
    /// Whether only `fuse_instructions` applies it.
    pub fuses: bool,
    pub from: Pattern,
    pub to: Pattern,
}

type Bindings = [Option<Term>; 7];

/// The rules for each instruction.
static BY_OP: LazyLock<Vec<Vec<&Rule>>> = LazyLock::new(|| {
    let mut table = Vec::<Vec<_>>::new();
    for rule in RULES {
        if let Pattern::Instruction(Opcode::Four(op), ..) = rule.from {
            table.resize(table.len().max(op as usize + 1), Vec::new());
            table[op as usize].push(rule);
        }
    }
    table
});

/// How many `mad`s a [`Kind::Product`] may have.
const CHAIN: usize = 4;

/// A shift by a constant is a product too.
pub fn stands_for(own: AluOp, code: Opcode) -> bool {
    code == own.into() || (code, own) == (AluOp::Imul.into(), AluOp::Ishl)
}

impl Combiner {
    /// Applies the first rule that fits.
    pub(super) fn apply_rules(&mut self, b: &mut Code, arithmetic: &Arithmetic) -> Option<Term> {
        // Most rules need a constant or an instruction that no operand is. Bindings are costly, so that is asked first.
        let operands = &arithmetic.operands;
        let Opcode::Four(op) = arithmetic.code else { return None };
        let rules = BY_OP.get(op as usize).filter(|rules| !rules.is_empty())?;
        let makers: List<_> =
            operands.iter().filter_map(|term| Some(term.made_by::<Alu>(b.program())?.op)).collect();
        let may_match = |pattern: &Pattern| match *pattern {
            Pattern::Variable(_, Kind::Product | Kind::Any) => true,
            Pattern::Variable(_, kind) => {
                operands.iter().any(|term| self.is_of(b.program(), kind, term))
            }
            Pattern::Word(word) => operands.iter().any(|term| term.is_all(word)),
            Pattern::Instruction(code, ..) => makers.iter().any(|&own| stands_for(own, code)),
            Pattern::Saturated(_) => false,
        };
        let (rule, bindings) = rules.iter().find_map(|rule| {
            let Pattern::Instruction(_, _, patterns) = rule.from else { return None };
            let is_allowed = (rule.is_exact || !self.is_exact) && (self.fuses || !rule.fuses);
            (is_allowed && patterns.iter().all(may_match)).then_some(())?;
            Some((rule, self.match_all(b.program(), patterns, arithmetic, &Bindings::default())?))
        })?;
        self.build(b, &rule.to, &bindings, arithmetic.lanes())
    }

    fn match_all(
        &self,
        p: &dyn Program,
        patterns: &[Pattern],
        made: &Arithmetic,
        bound: &Bindings,
    ) -> Option<Bindings> {
        let orders = &[[0, 1, 2], [1, 0, 2]][..1 + usize::from(made.code.commutes())];
        orders.iter().find_map(|order| {
            let mut pairs = patterns.iter().zip(order);
            pairs.try_fold(*bound, |bound, (pattern, &at)| {
                self.matches(p, pattern, &made.operands[at], bound)
            })
        })
    }

    fn matches(
        &self,
        p: &dyn Program,
        pattern: &Pattern,
        term: &Term,
        mut bound: Bindings,
    ) -> Option<Bindings> {
        match *pattern {
            Pattern::Variable(name, kind) => (self.is_of(p, kind, term)
                && bound[name].get_or_insert(*term) == term)
                .then_some(bound),
            Pattern::Word(word) => term.is_all(word).then_some(bound),
            Pattern::Instruction(code, sharing, patterns) => {
                term.made_by::<Alu>(p).filter(|alu| stands_for(alu.op, code))?;
                let readers = self.readers(term);
                let allowed = [1, readers.sums.max(1), u32::MAX][sharing as usize];
                let made = self
                    .maker(p, term)
                    .filter(|made| made.code == code && readers.all <= allowed)?;
                self.match_all(p, patterns, &made, &bound)
            }
            Pattern::Saturated(_) => None,
        }
    }

    fn is_of(&self, p: &dyn Program, kind: Kind, term: &Term) -> bool {
        let is_all = |holds: fn(u32) -> bool| {
            term.words().is_some_and(|words| words.iter().copied().all(holds))
        };
        let is_moderate = || is_all(|word| (1e-6..1e6).contains(&f32::from_bits(word).abs()));
        match kind {
            Kind::Any => true,
            Kind::Bool => term.is_bool,
            Kind::Undefined => term.origin == Origin::Undefined,
            Kind::Constant => term.words().is_some(),
            Kind::Moderate => is_moderate(),
            Kind::FloatPower => is_moderate() && is_all(|word| word << 9 == 0),
            Kind::IntegerPower => is_all(u32::is_power_of_two),
            Kind::Product => {
                let addend = |sum: &Term| self.only_made_by(p, sum, AluOp::Mad)?.pop();
                let start = std::iter::successors(Some(*term), addend).take(CHAIN).last();
                start.is_some_and(|start| self.only_made_by(p, &start, AluOp::Mul).is_some())
            }
        }
    }

    fn build(
        &mut self,
        b: &mut Code,
        pattern: &Pattern,
        bound: &Bindings,
        lanes: usize,
    ) -> Option<Term> {
        Some(match *pattern {
            Pattern::Variable(name, _) => bound[name]?,
            Pattern::Word(word) => Term::splat(word, lanes),
            Pattern::Instruction(code, _, patterns) => {
                let operands = patterns.iter().map(|pattern| self.build(b, pattern, bound, lanes));
                let operands = operands.collect::<Option<Few<_>>>()?;
                self.apply(b, code, operands)
            }
            Pattern::Saturated(inner) => {
                let copy = Arithmetic::new(AluOp::Mov, [self.build(b, inner, bound, lanes)?]);
                self.make(b, Arithmetic { saturate: true, ..copy })
            }
        })
    }
}
