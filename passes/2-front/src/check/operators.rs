//! Unary and binary operators, and assignments that use them.

use crate::internal::*;
use ast::{BinaryOp, UnaryOp};

/// Which operands an operator takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Arithmetic,
    Bitwise,
    Shift,
    Order,
    Equality,
    Logic,
}

pub fn meaning(operator: BinaryOp) -> (Op, Family) {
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
        if let Some(result) = self.overloaded(operator, &[left, right], span) {
            return result;
        }
        let (op, family) = meaning(operator);
        if op == Op::Rem || matches!(family, Family::Bitwise | Family::Shift) {
            self.need(Feature::IntegerOperators, span)?;
        }
        if family != Family::Logic
            && let Some(result) = self.on_untyped(op, [left, right], span)
        {
            return Ok(result);
        }
        let result = self.dialect.binary(self, operator, [left, right], span);
        result.unwrap_or_else(|| {
            fail!(
                self,
                span,
                "`{operator}` cannot be applied to `{}` and `{}`",
                self.show(left.ty),
                self.show(right.ty)
            )
        })
    }

    /// An operator on each component of two values of the type `operands`.
    pub fn by_component(
        &mut self,
        operator: BinaryOp,
        operands: Number,
        values: [Value; 2],
        span: Span,
    ) -> Term {
        let (op, family) = meaning(operator);
        let result = if matches!(family, Family::Order | Family::Equality) {
            operands.of(Bool)
        } else {
            operands
        };
        Term::value(result, self.math(op, &values), span)
    }

    /// The type that two others both convert to.
    pub fn common_type(&self, one: Type, other: Type) -> Option<Type> {
        match (one, other) {
            (Type::Number(one), Type::Number(other))
                if let Some(common) = self.dialect.common_number(one, other) =>
            {
                Some(common.into())
            }
            _ if self.conversion_cost(other, one).is_some() => Some(one),
            _ => self.conversion_cost(one, other).map(|_| other),
        }
    }

    pub(super) fn unary(&mut self, operator: UnaryOp, term: Term, span: Span) -> Checked<Term> {
        self.b.span = span;
        if let Some(result) = self.overloaded(operator, &[term], span) {
            return result;
        }
        if let (Type::Cooperative(_), UnaryOp::Plus | UnaryOp::Negate) = (term.ty, operator) {
            return self.cooperative_sign(operator, term, span);
        }
        let converts = self.policy.converts_any_scalar;
        let number = term.ty.number().and_then(|number| match operator {
            UnaryOp::Not if converts => Some(number.of(Bool)),
            UnaryOp::Not => (term.ty == Bool.into()).then_some(number),
            UnaryOp::BitNot if number.scalar.is_float() => None,
            _ if number.scalar == Bool => converts.then_some(number.of(I32)),
            _ => Some(number.of(number.scalar)),
        });
        let Some(number) = number else {
            return fail!(self, span, "`{operator}` cannot be applied to `{}`", self.show(term.ty));
        };
        self.allow_arithmetic(number.scalar, span)?;
        let (step, postfix) = match operator {
            UnaryOp::PreIncrement => (BinaryOp::Add, false),
            UnaryOp::PreDecrement => (BinaryOp::Subtract, false),
            UnaryOp::PostIncrement => (BinaryOp::Add, true),
            UnaryOp::PostDecrement => (BinaryOp::Subtract, true),
            UnaryOp::Plus if self.is_untyped(term) => return Ok(term),
            UnaryOp::BitNot if let Some(result) = self.on_untyped(Op::Not, [term], span) => {
                return Ok(result);
            }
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
        if let Some(result) = self.overloaded(format_args!("{operator}="), &[target, right], span) {
            return result;
        }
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
        if let (Held::Value(old), true) = (old.held, target.rights().is_relaxed) {
            self.glsl.precisions.note_relaxed(old);
        }
        let plain = target.ty.number().map_or(target.ty, |number| number.of(number.scalar).into());
        let new = self.binary(operator, old, right, span).and_then(|new| self.convert(new, plain));
        let change = self.b.close(new.ok().as_slice());
        let value = new.map(|_| self.b.emit(Update { place, postfix, change }))?;
        Ok(Term::value(target.ty, self.marked(value, target.rights()), span))
    }
}
