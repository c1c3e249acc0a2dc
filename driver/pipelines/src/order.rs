//! Each pipeline's passes, in order. rustc checks that each pass fits the IRs on both its sides.

use nanopass::{Ir, Pipeline, Step, generic_pass, remove_dead_code};
use nanoshade_ir::{MaskedDifferences, irs::*};
use nanoshade_lower::*;
use nanoshade_optimize::*;

/// From the top of the shared ladder to a shader for Vulkan.
pub fn opengl() -> Pipeline<OpenGl, Source> {
    Pipeline::default()
        .then(generic_pass!(ApplyClipPlanes: OpenGl => NoClipPlanes))
        .then(generic_pass!(ConvertClipSpace: NoClipPlanes => VulkanClipSpace))
        .then(generic_pass!(ExpandColors: VulkanClipSpace => PlainColors))
        .then(generic_pass!(ConvertInputs: PlainColors => VulkanInputs))
        .then(generic_pass!(GatherUniforms: VulkanInputs => NoLooseUniforms))
        .then(generic_pass!(GatherCounters: NoLooseUniforms => NoCounters))
        .then(generic_pass!(FlattenDescriptors: NoCounters => Source))
}

/// What every pipeline goes on with.
fn desugared() -> Pipeline<Source, NoViews> {
    Pipeline::default()
        .then(generic_pass!(ExpandOutputArguments: Source => NoOutputArguments))
        .then(generic_pass!(ExpandUpdates: NoOutputArguments => NoUpdates))
        .then(generic_pass!(ExpandShortCircuits: NoUpdates => NoShortCircuits))
        .then(generic_pass!(ExpandLoops: NoShortCircuits => PlainLoops))
        .then(generic_pass!(ExpandCoercions: PlainLoops => NoCoercions))
        .then(generic_pass!(ExpandConstructors: NoCoercions => NoConstructors))
        .then(generic_pass!(ExpandBufferCopies: NoConstructors => NoBufferCopies))
        .then(generic_pass!(ExpandEquality: NoBufferCopies => NoEquality))
        .then(generic_pass!(ExpandPerColumn: NoEquality => NoPerColumn))
        .then(generic_pass!(ExpandSubscripts: NoPerColumn => NoSubscripts))
        .then(generic_pass!(ExpandSwizzledPlaces: NoSubscripts => NoSwizzledPlaces))
        .then(generic_pass!(LowerReturns: NoSwizzledPlaces => NoReturns))
        .then(generic_pass!(ResolveViews: NoReturns => NoViews))
}

/// The way to one function with no structs.
pub fn common() -> Pipeline<Source, NoStructs> {
    desugared()
        .then(generic_pass!(Inline: NoViews => Inlined))
        .then(generic_pass!(FlattenInterface: Inlined => FlatInterface))
        .then(generic_pass!(SplitStructs: FlatInterface => NoStructs))
}

/// The short way to SPIR-V. It keeps calls, jumps, matrices and deref chains.
pub fn default(optimize: bool) -> Pipeline<Source, SpirvWithCalls> {
    use InlineSome as Inline;
    let allowance = if optimize { 1000 } else { 0 };
    desugared()
        .then(
            generic_pass!(Inline: NoViews => WithCalls, Inline::within(allowance))
                .also_if(Inline::is_wanted),
        )
        .then(generic_pass!(PassByValue: WithCalls => ByValue))
        .then(generic_pass!(FlattenInterface: ByValue => FlatWithCalls))
        .then(generic_pass!(SplitStructs: FlatWithCalls => NoStructsWithCalls))
        .then(generic_pass!(RemoveVectorIndexing: NoStructsWithCalls => VectorsWithCalls))
        .then_if(optimize, || {
            generic_pass!(SplitArrays: VectorsWithCalls => VectorsWithCalls).into()
        })
        .then(generic_pass!(BuildSsa: VectorsWithCalls => SsaWithCalls))
        .then_if(optimize, optimizations)
        .then_if(optimize, || remove_swizzles().into())
        .then(
            generic_pass!(ExpandMaskedDifferences: SsaWithCalls => NativeWithCalls)
                .only_for::<MaskedDifferences>(),
        )
        .then(settle_texel_offsets::<_, SettledWithCalls>(|| land_continues().into()))
        .then(resolve_handles())
        .then(dead_code())
}

/// What [`default`] becomes when a pass of the user's needs one function.
pub fn inlined(optimize: bool) -> Pipeline<Source, SpirvSsa> {
    common()
        .then(generic_pass!(RemoveVectorIndexing: NoStructs => WholeVectors))
        .then_if(optimize, || generic_pass!(SplitArrays: WholeVectors => WholeVectors).into())
        .then(generic_pass!(BuildSsa: WholeVectors => Ssa))
        .then_if(optimize, optimizations)
        .then_if(optimize, || remove_swizzles().into())
        .then(
            generic_pass!(ExpandMaskedDifferences: Ssa => NativeSsa)
                .only_for::<MaskedDifferences>(),
        )
        .then(settle_texel_offsets::<_, SettledSsa>(|| land_continues().into()))
        .then(resolve_handles())
        .then(dead_code())
}

/// Every lowering that a register target needs, and still SPIR-V at the end.
pub fn lowered(optimize: bool) -> Pipeline<Source, SpirvOffsets> {
    jumpless(optimize)
        .then(generic_pass!(DerefsToOffsets: JumplessSsa => Offsets))
        .then(generic_pass!(UnpackDistances: Offsets => VulkanOffsets))
        .then_if(optimize, || simplify().then(move_code()))
        .then(
            generic_pass!(ExpandMaskedDifferences: VulkanOffsets => NativeOffsets)
                .only_for::<MaskedDifferences>(),
        )
        .then(settle_texel_offsets::<_, SettledOffsets>(Pipeline::default))
        .then(resolve_handles())
        .then(dead_code())
}

/// One straight line of code, for targets with no flow control. It refuses what they cannot run.
pub fn straight() -> Pipeline<Source, Straight> {
    jumpless(true)
        .then(unroll_all_loops(generic_pass!(RefuseLoops: JumplessSsa => NoLoops)))
        .then(generic_pass!(FlattenAllBranches: NoLoops => Straight).partial())
        .then(fuse_multiply_adds())
        .then(dead_code())
}

fn jumpless(optimize: bool) -> Pipeline<Source, JumplessSsa> {
    structured()
        .then_if(optimize, || {
            generic_pass!(SplitArrays: NoJumps => NoJumps, SplitArrays::up_to(256)).into()
        })
        .then(generic_pass!(BuildSsa: NoJumps => JumplessSsa))
        .then_if(optimize, optimizations)
}

/// What `lowered` and Direct3D's pipelines share.
pub(crate) fn structured() -> Pipeline<Source, NoJumps> {
    common()
        .then(generic_pass!(RemoveArrayValues: NoStructs => NoArrayValues))
        .then(generic_pass!(SplitMatrices: NoArrayValues => NoMatrices))
        .then(generic_pass!(PackDistances: NoMatrices => PackedClip))
        .then(generic_pass!(RemoveVectorIndexing: PackedClip => NoVectorIndexing))
        .then(generic_pass!(LowerSwitches: NoVectorIndexing => NoSwitches))
        .then(generic_pass!(LowerJumps: NoSwitches => NoJumps))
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
