//! The instructions for each operation.

use super::code::{is, lanes, number, numbers, operand};
use super::{SelectFloatInstructions, Target};
use crate::internal::*;
use crate::name_operands::immediate;
use FloatOp as F;
use Scalar::{Bool, F32, U32};
use std::f32::consts::{PI, TAU};

/// Whether [`SelectFloatInstructions`] takes an operation on this type as it is.
#[rustfmt::skip]
pub fn is_in_profile(profile: Profile, op: Op, ty: Numeric) -> bool {
    use Op::*;
    match op {
        Neg | Abs | Add | Sub | Mul | Fma | Min | Max | NMin | NMax | Eq | Ne | Lt | Le | Gt | Ge
        | Fract | Floor | Ceil | Trunc | Sqrt | InverseSqrt | Exp2 | Log2 | Pow | Sin | Cos | Dot => true,
        Not | And | Or | Xor => ty.scalar == Bool,
        Div => ty.scalar == F32,
        Saturate => !profile.is_vs_2(),
        Normalize => ty.lanes == 3,
        _ => false,
    }
}

impl<To: Target> Rule<Math, To> for SelectFloatInstructions {
    fn lower(&mut self, Math { op, operands }: Math, b: &mut Lowering<Self, To>) -> Value {
        let (first, ty) = (b.numeric_of(operands[0]), b.numeric(b.result_types()[0]));
        let is_native = first.is_some_and(|first| is_in_profile(self.profile, op, first));
        let result = match ty.filter(|_| is_native) {
            Some(ty) if op == Op::Saturate => Some(self.saturate(b, ty, operands[0])),
            Some(ty) if ty.scalar == Bool => self.logic(b, op, &operands),
            Some(ty) => {
                let operands: List<_> =
                    operands.iter().map(|&value| operand(b.program(), value)).collect();
                self.arithmetic(b, op, ty, &operands).map(|result| self.value(b, ty.scalar, result))
            }
            None => None,
        };
        self.whole.extend(result.filter(|_| matches!(op, Op::Floor | Op::Ceil | Op::Trunc)));
        result.unwrap_or_else(|| {
            let name = nanopass::Keyword::keyword(&op);
            b.refuse(format!("`{name}` works on bits, which needs shader model 4"))
        })
    }
}

impl<To: Target> Rule<Convert, To> for SelectFloatInstructions {
    fn lower(&mut self, Convert { scalar, value }: Convert, b: &mut Lowering<Self, To>) -> Value {
        let (from, has_fraction) = (operand(b.program(), value), !self.whole.contains(&value));
        let result = match (b.numeric_of(value).map(|ty| ty.scalar), scalar) {
            (_, Bool) => return self.is_not_zero(b, value),
            (Some(F32), U32) if has_fraction => self.floor(b, from),
            (Some(F32), _) if has_fraction => self.truncate(b, from),
            _ => from,
        };
        let converted = self.value(b, scalar, result);
        self.whole.insert(converted);
        converted
    }
}

