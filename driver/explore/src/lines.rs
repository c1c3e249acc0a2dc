//! The lines of IR text of all stages. One that a pass leaves as it is, is stored once.

use crate::source_lines::SourceLines;
use indexmap::IndexSet;
use nanopass::Span;
use nanopass::text::Line;
use serde::Serialize;

/// A line's id is its position in each of the columns.
#[derive(Serialize, Default)]
pub struct Lines {
    /// Each text that occurs, with the name of its form.
    #[serde(serialize_with = "in_order")]
    texts: IndexSet<(String, &'static str)>,
    /// A position in `texts`.
    text: Vec<usize>,
    /// The line of the source, or -1.
    origin: Vec<isize>,
    /// The line that the pass was working on when it wrote this one, or -1.
    source: Vec<isize>,
    #[serde(skip)]
    spans: Vec<Span>,
}

fn in_order<S: serde::Serializer>(
    texts: &IndexSet<(String, &str)>,
    to: S,
) -> Result<S::Ok, S::Error> {
    to.collect_seq(texts)
}

impl Lines {
    /// Adds a line with some text, and gives its id.
    pub fn add(&mut self, text: &str, line: &Line, source: Option<usize>) -> usize {
        self.text.push(self.texts.insert_full((text.into(), line.form)).0);
        self.source.push(source.map_or(-1, usize::cast_signed));
        self.spans.push(line.span);
        self.text.len() - 1
    }

    pub fn count(&self) -> usize {
        self.text.len()
    }

    /// Finds the source line of each.
    pub fn locate(&mut self, source_lines: &mut SourceLines) {
        self.origin = self.spans.iter().map(|&span| source_lines.origin(span)).collect();
    }
}
