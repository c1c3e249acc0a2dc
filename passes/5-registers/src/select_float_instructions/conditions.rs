//! Comparisons and selects. A pixel shader has only `cmp`, and a vertex shader only `slt` and `sge`.

use super::code::{is, lanes, number, operand};
use super::{SelectFloatInstructions, Target};
use crate::internal::*;
use FloatOp as F;
use Scalar::{Bool, U32};

/// What a `bool` was made from.
#[derive(Clone)]
pub enum Condition {
    Holds(Comparison),
    Either(Value, Value),
}

/// Some lanes of a comparison of two vectors.
#[derive(Clone)]
pub struct Comparison {
    pub relation: Relation,
    pub left: Modified,
    pub right: Modified,
    pub lanes: List<u8>,
}

impl Condition {
    pub fn pick(&self, lanes: &[u8]) -> Option<Self> {
        let Condition::Holds(whole) = self else { return None };
        let lanes = lanes.iter().map(|&lane| whole.lanes[usize::from(lane)]).collect();
        Some(Condition::Holds(Comparison { lanes, ..*whole }))
    }
}

impl Comparison {
    fn new(p: &dyn Program, relation: Relation, left: Modified, right: Modified) -> Self {
        Self { relation, left, right, lanes: all_lanes(p.lanes(left.value)) }
    }

    fn opposite(self) -> Self {
        Self { relation: self.relation.opposite(), ..self }
    }
}

impl<To: Target> Rule<Select, To> for SelectFloatInstructions {
    fn lower(&mut self, select: Select, b: &mut Lowering<Self, To>) -> Value {
        let Select { condition, then, otherwise } = select;
        match b.numeric_of(then) {
            _ if self.undefined.contains(&otherwise) => then,
            _ if self.undefined.contains(&then) => otherwise,
            Some(ty) => {
                let sides = [then, otherwise].map(|side| operand(b.program(), side));
                let chosen = self.select(b, ty, condition, sides);
                self.value(b, ty.scalar, chosen)
            }
            None => b.expected("numbers"),
        }
    }
}

impl SelectFloatInstructions {
    /// An operation whose result is `bool`s.
    pub(super) fn logic<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        op: Op,
        values: &[Value],
    ) -> Option<Value> {
        let x: List<_> = values.iter().map(|&value| operand(b.program(), value)).collect();
        let ty = Bool.times(b.lanes(values[0]));
        let comparison = match op {
            Op::Not => self.comparison(b, values[0]).opposite(),
            Op::Lt => Comparison::new(b.program(), Relation::Lt, x[0], x[1]),
            Op::Gt => Comparison::new(b.program(), Relation::Lt, x[1], x[0]),
            Op::Ge => Comparison::new(b.program(), Relation::Ge, x[0], x[1]),
            Op::Le => Comparison::new(b.program(), Relation::Ge, x[1], x[0]),
            Op::Eq => Comparison::new(b.program(), Relation::Eq, x[0], x[1]),
            Op::Ne | Op::Xor => Comparison::new(b.program(), Relation::Ne, x[0], x[1]),
            Op::And => return Some(self.emit(b, F::Mul, ty, &x).value),
            Op::Or => {
                let either = self.emit(b, F::Max, ty, &x).value;
                self.conditions.insert(either, Condition::Either(values[0], values[1]));
                return Some(either);
            }
            _ => return None,
        };
        Some(self.truth(b, comparison))
    }

    pub(super) fn is_not_zero<To: Target>(&mut self, b: &mut Builder<To>, value: Value) -> Value {
        let comparison = against_zero(b, value);
        self.truth(b, comparison)
    }

    /// A comparison that holds just where a `bool` does.
    pub(super) fn comparison<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        condition: Value,
    ) -> Comparison {
        match self.conditions.get(&condition) {
            Some(Condition::Holds(comparison)) => comparison.clone(),
            _ => against_zero(b, condition),
        }
    }

    /// A comparison as ones and zeros. It is dead code if all its users take the comparison itself.
    fn truth<To: Target>(&mut self, b: &mut Builder<To>, comparison: Comparison) -> Value {
        let ty = Bool.times(b.lanes(comparison.left.value));
        let (left, right) = match comparison.relation {
            _ if self.profile.is_pixel() => (self.margin(b, &comparison), comparison.right),
            Relation::Lt | Relation::Ge => (comparison.left, comparison.right),
            Relation::Eq | Relation::Ne => {
                let margin = self.margin(b, &comparison);
                (margin, -margin)
            }
        };
        let is_inverted = matches!(comparison.relation, Relation::Lt | Relation::Ne);
        let whole = if self.profile.is_pixel() {
            let [yes, no] = [!is_inverted, is_inverted].map(|truth| number(b, truth.into(), left));
            self.emit(b, PixelOp::Cmp, ty, &[left, yes, no])
        } else {
            self.emit(
                b,
                if is_inverted { VertexOp::Slt } else { VertexOp::Sge },
                ty,
                &[left, right],
            )
        };
        let value = lanes(b, whole, &comparison.lanes).value;
        self.conditions.insert(value, Condition::Holds(comparison));
        value
    }

    /// For each lane of the operands, a number that is negative just where they are less, or unequal.
    pub(super) fn margin<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        comparison: &Comparison,
    ) -> Modified {
        let &Comparison { relation, left, right, .. } = comparison;
        let difference = match (is(b.program(), left, 0.0), is(b.program(), right, 0.0)) {
            (_, true) => left,
            (true, _) => -right,
            _ => self.floats(b, F::Add, &[left, -right]),
        };
        match relation {
            Relation::Lt | Relation::Ge => difference,
            Relation::Eq | Relation::Ne => -self.absolute(b, difference),
        }
    }

    fn select<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        ty: Numeric,
        condition: Value,
        [then, otherwise]: [Modified; 2],
    ) -> Modified {
        let comparison = self.comparison(b, condition);
        if self.profile.is_pixel() {
            let margin = self.margin(b, &comparison);
            let margin = lanes(b, margin, &comparison.lanes);
            return match comparison.relation {
                Relation::Ge | Relation::Eq => {
                    self.emit(b, PixelOp::Cmp, ty, &[margin, then, otherwise])
                }
                Relation::Lt | Relation::Ne => {
                    self.emit(b, PixelOp::Cmp, ty, &[margin, otherwise, then])
                }
            };
        }
        // Each side has its own weight, since the difference of the two might round.
        let (holds, fails) =
            (operand(b.program(), condition), self.truth(b, comparison.opposite()).into());
        let mut weighted = |b: &mut Builder<To>, weight, side| match is(b.program(), side, 1.0) {
            true => weight,
            false => self.emit(b, F::Mul, ty, &[weight, side]),
        };
        if is(b.program(), otherwise, 0.0) {
            return weighted(b, holds, then);
        }
        let rest = weighted(b, fails, otherwise);
        if is(b.program(), then, 0.0) {
            rest
        } else {
            self.emit(b, F::Mad, ty, &[holds, then, rest])
        }
    }
}

/// `value != 0`. What cannot be negative needs no `abs` for that.
fn against_zero<To: Target>(b: &mut Builder<To>, value: Value) -> Comparison {
    let x = operand(b.program(), value);
    let zero = number(b, 0.0, x);
    match b.numeric_of(value).map(|ty| ty.scalar) {
        Some(Bool | U32) => Comparison::new(b.program(), Relation::Lt, zero, x),
        _ => Comparison::new(b.program(), Relation::Ne, x, zero),
    }
}
