//! The table of HLSL's intrinsic functions.

use super::{numerics, products, samplers, waves};
use crate::internal::*;
use BuiltInFunction::{Rows, Special, Unsupported};
use Takes::{Just, Lane, Out, Same};
use scalar_sets::{FLOATS, INTEGERS, NUMBERS, SHORT_FLOATS};

/// The functions that are one operation, with the types that the IR gives it.
#[rustfmt::skip]
fn operation(name: &str) -> Option<Op> {
    use Op::*;
    Some(match name {
        "radians" => Radians, "degrees" => Degrees, "sin" => Sin, "cos" => Cos, "tan" => Tan,
        "asin" => Asin, "acos" => Acos, "atan" => Atan, "atan2" => Atan2, "sinh" => Sinh,
        "cosh" => Cosh, "tanh" => Tanh, "pow" => Pow, "exp" => Exp, "log" => Log, "exp2" => Exp2,
        "log2" => Log2, "sqrt" => Sqrt, "rsqrt" => InverseSqrt, "floor" => Floor, "trunc" => Trunc,
        "ceil" => Ceil, "round" => Round, "frac" => Fract, "isnan" => IsNan, "isinf" => IsInf,
         "saturate" => Saturate, "lerp" => Mix,
        "step" => Step, "smoothstep" => SmoothStep, "length" => Length, "distance" => Distance,
        "cross" => Cross, "normalize" => Normalize, "faceforward" => FaceForward,
        "reflect" => Reflect, "refract" => Refract,
        _ => return None,
    })
}

