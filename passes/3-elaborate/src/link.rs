use crate::assign_bindings::bind_glsl;
use crate::assign_locations::place;
use nanoshade_ir::prelude::*;
use nanoshade_language_ir::irs::{Glsl, LinkedGlsl};
use nanoshade_language_ir::{Bindings, Locations};

/// Assigns bindings and locations to all the stages of a program at once, in the pipeline's order, and
/// gives any warnings too.
///
/// ```text
/// out vec2 uv;  out vec4 tint;    in vec4 tint;    =>    `tint` has location 1 in both stages
/// ```
pub fn link(
    stages: Vec<Module<Glsl>>,
) -> nanopass::Result<(Vec<Module<LinkedGlsl>>, Vec<Diagnostic>)> {
    let programs: Vec<&dyn Program> = stages.iter().map(|stage| &**stage).collect();
    let (bindings, locations) = (Bindings::of(&programs), Locations::of(&programs)?);
    let linked = stages.into_iter().zip(&locations).map(|(stage, locations)| {
        let bound = Builder::redeclaring(Box::new(stage), |b| bind_glsl(b, &bindings))?;
        Builder::redeclaring(Box::new(bound), |b| place(b, locations))
    });
    Ok((linked.collect::<Result<_, _>>()?, bindings.clashes))
}
