//! What the targets share. A panic, an internal error, a hang or a lack of memory is a finding.

use nanoshade::{Language, MemoryIncludes, Options, Report, Stage};

/// Any name that an input may include is the input itself, or a small header.
pub fn includes(text: &str) -> MemoryIncludes {
    MemoryIncludes::from_iter([("self", text), ("a.h", "#pragma once\n#define A(x) x\n")])
}

/// Shows the messages, since that has code of its own, and fails if the compiler blames itself.
pub fn judge(said: &Report) {
    let text = said.to_string();
    assert!(!said.iter().any(|(message, _)| nanoshade::nanopass::is_internal(message)), "{text}");
}

/// Compiles to SPIR-V. The length picks the stage, so that a seed is just a shader.
pub fn compile(language: Language, bytes: &[u8]) {
    let (text, mut options) = (String::from_utf8_lossy(bytes), Options::default());
    let stages = Stage::EXTENSIONS.map(|(stage, _)| stage);
    (options.language, options.stage) = (Some(language), Some(stages[bytes.len() % stages.len()]));
    match nanoshade::compile("input", &text, &options, &mut includes(&text)) {
        Ok(compiled) => judge(&compiled.warnings),
        Err(report) => judge(&report),
    }
}
