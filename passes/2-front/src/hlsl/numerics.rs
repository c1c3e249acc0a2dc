//! Results that Direct3D or fxc defines, and Vulkan leaves open or defines in another way. They only
//! apply when a shader model is asked for, since each costs instructions.

use crate::ShaderModel;
use crate::internal::*;
use Takes::Same;
use std::f32::consts::{FRAC_PI_2, PI};

fn with(b: &mut Writer, op: Op, left: Value, right: f32) -> Value {
    let right = floats_like(b, left, right);
    b.math(op, &[left, right])
}

fn from(b: &mut Writer, minuend: f32, value: Value) -> Value {
    let minuend = floats_like(b, value, minuend);
    b.math(Op::Sub, &[minuend, value])
}

/// fxc's approximation, which is formula 4.4.45 of Abramowitz and Stegun.
fn arc_cosine(b: &mut Writer, x: &[Value]) -> Value {
    let (size, highest) = (b.math(Op::Abs, x), floats_like(b, x[0], -0.018_729_3));
    let polynomial =
        [0.074_261, -0.212_114_4, 1.570_728_8].into_iter().fold(highest, |sum, coefficient| {
            let product = b.math(Op::Mul, &[sum, size]);
            with(b, Op::Add, product, coefficient)
        });
    let rest = from(b, 1.0, size);
    let root = b.math(Op::Sqrt, &[rest]);
    let angle = b.math(Op::Mul, &[polynomial, root]);
    let (is_negative, mirrored) = (with(b, Op::Lt, x[0], 0.0), from(b, PI, angle));
    b.select(is_negative, mirrored, angle)
}

/// fxc's remainder of floats. It is zero whenever the quotient rounds to a whole number.
fn remainder(b: &mut Writer, x: &[Value]) -> Value {
    let (quotient, opposite) = (b.math(Op::Div, x), b.math(Op::Neg, &x[1..]));
    let (is_negative, size) = (with(b, Op::Lt, quotient, 0.0), b.math(Op::Abs, &[quotient]));
    let (fraction, divisor) = (b.math(Op::Fract, &[size]), b.select(is_negative, opposite, x[1]));
    b.math(Op::Mul, &[fraction, divisor])
}

/// The intrinsic called `name`, if fxc has its own way to compute it.
pub fn intrinsic(name: &str, model: ShaderModel) -> Option<Row> {
    Some(match name {
        "round" if model < ShaderModel::Sm4_0 => Row::computed(FLOAT, &[Same], |b, x| {
            let shifted = with(b, Op::Add, x[0], 0.5);
            b.math(Op::Floor, &[shifted])
        }),
        "fmod" => Row::computed(FLOAT, &[Same; 2], remainder),
        "acos" => Row::computed(FLOAT, &[Same], arc_cosine),
        "asin" => Row::computed(FLOAT, &[Same], |b, x| {
            let angle = arc_cosine(b, x);
            from(b, FRAC_PI_2, angle)
        }),
        // The sign of a zero does not choose the half plane.
        "atan2" => Row::computed(FLOAT, &[Same; 2], |b, x| {
            let (is_zero, zero) = (with(b, Op::Eq, x[0], 0.0), floats_like(b, x[0], 0.0));
            let y = b.select(is_zero, zero, x[0]);
            b.math(Op::Atan2, &[y, x[1]])
        }),
        _ => return None,
    })
}

impl Checker<'_> {
    /// Converts a scalar or a vector. In Direct3D a float past an integer's range gives the nearest
    /// integer, and a NaN gives zero.
    pub fn convert_lanes(&mut self, scalar: Scalar, value: Value) -> Value {
        let is_float = self.b.numeric_of(value).is_some_and(|of| of.scalar == F32);
        if !(is_float && scalar.is_integer() && self.is_fxc()) || self.is_direct3d_9() {
            return self.b.convert(scalar, value);
        }
        let (least, most) = if scalar == I32 {
            (i32::MIN as f32, Literal::I32(i32::MAX))
        } else {
            (0.0, Literal::U32(u32::MAX))
        };
        if let Some(literal) = self.b.literal(value) {
            let number = literal.number();
            return self.b.constant(if scalar == I32 {
                Literal::I32(number as i32)
            } else {
                Literal::U32(number as u32)
            });
        }
        // `ftoi` and `ftou` do just that.
        if self.is_dxbc() {
            return self.b.convert(scalar, value);
        }
        let (lanes, b) = (self.b.lanes(value), &mut self.b);
        let is_too_large = with(b, Op::Ge, value, most.number() as f32);
        let (is_unordered, zero) = (b.math(Op::IsNan, &[value]), floats_like(b, value, 0.0));
        let (is_special, bounded) =
            (b.math(Op::Or, &[is_too_large, is_unordered]), with(b, Op::Max, value, least));
        let safe = b.select(is_special, zero, bounded);
        let (converted, most) = (b.convert(scalar, safe), b.constants(most, lanes));
        b.select(is_too_large, most, converted)
    }

    /// `left % right`, for floats under a shader model.
    pub fn float_remainder(&mut self, shape: Shape, operands: &[Value], span: Span) -> Term {
        self.by_column(shape, operands, span, |this, x| remainder(&mut this.b, x))
    }

    /// `!value`. fxc turns a comparison round instead, so that with a NaN both it and its negation are false.
    pub fn negation(&mut self, value: Value) -> Value {
        const OPPOSITES: [(Op, Op); 4] =
            [(Op::Lt, Op::Ge), (Op::Ge, Op::Lt), (Op::Gt, Op::Le), (Op::Le, Op::Gt)];
        let is_loose = self.is_fxc() && !self.b.header().precise;
        let comparison = self.b.made_by::<Math>(value).filter(|_| is_loose);
        match comparison.and_then(|math| {
            Some((OPPOSITES.iter().find(|pair| pair.0 == math.op)?.1, math.operands.clone()))
        }) {
            Some((opposite, operands)) => self.b.math(opposite, &operands),
            None => self.math(Op::Not, &[value]),
        }
    }
}
