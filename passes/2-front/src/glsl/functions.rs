//! The table of GLSL's built-in functions.

use super::textures::Lookup;
use super::{driver, sized, subgroups, vendors};
use crate::internal::*;

use BuiltInFunction::{Rows, Special, Written};
use Takes::{Either, Like, Out, Same};
use scalar_sets::{FLOATS, INTEGERS, LOGICAL, NUMBERS, SCALARS};

/// The functions that are one operation, with the types that the IR gives it.
#[rustfmt::skip]
fn operation(name: &str) -> Option<Op> {
    use Op::*;
    Some(match name {
        "radians" => Radians, "degrees" => Degrees, "sin" => Sin, "cos" => Cos, "tan" => Tan,
        "asin" => Asin, "acos" => Acos, "sinh" => Sinh, "cosh" => Cosh, "tanh" => Tanh,
        "asinh" => Asinh, "acosh" => Acosh, "atanh" => Atanh, "pow" => Pow, "exp" => Exp,
        "log" => Log, "exp2" => Exp2, "log2" => Log2, "sqrt" => Sqrt, "inversesqrt" => InverseSqrt,
        "abs" => Abs, "sign" => Sign, "floor" => Floor, "trunc" => Trunc, "ceil" => Ceil,
        "round" | "roundEven" => Round, "fract" => Fract, "isnan" => IsNan, "isinf" => IsInf,
        "fma" => Fma, "ldexp" => Ldexp, "length" => Length, "distance" => Distance, "dot" => Dot,
        "cross" => Cross, "normalize" => Normalize, "faceforward" => FaceForward,
        "reflect" => Reflect, "refract" => Refract,  "bitfieldReverse" => BitReverse, "bitfieldExtract" => BitfieldExtract,
        "bitfieldInsert" => BitfieldInsert,
        "packDouble2x32" => PackDouble2x32, "unpackDouble2x32" => UnpackDouble2x32,
        "packHalf2x16" => PackHalf2x16, "unpackHalf2x16" => UnpackHalf2x16,
        "packUnorm2x16" => PackUnorm2x16, "unpackUnorm2x16" => UnpackUnorm2x16,
        "packSnorm2x16" => PackSnorm2x16, "unpackSnorm2x16" => UnpackSnorm2x16,
        "packUnorm4x8" => PackUnorm4x8, "unpackUnorm4x8" => UnpackUnorm4x8,
        "packSnorm4x8" => PackSnorm4x8, "unpackSnorm4x8" => UnpackSnorm4x8,
        _ => return None,
    })
}

/// The functions that are overloaded on scalars and vectors in some other way.
#[rustfmt::skip]
fn row(name: &str) -> Option<Row> {
    const PRODUCT: &[Takes] = &[Same, Same, Out(|b, x| b.math(Op::MulHigh, x)), Out(|b, x| b.math(Op::Mul, x))];
    Some(match name {
        "mod" => Row::op(Op::Mod).taking(&[Same, Either]),
        "min" => Row::op(Op::Min).taking(&[Same, Either]),
        "max" => Row::op(Op::Max).taking(&[Same, Either]),
        "clamp" => Row::op(Op::Clamp).taking(&[Same, Either, Either]),
        "step" => Row::op(Op::Step).taking(&[Either, Same]),
        "smoothstep" => Row::op(Op::SmoothStep).taking(&[Either, Either, Same]),
        "lessThan" => Row::op(Op::Lt).on_vectors(),
        "lessThanEqual" => Row::op(Op::Le).on_vectors(),
        "greaterThan" => Row::op(Op::Gt).on_vectors(),
        "greaterThanEqual" => Row::op(Op::Ge).on_vectors(),
        "equal" => Row::op(Op::Eq).on_vectors(),
        "notEqual" => Row::op(Op::Ne).on_vectors(),
        "any" => Row::op(Op::Any).on_vectors(),
        "all" => Row::op(Op::All).on_vectors(),
        "not" => Row::op(Op::Not).of(&[Bool]).on_vectors(),
        "bitCount" => Row::computed(INTEGERS, &[Same], |b, x| sized::on_bits(b, Op::BitCount, x[0])),
        "findLSB" => Row::computed(INTEGERS, &[Same], |b, x| sized::on_bits(b, Op::FindLsb, x[0])),
        "findMSB" => Row::computed(INTEGERS, &[Same], |b, x| sized::on_bits(b, Op::FindMsb, x[0])),
        "min3" => Row::computed(NUMBERS, &[Same; 3], |b, x| of_three(b, [Op::Min; 2], x)),
        "max3" => Row::computed(NUMBERS, &[Same; 3], |b, x| of_three(b, [Op::Max; 2], x)),
        "mid3" => Row::computed(NUMBERS, &[Same; 3], median),
        // These only say what is likely.
        "expectEXT" => Row::computed(SCALARS, &[Same, Same], |_, x| x[0]),
        "assumeEXT" => Row::void(&[Bool], &[Takes::Lane]),
        "floatBitsToInt" => Row::computed(FLOAT, &[Same], |b, x| b.bitcast(I32, x[0])),
        "floatBitsToUint" => Row::computed(FLOAT, &[Same], |b, x| b.bitcast(U32, x[0])),
        "intBitsToFloat" => Row::computed(&[I32], &[Same], |b, x| b.bitcast(F32, x[0])),
        "uintBitsToFloat" => Row::computed(&[U32], &[Same], |b, x| b.bitcast(F32, x[0])),
        "modf" => Row::computed(FLOATS, &[Same, Out(|b, x| b.math(Op::Trunc, x))], fraction),
        "frexp" => Row::op(Op::Significand).taking(&[Same, Out(|b, x| b.math(Op::Exponent, x))]),
        "uaddCarry" => Row::op(Op::Add).of(&[U32]).taking(&[Same, Same, Out(carry)]),
        "usubBorrow" => Row::op(Op::Sub).of(&[U32]).taking(&[Same, Same, Out(borrow)]),
        "umulExtended" => Row::void(&[U32], PRODUCT),
        "imulExtended" => Row::void(&[I32], PRODUCT),
        _ => return None,
    })
}

