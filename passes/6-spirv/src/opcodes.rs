//! The tables from the IRs' names to SPIR-V's, which the reader of SPIR-V shares.

#![allow(missing_docs)]

use crate::internal::*;

/// How an operation is written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Opcode {
    Core(Code),
    Extended(Glsl),
    /// A clamp between zero and one.
    Saturate,
    /// See [`signed_remainder`].
    SignedRemainder,
    /// The second half of the pair that this instruction gives.
    HighHalf(Code),
    /// One half of `FrexpStruct`.
    Frexp(u32),
}

/// Vulkan leaves `OpSRem` undefined for negative operands, so this is `a - a / b * b`.
pub fn signed_remainder(a: Id, b: Id, mut apply: impl FnMut(Code, &[Id]) -> Id) -> Id {
    let quotient = apply(Code::SDiv, &[a, b]);
    let multiple = apply(Code::IMul, &[quotient, b]);
    apply(Code::ISub, &[a, multiple])
}

/// An operation, for the scalar of its first operand.
pub fn math(op: Op, scalar: Scalar) -> Opcode {
    use Code::*;
    use Opcode::{Core, Extended};
    use Scalar::{Bool, I32};
    let column = match scalar.kind() {
        ScalarKind::Float => 0,
        ScalarKind::Signed => 1,
        ScalarKind::Unsigned | ScalarKind::Bool => 2,
    };
    let core = |row: [Code; 3]| Core(row[column]);
    let extended = |row: [Glsl; 3]| Extended(row[column]);
    macro_rules! table {
        ($($row:pat $(if $guard:expr)? => $opcode:expr,)* ; $($same:ident)*) => {
            match (op, scalar) { $($row $(if $guard)? => $opcode,)* $((Op::$same, _) => Extended(Glsl::$same),)* }
        };
    }
    table! {
        (Op::Not, Bool) => Core(LogicalNot),
        (Op::And, Bool) => Core(LogicalAnd),
        (Op::Or, Bool) => Core(LogicalOr),
        (Op::Xor | Op::Ne, Bool) => Core(LogicalNotEqual),
        (Op::Eq, Bool) => Core(LogicalEqual),
        (Op::Any, _) => Core(Any),
        (Op::All, _) => Core(All),

        // For floats, signed integers and unsigned ones.
        (Op::Neg, _) => core([FNegate, SNegate, SNegate]),
        (Op::Add, _) => core([FAdd, IAdd, IAdd]),
        (Op::Sub, _) => core([FSub, ISub, ISub]),
        (Op::Mul, _) => core([FMul, IMul, IMul]),
        (Op::Div, _) => core([FDiv, SDiv, UDiv]),
        (Op::Rem, _) => [Core(FRem), Opcode::SignedRemainder, Core(UMod)][column],
        (Op::Eq, _) => core([FOrdEqual, IEqual, IEqual]),
        (Op::Ne, _) => core([FUnordNotEqual, INotEqual, INotEqual]),
        (Op::Lt, _) => core([FOrdLessThan, SLessThan, ULessThan]),
        (Op::Le, _) => core([FOrdLessThanEqual, SLessThanEqual, ULessThanEqual]),
        (Op::Gt, _) => core([FOrdGreaterThan, SGreaterThan, UGreaterThan]),
        (Op::Ge, _) => core([FOrdGreaterThanEqual, SGreaterThanEqual, UGreaterThanEqual]),
        (Op::Min, _) => extended([Glsl::FMin, Glsl::SMin, Glsl::UMin]),
        (Op::Max, _) => extended([Glsl::FMax, Glsl::SMax, Glsl::UMax]),
        (Op::Clamp, _) => extended([Glsl::FClamp, Glsl::SClamp, Glsl::UClamp]),

        (Op::Not, _) => Core(Not),
        (Op::And, _) => Core(BitwiseAnd),
        (Op::Or, _) => Core(BitwiseOr),
        (Op::Xor, _) => Core(BitwiseXor),
        (Op::Shl, _) => Core(ShiftLeftLogical),
        (Op::Shr, _) if column == 1 => Core(ShiftRightArithmetic),
        (Op::Shr, _) => Core(ShiftRightLogical),
        (Op::MulHigh, _) if column == 1 => Opcode::HighHalf(SMulExtended),
        (Op::MulHigh, _) => Opcode::HighHalf(UMulExtended),
        (Op::BitCount, _) => Core(BitCount),
        (Op::BitReverse, _) => Core(BitReverse),
        (Op::FindLsb, _) => Extended(Glsl::FindILsb),
        (Op::FindMsb, I32) => Extended(Glsl::FindSMsb),
        (Op::FindMsb, _) => Extended(Glsl::FindUMsb),
        (Op::BitfieldExtract, I32) => Core(BitFieldSExtract),
        (Op::BitfieldExtract, _) => Core(BitFieldUExtract),
        (Op::BitfieldInsert, _) => Core(BitFieldInsert),
        (Op::Abs, _) if column == 1 => Extended(Glsl::SAbs),
        (Op::Sign, _) if column == 1 => Extended(Glsl::SSign),

        (Op::Abs, _) => Extended(Glsl::FAbs),
        (Op::Sign, _) => Extended(Glsl::FSign),
        (Op::Mod, _) => Core(FMod),
        (Op::IsNan, _) => Core(IsNan),
        (Op::IsInf, _) => Core(IsInf),
        (Op::Dot, _) => Core(Dot),
        (Op::Saturate, _) => Opcode::Saturate,
        (Op::Round, _) => Extended(Glsl::RoundEven),
        (Op::Mix, _) => Extended(Glsl::FMix),
        (Op::Significand, _) => Opcode::Frexp(0),
        (Op::Exponent, _) => Opcode::Frexp(1),
        ;
        // GLSL.std.450 has these under the same names.
        Floor Ceil Trunc Fract Step SmoothStep Fma Ldexp Sqrt InverseSqrt Pow Exp Exp2 Log Log2
        Radians Degrees Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Tanh Asinh Acosh Atanh
        NMin NMax NClamp Length Distance Normalize Cross FaceForward Reflect Refract
        PackHalf2x16 PackUnorm2x16 PackSnorm2x16 PackUnorm4x8 PackSnorm4x8
        UnpackHalf2x16 UnpackUnorm2x16 UnpackSnorm2x16 UnpackUnorm4x8 UnpackSnorm4x8
        PackDouble2x32 UnpackDouble2x32
    }
}

