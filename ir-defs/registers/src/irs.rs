//! The rungs from `Offsets` down to Direct3D's registers.

use crate::*;
use nanopass::ir;
use nanoshade_ir::irs::Offsets;
use nanoshade_ir::{DiscardIf, If, Until};

ir! {
    /// No place in a storage buffer or in shared memory: those are addressed by the byte.
    pub Addressed: Offsets,
    forms - { Atomic, ArrayLength } + { LoadWords, StoreWords, AtomicWord, BufferSize }
}
ir! {
    /// Constants, swizzles and registers as a machine's operands have them.
    pub Operands: Addressed,
    forms - {
        Constant, Specialized, NonUniform, Bitcast, Construct, Extract, Swizzle, Insert, ExtractLane,
        InsertLane, Offset, Slot, Store, LoadComponent, StoreComponent, Subgroup, Scan, SubgroupBarrier,
    } + { Immediate, Pick, Join, Indexed, Read, Write }
}
ir! {
    /// The instructions of shader model 5, still in SSA.
    pub Sm5Ssa: Operands, forms - { Math, Select, Convert, Discard } + { Alu, Alu5, DiscardIf }
}
ir! {
    /// No value outlives an instruction: each is in a virtual register.
    pub Sm5Virtual: Sm5Ssa, forms - { IfPhi, UntilPhi, Pick, Join } + { If, Until }, variables + { Virtual }
}
ir! {
    /// Shader model 5, in the machine's own registers.
    pub Sm5: Sm5Virtual, variables - { Virtual } + { Temp }
}
ir! {
    /// Shader model 4.1.
    pub Sm41: Sm5,
    forms - { Alu5, AtomicWord, BufferSize, TexelAtomic, WriteTexel, Interpolate }, variables - { Shared }
}
ir! {
    /// Shader model 4.0.
    pub Sm4: Sm41, forms - { Gather, QueryLod }
}