fn choice(scalars: &'static [Scalar]) -> Row {
    Row::computed(scalars, &[Same, Same, Like(Bool)], |b, x| b.select(x[2], x[1], x[0]))
}

/// The first operation on the first two values, and then the second with the third.
fn of_three(b: &mut Writer, [first, second]: [Op; 2], x: &[Value]) -> Value {
    let so_far = b.math(first, &x[..2]);
    b.math(second, &[so_far, x[2]])
}

fn median(b: &mut Writer, x: &[Value]) -> Value {
    let capped = of_three(b, [Op::Max, Op::Min], x);
    of_three(b, [Op::Min, Op::Max], &[x[0], x[1], capped])
}

fn borrow(b: &mut Writer, x: &[Value]) -> Value {
    let is_less = b.math(Op::Lt, x);
    b.convert(U32, is_less)
}

fn carry(b: &mut Writer, x: &[Value]) -> Value {
    let sum = b.math(Op::Add, x);
    borrow(b, &[sum, x[0]])
}

const NO_BARRIER: Barrier =
    Barrier { wait: false, device: true, shared: false, buffers: false, images: false };
const ALL_MEMORY: Barrier = Barrier { shared: true, buffers: true, images: true, ..NO_BARRIER };

/// The built-in function called `name`.
#[rustfmt::skip]
pub fn function(name: &str) -> Option<BuiltInFunction> {
    if let Some(row) = operation(name).map(Row::op).or_else(|| row(name)) {
        return Some(row.into());
    }
    Some(match name {
        "atan" => Rows(vec![Row::op(Op::Atan), Row::op(Op::Atan2)]),
        "mix" => Rows(vec![
            choice(LOGICAL).needing(Feature::IntegerMix),
            Row::op(Op::Mix).taking(&[Same, Same, Either]),
            choice(FLOATS).needing(Feature::Glsl130),
        ]),
        "transpose" | "determinant" | "inverse" => Special(0, |c, s| c.matrix_function(s)),
        "matrixCompMult" => Special(0, component_product),
        "outerProduct" => Special(0, outer_product),
        "nonuniformEXT" => Special(0, |c, s| c.non_uniform(s)),

        "dFdx" => Special(0, |c, s| c.derivative(s, Axis::X, None)),
        "dFdy" => Special(0, |c, s| c.derivative(s, Axis::Y, None)),
        "fwidth" => Special(0, |c, s| c.derivative(s, Axis::Width, None)),
        "dFdxFine" => Special(0, |c, s| c.derivative(s, Axis::X, Some(Grain::Fine))),
        "dFdyFine" => Special(0, |c, s| c.derivative(s, Axis::Y, Some(Grain::Fine))),
        "fwidthFine" => Special(0, |c, s| c.derivative(s, Axis::Width, Some(Grain::Fine))),
        "dFdxCoarse" => Special(0, |c, s| c.derivative(s, Axis::X, Some(Grain::Coarse))),
        "dFdyCoarse" => Special(0, |c, s| c.derivative(s, Axis::Y, Some(Grain::Coarse))),
        "fwidthCoarse" => Special(0, |c, s| c.derivative(s, Axis::Width, Some(Grain::Coarse))),
        "interpolateAtCentroid" | "interpolateAtSample" | "interpolateAtOffset" => Special(1, interpolate),

        "barrier" => Special(0, |c, s| c.barrier(s, Barrier { wait: true, device: false, shared: true, ..NO_BARRIER })),
        "memoryBarrier" => Special(0, |c, s| if s.remaining() > 0 { c.scoped_barrier(s) } else { c.barrier(s, ALL_MEMORY) }),
        "controlBarrier" => Special(0, |c, s| c.scoped_barrier(s)),
        "coopMatLoad" => Special(0b11, |c, s| c.cooperative_copy(s)),
        "coopMatStore" => Special(0b10, |c, s| c.cooperative_copy(s)),
        "coopMatMulAdd" => Special(0, |c, s| c.cooperative_product(s)),
        "debugPrintfEXT" => Written(|c, arguments, span| c.print(arguments, span)),
        "sparseImageLoadARB" => Special(!0, |c, s| c.image_access(s)),
        "sparseTexelFetchARB" | "sparseTexelFetchOffsetARB" => Special(!0, |c, s| c.texel_fetch(s)),
        "sparseTextureGatherARB" | "sparseTextureGatherOffsetARB" | "sparseTextureGatherOffsetsARB" => Special(!0, |c, s| c.texture_gather(s)),
        "groupMemoryBarrier" => Special(0, |c, s| c.barrier(s, Barrier { device: false, ..ALL_MEMORY })),
        "memoryBarrierShared" => Special(0, |c, s| c.barrier(s, Barrier { shared: true, ..NO_BARRIER })),
        "memoryBarrierBuffer" | "memoryBarrierAtomicCounter" => Special(0, |c, s| c.barrier(s, Barrier { buffers: true, ..NO_BARRIER })),
        "memoryBarrierImage" => Special(0, |c, s| c.barrier(s, Barrier { images: true, ..NO_BARRIER })),
        "EmitVertex" | "EndPrimitive" | "EmitStreamVertex" | "EndStreamPrimitive" => Special(0, emit),
        "ftransform" => Special(0, transform),
        "noise1" | "noise2" | "noise3" | "noise4" => Special(0, noise),
        _ if subgroups::named(name).is_some() => Special(0, |c, s| c.subgroup_function(s)),
        _ if is_counter_function(name) => Special(1, |c, s| c.counter_function(s)),

        "atomicLoad" | "atomicStore" |
        "atomicAdd" | "atomicAnd" | "atomicOr" | "atomicXor" | "atomicMin" | "atomicMax"
        | "atomicExchange" | "atomicCompSwap" => Special(1, |c, s| {
            let target = c.next_argument(s)?;
            c.atomic(s, "atomic", target, None, None)
        }),
        "imageAtomicLoad" | "imageAtomicStore" |
        "imageLoad" | "imageStore" | "imageAtomicAdd" | "imageAtomicAnd" | "imageAtomicOr"
        | "imageAtomicXor" | "imageAtomicMin" | "imageAtomicMax" | "imageAtomicExchange"
        | "imageAtomicCompSwap" => Special(0, |c, s| c.image_access(s)),
        "imageSize" | "textureSize" => Special(0, |c, s| c.measure(s, Extent::Size)),
        "imageSamples" | "textureSamples" => Special(0, |c, s| c.measure(s, Extent::Samples)),
        "textureQueryLevels" => Special(0, |c, s| c.measure(s, Extent::Levels)),
        "textureQueryLod" | "textureQueryLOD" => Special(0, |c, s| c.query_lod(s)),
        "texelFetch" | "texelFetchOffset" => Special(0, |c, s| c.texel_fetch(s)),
        "textureGather" | "textureGatherOffset" | "textureGatherOffsets" => Special(0, |c, s| c.texture_gather(s)),
        "subpassLoad" => Special(0, |c, s| c.next_argument(s).and_then(|input| c.subpass_load(s, input))),
        _ if Lookup::named(name).is_some() => Special(if name.starts_with("sparse") { !0 } else { 0 }, |c, s| c.texture(s)),
        _ if driver::call(name).is_some() => Special(0, |c, s| c.driver_call(s)),
        _ if driver::query(name).is_some() => Special(0b101, |c, s| c.ray_query(s)),
        _ if vendors::function(name).is_some() => Special(0, |c, s| c.vendor_function(s)),
        _ => sized::function(name)?.0,
    })
}