/// The one instruction between two kinds or sizes of number. It cannot widen an unsigned one to a signed one.
pub fn conversion(from: Scalar, to: Scalar) -> Code {
    use ScalarKind::*;
    match (from.kind(), to.kind()) {
        (Float, Float) => Code::FConvert,
        (Float, Signed) => Code::ConvertFToS,
        (Float, _) => Code::ConvertFToU,
        (Signed, Float) => Code::ConvertSToF,
        (_, Float) => Code::ConvertUToF,
        _ if from.bits() == to.bits() => Code::Bitcast,
        (_, Signed) => Code::SConvert,
        (Signed, _) if from.bits() < to.bits() => Code::SConvert,
        _ => Code::UConvert,
    }
}

/// The dot product of factors that are signed or not.
pub fn integer_dot(signs: [bool; 2], saturates: bool) -> Code {
    let [plain, saturating] = match signs {
        [true, true] => [Code::SDot, Code::SDotAccSat],
        [false, false] => [Code::UDot, Code::UDotAccSat],
        _ => [Code::SUDot, Code::SUDotAccSat],
    };
    if saturates { saturating } else { plain }
}

pub fn atomic(op: AtomicOp) -> Code {
    match op {
        AtomicOp::Add => Code::AtomicIAdd,
        AtomicOp::And => Code::AtomicAnd,
        AtomicOp::Or => Code::AtomicOr,
        AtomicOp::Xor => Code::AtomicXor,
        AtomicOp::SignedMin => Code::AtomicSMin,
        AtomicOp::SignedMax => Code::AtomicSMax,
        AtomicOp::UnsignedMin => Code::AtomicUMin,
        AtomicOp::UnsignedMax => Code::AtomicUMax,
        AtomicOp::Exchange => Code::AtomicExchange,
        AtomicOp::FloatAdd => Code::AtomicFAddEXT,
        AtomicOp::FloatMin => Code::AtomicFMinEXT,
        AtomicOp::FloatMax => Code::AtomicFMaxEXT,
        AtomicOp::Load => Code::AtomicLoad,
        AtomicOp::Store => Code::AtomicStore,
    }
}

pub fn derivative(axis: Axis, grain: Option<Grain>) -> Code {
    let [any, fine, coarse] = match axis {
        Axis::X => [Code::DPdx, Code::DPdxFine, Code::DPdxCoarse],
        Axis::Y => [Code::DPdy, Code::DPdyFine, Code::DPdyCoarse],
        Axis::Width => [Code::Fwidth, Code::FwidthFine, Code::FwidthCoarse],
    };
    grain.map_or(any, |grain| if grain == Grain::Fine { fine } else { coarse })
}