/// The functions that are made of operations.
#[rustfmt::skip]
fn row(name: &str) -> Option<Row> {
    Some(match name {
        "fmod" => Row::op(Op::Rem).of(SHORT_FLOATS),
        "and" => Row::op(Op::And).of(&[Bool]),
        "or" => Row::op(Op::Or).of(&[Bool]),
        "abs" => Row::computed(NUMBERS, &[Same], |b, x| if is_unsigned(b, x[0]) { x[0] } else { b.math(Op::Abs, x) }),
        "min" => Row::computed(NUMBERS, &[Same; 2], |b, x| by_kind(b, [Op::Min, Op::NMin], x)),
        "max" => Row::computed(NUMBERS, &[Same; 2], |b, x| by_kind(b, [Op::Max, Op::NMax], x)),
        "clamp" => Row::computed(NUMBERS, &[Same; 3], |b, x| by_kind(b, [Op::Clamp, Op::NClamp], x)),
        "sign" => Row::computed(NUMBERS, &[Same], |b, x| {
            let sign = if is_unsigned(b, x[0]) { b.convert(Bool, x[0]) } else { b.math(Op::Sign, x) };
            b.convert(I32, sign)
        }),
        "mad" => Row::computed(NUMBERS, &[Same; 3], |b, x| {
            let product = b.math(Op::Mul, &x[..2]);
            b.math(Op::Add, &[product, x[2]])
        }),
        "dot" => Row::computed(NUMBERS, &[Same; 2], products::dot).across_lanes(),
        "rcp" => Row::computed(FLOATS, &[Same], |b, x| {
            let one = floats_like(b, x[0], 1.0);
            b.math(Op::Div, &[one, x[0]])
        }),
        "log10" => Row::computed(SHORT_FLOATS, &[Same], |b, x| {
            let log = b.math(Op::Log2, x);
            with(b, Op::Mul, log, std::f32::consts::LOG10_2)
        }),
        "ldexp" => Row::computed(SHORT_FLOATS, &[Same; 2], |b, x| {
            let scale = b.math(Op::Exp2, &x[1..]);
            b.math(Op::Mul, &[x[0], scale])
        }),
        "isfinite" => Row::computed(SHORT_FLOATS, &[Same], |b, x| {
            let size = b.math(Op::Abs, x);
            with(b, Op::Le, size, if is_of(b, size, F16) { 65504.0 } else { f32::MAX })
        }),
        "modf" => Row::computed(SHORT_FLOATS, &[Same, Out(|b, x| b.math(Op::Trunc, x))], fraction),
        "frexp" => Row::op(Op::Significand).taking(&[Same, Out(|b, x| b.math(Op::Exponent, x))]),
        "sincos" => Row::void(SHORT_FLOATS, &[Same, Out(|b, x| b.math(Op::Sin, x)), Out(|b, x| b.math(Op::Cos, x))]),
        "asfloat" => Row::computed(NUMBER, &[Same], |b, x| b.bitcast(F32, x[0])).keeping_bits(),
        "asint" => Row::computed(NUMBER, &[Same], |b, x| b.bitcast(I32, x[0])).keeping_bits(),
        "asdouble" => Row::computed(&[U32], &[Same; 2], |b, x| each_lane(b, x, |b, lanes| {
            let both = b.vector(lanes);
            b.math(Op::PackDouble2x32, &[both])
        })),
        "fma" => Row::op(Op::Fma).keeping_bits().of(&[F64]),
        "msad4" => Row::computed(&[U32], &[Just(U32, 1), Just(U32, 2), Just(U32, 4)], masked_differences),
        "countbits" => Row::computed(INTEGERS, &[Same], |b, x| unsigned(b, Op::BitCount, x)),
        "firstbitlow" => Row::computed(INTEGERS, &[Same], |b, x| unsigned(b, Op::FindLsb, x)),
        "firstbithigh" => Row::computed(INTEGERS, &[Same], |b, x| unsigned(b, Op::FindMsb, x)),
        "reversebits" => Row::computed(INTEGERS, &[Same], |b, x| reversed(b, x[0])),
        "f32tof16" => Row::computed(FLOAT, &[Same], |b, x| each_lane(b, x, |b, lane| {
            let zero = b.constant(0.0);
            let pair = b.vector(&[lane[0], zero]);
            b.math(Op::PackHalf2x16, &[pair])
        })),
        "f16tof32" => Row::computed(&[U32], &[Same], |b, x| each_lane(b, x, |b, lane| {
            let pair = b.math(Op::UnpackHalf2x16, lane);
            b.extract(pair, 0)
        })),
        "D3DCOLORtoUBYTE4" => Row::computed(FLOAT, &[Just(F32, 4)], |b, x| {
            let swapped = b.swizzle(x[0], &[2, 1, 0, 3]);
            let scaled = with(b, Op::Mul, swapped, 255.001_95);
            b.convert(I32, scaled)
        }),
        "dst" => Row::computed(FLOAT, &[Just(F32, 4); 2], |b, x| {
            let product = b.math(Op::Mul, x);
            let lanes = [b.constant(1.0), b.extract(product, 1), b.extract(x[0], 2), b.extract(x[1], 3)];
            b.vector(&lanes)
        }),
        "lit" => Row::computed(SHORT_FLOATS, &[Lane; 3], lighting),
        _ => return None,
    })
}

pub fn is_of(b: &Writer, value: Value, scalar: Scalar) -> bool {
    b.numeric_of(value).is_some_and(|numeric| numeric.scalar == scalar)
}

/// Applies the first of two operations to integers, and the second to floats.
fn by_kind(b: &mut Writer, [integers, floats]: [Op; 2], x: &[Value]) -> Value {
    let is_float = b.numeric_of(x[0]).is_some_and(|of| of.scalar.is_float());
    folding_math(b, if is_float { floats } else { integers }, x)
}

fn with(b: &mut Writer, op: Op, left: Value, right: f32) -> Value {
    let right = floats_like(b, left, right);
    b.math(op, &[left, right])
}

fn is_unsigned(b: &Writer, value: Value) -> bool {
    b.numeric_of(value).is_some_and(|numeric| numeric.scalar.kind() == ScalarKind::Unsigned)
}

fn unsigned(b: &mut Writer, op: Op, x: &[Value]) -> Value {
    let signed = crate::glsl::on_bits(b, op, x[0]);
    b.convert(U32, signed)
}