fn is_counter_function(name: &str) -> bool {
    let takes_value = |suffix| {
        matches!(
            suffix,
            "Add" | "Subtract" | "Min" | "Max" | "And" | "Or" | "Xor" | "Exchange" | "CompSwap"
        )
    };
    name.strip_prefix("atomicCounter").is_some_and(|suffix| {
        matches!(suffix, "" | "Increment" | "Decrement")
            || takes_value(suffix.strip_suffix("ARB").unwrap_or(suffix))
    })
}

/// What brings the built-in function called `name` to `stage`.
#[rustfmt::skip]
pub fn feature_of(name: &str, stage: Stage) -> Feature {
    use Feature::*;
    match name {
        "transpose" | "outerProduct" => Glsl120,
        "sinh" | "cosh" | "tanh" | "asinh" | "acosh" | "atanh" | "trunc" | "round" | "roundEven" | "modf" | "isnan" | "isinf"
        | "textureSize" | "texelFetch" | "texelFetchOffset" => Glsl130,
        "inverse" => Inverse,
        "determinant" => Determinant,
        "floatBitsToInt" | "floatBitsToUint" | "intBitsToFloat" | "uintBitsToFloat" => BitEncodings,
        "textureGatherOffsets" => Shader5,
        "fma" => Fma,
        "frexp" | "ldexp" => Exponents,
        "packDouble2x32" | "unpackDouble2x32" => Doubles,
        "bitCount" | "findLSB" | "findMSB" | "bitfieldReverse" | "bitfieldExtract" | "bitfieldInsert"
        | "uaddCarry" | "usubBorrow" | "umulExtended" | "imulExtended" => BitFunctions,
        "packUnorm2x16" | "unpackUnorm2x16" => PackUnorm2,
        "packSnorm2x16" | "unpackSnorm2x16" | "packHalf2x16" | "unpackHalf2x16" => Pack2,
        "packUnorm4x8" | "unpackUnorm4x8" | "packSnorm4x8" | "unpackSnorm4x8" => Pack4,
        "dFdx" | "dFdy" | "fwidth" => Derivatives,
        "dFdxFine" | "dFdyFine" | "fwidthFine" | "dFdxCoarse" | "dFdyCoarse" | "fwidthCoarse" => DerivativeControl,
        "interpolateAtCentroid" | "interpolateAtSample" | "interpolateAtOffset" => PerSample,
        "barrier" => Barriers,
        "memoryBarrier" | "imageLoad" | "imageStore" => Images,
        "groupMemoryBarrier" | "memoryBarrierShared" | "memoryBarrierBuffer" | "memoryBarrierImage" | "memoryBarrierAtomicCounter" => Compute,
        
        "EmitStreamVertex" | "EndStreamPrimitive" => Streams,
        "atomicCounter" | "atomicCounterIncrement" | "atomicCounterDecrement" => Counters,
        "imageSize" => ImageSizes,
        "imageSamples" | "textureSamples" => SampleQueries,
        "textureQueryLevels" => LevelQueries,
        "textureQueryLod" | "textureQueryLOD" => LodQueries,
        "textureGather" | "textureGatherOffset" => Gathers,
        "subpassLoad" => Vulkan,
        "nonuniformEXT" => NonUniform,
        "min3" | "max3" | "mid3" => Trinary,
        "expectEXT" | "assumeEXT" => Expectations,
        "controlBarrier" | "atomicLoad" | "atomicStore" | "imageAtomicLoad" | "imageAtomicStore" => Scopes,
        "coopMatLoad" | "coopMatStore" | "coopMatMulAdd" => Cooperative,
        "debugPrintfEXT" => Printing,
        _ if name.ends_with("ClampARB") => LevelClamps,
        _ if name.starts_with("sparse") => Sparse,
        _ if let Some((_, feature)) = driver::call(name) => feature,
        _ if let Some((_, feature)) = driver::query(name) => feature,
        _ if let Some((_, feature)) = sized::function(name) => feature,
        _ if let Some(function) = vendors::function(name) => function.feature,
        "ftransform" => FixedFunction,
        "noise1" | "noise2" | "noise3" | "noise4" => Desktop,
        _ if name.starts_with("atomicCounter") => if name.ends_with("ARB") { ArbCounterOperations } else { CounterOperations },
        _ if name.starts_with("atomic") => Atomics,
        _ if name.starts_with("imageAtomic") => ImageAtomics,
        _ if let Some((_, feature)) = subgroups::named(name) => feature,
        _ => Lookup::named(name).map_or(Always, |lookup| lookup.feature(stage)),
    }
}

