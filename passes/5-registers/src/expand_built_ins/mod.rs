mod floats;
mod formulas;

use crate::internal::*;
use crate::select_float_instructions::is_in_profile;
use crate::select_instructions::{is_in_model_4, is_in_model_5};
use nanopass::{Step, pass};
use nanoshade_ir::formula::{self, Formula, Vectors};

/// Writes out what a machine has no instruction for, in terms of simpler operations.
///
/// ```text
/// normalize(v)    =>    v * inversesqrt(dot(v, v))
/// v[i]            =>    i == 2 ? v.z : i == 1 ? v.y : v.x
/// ```
///
/// An operation that only another machine has, and that has no formula, is left for instruction
/// selection to refuse.
pub fn expand_built_ins(machine: Machine) -> Step<NoDoubles, BasicMath> {
    pass!(ExpandBuiltIns: NoDoubles => BasicMath, ExpandBuiltIns(machine)).inexact(1e-4)
}

/// A family of instructions.
#[derive(Clone, Copy, Debug, Default)]
pub enum Machine {
    /// Those of one of Direct3D 9's profiles.
    Floats(Profile),
    /// Those of shader models 4.0 and 4.1.
    Model4,
    /// Those of shader model 5.
    #[default]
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

#[derive(Default, Pass)]
struct ExpandBuiltIns(Machine);

impl Rule<Math, BasicMath> for ExpandBuiltIns {
    fn lower(&mut self, Math { op, operands }: Math, b: &mut Lowering<Self, BasicMath>) -> Value {
        Code(self.0, b).math(op, &operands)
    }
}

rules! { ExpandBuiltIns => BasicMath:
    ExtractLane => |ExtractLane { vector, lane }, b| {
        let (is_chosen, first) = (is_lane(b, vector, lane), b.extract(vector, 0));
        (1..b.lanes(vector).into()).fold(first, |chosen, at| {
            let [is_chosen, value] = [is_chosen, vector].map(|whole| b.extract(whole, at));
            b.select(is_chosen, value, chosen)
        })
    };
    InsertLane => |InsertLane { vector, lane, value }, b| {
        let (is_chosen, lanes) = (is_lane(b, vector, lane), b.lanes(vector));
        let value = b.splat(value, lanes);
        b.select(is_chosen, value, vector)
    };
    Derivative => |whole, b| {
        if whole.axis != Axis::Width {
            return b.emit(whole);
        }
        let [x, y] = [Axis::X, Axis::Y].map(|axis| {
            let change = b.emit(Derivative { axis, ..whole });
            b.emit(op::Abs(change))
        });
        b.emit(op::Add(x, y))
    };
    Sample => |sample, b| if sample.projective { project(b, sample) } else { b.emit(sample) };
}

/// Formulas as code for a machine.
struct Code<'a>(Machine, &'a mut Builder<BasicMath>);

impl Vectors for Code<'_> {
    fn ty(&self, value: Value) -> Numeric {
        // Only a builder that has failed makes values with no type, and it emits no more.
        self.1.numeric_of(value).unwrap_or(Scalar::F32.times(1))
    }

    fn constant(&mut self, literal: Literal) -> Value {
        self.1.expect_emit(Constant { literal })
    }

    fn math(&mut self, op: Op, operands: &[Value]) -> Value {
        match self.0.formula(op, self.ty(operands[0])) {
            Some(formula) => formula::apply(formula, self, operands),
            None => self.1.expect_emit(Math { op, operands: operands.into() }),
        }
    }

    fn select(&mut self, [condition, then, otherwise]: [Value; 3]) -> Value {
        self.1.select(condition, then, otherwise)
    }

    fn convert(&mut self, scalar: Scalar, value: Value) -> Value {
        if self.ty(value).scalar == scalar {
            value
        } else {
            self.1.expect_emit(Convert { scalar, value })
        }
    }

    fn bitcast(&mut self, scalar: Scalar, value: Value) -> Value {
        if self.ty(value).scalar == scalar {
            value
        } else {
            self.1.expect_emit(Bitcast { scalar, value })
        }
    }

    fn swizzle(&mut self, value: Value, lanes: &[u8]) -> Value {
        self.1.swizzle(value, lanes)
    }

    fn vector(&mut self, parts: &[Value]) -> Value {
        self.1.vector(parts)
    }
}

/// Whether each lane of `vector` is the one that `lane` names.
fn is_lane(b: &mut Builder<BasicMath>, vector: Value, lane: Value) -> Value {
    let (count, is_signed) = (b.lanes(vector), b.numeric_of(lane) == Some(Scalar::I32.times(1)));
    let number =
        |at: u8| if is_signed { b.constant(i32::from(at)) } else { b.constant(u32::from(at)) };
    let numbers: Values = (0..count).map(number).collect();
    let (lanes, numbers) = (b.splat(lane, count), b.vector(&numbers));
    b.emit(op::Eq(lanes, numbers))
}

fn project(b: &mut Builder<BasicMath>, sample: Sample) -> Value {
    let last = b.lanes(sample.coordinate).saturating_sub(1);
    let divisor = b.extract(sample.coordinate, last.into());
    let coordinate = b.swizzle(sample.coordinate, &all_lanes(last));
    let mut divide = |value| {
        let divisor = b.splat(divisor, b.lanes(value));
        b.emit(op::Div(value, divisor))
    };
    let (coordinate, compare) = (divide(coordinate), sample.compare.map(divide));
    b.emit(Sample { coordinate, compare, projective: false, ..sample })
}
