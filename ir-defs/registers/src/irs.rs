//! The rungs from `NoJumps` down to Direct3D's registers.

use crate::*;
use nanopass::ir;
use nanoshade_ir::irs::{JumplessSsa, NoJumps, Offsets};
use nanoshade_ir::{Break, BreakWith, ComputedOffset, DiscardIf, If, Loop, LoopPhi, Return, Until};

ir! {
    /// No output is read or indexed: a local stands for each.
    pub Shadowed: NoJumps, forbids + { OutputRead };
    /// Direct3D 9 can follow every index.
    pub FixedIndices: Shadowed, forbids + { SelectableIndex };
}

ir! {
    /// `JumplessSsa`, in which no output is read.
    pub ShadowedSsa: JumplessSsa, forbids + { OutputRead };

    // Shader models 4 and 5.

    /// Every texel offset is a constant.
    pub FixedOffsets: ShadowedSsa, forbids + { ComputedOffset };
    /// Incoming distances are only read at constant indices.
    pub FixedDistances: FixedOffsets, forbids + { IndexedDistances };
    /// Each loop that would spoil a gradient asks to be unrolled.
    pub MarkedLoops: FixedDistances, forbids + { UnmarkedGradientLoop };
    /// Every pixel of a quad reaches each gradient.
    pub UniformGradients: MarkedLoops, forbids - { UnmarkedGradientLoop } + { DivergentGradient };

    // Direct3D 9.

    /// `FixedIndices`, with no loads or stores of plain locals.
    pub FixedIndicesSsa: ShadowedSsa, forbids + { SelectableIndex };
    /// Only the branches that the profile can keep.
    pub ProfileFlow: FixedIndicesSsa, forbids + { UnflattenedBranch };
    /// A uniform has a variable for each set of registers that it is in.
    pub UniformSets: ProfileFlow, forbids + { FlagAmongFloats };
    /// Nothing takes the bits of a number.
    pub NoBitcasts: ProfileFlow, forms - { Bitcast };
}

