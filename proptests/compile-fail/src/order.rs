//! Legalisations that are left out, or out of order.

use nanopass::{Pipeline, pass};
use nanoshade_ir::{irs::*, prelude::*};
use nanoshade_lower::BuildSsa;
use nanoshade_register_ir::{Profile, irs::*};
use nanoshade_registers::*;

fn leaving_one_out(so_far: impl Fn() -> Pipeline<Source, NoVulkanForms>) {
    let _ = so_far().then(refuse_doubles()).then(expand_built_ins(Machine::Model5));
    #[cfg(feature = "mistakes")]
    //~ expected `Step<NoVulkanForms, _>`, found `Step<NoDoubles, BasicMath>`
    let _ = so_far().then(expand_built_ins(Machine::Model5));
}

fn swapping_two(so_far: impl Fn() -> Pipeline<Source, FixedIndicesSsa>) {
    let _ = so_far().then(flatten_for_profile(Profile::Ps3)).then(spread_uniforms());
    #[cfg(feature = "mistakes")]
    //~ expected `Step<FixedIndicesSsa, _>`, found `Step<ProfileFlow, UniformSets>`
    let _ = so_far().then(spread_uniforms());
}

fn claiming_what_no_pass_did() {
    pass!(BuildSsa: Shadowed => ShadowedSsa);
    #[cfg(feature = "mistakes")]
    //~ the source IR may still have the pattern `OutputRead`, and the pass `BuildSsa` does not remove it
    pass!(BuildSsa: NoJumps => ShadowedSsa);
}

nanopass::ir!(StillPacked: Offsets, forms - { MaskedDifferences }, forbids + { ComputedOffset, StrayHandle });

fn emitting_too_early(
    ready: &Module<SpirvOffsets>,
    stray: &Module<SettledOffsets>,
    packed: &Module<StillPacked>,
) {
    let _ = nanoshade_spirv::emit(ready, &Default::default());
    #[cfg(feature = "mistakes")]
    //~ the IR `SettledOffsets` is not ready for the SPIR-V back end
    let _ = nanoshade_spirv::emit(stray, &Default::default());
    #[cfg(feature = "mistakes")]
    //~ cannot handle the form `PackedDistances`
    let _ = nanoshade_spirv::emit(packed, &Default::default());
}
