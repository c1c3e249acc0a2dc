//! The lines of the source column: the shader, and then each include that some code came from.

use nanoshade_diagnostics::{FileId, SourceMap, Span};
use serde::Serialize;
use std::collections::HashMap;

/// The first byte of the shader's own file. What the front ends write around the entry point has this span.
const WHOLE_SHADER: Span = Span(1);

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
        this.line_of(WHOLE_SHADER);
        this
    }

    /// The line of a span, counted through all the files, or -1. `#line` does not move it.
    pub fn origin(&mut self, span: Span) -> isize {
        let place = Some(self.sources.place(span)).filter(|&place| place != WHOLE_SHADER);
        place.and_then(|place| self.line_of(place)).map_or(-1, usize::cast_signed)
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