pub fn sample(sample: &Sample) -> Code {
    let [implicit, explicit] = match (sample.projective, sample.compare.is_some()) {
        (false, false) => [Code::ImageSampleImplicitLod, Code::ImageSampleExplicitLod],
        (false, true) => [Code::ImageSampleDrefImplicitLod, Code::ImageSampleDrefExplicitLod],
        (true, false) => [Code::ImageSampleProjImplicitLod, Code::ImageSampleProjExplicitLod],
        (true, true) => {
            [Code::ImageSampleProjDrefImplicitLod, Code::ImageSampleProjDrefExplicitLod]
        }
    };
    if sample.is_implicit() { implicit } else { explicit }
}

/// Each instruction that reads texels, with the one that also says whether they are resident.
pub const SPARSE: [(Code, Code); 8] = [
    (Code::ImageSampleImplicitLod, Code::ImageSparseSampleImplicitLod),
    (Code::ImageSampleExplicitLod, Code::ImageSparseSampleExplicitLod),
    (Code::ImageSampleDrefImplicitLod, Code::ImageSparseSampleDrefImplicitLod),
    (Code::ImageSampleDrefExplicitLod, Code::ImageSparseSampleDrefExplicitLod),
    (Code::ImageFetch, Code::ImageSparseFetch),
    (Code::ImageGather, Code::ImageSparseGather),
    (Code::ImageDrefGather, Code::ImageSparseDrefGather),
    (Code::ImageRead, Code::ImageSparseRead),
];

pub fn model(stage: Stage) -> (spirv::ExecutionModel, Capability) {
    use spirv::ExecutionModel as Model;
    match stage {
        Stage::Vertex => (Model::Vertex, Capability::Shader),
        Stage::TessControl => (Model::TessellationControl, Capability::Tessellation),
        Stage::TessEvaluation => (Model::TessellationEvaluation, Capability::Tessellation),
        Stage::Geometry => (Model::Geometry, Capability::Geometry),
        Stage::Task => (Model::TaskEXT, Capability::MeshShadingEXT),
        Stage::Mesh => (Model::MeshEXT, Capability::MeshShadingEXT),
        Stage::Fragment => (Model::Fragment, Capability::Shader),
        Stage::Compute => (Model::GLCompute, Capability::Shader),
        Stage::RayGeneration => (Model::RayGenerationKHR, Capability::RayTracingKHR),
        Stage::Intersection => (Model::IntersectionKHR, Capability::RayTracingKHR),
        Stage::AnyHit => (Model::AnyHitKHR, Capability::RayTracingKHR),
        Stage::ClosestHit => (Model::ClosestHitKHR, Capability::RayTracingKHR),
        Stage::Miss => (Model::MissKHR, Capability::RayTracingKHR),
        Stage::Callable => (Model::CallableKHR, Capability::RayTracingKHR),
    }
}

pub const PAYLOADS: [(PayloadClass, StorageClass); 6] = [
    (PayloadClass::Ray, StorageClass::RayPayloadKHR),
    (PayloadClass::IncomingRay, StorageClass::IncomingRayPayloadKHR),
    (PayloadClass::HitAttribute, StorageClass::HitAttributeKHR),
    (PayloadClass::Callable, StorageClass::CallableDataKHR),
    (PayloadClass::IncomingCallable, StorageClass::IncomingCallableDataKHR),
    (PayloadClass::Task, StorageClass::TaskPayloadWorkgroupEXT),
];

/// A request to the driver, and what it needs beyond its stage, if SPIR-V has it.
pub fn driver_call(op: DriverOp) -> Option<(Code, Option<Capability>)> {
    use DriverOp::*;
    Some(match op {
        TraceRay => (Code::TraceRayKHR, None),
        ExecuteCallable => (Code::ExecuteCallableKHR, None),
        ReportIntersection => (Code::ReportIntersectionKHR, None),
        IgnoreIntersection => (Code::IgnoreIntersectionKHR, None),
        TerminateRay => (Code::TerminateRayKHR, None),
        SetMeshOutputs => (Code::SetMeshOutputsEXT, None),
        EmitMeshTasks => (Code::EmitMeshTasksEXT, None),
        BeginInterlock => (Code::BeginInvocationInterlockEXT, None),
        EndInterlock => (Code::EndInvocationInterlockEXT, None),
        Demote => (Code::DemoteToHelperInvocation, Some(Capability::DemoteToHelperInvocation)),
        TerminateInvocation => (Code::TerminateInvocation, None),
        IsHelper => (Code::IsHelperInvocationEXT, Some(Capability::DemoteToHelperInvocation)),
        SubgroupClock | DeviceClock => (Code::ReadClockKHR, Some(Capability::ShaderClockKHR)),
        AreResident => (Code::ImageSparseTexelsResident, Some(Capability::SparseResidency)),
        TargetSamples => return None,
    })
}

