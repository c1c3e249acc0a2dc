mod formulas;
mod term;

use crate::internal::*;
use nanopass::{Edit, Editor, Step};
use term::Terms;

/// Writes out what a machine has no instruction for, in terms of simpler operations.
///
/// ```text
/// normalize(v)    =>    v * inversesqrt(dot(v, v))
/// v[i]            =>    i == 2 ? v.z : i == 1 ? v.y : v.x
/// ```
///
/// It stays in its IR, so that the optimiser can go over what it writes. `is_native` says what the
/// machine has. What is neither native nor has a formula is left for instruction selection to refuse.
pub fn expand_built_ins<I>(is_native: fn(Op, Scalar) -> bool) -> Step<I, I>
where
    I: Core + Has<Derivative> + Has<Sample>,
{
    Step::new("expand_built_ins", move |module| Editor::run(module, &mut Expander(is_native)))
        .inexact(1e-4)
}

struct Expander(fn(Op, Scalar) -> bool);

impl<I: Core + Has<Derivative> + Has<Sample>> Edit<I> for Expander {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let op = e.op(inst);
        if let Some(Math { op, operands }) = op.to().cloned()
            && let Some(ty) = e.numeric_of(operands[0]).filter(|ty| ty.scalar.words() == 1)
            && (!self.0(op, ty.scalar) || op == Op::Dot && ty.lanes == 1)
            && let Some(formula) = formulas::find(op, ty)
        {
            e.rebuild(self, inst, |b| Terms::compute(b, &operands, formula));
        } else if let Some(&ExtractLane { vector, lane }) = op.to() {
            e.rebuild(self, inst, |b| extract_lane(b, vector, lane));
        } else if let Some(&InsertLane { vector, lane, value }) = op.to() {
            e.rebuild(self, inst, |b| {
                let (is_chosen, value) =
                    (is_lane(b, vector, lane), b.splat(value, b.lanes(vector)));
                b.select(is_chosen, value, vector)
            });
        } else if let Some(&Derivative { axis: Axis::Width, value, grain }) = op.to() {
            e.rebuild(self, inst, |b| {
                let sizes = [Axis::X, Axis::Y].map(|axis| {
                    let change = b.emit(Derivative { axis, value, grain });
                    b.math(Op::Abs, &[change])
                });
                b.math(Op::Add, &sizes)
            });
        } else if let Some(sample) = op.to::<Sample>().filter(|sample| sample.projective).cloned() {
            e.rebuild(self, inst, |b| project(b, sample));
        } else {
            e.keep(self, inst);
        }
    }
}

/// Whether each lane of `vector` is the one that `lane` names.
fn is_lane<I: Core>(b: &mut Builder<I>, vector: Value, lane: Value) -> Value {
    let (count, scalar) = (b.lanes(vector), b.numeric_of(lane).map_or(Scalar::U32, |ty| ty.scalar));
    let numbers: Values =
        (0..count.into()).map(|at| b.constant(Literal::new(scalar, at))).collect();
    let operands = [b.splat(lane, count), b.vector(&numbers)];
    b.math(Op::Eq, &operands)
}

fn extract_lane<I: Core>(b: &mut Builder<I>, vector: Value, lane: Value) -> Value {
    let (is_chosen, first) = (is_lane(b, vector, lane), b.extract(vector, 0));
    (1..b.lanes(vector).into()).fold(first, |chosen, at| {
        let [is_chosen, value] = [is_chosen, vector].map(|whole| b.extract(whole, at));
        b.select(is_chosen, value, chosen)
    })
}

fn project<I: Core + Has<Sample>>(b: &mut Builder<I>, sample: Sample) -> Value {
    let last = b.lanes(sample.coordinate) - 1;
    let divisor = b.extract(sample.coordinate, last.into());
    let coordinate = b.swizzle(sample.coordinate, &all_lanes(last));
    let mut divide = |value| {
        let divisor = b.splat(divisor, b.lanes(value));
        b.math(Op::Div, &[value, divisor])
    };
    let (coordinate, compare) = (divide(coordinate), sample.compare.map(divide));
    b.emit(Sample { coordinate, compare, projective: false, ..sample })
}
