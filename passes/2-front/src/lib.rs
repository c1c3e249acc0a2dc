//! The GLSL and HLSL front ends, from a syntax tree to each language's own first IR.
//!
//! ```
//! use nanoshade_front::{Language, MemoryIncludes, Options, translate};
//! use nanoshade_diagnostics::{Diagnostics, SourceMap};
//!
//! let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
//! let file = sources.add("a.hlsl", "[numthreads(8, 4, 1)] void main() {}");
//! let (options, mut includes) = (Options::new(Language::Hlsl), MemoryIncludes::default());
//! let module = translate(file, &options, &mut includes, &mut sources, &mut diagnostics);
//! assert_eq!(module.unwrap().ir_name(), "Hlsl");
//! ```
//!
//! `resolve` finds the declaration of each name. `check` then gives everything its type in one walk, and
//! writes IR as it goes. It asks a `Dialect` wherever the languages differ, and `glsl` and `hlsl` are those.

/// Reports an error, and gives the `Err` that says so.
macro_rules! fail {
    ($checker:expr, $span:expr, $($message:tt)*) => {{
        let message = format!($($message)*);
        Err($checker.error($span, message))
    }};
}

/// Leaves the function with an error unless a condition holds.
macro_rules! require {
    ($checker:expr, $condition:expr, $span:expr, $($message:tt)*) => {
        if !$condition {
            return fail!($checker, $span, $($message)*);
        }
    };
}

mod check;
mod effect;
mod glsl;
mod hlsl;
pub mod limits;
mod options;
mod resolve;

use check::Goal;
pub use effect::describe_effect;
pub use hlsl::{EffectCall, EffectProgram, STATE_ENTRIES};
use nanopass::{Module, Program, Span};
use nanoshade_diagnostics::{Diagnostics, FileId, SourceMap};
use nanoshade_ir::Stage;
use nanoshade_language_ir::irs;
use nanoshade_syntax::Version;
pub use nanoshade_syntax::{
    FileIncludes, Includes, Language, MemoryIncludes, read_bytes, read_source,
};
pub use options::{
    BufferLayout, Conventions, DepthMode, Dxc, Glsl, Hlsl, Options, ShaderModel, Shifts,
};

