//! The ladder of IRs. Each says what can no longer be written.

use crate::*;
use nanopass::ir;

ir! {
    /// A shader for Vulkan: typed, with names resolved, and with all the languages' sugar.
    pub Source for Header,
    forms + {
        Constant, Specialized, Math, Select, Convert, Bitcast, NonUniform,
        Construct, Extract, Swizzle, ExtractLane, MakeStruct, ExtractField,
        Product, OuterProduct, Transpose, Determinant, Inverse, PerColumn,
        Coerce, Compose, Diagonal, Conditional, ShortCircuit, Update, Subscript, Equal,
        ElementOf, FieldOf, MemberOf, LaneOf, SwizzleOf, Subarray, ViewOf,
        Load, Store, Forget, Decode, Encode, Atomic, ArrayLength,
        If, For, DoWhile, Switch, Break, Continue, Return, Call, CallWithOutputs,
        Combine, ImageOf, Sample, Gather, QueryLod, Fetch, WriteTexel, TexelAtomic, Measure,
        Discard, Derivative, Interpolate, Barrier, EmitVertex, EndPrimitive,
        Subgroup, Scan, SubgroupBarrier, ScopedBarrier,
            Repack, IntegerDot, MaskedDifferences, Pointee, PayloadField, Residency, DriverCall, RayQuery, Print, Intrinsic,
            CooperativeLoad, CooperativeStore, CooperativeMulAdd, CooperativeMath, CooperativeFrom, CooperativeLength, ComponentOf,
    },
    types + {
        Numeric, Matrix, Array, Struct, Record, Sequence, StoredMatrix, Descriptors,
        Image, Sampler, SampledImage,
            PayloadStruct, CooperativeMatrix, AccelerationStructure, RayQueryState, ForeignType,
    },
    variables + { Local, Private, Shared, Buffer, Resource, Varying, Distances, Signature, ZeroedShared, Opaque, Payload, ForeignVariable },
    cases + {
        Op for Math {
            op::Neg, op::Add, op::Sub, op::Mul, op::Div, op::Rem, op::Mod, op::MulHigh, op::Not,
            op::And, op::Or, op::Xor, op::Shl, op::Shr, op::Eq, op::Ne, op::Lt, op::Le, op::Gt,
            op::Ge, op::IsNan, op::IsInf, op::Any, op::All, op::Abs, op::Sign, op::Min, op::Max,
            op::Clamp, op::NMin, op::NMax, op::NClamp, op::Saturate, op::Floor, op::Ceil, op::Trunc,
            op::Round, op::Fract, op::Mix, op::Step, op::SmoothStep, op::Fma, op::Ldexp,
            op::Significand, op::Exponent, op::Sqrt, op::InverseSqrt, op::Pow, op::Exp, op::Exp2,
            op::Log, op::Log2, op::Radians, op::Degrees, op::Sin, op::Cos, op::Tan, op::Asin,
            op::Acos, op::Atan, op::Atan2, op::Sinh, op::Cosh, op::Tanh, op::Asinh, op::Acosh,
            op::Atanh, op::Dot, op::Length, op::Distance, op::Normalize, op::Cross, op::FaceForward,
            op::Reflect, op::Refract, op::BitCount, op::BitReverse, op::FindLsb, op::FindMsb,
            op::BitfieldExtract, op::BitfieldInsert, op::PackHalf2x16, op::PackUnorm2x16,
            op::PackSnorm2x16, op::PackUnorm4x8, op::PackSnorm4x8, op::PackDouble2x32,
            op::UnpackDouble2x32, op::UnpackHalf2x16, op::UnpackUnorm2x16, op::UnpackSnorm2x16,
            op::UnpackUnorm4x8, op::UnpackSnorm4x8,
        },
        Scalar {
            scalar::Bool, scalar::I32, scalar::U32, scalar::F32, scalar::F64, scalar::F16,
            scalar::I8, scalar::U8, scalar::I16, scalar::U16, scalar::I64, scalar::U64, scalar::Bf16,
        },
        Width { Vec2, Vec3, Vec4 },
        BufferPlace, ExplicitLevel,
    };

    // What only OpenGL has. These rungs are above `Source`, so each is declared from the one below it.

    /// No atomic counters.
    pub NoCounters: Source, types + { NestedDescriptors };

    /// No uniforms outside a block.
    pub NoLooseUniforms: NoCounters, variables + { Counter };

    /// No inputs but Vulkan's.
    pub VulkanInputs: NoLooseUniforms, variables + { Uniform };

    /// No fixed-function colours, and no `gl_FragColor`.
    pub PlainColors: VulkanInputs, variables + { WindowCoord, SpriteCoord, InstanceId };

    /// Positions and point sizes as Vulkan's rasteriser takes them.
    pub VulkanClipSpace: PlainColors, variables + { FragColor, ClampedColor, FacingColor };

    /// No clip planes: every distance clips.
    pub NoClipPlanes: VulkanClipSpace, variables + { ClipPosition, FixedPointSize };

    /// What both front ends write: `Source`, with what only OpenGL has.
    pub OpenGl: NoClipPlanes, variables + { ClipVertex, MaskedDistances };

    // Desugaring.

    /// No `out` or `inout` arguments.
    pub NoOutputArguments: Source, forms - { CallWithOutputs };

    /// No compound assignment, `++` or `--`.
    pub NoUpdates: NoOutputArguments, forms - { Update };

    /// No `&&`, `||` or `?:`.
    pub NoShortCircuits: NoUpdates, forms - { ShortCircuit, Conditional };

    /// One kind of loop.
    pub PlainLoops: NoShortCircuits, forms - { For, DoWhile } + { Loop };

    /// No implicit conversions or casts between shapes.
    pub NoCoercions: PlainLoops, forms - { Coerce };

    /// No constructors that flatten or convert their arguments.
    pub NoConstructors: NoCoercions, forms - { Compose, Diagonal };

    /// No aggregates or bools copied whole to or from a buffer.
    pub NoBufferCopies: NoConstructors, forms - { Decode, Encode };

    /// No comparisons of aggregates.
    pub NoEquality: NoBufferCopies, forms - { Equal };

    /// No component-wise arithmetic on matrices.
    pub NoPerColumn: NoEquality, forms - { PerColumn };

    /// No run-time index into an array or a matrix that is not in memory.
    pub NoSubscripts: NoPerColumn, forms - { Subscript };

    /// No swizzle that is a place.
    pub NoSwizzledPlaces: NoSubscripts, forms - { SwizzleOf } + { LoadLanes, StoreLanes };

    // One function, with a flat interface and no structs.

    /// No early returns.
    pub NoReturns: NoSwizzledPlaces, forms - { Return };

    /// No place that is seen as another type.
    pub NoViews: NoReturns, forms - { ViewOf };

    /// No calls, and so no need for private globals.
    pub Inlined: NoViews, forms - { Call, Subarray }, variables - { Private };

    /// No aggregates or semantics on the entry point.
    pub FlatInterface: Inlined, variables - { Signature };

    /// No struct values.
    pub NoStructs: FlatInterface, forms - { MakeStruct, ExtractField, FieldOf }, types - { Struct };

    // The rest of the `default` pipeline.

    /// Only the calls that SPIR-V can make, and that are worth keeping.
    pub WithCalls: NoViews, forms - { Subarray }, forbids + { UnpassableCall };

    /// A function takes values and gives values, and has no references.
    pub ByValue: WithCalls, forbids + { ReferenceArgument };

    /// No aggregates or semantics on the entry point.
    pub FlatWithCalls: ByValue, variables - { Signature }, forbids - { UnpassableCall };

    /// No struct values.
    pub NoStructsWithCalls: FlatWithCalls, forms - { MakeStruct, ExtractField, FieldOf }, types - { Struct };

    /// No place inside a vector.
    pub VectorsWithCalls: NoStructsWithCalls,
    forms - { LaneOf, LoadLanes, StoreLanes } + { Insert, InsertLane, LoadComponent, StoreComponent };

    /// No loads or stores of plain locals. It still has jumps, matrices and deref chains.
    pub SsaWithCalls: VectorsWithCalls,
    forms - { If, Loop, Switch, Break, Continue, Forget }
          + { IfPhi, LoopPhi, SwitchPhi, BreakWith, ContinueWith, Undef },
    variables - { Local } + { InMemory };

    /// Only arithmetic that SPIR-V has.
    pub NativeWithCalls: SsaWithCalls, forms - { MaskedDifferences };
    /// Every texel offset is a constant.
    pub SettledWithCalls: NativeWithCalls, forbids + { ComputedOffset };
    /// Each image and sampler is loaded just before it is used, as SPIR-V needs.
    pub SpirvWithCalls: SettledWithCalls, forbids + { StrayHandle };

    // The same, for when a pass of the user's needs one function.

    /// No place inside a vector.
    pub WholeVectors: NoStructs,
    forms - { LaneOf, LoadLanes, StoreLanes } + { Insert, InsertLane, LoadComponent, StoreComponent };

    /// No loads or stores of plain locals. It still has jumps, matrices and deref chains.
    pub Ssa: WholeVectors,
    forms - { If, Loop, Switch, Break, Continue, Forget }
          + { IfPhi, LoopPhi, SwitchPhi, BreakWith, ContinueWith, Undef },
    variables - { Local } + { InMemory };

    /// Only arithmetic that SPIR-V has.
    pub NativeSsa: Ssa, forms - { MaskedDifferences };
    /// Every texel offset is a constant.
    pub SettledSsa: NativeSsa, forbids + { ComputedOffset };
    /// Each image and sampler is loaded just before it is used, as SPIR-V needs.
    pub SpirvSsa: SettledSsa, forbids + { StrayHandle };

    // The rest of the `lowered` pipeline.

    /// No array values: an array is only ever accessed by element.
    pub NoArrayValues: NoStructs, types - { Array };

    /// No matrix values or matrix arithmetic.
    pub NoMatrices: NoArrayValues,
    forms - { Product, OuterProduct, Transpose, Determinant, Inverse }, types - { Matrix };

    /// No clip or cull distances as arrays of floats.
    pub PackedClip: NoMatrices, variables - { Distances } + { PackedDistances };

    /// No place inside a vector.
    pub NoVectorIndexing: PackedClip,
    forms - { LaneOf, LoadLanes, StoreLanes } + { Insert, InsertLane, LoadComponent, StoreComponent };

    /// No `switch`.
    pub NoSwitches: NoVectorIndexing, forms - { Switch };

    /// No `continue`, and no exit from a loop but the one at its end.
    pub NoJumps: NoSwitches, forms - { Loop, Break, Continue } + { Until };

    /// No loads or stores of plain locals.
    pub JumplessSsa: NoJumps,
    forms - { If, Until, Forget } + { IfPhi, UntilPhi, Undef }, variables - { Local } + { InMemory };

    /// No deref chains: a place is a variable and an offset.
    pub Offsets: JumplessSsa,
    forms - { ElementOf, MemberOf, PayloadField } + { Offset, Slot, ScalarAt }, types - { Record, StoredMatrix };

    /// Distances as Vulkan has them, in arrays of floats again.
    pub VulkanOffsets: Offsets, variables - { PackedDistances } + { Distances };

    /// Only arithmetic that SPIR-V has.
    pub NativeOffsets: VulkanOffsets, forms - { MaskedDifferences };
    /// Every texel offset is a constant.
    pub SettledOffsets: NativeOffsets, forbids + { ComputedOffset };
    /// Each image and sampler is loaded just before it is used, as SPIR-V needs.
    pub SpirvOffsets: SettledOffsets, forbids + { StrayHandle };

    // For targets with no flow control.

    /// No loops.
    pub NoLoops: JumplessSsa, forms - { UntilPhi };

    /// No branches: one straight line of instructions.
    pub Straight: NoLoops, forms - { IfPhi, Discard } + { DiscardIf };
}
