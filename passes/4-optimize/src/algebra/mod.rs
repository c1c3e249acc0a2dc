//! Applies the rules of `rules.rs`.
//!
//! ```text
//! -(-x) * 1    =>    x
//! ```

mod rules;
#[cfg(test)]
mod tests;

use crate::Structured;
use nanopass::{Edit, Editor};
use nanoshade_ir::prelude::*;
use rules::RULES;
use std::sync::LazyLock;

#[derive(Debug)]
enum Pattern {
    Variable(usize),
    Number(f32),
    Truth(bool),
    Math(Op, &'static [Pattern]),
    Select(&'static [Pattern]),
}

#[derive(Debug)]
struct Rule {
    /// Whether it holds bit for bit. If not, it may lose a NaN, an infinity, a zero's sign or a rounding.
    is_exact: bool,
    scalars: &'static [Scalar],
    from: Pattern,
    to: Pattern,
}

type Bindings = [Option<Value>; 3];

/// The rules for each operation, and last those for `Select`.
static BY_OP: LazyLock<Vec<Vec<&Rule>>> = LazyLock::new(|| {
    let mut table = vec![Vec::new(); Op::ALL.len() + 1];
    for rule in RULES {
        table[if let Pattern::Math(op, _) = rule.from { op as usize } else { Op::ALL.len() }]
            .push(rule);
    }
    table
});

/// Whether an operation's two operands can trade places, whatever they are.
pub fn commutes(op: Op) -> bool {
    matches!(op, Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Eq | Op::Ne | Op::Dot)
}

/// Applies the first rule that fits an instruction, and says whether there was one.
pub fn apply<I: Structured>(
    pass: &mut impl Edit<I>,
    inst: Inst,
    e: &mut Editor<I>,
    is_relaxed: bool,
) -> bool {
    let (p, op) = (e.program(), e.op(inst));
    let row =
        op.to::<Math>().map(|math| math.op as usize).or(op.to::<Select>().map(|_| Op::ALL.len()));
    let (Some(row), Some(result)) = (row, p.result(inst, 0)) else { return false };
    let fits = |rule: &&'static Rule| {
        let bindings = rule.from.matches(p, result.value(), [None; 3])?;
        let ty = p.numeric_of(bindings[0]?).filter(|ty| rule.scalars.contains(&ty.scalar))?;
        rule.to.is_in(p.ir()).then_some((*rule, bindings, ty))
    };
    let Some((rule, bindings, ty)) =
        BY_OP[row].iter().filter(|rule| rule.is_exact || is_relaxed).find_map(fits)
    else {
        return false;
    };
    // An operand's own operation may have had the full precision.
    let stays_relaxed = p.is_relaxed(inst) && rule.from.depth() == 1 && rule.to.depth() == 1;
    e.rebuild(pass, inst, |b| {
        let value = rule.to.build(b, &bindings, ty);
        b.definition(value.def())
            .filter(|_| stays_relaxed)
            .into_iter()
            .for_each(|made| b.relax(made));
        value
    });
    true
}

fn literal(number: f32, scalar: Scalar) -> Option<Literal> {
    Literal::from(number).convert(scalar)
}

fn is_everywhere(
    p: &dyn Program,
    value: Value,
    wanted: impl FnOnce(Scalar) -> Option<Literal>,
) -> bool {
    p.known(value).is_some_and(|lanes| {
        let wanted = p
            .numeric_of(value)
            .and_then(|ty| wanted(ty.scalar).filter(|wanted| wanted.scalar() == ty.scalar));
        wanted.is_some_and(|wanted| {
            Literal::each(wanted.scalar(), &lanes).all(|lane| lane == Some(wanted))
        })
    })
}

impl Pattern {
    fn matches(&self, p: &dyn Program, value: Value, mut bindings: Bindings) -> Option<Bindings> {
        let all = |patterns: &[Pattern], values: &[Value]| {
            patterns.iter().zip(values).try_fold(bindings, |bindings, (pattern, &value)| {
                pattern.matches(p, value, bindings)
            })
        };
        match *self {
            Pattern::Variable(name) => {
                (*bindings[name].get_or_insert(value) == value).then_some(bindings)
            }
            Pattern::Number(number) => {
                is_everywhere(p, value, |scalar| literal(number, scalar)).then_some(bindings)
            }
            Pattern::Truth(truth) => {
                is_everywhere(p, value, |_| Some(truth.into())).then_some(bindings)
            }
            Pattern::Select(patterns) => p
                .made_by::<Select>(value)
                .and_then(|of| all(patterns, &[of.condition, of.then, of.otherwise])),
            Pattern::Math(op, patterns) => {
                let operands = &p.made_by::<Math>(value).filter(|math| math.op == op)?.operands;
                all(patterns, operands)
                    .or_else(|| commutes(op).then(|| all(patterns, &[operands[1], operands[0]]))?)
            }
        }
    }

    /// How many operations are nested in it.
    fn depth(&self) -> usize {
        match *self {
            Pattern::Math(_, patterns) | Pattern::Select(patterns) => {
                1 + patterns.iter().map(Self::depth).max().unwrap_or(0)
            }
            Pattern::Variable(_) | Pattern::Number(_) | Pattern::Truth(_) => 0,
        }
    }

    /// Whether an IR has all its operations.
    fn is_in(&self, ir: &nanopass::IrInfo) -> bool {
        match *self {
            Pattern::Math(op, patterns) => {
                op.is_in(ir) && patterns.iter().all(|inner| inner.is_in(ir))
            }
            Pattern::Select(patterns) => patterns.iter().all(|inner| inner.is_in(ir)),
            Pattern::Variable(_) | Pattern::Number(_) | Pattern::Truth(_) => true,
        }
    }

    /// `ty` is the type of `x`.
    fn build<I: Structured>(&self, b: &mut Builder<I>, bindings: &Bindings, ty: Numeric) -> Value {
        let mut all = |patterns: &[Pattern]| {
            patterns.iter().map(|pattern| pattern.build(b, bindings, ty)).collect::<Values>()
        };
        match *self {
            Pattern::Variable(name) => {
                bindings[name].unwrap_or_else(|| b.expected("a bound variable"))
            }
            Pattern::Number(number) => {
                let Some(literal) = literal(number, ty.scalar) else {
                    return b.expected("a number in range");
                };
                let scalar = b.expect_emit(Constant { literal });
                b.splat(scalar, ty.lanes)
            }
            Pattern::Truth(truth) => b.constants(truth, ty.lanes),
            Pattern::Select(patterns) => {
                let operands = all(patterns);
                b.select(operands[0], operands[1], operands[2])
            }
            Pattern::Math(op, patterns) => {
                let operands = all(patterns);
                b.expect_emit(Math { op, operands })
            }
        }
    }
}
