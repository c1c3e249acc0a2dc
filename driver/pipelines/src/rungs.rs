//! The IRs where a pass can join the stock pipelines.

use nanopass::Ir;
use nanoshade_ir::irs::*;
use nanoshade_register_ir::irs::*;

/// An IR that a stock pipeline goes through.
#[diagnostic::on_unimplemented(
    message = "no stock pipeline goes through the IR `{Self}`",
    label = "the passes must start and end in one IR that `nanoshade passes` lists",
    note = "add a pass that lowers `{Self}` back to the IR that you started from"
)]
pub trait Rung: Ir {}

macro_rules! rungs {
    ($($ir:ident)*) => {
        $(#[diagnostic::do_not_recommend] impl Rung for $ir {})*

        #[test]
        fn the_rungs_are_those_of_the_stock_pipelines() {
            use std::collections::BTreeSet;
            let steps = crate::Extras::default().ladder();
            let visited = steps.node_weights().map(|ir| ir.name).filter(|&name| crate::language_passes().iter().all(|step| step.from.name != name));
            assert_eq!(visited.collect::<BTreeSet<_>>(), BTreeSet::from([$($ir::NAME),*]));
        }
    };
}

rungs! {
    OpenGl NoClipPlanes VulkanClipSpace PlainColors VulkanInputs NoLooseUniforms NoCounters
    Source NoOutputArguments NoUpdates NoShortCircuits PlainLoops NoCoercions NoConstructors
    NoBufferCopies NoEquality NoPerColumn NoSubscripts NoSwizzledPlaces NoReturns NoViews Inlined
    FlatInterface NoStructs
    WholeVectors Ssa
    NoArrayValues NoMatrices PackedClip NoVectorIndexing NoSwitches NoJumps JumplessSsa Offsets VulkanOffsets NativeSsa SettledSsa SpirvSsa NativeOffsets SettledOffsets SpirvOffsets
    WithCalls ByValue FlatWithCalls NoStructsWithCalls VectorsWithCalls SsaWithCalls NativeWithCalls SettledWithCalls
    SpirvWithCalls NoLoops Straight
    NoVulkanForms Shadowed FixedIndices ShadowedSsa FixedOffsets FixedDistances MarkedLoops UniformGradients FixedIndicesSsa
    ProfileFlow UniformSets NoBitcasts RegisterOffsets Queries PairedDoubles NoDoubles BasicMath ScalarShifts Addressed Operands
    Sm5Ssa ThreadRegions Sm5Virtual Sm5Legal Sm51 Sm5 Sm41 Sm4 Sm51Bound Sm5Bound Sm41Bound Sm4Bound Sm3Ssa Sm3Legal Sm3Virtual Sm3 Vs3 Vs2a Vs2 Ps3 Ps2a Ps2
}
