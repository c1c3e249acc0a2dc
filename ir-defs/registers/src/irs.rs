//! The rungs from `Offsets` down to Direct3D's registers.

use crate::*;
use nanopass::ir;
use nanoshade_ir::irs::Offsets;
use nanoshade_ir::{DiscardIf, If, Until};

ir! {
    /// No place in a storage buffer or in shared memory: those are addressed by the byte.
    pub Addressed: Offsets,
    forms - { Atomic, ArrayLength } + { LoadWords, StoreWords, AtomicWord, BufferSize };

    /// Constants, swizzles and registers as a machine's operands have them.
    pub Operands: Addressed,
    forms - {
        Constant, Specialized, NonUniform, Bitcast, Construct, Extract, Swizzle, Insert, ExtractLane,
        InsertLane, Offset, Slot, Store, LoadComponent, StoreComponent, Subgroup, Scan, SubgroupBarrier,
    } + { Immediate, Pick, Join, Indexed, Read, Write };

    /// The instructions of shader model 5, still in SSA.
    pub Sm5Ssa: Operands, forms - { Math, Select, Convert, Discard } + { Alu, Alu5, DiscardIf };

    /// No value outlives an instruction: each is in a virtual register.
    pub Sm5Virtual: Sm5Ssa, forms - { IfPhi, UntilPhi, Pick, Join } + { If, Until }, variables + { Virtual };

    /// Shader model 5, in the machine's own registers.
    pub Sm5: Sm5Virtual, variables - { Virtual } + { Temp };

    /// Shader model 4.1.
    pub Sm41: Sm5,
    forms - { Alu5, AtomicWord, BufferSize, TexelAtomic, WriteTexel, Interpolate }, variables - { Shared };

    /// Shader model 4.0.
    pub Sm4: Sm41, forms - { Gather, QueryLod };

    // Direct3D 9.

    /// The instructions of shader model 3 for both stages, still in SSA. No memory but registers.
    pub Sm3Ssa: Operands,
    forms - {
        Math, Select, Convert, Discard, LoadWords, StoreWords, AtomicWord, BufferSize, Gather, QueryLod,
        Fetch, WriteTexel, TexelAtomic, Measure, Interpolate, Barrier, EmitVertex, EndPrimitive,
    } + { FloatAlu, VertexAlu, PixelAlu, Test, Flag, Exhausted, Kill },
    variables - { InMemory, Shared, PackedDistances };

    /// No value outlives an instruction: each is in a virtual register.
    pub Sm3Virtual: Sm3Ssa, forms - { IfPhi, UntilPhi, Pick, Join } + { If, Until }, variables + { Virtual };

    /// Shader model 3 for both stages, in the machine's own registers.
    pub Sm3: Sm3Virtual, variables - { Virtual } + { Temp };

    /// `vs_3_0`, where each index is in the address register.
    pub Vs3: Sm3, forms - { PixelAlu, Kill, Derivative }, variables + { AddressRegister };

    /// `vs_2_0`: no textures, and no flow control but on uniforms.
    pub Vs2: Vs3, forms - { Test, Sample };

    /// `ps_3_0`.
    pub Ps3: Sm3, forms - { VertexAlu };

    /// `ps_2_0`: no flow control, and no derivatives.
    pub Ps2: Ps3, forms - { If, Until, Test, Flag, Exhausted, Derivative };
}
