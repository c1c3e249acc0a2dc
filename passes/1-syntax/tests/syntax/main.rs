//! The preprocessor and the parser, through the public interface.

mod errors;
mod limits;
mod macros;
mod print;
mod trees;

use nanoshade_diagnostics::{Diagnostics, SourceMap};
use nanoshade_syntax::ast::Unit;
use nanoshade_syntax::{Language, MemoryIncludes, Options};

/// Each diagnostic as `line:column message`.
fn messages(sources: &SourceMap, diagnostics: &Diagnostics) -> Vec<String> {
    let describe =
        |diagnostic: &nanoshade_diagnostics::Diagnostic| match sources.location(diagnostic.span) {
            Some(place) => format!("{}:{} {}", place.line, place.column, diagnostic.message),
            None => diagnostic.message.clone(),
        };
    diagnostics.iter().map(describe).collect()
}

fn parse_with(language: Language, text: &str, files: &[(&str, &str)]) -> (Unit, Vec<String>) {
    let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
    let file = sources.add("main", text);
    let mut includes: MemoryIncludes = files.iter().copied().collect();
    let options = Options::default();
    let unit = nanoshade_syntax::parse(
        language,
        file,
        &options,
        &mut includes,
        &mut sources,
        &mut diagnostics,
    );
    (unit, messages(&sources, &diagnostics))
}

fn parse(language: Language, text: &str) -> (Unit, Vec<String>) {
    parse_with(language, text, &[])
}