ir! {
    /// `Offsets`, in which no output is read.
    pub RegisterOffsets: Offsets, forbids + { OutputRead };
    /// Nothing is asked of the driver but what Direct3D has an instruction for.
    pub Queries: RegisterOffsets, forms - { DriverCall } + { DeviceQuery };
    /// Nothing that only Vulkan has.
    pub NoVulkanForms: Queries,
        forms - {
            ScopedBarrier, Pointee, ScalarAt, RayQuery, Print, Intrinsic, Repack, IntegerDot,
            CooperativeLoad, CooperativeStore, CooperativeMulAdd, CooperativeMath, CooperativeFrom, CooperativeLength,
            ComponentOf,
        },
        types - { PayloadStruct, CooperativeMatrix, AccelerationStructure, RayQueryState, ForeignType },
        variables - { ZeroedShared, Opaque, Payload, ForeignVariable };

    /// A double is a pair of words.
    pub PairedDoubles: NoVulkanForms, forms + { DoubleAlu }, types - { F64 };
    /// Every scalar has 32 bits.
    pub NoDoubles: PairedDoubles, types - { F16, Bf16, I8, U8, I16, U16, I64, U64 };
    /// Only the operations that some machine has an instruction for, and no lane at a run-time index.
    pub BasicMath: NoDoubles,
    forms - {
        ExtractLane, InsertLane, Mod, IsNan, IsInf, Any, All, Sign, Clamp, NClamp, Mix, Step, SmoothStep,
        Ldexp, Significand, Exponent, Exp, Log, Radians, Degrees, Tan, Asin, Acos, Atan, Atan2,
        Sinh, Cosh, Tanh, Asinh, Acosh, Atanh, Length, Distance, Cross, FaceForward, Reflect, Refract,
        BitfieldExtract, BitfieldInsert, PackUnorm2x16, PackSnorm2x16, PackUnorm4x8, PackSnorm4x8, PackDouble2x32,
        UnpackUnorm2x16, UnpackSnorm2x16, UnpackUnorm4x8, UnpackSnorm4x8, UnpackDouble2x32,
    };
    /// All lanes of a shift have one count, as in shader model 4.
    pub ScalarShifts: BasicMath, forbids + { VectorShift };
    /// No place in a storage buffer or in shared memory: those are addressed by the byte.
    pub Addressed: BasicMath,
    forms - { Atomic, ArrayLength } + { LoadWords, StoreWords, AtomicWord, BufferSize },
    cases - { BufferPlace };
    /// Constants, swizzles and registers as a machine's operands have them.
    pub Operands: Addressed,
    forms - {
        Constant, Specialized, NonUniform, Bitcast, Construct, Extract, Swizzle, Insert, Offset, Slot, Store, LoadComponent, StoreComponent, Subgroup, Scan, SubgroupBarrier,
    } + { Immediate, Pick, Join, Indexed, Read, Write };

    /// The instructions of shader model 5, still in SSA.
    pub Sm5Ssa: Operands,
    forms - { Math, MaskedDifferences, Select, Convert, Discard } + { Alu, Alu5, DiscardIf, FloatMeasure, WordTest, Snapped, ReadRow, LoopPhi, BreakWith, Return },
    variables + { Table };
    /// Shared memory is one array with an element for each thread, as before shader model 5.
    pub ThreadRegions: Sm5Ssa, forbids + { ScatteredShared };

    /// No value outlives an instruction: each is in a virtual register.
    pub Sm5Virtual: Sm5Ssa,
    forms - { IfPhi, UntilPhi, LoopPhi, BreakWith, Pick, Join } + { If, Until, Loop, Break, Masked },
    variables + { Virtual };

    /// Each operand and each result is in components that its instruction can take.
    pub Sm5Legal: Sm5Virtual, forbids + { MisplacedOperand };

    /// Shader model 5.1, in the machine's own registers.
    pub Sm51: Sm5Virtual, variables - { Virtual } + { Temp };

    /// Shader model 5.0.
    pub Sm5: Sm51, forbids + { ComputedResource };

    /// Shader model 4.1.
    pub Sm41: Sm5,
    forms - { Alu5, DoubleAlu, Snapped, AtomicWord, BufferSize, TexelAtomic, WriteTexel, Interpolate, Residency };

    /// Shader model 4.0.
    pub Sm4: Sm41, forms - { Gather, QueryLod, DeviceQuery };

    /// `Sm51`, with a range of registers for each resource.
    pub Sm51Bound: Sm51, forbids + { UnassignedResource };
    /// `Sm5`, with a register for each resource.
    pub Sm5Bound: Sm5, forbids + { UnassignedResource };
    /// `Sm41`, with a register for each resource.
    pub Sm41Bound: Sm41, forbids + { UnassignedResource };
    /// `Sm4`, with a register for each resource.
    pub Sm4Bound: Sm4, forbids + { UnassignedResource };

    // Direct3D 9.

    /// The instructions of shader model 3 for both stages, still in SSA. No memory but registers.
    pub Sm3Ssa: Operands,
    forms - {
        Math, Select, Convert, Discard, LoadWords, StoreWords, AtomicWord, BufferSize, Gather, QueryLod,
        DoubleAlu, Fetch, WriteTexel, TexelAtomic, Measure, Interpolate, Barrier, EmitVertex, EndPrimitive,
        Residency, DeviceQuery, MaskedDifferences,
    } + { FloatAlu, VertexAlu, PixelAlu, Test, Flag, Exhausted, Kill },
    variables - { InMemory, Shared, PackedDistances };

    /// Each operand is one that its instruction can take.
    pub Sm3Legal: Sm3Ssa, forbids + { PortConflict };
    /// No value outlives an instruction: each is in a virtual register.
    pub Sm3Virtual: Sm3Ssa, forms - { IfPhi, UntilPhi, Pick, Join } + { If, Until }, variables + { Virtual };

    /// Shader model 3 for both stages, in the machine's own registers.
    pub Sm3: Sm3Virtual, variables - { Virtual } + { Temp };

    /// `vs_3_0`, where each index is in the address register.
    pub Vs3: Sm3, forms - { PixelAlu, Kill, Derivative }, variables + { AddressRegister };

    /// `vs_2_a`: no textures.
    pub Vs2a: Vs3, forms - { Sample };

    /// `vs_2_0`: no textures, and no flow control but on uniforms.
    pub Vs2: Vs3, forms - { Test, Sample };

    /// `ps_3_0`.
    pub Ps3: Sm3, forms - { VertexAlu };

    /// `ps_2_a`: no flow control, and no sample at a given level.
    pub Ps2a: Ps3, forms - { If, Until, Test, Flag, Exhausted }, forbids + { GivenLevel };

    /// `ps_2_0` and `ps_2_b`: no flow control, no derivatives and no explicit levels.
    pub Ps2: Ps3, forms - { If, Until, Test, Flag, Exhausted, Derivative }, cases - { ExplicitLevel };
}
