//! What `check` or `prove` has against the last pass of a page.

use crate::source_lines::SourceLines;
use crate::stages::Recorded;
use nanoshade_compiler::Blame;
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fault {
    reason: String,
    /// The source line that the reason is about, or -1.
    origin: isize,
    /// As comments for the shader.
    inputs: Option<String>,
    /// Whether the pass wrote a program at all.
    has_result: bool,
    divergence: Option<Divergence>,
}

/// The first value that differs: the ids of the lines that make it before and after the pass, and what each gave.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Divergence {
    lines: [usize; 2],
    values: [String; 2],
    earlier_runs: usize,
}

impl Fault {
    pub fn of(
        blame: &Blame,
        has_result: bool,
        recorded: &Recorded,
        source_lines: &mut SourceLines,
    ) -> Self {
        let divergence = has_result.then(|| blame.first_divergence()).flatten().and_then(|first| {
            Some(Divergence {
                lines: recorded.lines_of(first.insts)?,
                values: first.values,
                earlier_runs: first.earlier_runs,
            })
        });
        let (origin, inputs) =
            (source_lines.origin(blame.span), blame.inputs.as_ref().map(ToString::to_string));
        Self { reason: blame.reason.clone(), origin, inputs, has_result, divergence }
    }
}
