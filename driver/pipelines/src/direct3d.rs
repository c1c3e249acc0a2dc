//! The passes to each of Direct3D's profiles, in order. They always optimise, as fxc does.

use crate::order::{dead_code, optimizations, structured};
use nanopass::{Pipeline, Step, generic_pass};
use nanoshade_ir::{MaskedDifferences, irs::*};
use nanoshade_lower::{BuildSsa, DerefsToOffsets, ExpandMaskedDifferences};
use nanoshade_optimize::*;
use nanoshade_register_ir::{Profile, irs::*};
use nanoshade_registers::*;

/// The way to shader model 5.1.
pub fn model_51() -> Pipeline<Source, Sm51Bound> {
    dxbc_math(Machine::Model5, unroll_loops())
        .then(mark_non_uniform())
        .then_all(from_model_5())
        .then(assign_ranges())
}

/// The way to shader model 5.0.
pub fn model_5() -> Pipeline<Source, Sm5Bound> {
    dxbc_math(Machine::Model5, unroll_chosen_loops(chooses_resources))
        .then_all(from_model_5())
        .then(refuse_model_51())
        .then(assign_registers())
}

/// The way to shader model 4.1.
pub fn model_41() -> Pipeline<Source, Sm41Bound> {
    before_model_5().then(assign_registers())
}

/// The way to shader model 4.0.
pub fn model_4() -> Pipeline<Source, Sm4Bound> {
    before_model_5()
        .then(generic_pass!(RefuseModel41: Sm41 => Sm4).refusal())
        .then(assign_registers())
}

/// The way to `vs_3_0`.
pub fn vs_3() -> Pipeline<Source, Vs3> {
    vertex(Profile::Vs3)
}

/// The way to `vs_2_a`.
pub fn vs_2_a() -> Pipeline<Source, Vs2a> {
    vertex(Profile::Vs2a).then(generic_pass!(RefuseVertexTextures: Vs3 => Vs2a).refusal())
}

/// The way to `vs_2_0`.
pub fn vs_2() -> Pipeline<Source, Vs2> {
    like_vs_2(Profile::Vs2)
}

/// The way to `ps_3_0`.
pub fn ps_3() -> Pipeline<Source, Ps3> {
    with_static_flow(Profile::Ps3).then_all(pixel(Profile::Ps3))
}

/// The way to `ps_2_a`.
pub fn ps_2_a() -> Pipeline<Source, Ps2a> {
    like_ps_2_a(Profile::Ps2a)
}

/// The way to `ps_2_0`.
pub fn ps_2() -> Pipeline<Source, Ps2> {
    like_ps_2(Profile::Ps2)
}

// Shader models 4 and 5.

fn from_model_5() -> Pipeline<BasicMath, Sm51> {
    move_code()
        .then(generic_pass!(AddressMemory: BasicMath => Addressed).partial())
        .then_all(dxbc_instructions(Machine::Model5))
        .then_all(dxbc_registers(Machine::Model5))
}

fn before_model_5() -> Pipeline<Source, Sm41> {
    dxbc_math(Machine::Model4, unroll_chosen_loops(chooses_resources))
        .then(split_shifts())
        .then(simplify())
        .then(move_code())
        .then(generic_pass!(AddressMemory: ScalarShifts => Addressed).partial())
        .then_all(dxbc_instructions(Machine::Model4))
        .then(gather_shared())
        .then_all(dxbc_registers(Machine::Model4))
        .then(refuse_model_51())
        .then(generic_pass!(RefuseModel5: Sm5 => Sm41).refusal())
}

fn dxbc_math(
    machine: Machine,
    unroll: Step<MarkedLoops, MarkedLoops>,
) -> Pipeline<Source, BasicMath> {
    shadowed()
        .then(generic_pass!(SplitArrays: Shadowed => Shadowed, SplitArrays::up_to(256)))
        .then(generic_pass!(BuildSsa: Shadowed => ShadowedSsa))
        .then_if(matches!(machine, Machine::Model4), || {
            let expand = generic_pass!(ExpandMaskedDifferences: ShadowedSsa => ShadowedSsa);
            expand
                .only_for::<MaskedDifferences>()
                .also_if(|p| p.may_have::<MaskedDifferences>())
                .into()
        })
        .then_all(optimizations())
        .then(settle_texel_offsets(Pipeline::default))
        .then(select_distances())
        .then(mark_gradient_loops())
        .then(unroll)
        .then(flatten_gradients())
        .then(remove_dead_phis())
        .then(generic_pass!(DerefsToOffsets: UniformGradients => RegisterOffsets))
        .then_all(without_vulkan())
        .then(nanopass::pass!(SplitDoubles: NoVulkanForms => PairedDoubles).partial())
        .then(refuse_doubles())
        .then_all(basic_math(machine))
}

fn dxbc_instructions(machine: Machine) -> Pipeline<Addressed, Sm5Ssa> {
    name_operands()
        .then(generic_pass!(SelectInstructions: Operands => Sm5Ssa).partial())
        .then(dead_code())
        .then(restore_jumps())
        .then(read_vertices_in_place())
        .then(tabulate_constants())
        .then(combine_instructions(machine))
        .then(merge_branches())
        .then(flatten_short_branches())
}

fn dxbc_registers<From: nanopass::Ir>(machine: Machine) -> Pipeline<From, Sm51> {
    merge_accesses()
        .then(combine_instructions(machine))
        .then(fuse_instructions(machine))
        .then(pack_neighbours(machine))
        .then(pack_lanes(machine))
        .then(name_conditions())
        .then(separate_patch_phase())
        .then(consume_before_branches())
        .then(schedule_instructions())
        .then(generic_pass!(LeaveSsa: Sm5Ssa => Sm5Virtual).partial())
        .then(pair_statuses())
        .then(merge_moves())
        .then(mask_results())
        .then(coalesce_moves(may_redirect_in_dxbc))
        .then(forward_outputs())
        .then(merge_registers())
        .then(copy_misplaced())
        .then(generic_pass!(AllocateRegisters: Sm5Legal => Sm51).partial())
        .then(dead_code())
        .then(merge_moves())
}

