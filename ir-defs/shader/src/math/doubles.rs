//! The meaning of the operations on doubles.

use super::functions::{max_number, min_number};
use crate::internal::*;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).reduce(|sum, term| sum + term).unwrap_or(0.0)
}

fn length(a: &[f64]) -> f64 {
    dot(a, a).sqrt()
}

/// `a` times two to the `power`, in steps that no power of two is too small or too large for.
fn scale(a: f64, power: i32) -> f64 {
    let power = power.max(-2200);
    [power / 3, power / 3, power - power / 3 * 2].iter().fold(a, |a, &step| a * 2f64.powi(step))
}

fn exponent(a: f64) -> Option<i32> {
    let lift = if a.is_subnormal() { 64 } else { 0 };
    let stored = (scale(a, lift).to_bits() >> 52 & 0x7ff) as i32;
    a.is_finite().then_some(if a == 0.0 { 0 } else { stored - 1022 - lift })
}

/// One lane of the result, as the number that it is. Each of `x` has all the lanes of an operand.
fn lane(op: Op, x: &[List<f64>], at: usize) -> Option<f64> {
    let [a, b, c] =
        [0, 1, 2].map(|operand| x.get(operand).map_or(0.0, |lanes| lanes[at.min(lanes.len() - 1)]));
    let min = |a: f64, b: f64| if b < a { b } else { a };
    let max = |a: f64, b: f64| if a < b { b } else { a };
    Some(match op {
        Op::Neg => -a,
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div => a / b,
        Op::Mod => a - b * (a / b).floor(),
        Op::Eq => (a == b).into(),
        Op::Ne => (a != b).into(),
        Op::Lt => (a < b).into(),
        Op::Le => (a <= b).into(),
        Op::Gt => (a > b).into(),
        Op::Ge => (a >= b).into(),
        Op::IsNan => a.is_nan().into(),
        Op::IsInf => a.is_infinite().into(),
        Op::Abs => a.abs(),
        Op::Sign => f64::from(a > 0.0) - f64::from(a < 0.0),
        Op::Min => min(a, b),
        Op::Max => max(a, b),
        Op::Clamp => min(max(a, b), c),
        Op::NMin => min_number(a, b),
        Op::NMax => max_number(a, b),
        Op::NClamp => min_number(max_number(a, b), c),
        Op::Floor => a.floor(),
        Op::Ceil => a.ceil(),
        Op::Trunc => a.trunc(),
        Op::Round => a.round_ties_even(),
        Op::Fract => a - a.floor(),
        Op::Mix => a * (1.0 - c) + b * c,
        Op::Step => 1.0 - f64::from(b < a),
        Op::SmoothStep => {
            let t = min(max(0.0, (c - a) / (b - a)), 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        Op::Fma => a.mul_add(b, c),
        Op::Ldexp => (b <= 1024.0).then(|| scale(a, b as i32))?,
        Op::Significand => scale(a, -exponent(a)?),
        Op::Exponent => exponent(a)?.into(),
        Op::Sqrt => a.sqrt(),
        Op::InverseSqrt => a.sqrt().recip(),
        Op::Dot => dot(&x[0], &x[1]),
        Op::Length => length(&x[0]),
        Op::Distance => length(&x[0].iter().zip(&x[1]).map(|(a, b)| a - b).collect::<List<_>>()),
        Op::Normalize => a / length(&x[0]),
        Op::Cross => {
            x[0][(at + 1) % 3] * x[1][(at + 2) % 3] - x[0][(at + 2) % 3] * x[1][(at + 1) % 3]
        }
        Op::FaceForward if dot(&x[2], &x[1]) < 0.0 => a,
        Op::FaceForward => -a,
        Op::Reflect => a - 2.0 * dot(&x[1], &x[0]) * b,
        Op::Refract => {
            let cosine = dot(&x[1], &x[0]);
            let k = 1.0 - c * c * (1.0 - cosine * cosine);
            if k < 0.0 { 0.0 } else { c * a - (c * cosine + k.sqrt()) * b }
        }
        _ => return None,
    })
}

/// The result of `op` for operands that fit, the first of which is doubles of the type `first`.
pub fn eval(op: Op, first: Numeric, operands: &[&Datum]) -> Datum {
    let OpSignature { operands: types, result, .. } = op.signature();
    let literals = |(datum, ty): (&&Datum, &Operand)| {
        Literal::each(ty.given(first).scalar, datum).collect::<List<_>>()
    };
    let literals: Vec<_> = operands.iter().zip(types).map(literals).collect();
    let numbers: Vec<List<_>> = literals
        .iter()
        .map(|lanes| lanes.iter().map(|lane| lane.map_or(0.0, Literal::number)).collect())
        .collect();
    let Numeric { scalar, lanes } = result.given(first);
    let one = |at: usize| {
        let is_defined = |lanes: &List<Option<Literal>>| match op.is_lane_wise() {
            true => lanes[at.min(lanes.len() - 1)].is_some(),
            false => !lanes.contains(&None),
        };
        let number = lane(op, &numbers, at).filter(|_| literals.iter().all(is_defined));
        Literal::words_or_undefined(
            scalar,
            number.and_then(|number| Literal::double(number).convert(scalar)),
        )
    };
    (0..lanes.into()).flat_map(one).collect()
}