/// The instruction that `SPV_NV_ray_tracing` has for a request, if that is another.
pub fn nv_driver_call(op: DriverOp) -> Option<Code> {
    match op {
        DriverOp::TraceRay => Some(Code::TraceNV),
        DriverOp::ExecuteCallable => Some(Code::ExecuteCallableNV),
        DriverOp::IgnoreIntersection => Some(Code::IgnoreIntersectionNV),
        DriverOp::TerminateRay => Some(Code::TerminateRayNV),
        _ => None,
    }
}

pub fn ray_query(op: QueryOp) -> Code {
    use {Code::*, QueryOp::*};
    match op {
        Initialize => RayQueryInitializeKHR,
        Proceed => RayQueryProceedKHR,
        Terminate => RayQueryTerminateKHR,
        GenerateIntersection => RayQueryGenerateIntersectionKHR,
        ConfirmIntersection => RayQueryConfirmIntersectionKHR,
        RayTMin => RayQueryGetRayTMinKHR,
        RayFlags => RayQueryGetRayFlagsKHR,
        WorldRayOrigin => RayQueryGetWorldRayOriginKHR,
        WorldRayDirection => RayQueryGetWorldRayDirectionKHR,
        CandidateAabbOpaque => RayQueryGetIntersectionCandidateAABBOpaqueKHR,
        Type => RayQueryGetIntersectionTypeKHR,
        T => RayQueryGetIntersectionTKHR,
        InstanceCustomIndex => RayQueryGetIntersectionInstanceCustomIndexKHR,
        InstanceId => RayQueryGetIntersectionInstanceIdKHR,
        InstanceShaderBindingTableRecordOffset => {
            RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR
        }
        GeometryIndex => RayQueryGetIntersectionGeometryIndexKHR,
        PrimitiveIndex => RayQueryGetIntersectionPrimitiveIndexKHR,
        Barycentrics => RayQueryGetIntersectionBarycentricsKHR,
        FrontFace => RayQueryGetIntersectionFrontFaceKHR,
        ObjectRayOrigin => RayQueryGetIntersectionObjectRayOriginKHR,
        ObjectRayDirection => RayQueryGetIntersectionObjectRayDirectionKHR,
        ObjectToWorld => RayQueryGetIntersectionObjectToWorldKHR,
        WorldToObject => RayQueryGetIntersectionWorldToObjectKHR,
        TriangleVertexPositions => RayQueryGetIntersectionTriangleVertexPositionsKHR,
    }
}

macro_rules! formats {
    ($($basic:ident)*; $($extended:ident)*) => {
        /// A format, and whether it needs `StorageImageExtendedFormats`.
        pub fn format(format: Format) -> (spirv::ImageFormat, bool) {
            match format {
                $(Format::$basic => (spirv::ImageFormat::$basic, false),)*
                $(Format::$extended => (spirv::ImageFormat::$extended, true),)*
                Format::Rgb10A2ui => (spirv::ImageFormat::Rgb10a2ui, true),
            }
        }

        pub fn format_of(code: spirv::ImageFormat) -> Option<Format> {
            [$(Format::$basic,)* $(Format::$extended,)* Format::Rgb10A2ui].into_iter().find(|&known| format(known).0 == code)
        }
    };
}

formats! {
    Unknown Rgba32f Rgba16f R32f Rgba8 Rgba8Snorm Rgba32i Rgba16i Rgba8i R32i Rgba32ui Rgba16ui Rgba8ui R32ui R64i R64ui;
    Rg32f Rg16f R11fG11fB10f R16f Rgba16 Rgb10A2 Rg16 Rg8 R16 R8 Rgba16Snorm Rg16Snorm Rg8Snorm R16Snorm
    R8Snorm Rg32i Rg16i Rg8i R16i R8i Rg32ui Rg16ui Rg8ui R16ui R8ui
}