// Direct3D 9.

pub(crate) fn like_vs_2(profile: Profile) -> Pipeline<Source, Vs2> {
    vertex(profile).then(generic_pass!(RefuseVs3: Vs3 => Vs2).refusal())
}

pub(crate) fn like_ps_2_a(profile: Profile) -> Pipeline<Source, Ps2a> {
    without_flow(profile).then(generic_pass!(RefuseFlowAndLevels: Ps3 => Ps2a).partial())
}

pub(crate) fn like_ps_2(profile: Profile) -> Pipeline<Source, Ps2> {
    without_flow(profile).then(generic_pass!(RefusePs3: Ps3 => Ps2).refusal())
}

/// These pixel shaders have no registers for static flow.
fn without_flow(profile: Profile) -> Pipeline<Source, Ps3> {
    profile_flow(profile)
        .then(remove_dead_phis())
        .then(generic_pass!(RefuseBitcasts: ProfileFlow => NoBitcasts).refusal())
        .then_all(pixel(profile))
}

fn vertex(profile: Profile) -> Pipeline<Source, Vs3> {
    with_static_flow(profile)
        .then_all(float_instructions(profile))
        .then(generic_pass!(LoadAddresses: Sm3 => Vs3).partial())
        .then(dead_code())
}

fn pixel(profile: Profile) -> Pipeline<NoBitcasts, Ps3> {
    float_instructions(profile)
        .then(dead_code())
        .then(generic_pass!(RefuseVertexForms: Sm3 => Ps3).refusal())
}

fn profile_flow(profile: Profile) -> Pipeline<Source, ProfileFlow> {
    shadowed()
        .then(generic_pass!(SelectElements: Shadowed => FixedIndices).partial())
        .then(generic_pass!(SplitArrays: FixedIndices => FixedIndices, SplitArrays::up_to(4096)))
        .then(generic_pass!(BuildSsa: FixedIndices => FixedIndicesSsa))
        .then(simplify())
        .then(remove_dead_phis())
        .then(refuse_long_code(profile))
        .then_all(optimizations())
        .then(unroll_chosen_loops(move |p, inst| should_unroll(profile, p, inst)))
        .then(remove_dead_phis())
        .then(refuse_long_code(profile))
        .then_all(optimizations())
        .then(flatten_for_profile(profile))
}

fn with_static_flow(profile: Profile) -> Pipeline<Source, NoBitcasts> {
    profile_flow(profile)
        .then(spread_uniforms())
        .then(remove_dead_phis())
        .then(generic_pass!(RefuseBitcasts: UniformSets => NoBitcasts).refusal())
}

fn float_instructions(profile: Profile) -> Pipeline<NoBitcasts, Sm3> {
    let select = generic_pass!(SelectFloatInstructions: Operands => Sm3Ssa, SelectFloatInstructions::new(profile));
    generic_pass!(DerefsToOffsets: NoBitcasts => RegisterOffsets)
        .then_all(without_vulkan())
        .then(refuse_doubles())
        .then_all(basic_math(Machine::Floats(profile)))
        .then_all(scheduled())
        .then(generic_pass!(AddressMemory: BasicMath => Addressed).partial())
        .then_all(name_operands())
        .then(select.partial().inexact(1e-4))
        .then(dead_code())
        .then(merge_lanes(profile))
        .then(dead_code())
        .then(simplify_float_instructions(profile))
        .then(dead_code())
        .then_if(!profile.is_pixel(), || multiply_matrices().into())
        .then_if(profile.is_level_9() && !profile.is_pixel(), || offset_position().into())
        .then(dead_code())
        .then(legalize_operands(profile))
        .then(dead_code())
        .then(free_registers_early(profile))
        .then_if(profile.is_basic_ps_2(), || batch_samples().into())
        .then(generic_pass!(LeaveSsa: Sm3Legal => Sm3Virtual).partial())
        .then(coalesce_moves(move |p, write, to, lanes| may_redirect(profile, p, write, to, lanes)))
        .then(
            generic_pass!(AllocateRegisters: Sm3Virtual => Sm3, AllocateRegisters::aligned())
                .partial(),
        )
}

// All profiles.

fn shadowed() -> Pipeline<Source, Shadowed> {
    structured()
        .then(generic_pass!(ShadowOutputs: NoJumps => Shadowed).also_if(ShadowOutputs::is_wanted))
}

fn without_vulkan() -> Pipeline<RegisterOffsets, NoVulkanForms> {
    simplify()
        .then(transpose_products())
        .then(dead_code())
        .then(generic_pass!(NameQueries: RegisterOffsets => Queries).partial())
        .then(generic_pass!(RefuseVulkanForms: Queries => NoVulkanForms).refusal())
}

fn basic_math(machine: Machine) -> Pipeline<NoDoubles, BasicMath> {
    Pipeline::from(expand_built_ins(machine))
        // Model 4's own passes fold all that this would.
        .then_if(matches!(machine, Machine::Floats(_)), || simplify().then(dead_code()))
        .then(narrow_vectors())
        .then(simplify())
}

fn scheduled<I: Structured + Fusable>() -> Pipeline<I, I> {
    move_code().then(fuse_multiply_adds()).then(dead_code())
}

fn name_operands() -> Pipeline<Addressed, Operands> {
    generic_pass!(NameOperands: Addressed => Operands).partial().into()
}