/// Vulkan only reverses words, so another size goes by them.
fn reversed(b: &mut Writer, value: Value) -> Value {
    let scalar = b.numeric_of(value).map_or(U32, |of| of.scalar);
    if scalar.bits() == 32 {
        return b.math(Op::BitReverse, &[value]);
    }
    let word = |b: &mut Writer, value| {
        let word = b.convert(U32, value);
        b.math(Op::BitReverse, &[word])
    };
    let low = word(b, value);
    if scalar.bits() == 16 {
        let bits = b.math_with(Op::Shr, low, 16);
        return b.convert(scalar, bits);
    }
    let high = b.math_with(Op::Shr, value, 32);
    let [new_high, new_low] = [low, word(b, high)].map(|word| b.convert(scalar, word));
    let shifted = b.math_with(Op::Shl, new_high, 32);
    b.math(Op::Or, &[shifted, new_low])
}

/// Applies a function of scalars to each lane of some vectors.
pub fn each_lane(
    b: &mut Writer,
    vectors: &[Value],
    apply: impl Fn(&mut Writer, &[Value]) -> Value,
) -> Value {
    let count = b.lanes(vectors[0]).max(1);
    let lane = |index| {
        let lanes: Values = vectors.iter().map(|&vector| b.extract(vector, index)).collect();
        apply(b, &lanes)
    };
    let lanes: Values = (0..count.into()).map(lane).collect();
    b.vector(&lanes)
}

/// The low or the high words of doubles.
fn words(b: &mut Writer, x: &[Value], which: u32) -> Value {
    each_lane(b, x, |b, lane| {
        let both = b.math(Op::UnpackDouble2x32, lane);
        b.extract(both, which)
    })
}

/// `msad4` compares its reference with four words of the source, each of which starts a byte after the last.
fn masked_differences(b: &mut Writer, x: &[Value]) -> Value {
    let [low, high] = [0, 1].map(|lane| b.swizzle(x[1], &[lane; 4]));
    let [counts, factors] = [[0, 8, 16, 24], [0, 1 << 24, 1 << 16, 1u32 << 8]].map(|numbers| {
        let lanes = numbers.map(|number| b.constant(number));
        b.vector(&lanes)
    });
    let halves = [b.math(Op::Shr, &[low, counts]), b.math(Op::Mul, &[high, factors])];
    let (reference, source) = (b.splat(x[0], 4), b.math(Op::Add, &halves));
    b.emit(MaskedDifferences { reference, source, sums: x[2] })
}

/// fxc has `noise` only for texture shaders, so it is an error if the entry point reaches it.
fn noise(c: &mut Checker, site: &mut Site) -> Checked<Term> {
    let term = c.next_argument(site)?;
    if term.ty.number().is_none_or(|number| number.shape.is_matrix()) {
        return c.inapplicable(site, term);
    }
    c.defer(site.span, "only a texture shader has `noise`".into());
    Ok(c.undefined(F32.into(), site.span))
}

fn lighting(b: &mut Writer, x: &[Value]) -> Value {
    let (zero, one) = (floats_like(b, x[0], 0.0), floats_like(b, x[0], 1.0));
    let (diffuse, least, power) =
        (b.math(Op::NMax, &[x[0], zero]), b.math(Op::Min, &x[..2]), b.math(Op::Pow, &x[1..]));
    let is_dark = b.math(Op::Lt, &[least, zero]);
    let specular = b.select(is_dark, zero, power);
    b.vector(&[one, diffuse, specular, one])
}

const GROUP: Barrier =
    Barrier { wait: false, device: false, shared: true, buffers: false, images: false };
const DEVICE: Barrier =
    Barrier { wait: false, device: true, shared: false, buffers: true, images: true };
const ALL: Barrier = Barrier { shared: true, ..DEVICE };

