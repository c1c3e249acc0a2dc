//! Implicit conversions, and the types of operators.

use crate::internal::*;
use ast::BinaryOp;

impl Checker<'_> {
    /// Whether one scalar becomes another without being asked.
    pub fn promotes(&self, from: Scalar, to: Scalar) -> bool {
        match (from, to) {
            (I32 | U32, F32) => self.has(Feature::ConversionsToFloat),
            (I32, U32) => self.has(Feature::ConversionsToUint) || self.has(Feature::Packing),
            _ if from == to => true,
            (Bool, _) | (_, Bool | Bf16) => false,
            _ if from.is_float() => to.is_float() && to.bits() > from.bits(),
            _ if to.is_float() => to.bits() >= from.bits(),
            _ => to.bits() > from.bits() || to == from.unsigned(),
        }
    }

    /// The scalar in which two others are combined.
    fn common_scalar(&self, one: Scalar, other: Scalar) -> Option<Scalar> {
        let is_half = one == F16 || other == F16;
        [one, other]
            .into_iter()
            .chain(is_half.then_some(F32))
            .find(|&to| self.promotes(one, to) && self.promotes(other, to))
    }

    /// A promotion is best: to an `int`, or to the next wider float. From an integer, a `float` is better than
    /// another float, and a narrower integer is better than one of 64 bits.
    pub(super) fn promotion_cost(&self, from: Number, to: Number) -> Option<u32> {
        let cost = match (from.scalar, to.scalar) {
            (F32, F64) | (F16 | Bf16, F32) | (I8 | U8 | I16 | U16, I32) => 1,
            (_, F64 | F16 | I64 | U64) => 3,
            _ => 2,
        };
        (from.shape == to.shape && self.promotes(from.scalar, to.scalar)).then_some(cost)
    }

    /// Refuses to compute with a scalar that the shader can only store.
    pub fn allow_arithmetic(&mut self, scalar: Scalar, span: Span) -> Checked {
        match scalar {
            I8 | U8 => self.need(Feature::Bytes, span),
            I16 | U16 => self.need(Feature::Shorts, span),
            F16 => self.need(Feature::Halves, span),
            Bf16 => fail!(self, span, "`bfloat16_t` has no arithmetic; convert it to a `float`"),
            _ => Ok(()),
        }
    }

    pub(super) fn operation(
        &mut self,
        operator: BinaryOp,
        [left, right]: [Term; 2],
        span: Span,
    ) -> Option<Checked<Term>> {
        let (op, family) = meaning(operator);
        match (left.ty, right.ty) {
            (Type::Cooperative(_), _) | (_, Type::Cooperative(_)) => {
                return self.cooperative_operation(op, [left, right], span);
            }
            (Type::Reference(_), _) | (_, Type::Reference(_)) if family != Family::Equality => {
                return self.reference_operation(op, [left, right], span);
            }
            _ => {}
        }
        if family == Family::Equality {
            let ty = self.common_type(left.ty, right.ty).filter(|&ty| {
                !self.types.facts(ty).has_objects && !self.types.facts(ty).has_cooperative
            })?;
            return Some(self.equality(op, ty, left, right, span));
        }
        let (one, other) = (left.ty.number()?, right.ty.number()?);
        if op == Op::Mul && (one.shape.is_matrix() || other.shape.is_matrix()) {
            let result = Number::new(
                self.common_scalar(one.scalar, other.scalar)?,
                product_shape(one, other)?,
            );
            return Some(self.product(result, (left, one), (right, other), span));
        }
        let [one, other] = self.operand_types(op, family, one, other)?;
        let values = self
            .allow_arithmetic(one.scalar, span)
            .and_then(|()| self.operand(left, one))
            .and_then(|left| Ok([left, self.operand(right, other)?]));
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
        let scalar = self.common_scalar(left.scalar, right.scalar)?;
        let fits = match family {
            Family::Logic => scalar == Bool && shape == Shape::Scalar,
            Family::Order => scalar != Bool && shape == Shape::Scalar,
            Family::Arithmetic if op != Op::Rem => scalar != Bool,
            _ => scalar.is_integer(),
        };
        fits.then_some([Number::new(scalar, shape); 2])
    }

    fn equality(&mut self, op: Op, ty: Type, left: Term, right: Term, span: Span) -> Checked<Term> {
        self.allow_array_value(ty, span)?;
        self.types
            .innermost(ty)
            .number()
            .map(|number| self.allow_arithmetic(number.scalar, span))
            .transpose()?;
        let (left, right) = (self.convert(left, ty)?, self.convert(right, ty)?);
        if ty.scalar().is_some() {
            return Ok(Term::value(Bool, self.math(op, &[left, right]), span));
        }
        let equal = self.b.emit(Equal { left, right });
        Ok(Term::value(Bool, if op == Op::Eq { equal } else { self.math(Op::Not, &[equal]) }, span))
    }

    fn product(
        &mut self,
        result: Number,
        left: (Term, Number),
        right: (Term, Number),
        span: Span,
    ) -> Checked<Term> {
        let (is_scaled, scalar) = (left.1.shape == Shape::Scalar, result.scalar);
        self.allow_arithmetic(scalar, span)?;
        let (left, right) =
            (self.operand(left.0, left.1.of(scalar))?, self.operand(right.0, right.1.of(scalar))?);
        let (left, right) = if is_scaled { (right, left) } else { (left, right) };
        Ok(Term::value(result, self.b.emit(Product { left, right }), span))
    }
}

fn product_shape(left: Number, right: Number) -> Option<Shape> {
    let (fits, shape) = match (left.shape, right.shape) {
        (Shape::Scalar, shape) | (shape, Shape::Scalar) => (true, shape),
        (Shape::Matrix(inner, rows), Shape::Matrix(columns, depth)) => {
            (inner == depth, Shape::Matrix(columns, rows))
        }
        (Shape::Matrix(columns, rows), vector) => (columns == vector.count(), Shape::Vector(rows)),
        (vector, Shape::Matrix(columns, rows)) => (rows == vector.count(), Shape::Vector(columns)),
        _ => return None,
    };
    fits.then_some(shape)
}
