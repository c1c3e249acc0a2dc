//! The way into the front end for a whole effect.

use crate::{EffectProgram, Includes, Options, check, hlsl, resolve};
use check::Dialect;
use nanoshade_diagnostics::{Diagnostics, FileId, SourceMap};
use nanoshade_language_ir::effect::Effect;

/// The parameters and techniques of an HLSL effect, and the programs that are still to be compiled
/// for it. There is one just if no error is reported.
pub fn describe_effect(
    file: FileId,
    options: &Options,
    includes: &mut dyn Includes,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Option<(Effect, Vec<EffectProgram>)> {
    let (settings, known) = (
        crate::settings(options, diagnostics)?,
        crate::glsl::field_names().chain(hlsl::field_names()),
    );
    let units = nanoshade_syntax::parse_together(
        options.language,
        &[file],
        known,
        &settings,
        includes,
        sources,
        diagnostics,
    );
    let unit = units.first().filter(|unit| unit.complete)?;
    let names = resolve::resolve(unit, hlsl::Hlsl.policy(options).scopes);
    let (stage, start) = (nanoshade_ir::Stage::Vertex, sources.start(file));
    let files = [check::File { unit, names: &names, stage, start }];
    check::inspect(&files, &hlsl::Hlsl, options, diagnostics, |c| c.describe_effect(start))
}