/// The intrinsic called `name`.
#[rustfmt::skip]
pub fn intrinsic(name: &str, model: Option<crate::ShaderModel>) -> Option<BuiltInFunction> {
    let own = model.and_then(|model| numerics::intrinsic(name, model));
    if let Some(row) = own.or_else(|| operation(name).map(Row::op)).or_else(|| row(name)) {
        return Some(Rows(vec![row]));
    }
    if model.is_none() && let Some(function) = of_model_6(name) {
        return Some(function);
    }
    Some(match name {
        "mul" => Special(0, products::mul),
        "transpose" | "determinant" => Special(0, |c, s| c.matrix_function(s)),
        "any" => Special(0, |c, s| reduce(c, s, Op::Any)),
        "all" => Special(0, |c, s| reduce(c, s, Op::All)),
        "select" => Special(0, |c, s| {
            let (condition, then, otherwise) = (c.next_argument(s)?, c.next_argument(s)?, c.next_argument(s)?);
            c.select(condition, then, otherwise, s.span)
        }),
        "clip" => Special(0, clip),
        "noise" => Special(0, noise),
        "asuint" => Rows(vec![
            Row::computed(NUMBER, &[Same], |b, x| b.bitcast(U32, x[0])).keeping_bits(),
            Row::void(&[F64], &[Same, Out(|b, x| words(b, x, 0)), Out(|b, x| words(b, x, 1))]),
        ]),
        _ if samplers::is_function(name) => Special(0, samplers::sample),
        _ if waves::is_function(name) => Special(0, waves::call),
        _ if super::evaluate::is_function(name) => Special(1, super::evaluate::call),
        "NonUniformResourceIndex" => Special(0, |c, s| c.non_uniform(s)),
        "CheckAccessFullyMapped" => Special(0, |c, s| {
            let operands = [c.argument(s, I32)?].into();
            let results = c.b.emit(DriverCall { op: DriverOp::AreResident, operands, payload: None });
            Ok(c.answer_term(results, s.span))
        }),
        "GetRenderTargetSampleCount" => Special(0, |c, s| {
            let count = c.target_samples(s)?;
            Ok(Term::value(Number::new(U32, Shape::Vector(1)), count, s.span))
        }),
        "GetRenderTargetSamplePosition" => Special(0, |c, s| {
            let (count, index) = (c.target_samples(s)?, c.argument(s, U32)?);
            c.sample_position(count, index, s.span)
        }),

        "ddx" => Special(0, |c, s| c.derivative(s, Axis::X, None)),
        "ddy" => Special(0, |c, s| c.derivative(s, Axis::Y, None)),
        "fwidth" => Special(0, |c, s| c.derivative(s, Axis::Width, None)),
        "ddx_fine" => Special(0, |c, s| c.derivative(s, Axis::X, Some(Grain::Fine))),
        "ddy_fine" => Special(0, |c, s| c.derivative(s, Axis::Y, Some(Grain::Fine))),
        "ddx_coarse" => Special(0, |c, s| c.derivative(s, Axis::X, Some(Grain::Coarse))),
        "ddy_coarse" => Special(0, |c, s| c.derivative(s, Axis::Y, Some(Grain::Coarse))),

        "GroupMemoryBarrier" => Special(0, |c, s| c.barrier(s, GROUP)),
        "DeviceMemoryBarrier" => Special(0, |c, s| c.barrier(s, DEVICE)),
        "AllMemoryBarrier" => Special(0, |c, s| c.barrier(s, ALL)),
        "GroupMemoryBarrierWithGroupSync" => Special(0, |c, s| c.barrier(s, Barrier { wait: true, ..GROUP })),
        "DeviceMemoryBarrierWithGroupSync" => Special(0, |c, s| c.barrier(s, Barrier { wait: true, ..DEVICE })),
        "AllMemoryBarrierWithGroupSync" => Special(0, |c, s| c.barrier(s, Barrier { wait: true, ..ALL })),

        "InterlockedAdd" | "InterlockedAnd" | "InterlockedOr" | "InterlockedXor" | "InterlockedMin"
        | "InterlockedMax" | "InterlockedExchange" => Special(0b101, interlocked),
        "InterlockedCompareExchange" | "InterlockedCompareStore" => Special(0b1001, interlocked),

        _ if UNSUPPORTED.iter().any(|stem| name.starts_with(stem)) => Unsupported,
        _ => return None,
    })
}

