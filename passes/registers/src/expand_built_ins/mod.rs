mod floats;
mod formulas;
mod term;

use crate::internal::*;
use crate::select_float_instructions::is_in_profile;
use crate::select_instructions::{is_in_model_4, is_in_model_5};
use nanopass::{Edit, Editor, Step};
use term::{Formula, Terms};

/// Writes out what a machine has no instruction for, in terms of simpler operations.
///
/// ```text
/// normalize(v)    =>    v * inversesqrt(dot(v, v))
/// v[i]            =>    i == 2 ? v.z : i == 1 ? v.y : v.x
/// ```
///
/// It stays in its IR, so that the optimiser can go over what it writes. What is neither
/// native nor has a formula is left for instruction selection to refuse.
pub fn expand_built_ins<I>(machine: Machine) -> Step<I, I>
where
    I: Core + Has<Derivative> + Has<Sample>,
{
    Step::new("expand_built_ins", move |module| Editor::run(module, &mut Expander(machine)))
        .inexact(1e-4)
}

/// A family of instructions.
#[derive(Clone, Copy, Debug)]
pub enum Machine {
    /// Those of one of Direct3D 9's profiles.
    Floats(Profile),
    /// Those of shader models 4.0 and 4.1.
    Model4,
    /// Those of shader model 5.
    Model5,
}

impl Machine {
    /// The formula of an operation, if the machine needs one.
    fn formula(self, op: Op, ty: Numeric) -> Option<Formula> {
        let (is_native, formula) = match self {
            Machine::Floats(profile) => (is_in_profile(profile, op, ty), floats::find(op, ty)),
            Machine::Model4 => (is_in_model_4(op, ty.scalar), formulas::find(op, ty)),
            Machine::Model5 => (is_in_model_5(op, ty.scalar), formulas::find(op, ty)),
        };
        formula.filter(|_| !is_native || op == Op::Dot && ty.lanes == 1)
    }
}

struct Expander(Machine);

impl<I: Core + Has<Derivative> + Has<Sample>> Edit<I> for Expander {
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>) {
        let op = e.op(inst);
        if let Some(Math { op, operands }) = op.to().cloned()
            && let Some(ty) = e.numeric_of(operands[0]).filter(|ty| ty.scalar.words() == 1)
            && let Some(formula) = self.0.formula(op, ty)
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
