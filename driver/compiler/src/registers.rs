//! Direct3D's registers, which depend on what is left of a shader once it is optimised.

use crate::{Options, Pipeline, ShaderModel, route};
use nanopass::{AnyStep, Diagnostic, Program};
use nanoshade_reflect::{Allocation, allocate_registers, has_claims};

/// What each resource gets, if that matters: to the reflection, or to a shader model's rules.
/// It is the same whatever pipeline and optimisations were asked for.
pub fn allocate(
    program: &dyn Program,
    options: &Options,
) -> Result<Option<Vec<Allocation>>, Diagnostic> {
    // Direct3D 9 has other classes, which its back end gives out.
    let is_strict = options.hlsl().shader_model >= Some(ShaderModel::Sm4_0);
    if !(is_strict || options.reflect) || !has_claims(program) {
        return Ok(None);
    }
    let fixed = Options { pipeline: Some(Pipeline::Default), optimize: true, ..Options::default() };
    let (_, steps) = route::to_the_end(program.ir_name(), &fixed)?;
    let optimized = AnyStep::run_all(&steps, program)?;
    allocate_registers(&*optimized, is_strict).map(Some)
}