/// The intrinsic called `name`, if fxc lacks it.
#[rustfmt::skip]
fn of_model_6(name: &str) -> Option<BuiltInFunction> {
    Some(match name {
        "SetMeshOutputCounts" | "DispatchMesh" => Special(1 << 3, |c, s| c.mesh_call(s)),
        "printf" => BuiltInFunction::Written(|c, arguments, span| c.print(arguments, span)),
        "IsHelperLane" => Special(0, |c, s| {
            if c.stage != Stage::Fragment {
                return Ok(c.literal_term(false.into(), s.span));
            }
            let results = c.b.emit(DriverCall { op: DriverOp::IsHelper, operands: Box::default(), payload: None });
            Ok(c.answer_term(results, s.span))
        }),
        "Barrier" => Special(0, flagged_barrier),
        _ => return super::sized::row(name).map(Into::into).or_else(|| super::rays::intrinsic(name)).or_else(|| super::vulkan::intrinsic(name)),
    })
}

/// `Barrier(memory, semantics)`, where the memory is flags or one writable view.
fn flagged_barrier(c: &mut Checker, site: &mut Site) -> Checked<Term> {
    let memory = match site.peek().is_some_and(|view| view.ty.is_object()) {
        true => c.next_argument(site).map(|_| 1)?,
        false => c.count_argument(site, "the kinds of memory")?,
    };
    let semantics = c.count_argument(site, "the semantics")?;
    let (views, shared) = (memory & 1 != 0, memory & 2 != 0 && c.stage.has_workgroups());
    let barrier = Barrier {
        wait: semantics & 1 != 0,
        device: views && semantics & 4 != 0,
        shared,
        buffers: views,
        images: views,
    };
    match barrier {
        Barrier { wait: false, shared: false, buffers: false, .. } => Ok(Term::void(site.span)),
        barrier => c.barrier(site, barrier),
    }
}

/// How the names of the intrinsics that this compiler lacks begin.
#[rustfmt::skip]
const UNSUPPORTED: &[&str] = &[
    "InterlockedCompareStoreFloat", "InterlockedCompareExchangeFloat", "DebugBreak", "GetAttributeAtVertex",
    "abort", "AddUint64", "printf", "errorf", "Process2D", "ProcessIso", "ProcessQuad", "ProcessTri",
];

/// `any` or `all` of the components of a term.
fn quantify(c: &mut Checker, term: Term, op: Op) -> Checked<Value> {
    let number =
        term.ty.number().map_or(Number::new(Bool, Shape::Scalar), |number| number.of(Bool));
    let mut value = c.convert(term, number.into())?;
    if let Shape::Matrix(rows @ 2.., 2..) = number.shape {
        let row = |index| {
            let row = c.b.extract(value, index);
            c.b.math(op, &[row])
        };
        let rows: Values = (0..rows.into()).map(row).collect();
        value = c.b.vector(&rows);
    }
    Ok(if number.shape.count() == 1 { value } else { c.b.math(op, &[value]) })
}

fn reduce(c: &mut Checker, site: &mut Site, op: Op) -> Checked<Term> {
    let term = c.next_argument(site)?;
    Ok(Term::value(Bool, quantify(c, term, op)?, site.span))
}

fn clip(c: &mut Checker, site: &mut Site) -> Checked<Term> {
    let (term, zero) = (c.next_argument(site)?, c.untyped_float(0.0, 0.0, site.span));
    let negative = c.binary(ast::BinaryOp::Less, term, zero, site.span)?;
    let condition = quantify(c, negative, Op::Any)?;
    if c.is_in_stage(&[Stage::Fragment], site.name, site.span)? {
        let discard = c.b.nested(|b| b.emit(Discard));
        c.b.when(condition, discard);
    }
    Ok(Term::void(site.span))
}

fn interlocked(c: &mut Checker, site: &mut Site) -> Checked<Term> {
    let target = c.next_argument(site)?;
    c.interlocked(site, target, None)
}
