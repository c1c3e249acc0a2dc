//! Each pipeline's passes, in order. rustc checks that each pass fits the IRs on both its sides.

use nanopass::{Pipeline, Step, pass, remove_dead_code};
use nanoshade_ir::irs::*;
use nanoshade_lower::*;

/// What every pipeline starts with.
pub fn common() -> Pipeline<Source, NoStructs> {
    Pipeline::default()
        .then(pass!(ExpandOutputArguments: Source => NoOutputArguments))
        .then(pass!(ExpandUpdates: NoOutputArguments => NoUpdates))
        .then(pass!(ExpandShortCircuits: NoUpdates => NoShortCircuits))
        .then(pass!(ExpandLoops: NoShortCircuits => PlainLoops))
        .then(pass!(ExpandCoercions: PlainLoops => NoCoercions))
        .then(pass!(ExpandConstructors: NoCoercions => NoConstructors))
        .then(pass!(ExpandBufferCopies: NoConstructors => NoBufferCopies))
        .then(pass!(ExpandEquality: NoBufferCopies => NoEquality))
        .then(pass!(ExpandPerColumn: NoEquality => NoPerColumn))
        .then(pass!(ExpandSubscripts: NoPerColumn => NoSubscripts))
        .then(pass!(ExpandSwizzledPlaces: NoSubscripts => NoSwizzledPlaces))
        .then(pass!(LowerReturns: NoSwizzledPlaces => NoReturns))
        .then(pass!(Inline: NoReturns => Inlined))
        .then(pass!(FlattenInterface: Inlined => FlatInterface))
        .then(pass!(SplitStructs: FlatInterface => NoStructs))
}

/// The short way to SPIR-V. It keeps jumps, matrices and deref chains.
pub fn default() -> Pipeline<Source, Ssa> {
    common()
        .then(pass!(RemoveVectorIndexing: NoStructs => WholeVectors))
        .then(pass!(BuildSsa: WholeVectors => Ssa))
        .then(Step::in_place("remove_dead_code", remove_dead_code))
}

/// Every lowering that a register target needs, and still SPIR-V at the end.
pub fn lowered() -> Pipeline<Source, VulkanOffsets> {
    common()
        .then(pass!(RemoveArrayValues: NoStructs => NoArrayValues))
        .then(pass!(SplitMatrices: NoArrayValues => NoMatrices))
        .then(pass!(PackDistances: NoMatrices => PackedClip))
        .then(pass!(RemoveVectorIndexing: PackedClip => NoVectorIndexing))
        .then(pass!(LowerSwitches: NoVectorIndexing => NoSwitches))
        .then(pass!(LowerJumps: NoSwitches => NoJumps))
        .then(pass!(BuildSsa: NoJumps => JumplessSsa))
        .then(pass!(DerefsToOffsets: JumplessSsa => Offsets))
        .then(pass!(UnpackDistances: Offsets => VulkanOffsets))
        .then(Step::in_place("remove_dead_code", remove_dead_code))
}
