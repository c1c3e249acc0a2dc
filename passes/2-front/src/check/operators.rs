//! Unary and binary operators, and assignments that use them.

use super::convert::common_number;

use crate::internal::*;
use ast::{BinaryOp, UnaryOp};

/// Which operands an operator takes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Arithmetic,
    Bitwise,
    Shift,
    Order,
    Equality,
    Logic,
}

fn meaning(operator: BinaryOp) -> (Op, Family) {
    match operator {
        BinaryOp::LogicalOr => (Op::Or, Family::Logic),
        BinaryOp::LogicalXor => (Op::Xor, Family::Logic),
        BinaryOp::LogicalAnd => (Op::And, Family::Logic),
        BinaryOp::BitOr => (Op::Or, Family::Bitwise),
        BinaryOp::BitXor => (Op::Xor, Family::Bitwise),
        BinaryOp::BitAnd => (Op::And, Family::Bitwise),
        BinaryOp::Equal => (Op::Eq, Family::Equality),
        BinaryOp::NotEqual => (Op::Ne, Family::Equality),
        BinaryOp::Less => (Op::Lt, Family::Order),
        BinaryOp::Greater => (Op::Gt, Family::Order),
        BinaryOp::LessEqual => (Op::Le, Family::Order),
        BinaryOp::GreaterEqual => (Op::Ge, Family::Order),
        BinaryOp::ShiftLeft => (Op::Shl, Family::Shift),
        BinaryOp::ShiftRight => (Op::Shr, Family::Shift),
        BinaryOp::Add => (Op::Add, Family::Arithmetic),
        BinaryOp::Subtract => (Op::Sub, Family::Arithmetic),
        BinaryOp::Multiply => (Op::Mul, Family::Arithmetic),
        BinaryOp::Divide => (Op::Div, Family::Arithmetic),
        BinaryOp::Remainder => (Op::Rem, Family::Arithmetic),
    }
}

/// The types to which HLSL converts two operands.
fn hlsl_operands(family: Family, left: Number, right: Number) -> Option<[Number; 2]> {
    let common = common_number(left, right)?;
    let counted = |scalar: Scalar| common.of(scalar.max(I32));
    match family {
        Family::Bitwise | Family::Shift if common.scalar.is_float() => None,
        Family::Shift => Some([counted(left.scalar), counted(right.scalar)]),
        Family::Arithmetic | Family::Order | Family::Bitwise => Some([counted(common.scalar); 2]),
        Family::Equality => Some([common; 2]),
        Family::Logic => Some([common.of(Bool); 2]),
    }
}

