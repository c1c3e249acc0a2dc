//! The compiler as a library. The `nanoshade` crate exports all of it, and has the examples.

#[cfg(feature = "check")]
mod check;
mod compiled;
mod container;
mod descent;
mod effect;
mod execute;
mod file;
pub mod ladder;
mod level_9;
mod link;
mod options;
mod panics;

#[cfg(feature = "check")]
mod prove;
mod report;
mod route;
mod shader;
mod stack;
mod target;

#[cfg(feature = "check")]
pub use check::Checked;
pub use compiled::Compiled;
pub use container::edit_container;
pub use descent::{InternalError, Progress};
pub use execute::StorageBuffer;
pub use file::SourceFile;
pub use link::link;
pub use nanopass::Rewrites;
pub use nanoshade_diagnostics::{Diagnostic, Severity, SourceMap};
pub use nanoshade_disassemble::{Container, Level9, Style as ListingStyle, disassemble};
pub use nanoshade_dxbc::Model;
pub use nanoshade_front::{
    BufferLayout, Conventions, DepthMode, Dxc, FileIncludes, Glsl, Hlsl, Includes, Language,
    MemoryIncludes, ShaderModel, Shifts,
};
pub use nanoshade_ir::run::Case;
pub use nanoshade_ir::{Binding, Stage};
pub use nanoshade_language_ir::{BindingBase, BindingClass, BindingMap, RegisterBinding};
pub use nanoshade_pipelines::{Extras, Profile, Stock as Pipeline};
pub use nanoshade_reflect::{self as reflect, Reflection};
pub use nanoshade_spirv::Version as SpirvVersion;
pub use options::Options;

#[cfg(feature = "check")]
pub use prove::Proof;
pub use report::Report;
pub use shader::Shader;
pub use stack::in_parallel;
pub use target::Target;

use panics::contained;
use std::path::Path;

/// Compiles a shader from memory. `name` gives the language and the stage, unless `options` do.
pub fn compile(
    name: &str,
    text: &str,
    options: &Options,
    includes: &mut (dyn Includes + Send),
) -> Result<Compiled, Report> {
    contained(name, || match options.target {
        Target::Effect => effect::compile(name, text, options, includes),
        _ => Shader::as_written(name, text, options, includes)?.compile(),
    })
}

/// Reports the errors in a file of GLSL or HLSL, which needs no entry point, or else gives its warnings.
pub fn check_syntax(path: &Path, options: &Options) -> Result<Report, Report> {
    check_source(&SourceFile::read(path)?, options, &mut options.includes())
}

/// Like [`check_syntax`], for a file in memory.
pub fn check_source(
    file: &SourceFile,
    options: &Options,
    includes: &mut (dyn Includes + Send),
) -> Result<Report, Report> {
    let check: Question<()> = |id, options, includes, sources, diagnostics| {
        nanoshade_front::check(id, options, includes, sources, diagnostics).then_some(())
    };
    ask_front_end(file, options, includes, check).map(|((), report)| report)
}

/// Compiles a file.
pub fn compile_file(path: impl AsRef<Path>, options: &Options) -> Result<Compiled, Report> {
    let file = SourceFile::read(path.as_ref())?;
    compile(&file.name, &file.text, options, &mut options.includes())
}

/// A file's text after preprocessing, and any warnings.
pub fn preprocess(
    file: &SourceFile,
    options: &Options,
    includes: &mut (dyn Includes + Send),
) -> Result<(String, Report), Report> {
    ask_front_end(file, options, includes, nanoshade_front::preprocess)
}

/// The functions of an HLSL library that say which stage they are for. [`Shader::compile_together`] makes one module of them.
pub fn entry_points(
    file: &SourceFile,
    options: &Options,
    includes: &mut (dyn Includes + Send),
) -> Result<Vec<(String, Stage)>, Report> {
    ask_front_end(file, options, includes, nanoshade_front::entry_points)
        .map(|(entries, _)| entries)
}

type Question<T> = fn(
    nanoshade_diagnostics::FileId,
    &nanoshade_front::Options,
    &mut dyn Includes,
    &mut SourceMap,
    &mut nanoshade_diagnostics::Diagnostics,
) -> Option<T>;

/// An answer with any warnings, or else the errors.
fn ask_front_end<T: Send>(
    file: &SourceFile,
    options: &Options,
    includes: &mut (dyn Includes + Send),
    question: Question<T>,
) -> Result<(T, Report), Report> {
    let mut report = Report::about(&file.name);
    let report::Said { sources, diagnostics, .. } = &mut *report.0;
    let (id, front_end) = (file.add_to(sources), file.front_end(options));
    match contained(&file.name, || Ok(question(id, &front_end, includes, sources, diagnostics)))? {
        Some(answer) => Ok((answer, report)),
        None => Err(report),
    }
}