macro_rules! built_ins {
    ($($same:ident)*; $($own:ident $direction:pat => $other:ident,)*) => {
        pub fn built_in(built_in: BuiltIn, direction: Direction) -> spirv::BuiltIn {
            match (built_in, direction) {
                $((BuiltIn::$same, _) => spirv::BuiltIn::$same,)*
                $((BuiltIn::$own, $direction) => spirv::BuiltIn::$other,)*
            }
        }

        pub fn built_in_of(code: spirv::BuiltIn) -> Option<BuiltIn> {
            match code {
                $(spirv::BuiltIn::$same => Some(BuiltIn::$same),)*
                $(spirv::BuiltIn::$other => Some(BuiltIn::$own),)*
                _ => None,
            }
        }
    };
}

built_ins! {
    Position PointSize VertexIndex InstanceIndex BaseVertex BaseInstance DrawIndex ViewIndex PrimitiveId
    InvocationId Layer ViewportIndex PatchVertices TessLevelOuter TessLevelInner TessCoord FragCoord PointCoord
    FrontFacing HelperInvocation SampleId SamplePosition SampleMask FragDepth NumWorkgroups WorkgroupId
    LocalInvocationId GlobalInvocationId LocalInvocationIndex SubgroupSize SubgroupLocalInvocationId
    NumSubgroups SubgroupId SubgroupEqMask SubgroupGeMask SubgroupGtMask SubgroupLeMask SubgroupLtMask DeviceIndex InstanceId;
    ShadingRate Direction::In => ShadingRateKHR,
    ShadingRate Direction::Out => PrimitiveShadingRateKHR,
    BaryCoord _ => BaryCoordKHR,
    BaryCoordNoPersp _ => BaryCoordNoPerspKHR,
    FragSize _ => FragSizeEXT,
    FragInvocationCount _ => FragInvocationCountEXT,
    FullyCovered _ => FullyCoveredEXT,
    FragStencilRef _ => FragStencilRefEXT,
    CullPrimitive _ => CullPrimitiveEXT,
    PrimitivePointIndices _ => PrimitivePointIndicesEXT,
    PrimitiveLineIndices _ => PrimitiveLineIndicesEXT,
    PrimitiveTriangleIndices _ => PrimitiveTriangleIndicesEXT,
    LaunchId _ => LaunchIdKHR,
    LaunchSize _ => LaunchSizeKHR,
    InstanceCustomIndex _ => InstanceCustomIndexKHR,
    RayGeometryIndex _ => RayGeometryIndexKHR,
    WorldRayOrigin _ => WorldRayOriginKHR,
    WorldRayDirection _ => WorldRayDirectionKHR,
    ObjectRayOrigin _ => ObjectRayOriginKHR,
    ObjectRayDirection _ => ObjectRayDirectionKHR,
    RayTmin _ => RayTminKHR,
    RayTmax _ => RayTmaxKHR,
    IncomingRayFlags _ => IncomingRayFlagsKHR,
    HitKind _ => HitKindKHR,
    CullMask _ => CullMaskKHR,
    ObjectToWorld _ => ObjectToWorldKHR,
    WorldToObject _ => WorldToObjectKHR,
    HitTriangleVertexPositions _ => HitTriangleVertexPositionsKHR,
}

macro_rules! modes {
    ($($same:ident)*; $($own:ident => $other:ident,)*) => {
        pub fn mode(mode: &Mode) -> spirv::ExecutionMode {
            match mode {
                Mode::LocalSize(..) => spirv::ExecutionMode::LocalSize,
                Mode::OutputVertices(_) => spirv::ExecutionMode::OutputVertices,
                Mode::OutputPrimitives(_) => spirv::ExecutionMode::OutputPrimitivesEXT,
                Mode::Invocations(_) => spirv::ExecutionMode::Invocations,
                $(Mode::$same => spirv::ExecutionMode::$same,)*
                $(Mode::$own => spirv::ExecutionMode::$other,)*
            }
        }

        /// A mode that has no operands.
        pub fn plain_mode(code: spirv::ExecutionMode) -> Option<Mode> {
            [$(Mode::$same,)* $(Mode::$own,)*].into_iter().find(|known| mode(known) == code)
        }
    };
}