impl Checker<'_> {
    /// An operator whose operands are both evaluated.
    pub fn binary(
        &mut self,
        operator: BinaryOp,
        left: Term,
        right: Term,
        span: Span,
    ) -> Checked<Term> {
        self.b.span = span;
        let (op, family) = meaning(operator);
        if op == Op::Rem || matches!(family, Family::Bitwise | Family::Shift) {
            self.need(Feature::IntegerOperators, span)?;
        }
        if let Some(result) = self.on_untyped(op, [left, right], span) {
            return Ok(result);
        }
        let numbers = left.ty.number().zip(right.ty.number());
        let types = match numbers {
            Some((one, other)) if self.is_hlsl() => hlsl_operands(family, one, other),
            _ if family == Family::Equality && !self.is_hlsl() => {
                match self.common_type(left.ty, right.ty) {
                    Some(ty) if !self.types.facts(ty).has_objects => {
                        return self.equality(op, ty, left, right, span);
                    }
                    _ => None,
                }
            }
            Some((one, other))
                if op == Op::Mul && (one.shape.is_matrix() || other.shape.is_matrix()) =>
            {
                match self.product_shape(one, other) {
                    Some(shape) => return self.product(shape, (left, one), (right, other), span),
                    None => None,
                }
            }
            Some((one, other)) => self.glsl_operands(op, family, one, other),
            None => None,
        };
        let Some([one, other]) = types else {
            return fail!(
                self,
                span,
                "`{operator}` cannot be applied to `{}` and `{}`",
                self.show(left.ty),
                self.show(right.ty)
            );
        };
        let (left, mut right) = (self.operand(left, one)?, self.operand(right, other)?);
        self.allow_division(op, one, right, span)?;
        if op == Op::Rem && one.scalar == F32 && self.is_fxc() {
            return Ok(Term {
                ty: one.into(),
                ..self.float_remainder(one.shape, &[left, right], span)
            });
        }
        if family == Family::Shift && self.is_hlsl() {
            let mask = self.b.constant(31);
            let mask = self.reshape(mask, I32.into(), other.into());
            right = self.math(Op::And, &[right, mask]);
        }
        let result =
            if matches!(family, Family::Order | Family::Equality) { one.of(Bool) } else { one };
        Ok(Term::value(result, self.math(op, &[left, right]), span))
    }

    /// Converts an operand. Here even GLSL lets a scalar stand for many.
    fn operand(&mut self, term: Term, to: Number) -> Checked<Value> {
        if self.is_hlsl() {
            return self.convert(term, to.into());
        }
        let value = self.read(term)?;
        Ok(self.reshape(value, term.ty, to.into()))
    }

    fn glsl_operands(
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

    /// The type that two others both convert to.
    pub fn common_type(&self, one: Type, other: Type) -> Option<Type> {
        match (one, other) {
            (Type::Number(one), Type::Number(other)) if self.is_hlsl() => {
                common_number(one, other).map(Type::from)
            }
            _ if self.conversion_cost(other, one).is_some() => Some(one),
            _ => self.conversion_cost(one, other).map(|_| other),
        }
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

    pub(super) fn unary(&mut self, operator: UnaryOp, term: Term, span: Span) -> Checked<Term> {
        self.b.span = span;
        let hlsl = self.is_hlsl();
        let number = term.ty.number().and_then(|number| match operator {
            UnaryOp::Not if hlsl => Some(number.of(Bool)),
            UnaryOp::Not => (term.ty == Bool.into()).then_some(number),
            UnaryOp::BitNot if number.scalar.is_float() => None,
            _ if number.scalar == Bool => hlsl.then_some(number.of(I32)),
            _ => Some(number),
        });
        let Some(number) = number else {
            return fail!(self, span, "`{operator}` cannot be applied to `{}`", self.show(term.ty));
        };
        let (step, postfix) = match operator {
            UnaryOp::PreIncrement => (BinaryOp::Add, false),
            UnaryOp::PreDecrement => (BinaryOp::Subtract, false),
            UnaryOp::PostIncrement => (BinaryOp::Add, true),
            UnaryOp::PostDecrement => (BinaryOp::Subtract, true),
            UnaryOp::Plus if self.is_untyped(term) => return Ok(term),
            UnaryOp::Negate if let Some(result) = self.on_untyped(Op::Neg, [term], span) => {
                return Ok(result);
            }
            UnaryOp::Plus | UnaryOp::Negate | UnaryOp::Not | UnaryOp::BitNot => {
                let value = self.convert(term, number.into())?;
                let result = match operator {
                    UnaryOp::Plus => value,
                    UnaryOp::Negate => self.math(Op::Neg, &[value]),
                    _ => self.negation(value),
                };
                return Ok(Term::value(number, result, span));
            }
        };
        let one = Term::value(number.scalar, self.b.constant(Literal::one(number.scalar)), span);
        self.update(step, term, one, postfix, span)
    }

    /// A compound assignment, `++` or `--`.
    pub(super) fn update(
        &mut self,
        operator: BinaryOp,
        target: Term,
        right: Term,
        postfix: bool,
        span: Span,
    ) -> Checked<Term> {
        self.writable(target)?;
        let (Held::Place(place, Rights { write_only: false, .. }), Type::Number(_)) =
            (target.held, target.ty)
        else {
            let old = self.settled(target)?;
            let new = self.binary(operator, old, right, span)?;
            return self.assign(target, new).map(|new| if postfix { old } else { new });
        };
        let ty = self.lower(target.ty);
        let old = Term::value(target.ty, self.b.open(&[ty])[0], target.span);
        let new =
            self.binary(operator, old, right, span).and_then(|new| self.convert(new, target.ty));
        let change = self.b.close(new.ok().as_slice());
        let value = new.map(|_| self.b.emit(Update { place, postfix, change }))?;
        Ok(Term::value(target.ty, self.marked(value, target.rights()), span))
    }
}