impl SelectFloatInstructions {
    fn arithmetic<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        op: Op,
        ty: Numeric,
        x: &[Modified],
    ) -> Option<Modified> {
        Some(match op {
            Op::Neg => -x[0],
            Op::Abs => self.absolute(b, x[0]),
            Op::Add => self.emit(b, F::Add, ty, x),
            Op::Sub => self.emit(b, F::Add, ty, &[x[0], -x[1]]),
            Op::Mul => self.emit(b, F::Mul, ty, x),
            Op::Fma => self.emit(b, F::Mad, ty, x),
            Op::Min | Op::NMin => self.emit(b, F::Min, ty, x),
            Op::Max | Op::NMax => self.emit(b, F::Max, ty, x),
            Op::Fract => self.emit(b, F::Frc, ty, x),
            Op::Normalize => self.emit(b, F::Nrm, ty, x),
            Op::Floor => self.floor(b, x[0]),
            Op::Ceil => -self.floor(b, -x[0]),
            Op::Trunc => self.truncate(b, x[0]),
            Op::Div => self.divide(b, x[0], x[1]),
            Op::Dot => self.dot(b, x[0], x[1]),
            Op::Pow => self.power(b, x[0], x[1]),
            Op::InverseSqrt => self.scalars(b, F::Rsq, x[0]),
            Op::Exp2 => self.scalars(b, F::Exp, x[0]),
            Op::Log2 => self.scalars(b, F::Log, x[0]),
            Op::Sqrt => self.each_lane(b, x[0], |this, b, lane| {
                let inverse = this.floats(b, F::Rsq, &[lane]);
                this.floats(b, F::Rcp, &[inverse])
            }),
            Op::Sin | Op::Cos => self.sine_or_cosine(b, x[0], u8::from(op == Op::Sin)),
            _ => return None,
        })
    }

    fn floor<To: Target>(&mut self, b: &mut Builder<To>, x: Modified) -> Modified {
        let fraction = self.floats(b, F::Frc, &[x]);
        self.floats(b, F::Add, &[x, -fraction])
    }

    fn truncate<To: Target>(&mut self, b: &mut Builder<To>, x: Modified) -> Modified {
        let size = self.absolute(b, x);
        let whole = self.floor(b, size);
        if self.profile.is_pixel() {
            return self.floats(b, PixelOp::Cmp, &[x, whole, -whole]);
        }
        let is_negative = self.floats(b, VertexOp::Slt, &[x, -x]);
        let twice = self.floats(b, F::Add, &[whole, whole]);
        self.floats(b, F::Mad, &[is_negative, -twice, whole])
    }

    fn divide<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        x: Modified,
        divisor: Modified,
    ) -> Modified {
        let inverses = numbers(b.program(), divisor)
            .filter(|all| all.iter().all(|one| one.recip().is_finite()));
        let inverse = match inverses {
            Some(all) => b
                .emit(Immediate { lanes: all.iter().map(|one| one.recip().into()).collect() })
                .into(),
            None => self.scalars(b, F::Rcp, divisor),
        };
        if is(b.program(), x, 1.0) { inverse } else { self.floats(b, F::Mul, &[x, inverse]) }
    }

    fn dot<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        left: Modified,
        right: Modified,
    ) -> Modified {
        let float = F32.times(1);
        match b.lanes(left.value) {
            4 => self.emit(b, F::Dp4, float, &[left, right]),
            3 => self.emit(b, F::Dp3, float, &[left, right]),
            _ if self.profile.is_pixel() => {
                let zero = immediate(b, 0.0, 1).into();
                self.emit(b, PixelOp::Dp2add, float, &[left, right, zero])
            }
            _ => {
                let products = self.floats(b, F::Mul, &[left, right]);
                let terms = [0, 1].map(|lane| lanes(b, products, &[lane]));
                self.floats(b, F::Add, &terms)
            }
        }
    }

    /// `pow` takes three slots, so several lanes share one multiplication instead.
    fn power<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        base: Modified,
        power: Modified,
    ) -> Modified {
        let is_splat = |of: Modified| {
            lanes_of(b.program(), of.value).windows(2).all(|pair| pair[0] == pair[1])
        };
        if is_splat(base) && is_splat(power) {
            let power = lanes(b, power, &[0]);
            return self.each_lane(b, base, |this, b, base| this.floats(b, F::Pow, &[base, power]));
        }
        let logarithm = self.scalars(b, F::Log, base);
        let product = self.floats(b, F::Mul, &[logarithm, power]);
        self.scalars(b, F::Exp, product)
    }

    /// `sincos` needs an angle from -π to π.
    fn sine_or_cosine<To: Target>(
        &mut self,
        b: &mut Builder<To>,
        angle: Modified,
        lane: u8,
    ) -> Modified {
        let [per_turn, half, turn, start] =
            [TAU.recip(), 0.5, TAU, -PI].map(|of| number(b, of, angle));
        let turns = self.floats(b, F::Mad, &[angle, per_turn, half]);
        let fraction = self.floats(b, F::Frc, &[turns]);
        let reduced = self.floats(b, F::Mad, &[fraction, turn, start]);
        self.each_lane(b, reduced, |this, b, angle| {
            let both = this.emit(b, F::Sincos, F32.times(3), &[angle]);
            lanes(b, both, &[lane])
        })
    }

    /// The instruction that makes a value clamps it too, if nothing else needs that value.
    fn saturate<To: Target>(
        &mut self,
        b: &mut Lowering<Self, To>,
        ty: Numeric,
        value: Value,
    ) -> Value {
        let is_only_use = is_only_use(self.uses.as_ref(), b);
        match (b.made_by::<FloatAlu>(value).cloned(), b.made_by::<PixelAlu>(value).cloned()) {
            (Some(made), _) if is_only_use && made.op != F::Frc => {
                b.emit(FloatAlu { saturate: true, ..made })
            }
            (_, Some(made)) if is_only_use => b.emit(PixelAlu { saturate: true, ..made }),
            _ => {
                let (operands, ty) =
                    (List::from_slice(&[operand(b.program(), value)]), b.expect_emit(ty));
                b.emit(FloatAlu { op: F::Mov, ty, operands, saturate: true })
            }
        }
    }
}
