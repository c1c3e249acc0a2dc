//! The preprocessor and the parsers of GLSL and HLSL. Both languages give the same [tree](ast).
//!
//! ```
//! use nanoshade_diagnostics::{Diagnostics, SourceMap};
//! use nanoshade_syntax::{Language, MemoryIncludes, Options, ast::Item, parse};
//!
//! let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
//! let file = sources.add("a.frag", "#define ENTRY main\nvoid ENTRY() {}");
//! let (options, mut includes) = (Options::default(), MemoryIncludes::default());
//! let unit = parse(Language::Glsl, file, &options, &mut includes, &mut sources, &mut diagnostics);
//! assert!(matches!(&unit.items[..], [Item::Function(function)] if &unit[function.name] == "main"));
//! ```
//!
//! Input that nests up to the [`limits`] needs 64 MB of stack in a debug build.

pub mod ast;
mod includes;
mod lex;
pub mod limits;
mod literal;
mod options;
mod parse;
mod preprocess;
mod symbol;

pub use includes::{FileIncludes, Includes, MemoryIncludes, read_bytes, read_source};
use nanoshade_diagnostics::{Diagnostics, FileId, SourceMap};
pub use options::{Language, Options, Profile, Version};
use std::sync::Arc;
pub use symbol::{Symbol, Symbols};

/// Preprocesses and parses `file`, whose name is the path that its includes are relative to.
/// There is a tree even after errors: see [`ast::Unit::complete`] and [`ast::Item::Broken`].
pub fn parse(
    language: Language,
    file: FileId,
    options: &Options,
    includes: &mut dyn Includes,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> ast::Unit {
    let symbols = Symbols::default();
    let stream = preprocess::run(language, file, symbols, options, includes, sources, diagnostics);
    parse::run(language, stream, diagnostics)
}

/// Parses each of `files` as [`parse`] does. The trees share their symbols, `names` among them.
pub fn parse_together(
    language: Language,
    files: &[FileId],
    names: impl IntoIterator<Item = &'static str>,
    options: &Options,
    includes: &mut dyn Includes,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Vec<ast::Unit> {
    let mut first = Some(Symbols::with(names));
    let mut units: Vec<ast::Unit> = Vec::new();
    for &file in files {
        let earlier =
            units.last_mut().map(|last| Arc::unwrap_or_clone(std::mem::take(&mut last.symbols)));
        let symbols = earlier.or_else(|| first.take()).unwrap_or_default();
        let stream =
            preprocess::run(language, file, symbols, options, includes, sources, diagnostics);
        units.push(parse::run(language, stream, diagnostics));
    }
    if let Some((last, others)) = units.split_last_mut() {
        others.iter_mut().for_each(|unit| unit.symbols = last.symbols.clone());
    }
    units
}

/// Only preprocesses `file`, to text that parses as it does. `#version`, `#extension` and `#pragma` remain.
pub fn preprocess(
    language: Language,
    file: FileId,
    options: &Options,
    includes: &mut dyn Includes,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> String {
    preprocess::run(language, file, Symbols::default(), options, includes, sources, diagnostics)
        .into_text(language)
}
