//! Implicit conversions, and the types of operators.

use crate::internal::*;
use ast::BinaryOp;

impl Checker<'_> {
    /// Whether one scalar becomes another without being asked.
    pub fn promotes(&self, from: Scalar, to: Scalar) -> bool {
        match (from, to) {
            (I32 | U32, F32) => self.has(Feature::ConversionsToFloat),
            (I32 | U32 | F32, F64) => true,
            (I32, U32) => self.has(Feature::ConversionsToUint),
            _ => from == to,
        }
    }

    /// From a float to a double is best, and from an integer to a double is worst.
    pub(super) fn promotion_cost(&self, from: Number, to: Number) -> Option<u32> {
        let cost = match (from.scalar, to.scalar) {
            (F32, F64) => 1,
            (_, F64) => 3,
            _ => 2,
        };
        (from.shape == to.shape && self.promotes(from.scalar, to.scalar)).then_some(cost)
    }

    pub(super) fn operation(
        &mut self,
        operator: BinaryOp,
        [left, right]: [Term; 2],
        span: Span,
    ) -> Option<Checked<Term>> {
        let (op, family) = meaning(operator);
        if family == Family::Equality {
            let ty = self
                .common_type(left.ty, right.ty)
                .filter(|&ty| !self.types.facts(ty).has_objects)?;
            return Some(self.equality(op, ty, left, right, span));
        }
        let (one, other) = (left.ty.number()?, right.ty.number()?);
        if op == Op::Mul && (one.shape.is_matrix() || other.shape.is_matrix()) {
            return Some(self.product(
                self.product_shape(one, other)?,
                (left, one),
                (right, other),
                span,
            ));
        }
        let [one, other] = self.operand_types(op, family, one, other)?;
        let values =
            self.operand(left, one).and_then(|left| Ok([left, self.operand(right, other)?]));
        Some(values.map(|values| self.by_component(operator, one, values, span)))
    }

    /// Converts an operand. Only here does a scalar stand for many.
    fn operand(&mut self, term: Term, to: Number) -> Checked<Value> {
        let value = self.read(term)?;
        Ok(self.reshape(value, term.ty, to.into()))
    }

    fn operand_types(
        &self,
        op: Op,
        family: Family,
        left: Number,
        right: Number,
    ) -> Option<[Number; 2]> {
        let shape = match (left.shape, right.shape) {
            (Shape::Scalar, shape) | (shape, Shape::Scalar) => shape,
            (one, other) => (one == other).then_some(one)?,
        };
        if family == Family::Shift {
            let fits = left.scalar.is_integer() && right.scalar.is_integer() && shape == left.shape;
            return fits.then_some([left, right.shaped(shape)]);
        }
        let scalar = left.scalar.max(right.scalar);
        let fits = match family {
            Family::Logic => scalar == Bool && shape == Shape::Scalar,
            Family::Order => scalar != Bool && shape == Shape::Scalar,
            Family::Arithmetic if op != Op::Rem => scalar != Bool,
            _ => scalar.is_integer(),
        };
        (fits && self.promotes(left.scalar.min(right.scalar), scalar))
            .then_some([Number::new(scalar, shape); 2])
    }

    fn equality(&mut self, op: Op, ty: Type, left: Term, right: Term, span: Span) -> Checked<Term> {
        self.allow_array_value(ty, span)?;
        let (left, right) = (self.convert(left, ty)?, self.convert(right, ty)?);
        if ty.scalar().is_some() {
            return Ok(Term::value(Bool, self.math(op, &[left, right]), span));
        }
        let equal = self.b.emit(Equal { left, right });
        Ok(Term::value(Bool, if op == Op::Eq { equal } else { self.math(Op::Not, &[equal]) }, span))
    }

    fn product_shape(&self, left: Number, right: Number) -> Option<Shape> {
        let (fits, shape) = match (left.shape, right.shape) {
            (Shape::Scalar, shape) | (shape, Shape::Scalar) => (true, shape),
            (Shape::Matrix(inner, rows), Shape::Matrix(columns, depth)) => {
                (inner == depth, Shape::Matrix(columns, rows))
            }
            (Shape::Matrix(columns, rows), vector) => {
                (columns == vector.count(), Shape::Vector(rows))
            }
            (vector, Shape::Matrix(columns, rows)) => {
                (rows == vector.count(), Shape::Vector(columns))
            }
            _ => return None,
        };
        (fits && self.promotes(left.scalar.min(right.scalar), left.scalar.max(right.scalar)))
            .then_some(shape)
    }

    fn product(
        &mut self,
        shape: Shape,
        left: (Term, Number),
        right: (Term, Number),
        span: Span,
    ) -> Checked<Term> {
        let (is_scaled, scalar) =
            (left.1.shape == Shape::Scalar, left.1.scalar.max(right.1.scalar));
        let (left, right) =
            (self.operand(left.0, left.1.of(scalar))?, self.operand(right.0, right.1.of(scalar))?);
        let (left, right) = if is_scaled { (right, left) } else { (left, right) };
        Ok(Term::value(Number::new(scalar, shape), self.b.emit(Product { left, right }), span))
    }
}
