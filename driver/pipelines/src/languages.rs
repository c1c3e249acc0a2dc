//! The passes from each language's own first IR to the shared ladder.

use nanopass::{
    AnyStep, Diagnostic, Ir, IrInfo, Module, Pipeline, Program, Result, generic_pass, unbox,
};
use nanoshade_elaborate::*;
use nanoshade_ir::irs::OpenGl;
use nanoshade_language_ir::irs::*;
use std::sync::LazyLock;

/// From what the GLSL front end writes to the shared ladder.
pub fn glsl() -> Pipeline<Glsl, OpenGl> {
    assign_glsl_bindings()
        .then(assign_locations::<BoundGlsl, LinkedGlsl>())
        .then(
            generic_pass!(BorrowArrays: LinkedGlsl => LinkedGlsl)
                .also_if(BorrowArrays::is_wanted)
                .tidied(),
        )
        .then(
            generic_pass!(SpecializeCalls: LinkedGlsl => LinkedGlsl)
                .also_if(SpecializeCalls::is_wanted),
        )
        .then(generic_pass!(ResolveResources: LinkedGlsl => OpenGl).partial())
}

/// From what the HLSL front end writes to the shared ladder.
pub fn hlsl() -> Pipeline<Hlsl, OpenGl> {
    assign_hlsl_bindings()
        .then(assign_locations::<BoundHlsl, PlacedHlsl>())
        .then(generic_pass!(LowerMethods: PlacedHlsl => NoMethods))
        .then(generic_pass!(SequenceHullPhases: NoMethods => OnePhase))
        .then(generic_pass!(ConnectSemantics: OnePhase => NoSemantics))
        .then(generic_pass!(GatherGlobals: NoSemantics => NoGlobalUniforms))
        .then(generic_pass!(PairSamplers: NoGlobalUniforms => PlainSamplers))
        .then(generic_pass!(ExpandRawAccesses: PlainSamplers => WordAccesses))
        .then(
            generic_pass!(BorrowArrays: WordAccesses => WordAccesses)
                .also_if(BorrowArrays::is_wanted)
                .tidied(),
        )
        .then(
            generic_pass!(SpecializeCalls: WordAccesses => WordAccesses)
                .also_if(SpecializeCalls::is_wanted),
        )
        .then(generic_pass!(ResolveResources: WordAccesses => OpenGl).partial())
}

/// The passes from `ir` to `OpenGl`. There are none unless it is one of a language's own.
pub fn elaboration(ir: &IrInfo) -> Vec<AnyStep> {
    static STEPS: [LazyLock<Vec<AnyStep>>; 2] =
        [LazyLock::new(|| glsl().into_steps()), LazyLock::new(|| hlsl().into_steps())];
    let from_ir = |steps: &LazyLock<Vec<AnyStep>>| {
        Some(steps[steps.iter().position(|step| step.from == ir)?..].to_vec())
    };
    STEPS.iter().take_while(|_| ir != OpenGl::INFO).find_map(from_ir).unwrap_or_default()
}

/// Runs the [`elaboration`] of what a front end wrote, and adds to `warnings`.
pub fn elaborate(
    program: Box<dyn Program>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Module<OpenGl>> {
    unbox(AnyStep::run_owned(&elaboration(program.ir()), program, warnings)?)
}

/// Every pass of both languages.
pub fn language_passes() -> Vec<AnyStep> {
    [Glsl::INFO, Hlsl::INFO].into_iter().flat_map(elaboration).collect()
}
