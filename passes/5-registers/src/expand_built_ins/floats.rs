//! The formulas of Direct3D 9, which has no bits to work on.

use nanoshade_ir::Op::{self, *};
use nanoshade_ir::formula::{Formula, Term};
use nanoshade_ir::{Numeric, Scalar::*};

/// The formula of an operation whose first operand has the type `ty`.
pub fn find(op: Op, ty: Numeric) -> Option<Formula> {
    Some(match (op, ty.scalar) {
        // A reciprocal is rounded, so half a unit keeps an exact quotient from falling short.
        (Div, U32) => |[a, b, ..]| ((a.to(F32) + 0.5) / b.to(F32)).to(U32),
        (Div, I32) => |[a, b, ..]| {
            let a = a.to(F32);
            ((a + a.number(0.5).unless(a.by(Lt, 0.0), -0.5)) / b.to(F32)).to(I32)
        },
        (Rem, I32 | U32) => |[a, b, ..]| a - b * (a / b),
        (Saturate, _) => |[a, ..]| a.by(NMax, 0.0).by(NMin, 1.0),
        (Round, _) => |[a, ..]| {
            let (below, fraction) = (a.apply(Floor), a.apply(Fract));
            let is_odd = (below * 0.5).apply(Fract).by(Gt, 0.25);
            below + (fraction.by(Gt, 0.5) | fraction.by(Ge, 0.5) & is_odd).to(F32)
        },
        (IsInf, _) => |[a, ..]| a.apply(Abs).by(Gt, f64::from(f32::MAX)),
        (Ldexp, _) => |[a, power, ..]| a * power.to(F32).apply(Exp2),
        (Significand, _) => |[a, ..]| a * (-exponent(a)).apply(Exp2),
        (Exponent, _) => |[a, ..]| exponent(a).to(I32),
        _ => return super::formulas::find(op, ty),
    })
}

fn exponent<'a, 'b>(a: Term<'a, 'b>) -> Term<'a, 'b> {
    (a.apply(Abs).apply(Log2).apply(Floor) + 1.0).unless(a.by(Eq, 0.0), 0.0)
}