modes! {
    EarlyFragmentTests DepthGreater DepthLess DepthUnchanged InputPoints InputLines InputLinesAdjacency
    InputTrianglesAdjacency Triangles Quads Isolines OutputPoints OutputLineStrip OutputTriangleStrip SpacingEqual
    SpacingFractionalEven SpacingFractionalOdd VertexOrderCw VertexOrderCcw PointMode PostDepthCoverage Xfb
    PixelInterlockOrderedEXT PixelInterlockUnorderedEXT SampleInterlockOrderedEXT SampleInterlockUnorderedEXT
    ShadingRateInterlockOrderedEXT ShadingRateInterlockUnorderedEXT;
    OutputLines => OutputLinesEXT,
    OutputTriangles => OutputTrianglesEXT,
    MaximallyReconverges => MaximallyReconvergesKHR,
    SubgroupUniformControlFlow => SubgroupUniformControlFlowKHR,
    QuadDerivatives => QuadDerivativesKHR,
    RequireFullQuads => RequireFullQuadsKHR,
}

pub fn subgroup(op: SubgroupOp) -> (Code, Capability) {
    use Capability::{GroupNonUniformBallot as Ballots, GroupNonUniformQuad as Quads};
    use Capability::{
        GroupNonUniformShuffle as Shuffles, GroupNonUniformShuffleRelative as Relative,
        GroupNonUniformVote as Votes,
    };
    use SubgroupOp::*;
    match op {
        Elect => (Code::GroupNonUniformElect, Capability::GroupNonUniform),
        All => (Code::GroupNonUniformAll, Votes),
        Any => (Code::GroupNonUniformAny, Votes),
        AllEqual => (Code::GroupNonUniformAllEqual, Votes),
        Broadcast(_) => (Code::GroupNonUniformBroadcast, Ballots),
        BroadcastFirst => (Code::GroupNonUniformBroadcastFirst, Ballots),
        Ballot => (Code::GroupNonUniformBallot, Ballots),
        InverseBallot => (Code::GroupNonUniformInverseBallot, Ballots),
        BallotBitExtract => (Code::GroupNonUniformBallotBitExtract, Ballots),
        BallotBitCount(_) => (Code::GroupNonUniformBallotBitCount, Ballots),
        BallotFindLsb => (Code::GroupNonUniformBallotFindLSB, Ballots),
        BallotFindMsb => (Code::GroupNonUniformBallotFindMSB, Ballots),
        Shuffle => (Code::GroupNonUniformShuffle, Shuffles),
        ShuffleXor => (Code::GroupNonUniformShuffleXor, Shuffles),
        ShuffleUp => (Code::GroupNonUniformShuffleUp, Relative),
        ShuffleDown => (Code::GroupNonUniformShuffleDown, Relative),
        QuadBroadcast(_) => (Code::GroupNonUniformQuadBroadcast, Quads),
        QuadSwap(_) => (Code::GroupNonUniformQuadSwap, Quads),
        Rotate(_) => (Code::GroupNonUniformRotateKHR, Capability::GroupNonUniformRotateKHR),
        QuadAll => (Code::GroupNonUniformQuadAllKHR, Capability::QuadControlKHR),
        QuadAny => (Code::GroupNonUniformQuadAnyKHR, Capability::QuadControlKHR),
    }
}

pub fn scan(op: Op, scalar: Scalar) -> Option<Code> {
    use ScalarKind::*;
    Some(match (op, scalar.kind()) {
        (Op::Add, Float) => Code::GroupNonUniformFAdd,
        (Op::Add, _) => Code::GroupNonUniformIAdd,
        (Op::Mul, Float) => Code::GroupNonUniformFMul,
        (Op::Mul, _) => Code::GroupNonUniformIMul,
        (Op::Min, Float) => Code::GroupNonUniformFMin,
        (Op::Min, Signed) => Code::GroupNonUniformSMin,
        (Op::Min, _) => Code::GroupNonUniformUMin,
        (Op::Max, Float) => Code::GroupNonUniformFMax,
        (Op::Max, Signed) => Code::GroupNonUniformSMax,
        (Op::Max, _) => Code::GroupNonUniformUMax,
        (Op::And, Bool) => Code::GroupNonUniformLogicalAnd,
        (Op::And, _) => Code::GroupNonUniformBitwiseAnd,
        (Op::Or, Bool) => Code::GroupNonUniformLogicalOr,
        (Op::Or, _) => Code::GroupNonUniformBitwiseOr,
        (Op::Xor, Bool) => Code::GroupNonUniformLogicalXor,
        (Op::Xor, _) => Code::GroupNonUniformBitwiseXor,
        _ => return None,
    })
}
