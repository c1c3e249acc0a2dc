//! Differences between two runs that are nobody's fault: those that rounding or the bits of a NaN explain.

use crate::compare::{Comparer, Difference, Observation};
use nanopass::interpret::{Cell, Datum};
use nanopass::{Inst, Program, Span};
use nanoshade_generate::Random;
use nanoshade_ir::run::{Inputs, Outcome, run_meddled};
use nanoshade_ir::{Bitcast, Constant, Literal, Math, Op, Query, Repack, Scalar};
use std::cell::RefCell;

/// How many runs of each program have their floats shaken.
const SHAKES: u64 = 10;

/// Whether a run of `source` has no meaning, or has an instruction with a result that `is_wanted`.
fn stops_or_makes(
    source: &dyn Program,
    inputs: &Inputs,
    is_wanted: fn(&dyn Program, Inst, &Datum) -> bool,
) -> bool {
    let found = std::cell::Cell::new(false);
    let watch = |p: &dyn Program, inst: Inst, datum: &mut Datum| {
        found.set(found.get() || is_wanted(p, inst, datum))
    };
    run_meddled(source, inputs, Some(&watch)).is_err() || found.get()
}

/// Whether a run of `source` has no meaning, or looks at the bits of a NaN. Arithmetic may give any NaN, so
/// that run has many results.
pub fn is_unsettled(source: &dyn Program, inputs: &Inputs) -> bool {
    stops_or_makes(source, inputs, |p, inst, datum| {
        if let Some(&Repack { scalar, value }) = p.op(inst).to()
            && let Some(from) = p.numeric_of(value).map(|from| from.scalar)
        {
            return holds_nan(from, scalar, datum);
        }
        let words: Vec<_> = datum.iter::<u32>().collect();
        let numbers: Vec<_> =
            match (p.op(inst).to::<Bitcast>(), p.op(inst).to::<Math>().map(|math| math.op)) {
                (Some(cast), _) => p
                    .numeric_of(cast.value)
                    .into_iter()
                    .flat_map(|from| Literal::each(from.scalar, datum))
                    .collect(),
                (_, Some(Op::UnpackDouble2x32)) => vec![Literal::read(Scalar::F64, &words)],
                (_, Some(Op::PackHalf2x16)) => [0, 16]
                    .map(|shift| words[0].map(|word| Literal::new(Scalar::F16, word >> shift)))
                    .into(),
                // It is undefined for a NaN or an infinity, and a lowering may define it by the bits.
                (_, Some(Op::Significand)) => return datum.contains(&Cell::Undefined),
                _ => return false,
            };
        numbers.iter().flatten().any(|number| number.number().is_nan())
    })
}

/// Whether lanes of `scalar` have the bits of a `float` that is a NaN.
fn holds_nan(float: Scalar, scalar: Scalar, lanes: &Datum) -> bool {
    let bytes = |bits: u64| bits.to_le_bytes().into_iter().take(scalar.bytes() as usize);
    let bytes: Vec<_> = lanes.iter::<u64>().flat_map(|bits| bytes(bits.unwrap_or(0))).collect();
    bytes.chunks(float.bytes() as usize).any(|bytes| {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        Literal::from_cell(float, bits).number().is_nan()
    })
}

/// Whether a run of `source` makes a value that is undefined, as a division by zero does. Hardware has some
/// number there, so a pass is not to blame if it branches on that.
pub fn makes_undefined_value(source: &dyn Program, inputs: &Inputs) -> bool {
    stops_or_makes(source, inputs, |_, _, datum| datum.contains(&Cell::Undefined))
}

/// Whether a run of `source` makes a denormal `f32`. Hardware may take it for zero, and a quotient by it overflows.
pub fn makes_denormal(source: &dyn Program, inputs: &Inputs) -> bool {
    stops_or_makes(source, inputs, |p, inst, datum| {
        result_scalar(p, inst) == Some(Scalar::F32)
            && datum.iter::<u32>().flatten().any(|bits| f32::from_bits(bits).is_subnormal())
    })
}

fn result_scalar(p: &dyn Program, inst: Inst) -> Option<Scalar> {
    Some(p.column(p.type_of(p.result(inst, 0)?.value()))?.scalar)
}

/// How far each thing that a run shows can move when floats are rounded otherwise.
pub struct Spread {
    moved: Vec<Difference>,
    /// Whether a run can come to have no meaning.
    pub can_stop: bool,
}

impl Spread {
    /// Runs a program some times, with each float that is made at one of `spans` off by up to `tolerance`.
    /// With no spans, every float is. If `loses_nans`, what is not finite may become any number.
    pub fn of(
        program: &dyn Program,
        outcome: &Outcome,
        (inputs, comparer): (&Inputs, &Comparer),
        spans: Option<&[Span]>,
        tolerance: f32,
        loses_nans: bool,
    ) -> Self {
        let mut spread = Self { moved: Vec::new(), can_stop: false };
        for seed in 0..SHAKES {
            let random = RefCell::new(Random(seed));
            let shake = |p: &dyn Program, inst: Inst, datum: &mut Datum| {
                let is_meant = spans.is_none_or(|spans| spans.contains(&p.span(inst)))
                    && p.op(inst).to::<Constant>().is_none();
                let Some(scalar) =
                    result_scalar(p, inst).filter(|scalar| is_meant && scalar.is_float())
                else {
                    return;
                };
                for cell in datum.iter_mut() {
                    let share = f64::from(random.borrow_mut().word() as i32) / f64::from(i32::MAX);
                    *cell = Cell::from(cell.bits().and_then(|bits| {
                        shaken(
                            Literal::from_cell(scalar, bits),
                            share * f64::from(tolerance),
                            loses_nans,
                        )
                    }));
                }
            };
            match run_meddled(program, inputs, Some(&shake)) {
                Ok(other) => spread.moved.extend(comparer.differences(outcome, &other, 0.0)),
                Err(_) => spread.can_stop = true,
            }
        }
        spread
    }

    /// Whether a difference is no larger than rounding makes it.
    pub fn covers(&self, difference: &Difference) -> bool {
        let distance = |of: &Difference| match of.numbers {
            Some((old, Some(new))) if old.scalar().is_float() => {
                Some((old.number() - new.number()).abs())
                    .filter(|far| !far.is_nan())
                    .unwrap_or(f64::INFINITY)
            }
            _ => f64::INFINITY,
        };
        self.moved.iter().any(|moved| match (&moved.at, &difference.at) {
            (Observation::Events(one), Observation::Wire(other, ..)) if one == other => true,
            (Observation::Texels, Observation::Texel(..)) => true,
            (one, other) => one == other && 4.0 * distance(moved) >= distance(difference),
        })
    }
}

fn shaken(literal: Literal, share: f64, loses_nans: bool) -> Option<u64> {
    let number = match literal.number() {
        number if number.is_finite() => number + share * number.abs().max(1.0),
        _ if loses_nans => share.signum(),
        number => number,
    };
    Literal::double(number).convert(literal.scalar()).map(Literal::cell)
}
