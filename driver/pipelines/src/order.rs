//! Each pipeline's passes, in order. rustc checks that each pass fits the IRs on both its sides.

use nanopass::{Ir, Pipeline, Step, pass, remove_dead_code};
use nanoshade_ir::irs::*;
use nanoshade_lower::*;
use nanoshade_optimize::*;

/// From what the front ends write to a shader for Vulkan.
pub fn opengl() -> Pipeline<OpenGl, Source> {
    Pipeline::default()
        .then(pass!(ApplyClipPlanes: OpenGl => NoClipPlanes))
        .then(pass!(ConvertClipSpace: NoClipPlanes => VulkanClipSpace))
        .then(pass!(ExpandColors: VulkanClipSpace => PlainColors))
        .then(pass!(ConvertInputs: PlainColors => VulkanInputs))
        .then(pass!(GatherUniforms: VulkanInputs => NoLooseUniforms))
        .then(pass!(GatherCounters: NoLooseUniforms => NoCounters))
        .then(pass!(FlattenDescriptors: NoCounters => Source))
}

/// What every pipeline goes on with.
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
        .then(pass!(ResolveViews: NoReturns => NoViews))
        .then(pass!(Inline: NoViews => Inlined))
        .then(pass!(FlattenInterface: Inlined => FlatInterface))
        .then(pass!(SplitStructs: FlatInterface => NoStructs))
}

/// The short way to SPIR-V. It keeps jumps, matrices and deref chains.
pub fn default(optimize: bool) -> Pipeline<Source, Ssa> {
    common()
        .then(pass!(RemoveVectorIndexing: NoStructs => WholeVectors))
        .then_if(optimize, || {
            Pipeline::default().then(pass!(SplitArrays: WholeVectors => WholeVectors))
        })
        .then(pass!(BuildSsa: WholeVectors => Ssa))
        .then_if(optimize, optimizations)
        .then(settle_texel_offsets(|| land_continues().into()))
        .then(dead_code())
}

/// Every lowering that a register target needs, and still SPIR-V at the end.
pub fn lowered(optimize: bool) -> Pipeline<Source, VulkanOffsets> {
    jumpless(optimize)
        .then(derefs_to_offsets())
        .then(pass!(UnpackDistances: Offsets => VulkanOffsets))
        .then_if(optimize, || Pipeline::default().then(simplify()).then(move_code()))
        .then(dead_code())
}

/// One straight line of code, for targets with no flow control. It refuses what they cannot run.
pub fn straight() -> Pipeline<Source, Straight> {
    jumpless(true)
        .then(unroll_all_loops(pass!(RefuseLoops: JumplessSsa => NoLoops)))
        .then(pass!(FlattenAllBranches: NoLoops => Straight).partial())
        .then(fuse_multiply_adds())
        .then(dead_code())
}

fn jumpless(optimize: bool) -> Pipeline<Source, JumplessSsa> {
    structured().then_if(optimize, || split_arrays(256).into()).then_all(into_ssa(optimize))
}

pub(crate) fn structured() -> Pipeline<Source, NoJumps> {
    common()
        .then(pass!(RemoveArrayValues: NoStructs => NoArrayValues))
        .then(pass!(SplitMatrices: NoArrayValues => NoMatrices))
        .then(pass!(PackDistances: NoMatrices => PackedClip))
        .then(pass!(RemoveVectorIndexing: PackedClip => NoVectorIndexing))
        .then(pass!(LowerSwitches: NoVectorIndexing => NoSwitches))
        .then(pass!(LowerJumps: NoSwitches => NoJumps))
}

pub(crate) fn split_arrays(largest: u64) -> Step<NoJumps, NoJumps> {
    pass!(SplitArrays: NoJumps => NoJumps, SplitArrays::up_to(largest))
}

pub(crate) fn derefs_to_offsets() -> Step<JumplessSsa, Offsets> {
    pass!(DerefsToOffsets: JumplessSsa => Offsets)
}

pub(crate) fn into_ssa(optimize: bool) -> Pipeline<NoJumps, JumplessSsa> {
    Pipeline::default()
        .then(pass!(BuildSsa: NoJumps => JumplessSsa))
        .then_if(optimize, optimizations)
        .then(settle_texel_offsets(Pipeline::default))
}

/// What `-O` does to structured SSA.
pub fn optimizations<I: Structured>() -> Pipeline<I, I> {
    Pipeline::default()
        .then(simplify())
        .then(unroll_loops())
        .then(propagate_copies())
        .then(remove_dead_stores())
        .then(remove_dead_phis())
        .then(flatten_branches())
        .then(relax_algebra())
        .then(remove_dead_lanes())
        .then(remove_dead_phis())
        .then(move_code())
}

/// The parts of `simplify`, one at a time.
pub fn simplifications<I: Structured>() -> Pipeline<I, I> {
    Simplification::ALL
        .into_iter()
        .fold(Pipeline::default(), |pipeline, (part, _)| pipeline.then(simplify_only(part)))
}

pub(crate) fn dead_code<I: Ir>() -> Step<I, I> {
    Step::in_place("remove_dead_code", remove_dead_code)
}
