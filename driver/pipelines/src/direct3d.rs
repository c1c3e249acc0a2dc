//! The passes to each of Direct3D's profiles, in order. They always optimise, as fxc does.

use crate::order::{
    dead_code, derefs_to_offsets, into_ssa, optimizations, split_arrays, structured,
};
use nanopass::{Pipeline, pass};
use nanoshade_ir::irs::*;
use nanoshade_optimize::*;
use nanoshade_register_ir::{Profile, irs::*};
use nanoshade_registers::*;

/// The way to shader model 5.0.
pub fn model_5() -> Pipeline<Source, Sm5> {
    dxbc(Machine::Model5)
}

/// The way to shader model 4.1.
pub fn model_41() -> Pipeline<Source, Sm41> {
    dxbc(Machine::Model4).then(pass!(RefuseModel5: Sm5 => Sm41).partial())
}

/// The way to shader model 4.0.
pub fn model_4() -> Pipeline<Source, Sm4> {
    model_41().then(pass!(RefuseModel41: Sm41 => Sm4).partial())
}

/// The way to `vs_3_0`.
pub fn vs_3() -> Pipeline<Source, Vs3> {
    vertex(Profile::Vs3)
}

/// The way to `vs_2_0`.
pub fn vs_2() -> Pipeline<Source, Vs2> {
    vertex(Profile::Vs2).then(pass!(RefuseVs3: Vs3 => Vs2).partial())
}

/// The way to `ps_3_0`.
pub fn ps_3() -> Pipeline<Source, Ps3> {
    pixel(Profile::Ps3)
}

/// The way to `ps_2_0`.
pub fn ps_2() -> Pipeline<Source, Ps2> {
    pixel(Profile::Ps2).then(pass!(RefusePs3: Ps3 => Ps2).partial())
}

fn dxbc(machine: Machine) -> Pipeline<Source, Sm5> {
    shadowed()
        .then(split_arrays(256))
        .then_all(into_ssa(true))
        .then(select_distances())
        .then(mark_gradient_loops())
        .then(unroll_loops())
        .then(flatten_gradients())
        .then(remove_dead_phis())
        .then_all(operands(machine))
        .then(pass!(SelectInstructions: Operands => Sm5Ssa).partial())
        .then(dead_code())
        .then(pass!(LeaveSsa: Sm5Ssa => Sm5Virtual).partial())
        .then(coalesce_moves(may_redirect_in_dxbc))
        .then(pass!(AllocateRegisters: Sm5Virtual => Sm5).partial())
        .then(dead_code())
}

fn vertex(profile: Profile) -> Pipeline<Source, Vs3> {
    direct3d_9(profile).then(pass!(LoadAddresses: Sm3 => Vs3).partial()).then(dead_code())
}

fn pixel(profile: Profile) -> Pipeline<Source, Ps3> {
    direct3d_9(profile).then(dead_code()).then(pass!(RefuseVertexForms: Sm3 => Ps3).partial())
}

fn direct3d_9(profile: Profile) -> Pipeline<Source, Sm3> {
    let select =
        pass!(SelectFloatInstructions: Operands => Sm3Ssa, SelectFloatInstructions::new(profile));
    shadowed()
        .then(pass!(SelectElements: NoJumps => NoJumps).partial())
        .then(split_arrays(4096))
        .then_all(into_ssa(true))
        .then(unroll_chosen_loops(move |p, inst| should_unroll(profile, p, inst)))
        .then_all(optimizations())
        .then(flatten_for_profile(profile))
        .then(spread_uniforms(profile))
        .then(remove_dead_phis())
        .then(refuse_bitcasts())
        .then_all(operands(Machine::Floats(profile)))
        .then(select.partial().inexact(1e-4))
        .then(dead_code())
        .then(legalize_operands(profile))
        .then(batch_samples(profile))
        .then(pass!(LeaveSsa: Sm3Ssa => Sm3Virtual).partial())
        .then(coalesce_moves(move |p, write, to, lanes| may_redirect(profile, p, write, to, lanes)))
        .then(pass!(AllocateRegisters: Sm3Virtual => Sm3, AllocateRegisters::aligned()).partial())
}

fn shadowed() -> Pipeline<Source, NoJumps> {
    structured().then(refuse_doubles()).then(pass!(ShadowOutputs: NoJumps => NoJumps))
}

fn operands(machine: Machine) -> Pipeline<JumplessSsa, Operands> {
    derefs_to_offsets()
        .then(simplify())
        .then(transpose_products())
        .then(expand_built_ins(machine))
        .then(simplify())
        .then(dead_code())
        .then_if(matches!(machine, Machine::Model4), || split_shifts().into())
        .then(narrow_vectors())
        .then(simplify())
        .then(move_code())
        .then(fuse_multiply_adds())
        .then(dead_code())
        .then(pass!(AddressMemory: Offsets => Addressed).partial())
        .then(pass!(NameOperands: Addressed => Operands).partial())
}