/// `ftransform()`
fn transform(c: &mut Checker, site: &mut Site) -> Checked<Term> {
    c.is_in_stage(&[Stage::Vertex], site.name, site.span)?;
    let symbol = c.unit.symbols.get(site.name).ok_or(Reported)?;
    let (ty, matrix) = c.state("gl_ModelViewProjectionMatrix", site.span)?;
    let matrix = c.settled(Term::place(ty, matrix, Storage::Uniform, site.span))?;
    let vertex = c.vertex_position(ast::Name::implied(symbol, site.span))?;
    c.binary(ast::BinaryOp::Multiply, matrix, vertex, site.span)
}

/// Since 4.40 the specification makes all noise zero.
fn noise(c: &mut Checker, site: &mut Site) -> Checked<Term> {
    let (number, _) = c.floats_argument(site)?;
    require!(c, !number.shape.is_matrix(), site.span, "`{}` takes no matrix", site.name);
    let zeros = c.b.constants(0.0, site.name.as_bytes()["noise".len()] - b'0');
    Ok(c.numeric_term(zeros, site.span))
}

fn component_product(c: &mut Checker, site: &mut Site) -> Checked<Term> {
    let (number, left) = c.argument_of(site, site.widest_float())?;
    require!(c, number.shape.is_matrix(), site.span, "`matrixCompMult` takes two matrices");
    let right = c.argument(site, number)?;
    Ok(Term::value(number, c.math(Op::Mul, &[left, right]), site.span))
}