/// Translates `file` to the IR `Glsl` or `Hlsl`. There is a program just if no error is reported.
pub fn translate(
    file: FileId,
    options: &Options,
    includes: &mut dyn Includes,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Option<Box<dyn Program>> {
    run(Goal::Shader, &[(file, options.stage)], options, includes, sources, diagnostics)?.pop()
}

/// Translates the GLSL files of one program, each with its stage unless its source gives that.
/// There is a module for each stage, in the pipeline's order, just if no error is reported.
pub fn link(
    files: &[(FileId, Option<Stage>)],
    options: &Options,
    includes: &mut dyn Includes,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<Module<irs::Glsl>>> {
    let refusal = match files.len() {
        _ if options.language != Language::Glsl => "only GLSL can be linked".into(),
        0 => "there are no files to link".into(),
        1..=limits::MAX_LINKED_FILES => {
            let stages = run(Goal::Program, files, options, includes, sources, diagnostics)?;
            return stages
                .into_iter()
                .map(nanopass::unbox)
                .collect::<Result<_, _>>()
                .map_err(|error| diagnostics.push(error))
                .ok();
        }
        _ => format!("too many files to link: the limit is {}", limits::MAX_LINKED_FILES),
    };
    diagnostics.error(Span::NONE, refusal);
    None
}

/// Only checks `file`, as one part of a shader: it needs no entry point, and may call functions
/// that it only declares. Gives whether it has no error.
pub fn check(
    file: FileId,
    options: &Options,
    includes: &mut dyn Includes,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> bool {
    run(Goal::Part, &[(file, options.stage)], options, includes, sources, diagnostics).is_some()
}

/// The functions of `file` that say which stage they are for, as those of an HLSL library do.
pub fn entry_points(
    file: FileId,
    options: &Options,
    includes: &mut dyn Includes,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<(String, Stage)>> {
    let settings = settings(options, diagnostics)?;
    let unit =
        nanoshade_syntax::parse(options.language, file, &settings, includes, sources, diagnostics);
    let found =
        check::entry_points(&unit, &unit.items).map_err(|error| diagnostics.push(error)).ok();
    found.filter(|_| !diagnostics.has_errors())
}

/// Only preprocesses `file`. There is text just if no error is reported.
pub fn preprocess(
    file: FileId,
    options: &Options,
    includes: &mut dyn Includes,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Option<String> {
    let settings = settings(options, diagnostics)?;
    let text = nanoshade_syntax::preprocess(
        options.language,
        file,
        &settings,
        includes,
        sources,
        diagnostics,
    );
    (!diagnostics.has_errors()).then_some(text)
}

fn settings<'a>(
    options: &'a Options,
    diagnostics: &mut Diagnostics,
) -> Option<nanoshade_syntax::Options<'a>> {
    let (number, es) = options.glsl.default_version.unwrap_or((110, false));
    let Some(default_version) = Version::new(number, es) else {
        diagnostics
            .error(Span::NONE, format!("there is no GLSL {}{number}", if es { "ES " } else { "" }));
        return None;
    };
    Some(nanoshade_syntax::Options {
        defines: &options.defines,
        extensions: glsl::EXTENSIONS,
        desktop_extensions: glsl::DESKTOP_EXTENSIONS,
        es_extensions: glsl::ES_EXTENSIONS,
        opengl: options.glsl.opengl || options.glsl.targets_opengl,
        opengl_spirv: options.glsl.targets_opengl,
        default_version,
        forces_version: options.glsl.forces_version,
        preamble: &options.preamble,
    })
}

fn run(
    goal: Goal,
    files: &[(FileId, Option<Stage>)],
    options: &Options,
    includes: &mut dyn Includes,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<Box<dyn Program>>> {
    let settings = settings(options, diagnostics)?;
    let ids: Vec<_> = files.iter().map(|&(file, _)| file).collect();
    let units = nanoshade_syntax::parse_together(
        options.language,
        &ids,
        glsl::field_names().chain(hlsl::field_names()),
        &settings,
        includes,
        sources,
        diagnostics,
    );
    if !units.iter().all(|unit| unit.complete) {
        return None;
    }
    let dialect: &dyn check::Dialect = match options.language {
        Language::Glsl => &glsl::Glsl,
        Language::Hlsl => &hlsl::Hlsl,
    };
    let names: Vec<_> =
        units.iter().map(|unit| resolve::resolve(unit, dialect.policy(options).scopes)).collect();
    let staged = units.iter().zip(&names).zip(files).map(|((unit, names), &(file, stage))| {
        check::File::new(unit, names, stage, options, sources.start(file))
    });
    let files = staged.collect::<Result<_, _>>().map_err(|error| diagnostics.push(error)).ok()?;
    check::program(files, dialect, options, goal, diagnostics)
}

/// What the modules of this crate share.
mod internal {
    pub(crate) use crate::check::*;
    pub(crate) use crate::glsl::Feature;
    pub(crate) use crate::resolve::{DeclarationId, Names, Syntax};
    pub use nanoshade_ir::Scalar::{
        Bf16, Bool, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64,
    };
    pub use nanoshade_ir::prelude::*;
    pub use nanoshade_language_ir as first;
    pub use nanoshade_syntax::Symbol;
    pub use nanoshade_syntax::ast::{self, ExprId, ExprKind, Word};
    pub use rustc_hash::{FxHashMap, FxHashSet};
    pub use std::rc::Rc;
    pub use std::sync::Arc;

    nanopass::ir! {
        /// The forms of both languages, since they share the checker. What it writes has those of one.
        pub Either: first::irs::Glsl,
        forms + {
            first::CounterOf, first::LoadRaw, first::StoreRaw, first::WithTexture, first::SamplerOf, first::TextureOf,
            first::Receive, first::Send, first::PatchConstants, first::ObjectOf,
        },
        types + { first::LegacySampler },
        variables + { first::CounterLink, first::GlobalUniform };
    }

    /// The builder that the checker writes with.
    pub type Writer = Builder<Either>;
}
