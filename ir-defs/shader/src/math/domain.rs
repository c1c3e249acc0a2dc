//! What an operation's meaning is computed in: known bits, code, or a prover's terms.

use super::formula::Vectors;
use super::{Meaning, bits};
use crate::internal::*;
use std::sync::OnceLock;

/// A way to compute with scalars. That is all that the meaning of any operation needs: the rest are
/// [formulas](Op::formula) of the primitive ones.
pub trait Domain {
    /// One scalar.
    type Number: Copy;
    /// A constant.
    fn number(&mut self, literal: Literal) -> Self::Number;
    /// Applies an operation that has no formula. Its first operand is a `scalar`.
    fn primitive(&mut self, op: Op, scalar: Scalar, operands: &[Self::Number]) -> Self::Number;
    /// The second if the first is true, and else the third.
    fn choose(&mut self, operands: [Self::Number; 3]) -> Self::Number;
    /// The same number as another scalar.
    fn converted(&mut self, from: Scalar, to: Scalar, number: Self::Number) -> Self::Number;
    /// The same bits as another scalar.
    fn reinterpreted(&mut self, to: Scalar, number: Self::Number) -> Self::Number;
    /// A number that is undefined unless a condition holds.
    fn only_if(&mut self, _condition: Self::Number, number: Self::Number) -> Self::Number {
        number
    }
}

/// The domain of the interpreter and of constant folding. What is known is computed, and the rest goes to a prover.
pub struct Cells;

/// What a prover makes of operations on [`Cells`], when an operand is symbolic.
#[allow(missing_docs)]
pub trait Symbols: Sync {
    fn primitive(&self, op: Op, scalar: Scalar, operands: &[Cell]) -> Cell;
    fn choose(&self, operands: [Cell; 3]) -> Cell;
    fn converted(&self, from: Scalar, to: Scalar, number: Cell) -> Cell;
}

static SYMBOLS: OnceLock<&dyn Symbols> = OnceLock::new();

impl Cells {
    /// Says who computes with symbols.
    pub fn set_symbols(symbols: &'static dyn Symbols) {
        SYMBOLS.get_or_init(|| symbols);
    }

    /// Whether a comparison of two `u32`s holds. One that is undefined may decide nothing.
    pub fn holds(op: Op, left: Cell, right: u32) -> Result<bool, Trap> {
        let truth = Cells.primitive(op, Scalar::U32, &[left, right.into()]).bits();
        Ok(truth.ok_or_else(|| Trap::undefined("a condition or an index is undefined"))? != 0)
    }

    /// An index, if it is defined and less than `count`. A prover tries each.
    pub fn below(index: Cell, count: u32) -> Option<u32> {
        match index {
            Cell::Symbolic(_) => (0..count).find(|&at| Self::holds(Op::Eq, index, at) == Ok(true)),
            _ => index.word().filter(|&index| index < count),
        }
    }
}

fn symbolic(compute: impl FnOnce(&dyn Symbols) -> Cell) -> Cell {
    SYMBOLS.get().map_or(Cell::Undefined, |&symbols| compute(symbols))
}

impl Domain for Cells {
    type Number = Cell;

    fn number(&mut self, literal: Literal) -> Cell {
        Cell::Known(literal.cell())
    }

    fn primitive(&mut self, op: Op, scalar: Scalar, operands: &[Cell]) -> Cell {
        let mut known = [0; 3];
        for (bits, &operand) in known.iter_mut().zip(operands) {
            match operand {
                Cell::Known(value) => *bits = value,
                Cell::Undefined => return operand,
                Cell::Symbolic(_) => {
                    return symbolic(|symbols| symbols.primitive(op, scalar, operands));
                }
            }
        }
        match op.meaning() {
            Meaning::Bits(compute) => compute(scalar, known).into(),
            Meaning::Floats(compute) => {
                let [a, b] = [known[0], known[1]].map(|of| bits::float(scalar, of));
                Cell::Known(bits::of_float(scalar, compute(a, b)))
            }
            Meaning::Lanes(_) | Meaning::Whole(_) => Cell::Undefined,
        }
    }

    fn choose(&mut self, operands @ [condition, then, otherwise]: [Cell; 3]) -> Cell {
        match condition {
            Cell::Undefined => condition,
            Cell::Known(0) => otherwise,
            Cell::Known(_) => then,
            Cell::Symbolic(_) => symbolic(|symbols| symbols.choose(operands)),
        }
    }

    fn converted(&mut self, from: Scalar, to: Scalar, number: Cell) -> Cell {
        match number {
            Cell::Known(bits) => bits::convert(from, to, bits).into(),
            Cell::Symbolic(_) if from != to => {
                symbolic(|symbols| symbols.converted(from, to, number))
            }
            _ => number,
        }
    }

    fn reinterpreted(&mut self, _: Scalar, number: Cell) -> Cell {
        number
    }

    fn only_if(&mut self, condition: Cell, number: Cell) -> Cell {
        self.choose([condition, number, Cell::Undefined])
    }
}

/// The domain of code: computing emits instructions on scalars.
impl<I: Basic + Has<Op> + Has<Scalar>> Domain for Builder<I> {
    type Number = Value;