fn outer_product(c: &mut Checker, site: &mut Site) -> Checked<Term> {
    let scalar = site.widest_float();
    let ((one, column), (other, row)) =
        (c.argument_of(site, scalar)?, c.argument_of(site, scalar)?);
    let (Shape::Vector(rows), Shape::Vector(columns)) = (one.shape, other.shape) else {
        return fail!(c, site.span, "`outerProduct` takes two vectors");
    };
    Ok(Term::value(
        one.shaped(Shape::Matrix(columns, rows)),
        c.b.emit(OuterProduct { column, row }),
        site.span,
    ))
}

fn interpolate(c: &mut Checker, site: &mut Site) -> Checked<Term> {
    let input = c.next_argument(site)?;
    if input.rights().is_swizzled {
        c.need(Feature::InterpolatedSwizzles, input.span)?;
    }
    let position = match site.name {
        "interpolateAtSample" => Position::Sample(c.argument(site, I32)?),
        "interpolateAtOffset" => Position::Offset(c.argument(site, Type::vector(F32, 2))?),
        _ => Position::Centroid,
    };
    c.interpolate(site, input, position)
}

fn emit(c: &mut Checker, site: &mut Site) -> Checked<Term> {
    c.is_in_stage(&[Stage::Geometry], site.name, site.span)?;
    let mut stream = 0;
    if site.name.contains("Stream") {
        let number = c.constant_argument(site, I32.into(), "the stream")?;
        stream = c.b.literal(number).map_or(0, Literal::bits);
    }
    if stream >= STREAM_LIMIT {
        c.defer(
            site.span,
            format!("there is no stream {}: the last is {}", stream as i32, STREAM_LIMIT - 1),
        );
        return Ok(Term::void(site.span));
    }
    let stream = (stream > 0).then_some(stream);
    if stream.is_some() {
        c.glsl.modes.later_stream = Some(site.span);
    }
    if site.name.starts_with("Emit") {
        c.b.emit(EmitVertex { stream })
    } else {
        c.b.emit(EndPrimitive { stream })
    }
    Ok(Term::void(site.span))
}
