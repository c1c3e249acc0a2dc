//! The lines of the source column: the shader, and then each include that some code came from.

use nanoshade_diagnostics::{FileId, SourceMap, Span};
use serde::Serialize;
use std::collections::HashMap;

#[derive(Serialize)]
pub struct SourceFile {
    name: String,
    lines: Vec<String>,
}

pub struct SourceLines<'a> {
    sources: &'a SourceMap,
    pub files: Vec<SourceFile>,
    /// The number of each file's first line, and the offset of each of its lines.
    starts: HashMap<FileId, (usize, Vec<usize>)>,
}

impl<'a> SourceLines<'a> {
    pub fn new(sources: &'a SourceMap) -> Self {
        let mut this = Self { sources, files: Vec::new(), starts: HashMap::new() };
        // The shader's own file has the first span.
        this.line_of(Span(1));
        this
    }

    /// The line of a span, counted through all the files, or -1. `#line` does not move it.
    pub fn origin(&mut self, span: Span) -> isize {
        self.line_of(self.sources.place(span)).map_or(-1, usize::cast_signed)
    }

    fn line_of(&mut self, span: Span) -> Option<usize> {
        let file = self.sources.file(span)?;
        let (first, offsets) = self.starts.entry(file).or_insert_with(|| {
            let first = self.files.iter().map(|file| file.lines.len()).sum();
            let (offsets, lines) = split(self.sources.text(file)).unzip();
            self.files.push(SourceFile { name: self.sources.name(file).into(), lines });
            (first, offsets)
        });
        let offset = (span.0 - self.sources.start(file).0) as usize;
        Some(*first + offsets.partition_point(|&start| start <= offset).checked_sub(1)?)
    }
}

/// Each line with its offset. A line ends at a CR, an LF or both.
fn split(text: &str) -> impl Iterator<Item = (usize, String)> {
    let pieces = text.split_inclusive(['\r', '\n']).scan(0, |end, piece| {
        *end += piece.len();
        Some((*end - piece.len(), piece))
    });
    pieces
        .filter(|&(offset, piece)| piece != "\n" || !text[..offset].ends_with('\r'))
        .map(|(offset, piece)| (offset, piece.trim_end_matches(['\r', '\n']).into()))
}