    fn number(&mut self, literal: Literal) -> Value {
        self.constant(literal)
    }

    fn primitive(&mut self, op: Op, _: Scalar, operands: &[Value]) -> Value {
        self.expect_emit(Math { op, operands: operands.into() })
    }

    fn choose(&mut self, [condition, then, otherwise]: [Value; 3]) -> Value {
        self.emit(Select { condition, then, otherwise })
    }

    fn converted(&mut self, _: Scalar, to: Scalar, number: Value) -> Value {
        self.convert(to, number)
    }

    fn reinterpreted(&mut self, to: Scalar, number: Value) -> Value {
        self.bitcast(to, number)
    }
}

impl Op {
    /// The lanes of the result in any domain, from those of operands that fit. The first has the type `first`.
    pub fn compute<D: Domain>(
        self,
        domain: &mut D,
        first: Numeric,
        operands: &[impl AsRef<[D::Number]>],
    ) -> List<D::Number> {
        let Some(formula) = self.formula() else { return by_lane(domain, self, first, operands) };
        let mut lanes = ByLane { domain, vectors: Vec::with_capacity(16) };
        let typed = operands.iter().zip(self.signature().operands);
        let operands: Values = typed
            .map(|(numbers, ty)| lanes.add(ty.given(first).scalar, numbers.as_ref().into()))
            .collect();
        let result = super::formula::apply(formula, &mut lanes, &operands);
        lanes.vectors.swap_remove(result.index()).1
    }
}

fn by_lane<D: Domain>(
    domain: &mut D,
    op: Op,
    first: Numeric,
    operands: &[impl AsRef<[D::Number]>],
) -> List<D::Number> {
    let lane = |lane: usize| {
        let numbers: List<_> = operands.iter().map(|operand| operand.as_ref()[lane]).collect();
        domain.primitive(op, first.scalar, &numbers)
    };
    (0..first.lanes.into()).map(lane).collect()
}

/// Vectors, as lists of the numbers of a domain.
struct ByLane<'a, D: Domain> {
    domain: &'a mut D,
    vectors: Vec<(Scalar, List<D::Number>)>,
}

impl<D: Domain> ByLane<'_, D> {
    fn add(&mut self, scalar: Scalar, lanes: List<D::Number>) -> Value {
        self.vectors.push((scalar, lanes));
        Value::from_index(self.vectors.len() - 1)
    }

    /// A vector of `scalar`s, from what `compute` makes of each lane of the operands.
    fn map<const N: usize>(
        &mut self,
        scalar: Scalar,
        operands: [Value; N],
        compute: impl Fn(&mut D, [D::Number; N]) -> D::Number,
    ) -> Value {
        let operands = operands.map(|operand| &self.vectors[operand.index()].1);
        let lanes =
            (0..operands[0].len()).map(|at| compute(self.domain, operands.map(|lanes| lanes[at])));
        let lanes = lanes.collect();
        self.add(scalar, lanes)
    }
}

impl<D: Domain> Vectors for ByLane<'_, D> {
    fn ty(&self, value: Value) -> Numeric {
        let (scalar, lanes) = &self.vectors[value.index()];
        scalar.times(lanes.len() as u8)
    }

    fn constant(&mut self, literal: Literal) -> Value {
        let number = self.domain.number(literal);
        self.add(literal.scalar(), List::from_slice(&[number]))
    }

    fn math(&mut self, op: Op, operands: &[Value]) -> Value {
        if let Some(formula) = op.formula() {
            return super::formula::apply(formula, self, operands);
        }
        let first = self.ty(operands[0]);
        let operands: List<_> =
            operands.iter().map(|operand| &self.vectors[operand.index()].1).collect();
        let lanes = by_lane(self.domain, op, first, &operands);
        drop(operands);
        self.add(op.signature().result.given(first).scalar, lanes)
    }

    fn select(&mut self, operands: [Value; 3]) -> Value {
        self.map(self.ty(operands[1]).scalar, operands, D::choose)
    }

    fn convert(&mut self, to: Scalar, value: Value) -> Value {
        let from = self.ty(value).scalar;
        self.map(to, [value], |domain, [number]| domain.converted(from, to, number))
    }

    fn bitcast(&mut self, to: Scalar, value: Value) -> Value {
        self.map(to, [value], |domain, [number]| domain.reinterpreted(to, number))
    }

    fn swizzle(&mut self, value: Value, lanes: &[u8]) -> Value {
        let (scalar, all) = &self.vectors[value.index()];
        self.add(*scalar, lanes.iter().map(|&lane| all[usize::from(lane)]).collect())
    }

    fn vector(&mut self, parts: &[Value]) -> Value {
        let lanes = parts.iter().flat_map(|part| &self.vectors[part.index()].1).copied().collect();
        self.add(self.ty(parts[0]).scalar, lanes)
    }

    fn only_if(&mut self, condition: Value, value: Value) -> Value {
        let scalar = self.ty(value).scalar;
        self.map(scalar, [condition, value], |domain, [condition, number]| {
            domain.only_if(condition, number)
        })
    }
}
