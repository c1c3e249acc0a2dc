//! The types of operators.

use super::conversions::common_number;
use crate::internal::*;
use ast::BinaryOp;

/// The types to which two operands are converted.
fn operand_types(family: Family, left: Number, right: Number) -> Option<[Number; 2]> {
    let common = common_number(left, right)?;
    let counted = |scalar: Scalar| common.of(super::conversions::counted(scalar));
    match family {
        Family::Bitwise | Family::Shift if common.scalar.is_float() => None,
        Family::Shift => Some([counted(left.scalar), counted(right.scalar)]),
        Family::Arithmetic | Family::Order | Family::Bitwise => Some([counted(common.scalar); 2]),
        Family::Equality => Some([common.of(common.scalar); 2]),
        Family::Logic => Some([common.of(Bool); 2]),
    }
}

pub fn binary(
    c: &mut Checker,
    operator: BinaryOp,
    mut operands: [Term; 2],
    span: Span,
) -> Option<Checked<Term>> {
    let (op, family) = meaning(operator);
    // The count of a shift says nothing of what is shifted.
    if family != Family::Shift || operands[1].ty.scalar().is_some_and(|count| count.bits() == 64) {
        c.adapt_literals(&mut operands);
    }
    let [left, right] = operands;
    let [one, other] = operand_types(family, left.ty.number()?, right.ty.number()?)?;
    let mut apply = || {
        let is_corner = !one.shape.is_grid()
            || [left, right].iter().any(|side| {
                side.ty.number().is_some_and(|number| number.shape.count() == one.shape.count())
            });
        c.for_fxc(is_corner, span, "neither of these matrices fits in the other")?;
        let (left, mut right) = (c.convert(left, one.into())?, c.convert(right, other.into())?);
        c.allow_division(op, one, right, span)?;
        if op == Op::Rem && one.scalar == F32 && c.is_fxc() {
            return Ok(Term {
                ty: one.into(),
                ..c.float_remainder(one.shape, &[left, right], span)
            });
        }
        if family == Family::Shift {
            let mask = c.b.constant(one.scalar.bits() as i32 - 1);
            let mask = c.reshape(mask, I32.into(), other.into());
            right = c.math(Op::And, &[right, mask]);
        }
        Ok(c.by_component(operator, one, [left, right], span))
    };
    Some(apply())
}
