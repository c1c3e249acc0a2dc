//! The code that the back end emitted, as assembly.

use crate::source_lines::SourceLines;
use nanopass::Span;
use nanoshade_compiler::{Compiled, Target};
use serde::Serialize;

#[derive(Serialize)]
pub struct Code {
    target: String,
    bytes: usize,
    lines: Vec<String>,
    /// The source line of each, or -1.
    origins: Vec<isize>,
}

impl Code {
    pub fn of(compiled: &Compiled, target: Target, source_lines: &mut SourceLines) -> Self {
        let (target, lines) = match compiled.listing() {
            Some(listing) => (target.to_string(), listing.lines().map(String::from).collect()),
            None => ("SPIR-V".into(), spirv_assembly(compiled)),
        };
        // What has no span, such as a header, comes before the instructions.
        let mut spans = compiled.spans().iter().rev();
        let is_comment = |line: &str| line.trim().is_empty() || line.trim().starts_with("//");
        let span = |line: &String| if is_comment(line) { None } else { spans.next().copied() };
        let spans: Vec<_> = lines.iter().rev().map(span).collect();
        let origins = spans
            .iter()
            .rev()
            .map(|span| source_lines.origin(span.unwrap_or(Span::NONE)))
            .collect();
        Self { target, bytes: compiled.bytes().len(), lines, origins }
    }
}

/// A module with instructions that are newer than the disassembler is shown as the reader lists it.
fn spirv_assembly(compiled: &Compiled) -> Vec<String> {
    match nanoshade_spirv_reader::disassemble(&compiled.spirv) {
        Ok(lines) => lines.iter().map(|line| compact(line)).collect(),
        Err(_) => {
            let listing = nanoshade_spirv_reader::list(&compiled.bytes()).unwrap_or_else(|why| why);
            listing.lines().map(String::from).collect()
        }
    }
}

/// An instruction on one line, with one space between operands.
fn compact(line: &str) -> String {
    let (operands, strings) = line.split_at(line.find('"').unwrap_or(line.len()));
    operands.replace("  ", " ") + &strings.replace('\n', r"\n")
}
