//! The text of one compilation, and the way from a [`Span`] back to a file, line and column.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::Span;

/// Turns a file's bytes into text: UTF-16 if a byte order mark says so, else UTF-8.
/// Malformed bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// One file of a [`SourceMap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(u32);

/// A place as people name it, after `#line`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    /// The file's name.
    pub file: &'a str,
    /// The line, from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// Every file of one compilation. Each takes its own range of spans.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<File>,
    included: Vec<PathBuf>,
    expansions: Vec<Expansion>,
}

/// A token that a use of a macro has copied from its definition.
#[derive(Clone, Copy, Debug)]
struct Expansion {
    written: Span,
    /// The macro's name where it is used, which may itself come from a macro.
    used: Span,
    /// The outermost use.
    place: Span,
}

/// The spans from this one on stand for [`Expansion`]s.
const FIRST_EXPANSION: u32 = 1 << 31;

#[derive(Clone, Debug)]
struct File {
    name: Arc<str>,
    text: Arc<str>,
    start: u32,
    /// Built on demand: a compilation that succeeds rarely asks for a line.
    line_starts: OnceLock<Vec<usize>>,
    renumberings: Vec<Renumbering>,
    /// The `#include` that reads it.
    included_at: Option<Span>,
}

/// From the physical line `first` on, lines count from `number` and belong to `name`.
#[derive(Clone, Debug)]
struct Renumbering {
    first: usize,
    number: u32,
    name: Arc<str>,
}

impl File {
    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line = |&i: &usize| {
                bytes[i] == b'\n' || (bytes[i] == b'\r' && bytes.get(i + 1) != Some(&b'\n'))
            };
            [0].into_iter().chain((0..bytes.len()).filter(ends_line).map(|i| i + 1)).collect()
        })
    }

    fn physical_line(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }
}

impl SourceMap {
    /// A map with no files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file. Spans tell apart the first 2 GiB of all text.
    pub fn add(&mut self, name: impl Into<Arc<str>>, text: impl Into<Arc<str>>) -> FileId {
        // One span lies past each file's last byte, for errors about its end.
        let end = self.files.last().map_or(0, |file| file.start as usize + file.text.len());
        self.files.push(File {
            name: name.into(),
            text: text.into(),
            start: (end + 1).min(FIRST_EXPANSION as usize - 1) as u32,
            line_starts: OnceLock::new(),
            renumberings: Vec::new(),
            included_at: None,
        });
        FileId(self.files.len() as u32 - 1)
    }

    /// Every file, in the order of their adding.
    pub fn files(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    /// Notes that an `#include` has read a file.
    pub fn note_included(&mut self, path: PathBuf) {
        self.included.push(path);
    }

    /// Notes that the `#include` at `span` reads `file`.
    pub fn note_inclusion(&mut self, file: FileId, span: Span) {
        self.files[file.0 as usize].included_at = Some(span);
    }

    /// A span for a token that is `written` in a macro, as the use of that macro at `used` gives it.
    pub fn expanded(&mut self, written: Span, used: Span) -> Span {
        self.expansions.push(Expansion { written, used, place: self.place(used) });
        Span(FIRST_EXPANSION + self.expansions.len() as u32 - 1)
    }

    fn expansion(&self, span: Span) -> Option<&Expansion> {
        self.expansions.get(span.0.checked_sub(FIRST_EXPANSION)? as usize)
    }

    /// Where a token stands in the text. One that a macro gives is where the outermost macro is used.
    pub fn place(&self, span: Span) -> Span {
        self.expansion(span).map_or(span, |expansion| expansion.place)
    }

    /// How a token came to be where it is: the macros that give it from the outermost in, and then
    /// the `#include`s that lead to its file from the innermost out.
    pub fn origins(&self, span: Span) -> Vec<(Span, &'static str)> {
        let macros =
            std::iter::successors(self.expansion(span), |inner| self.expansion(inner.used));
        let mut origins: Vec<_> = macros
            .map(|expansion| (expansion.written, "in the macro that is defined here"))
            .collect();
        origins.retain(|&(written, _)| self.file(written).is_some());
        origins.reverse();
        let includer = |&span: &Span| self.files[self.file(span)?.0 as usize].included_at;
        origins.extend(
            std::iter::successors(includer(&span), includer)
                .map(|span| (span, "in the file that is included here")),
        );
        origins
    }

    /// The files that `#include` has read, in order. A build must compile again when one changes.
    pub fn included(&self) -> &[PathBuf] {
        &self.included
    }

    /// The name that the file was added under.
    pub fn name(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].name
    }

    /// The file's text.
    pub fn text(&self, file: FileId) -> &Arc<str> {
        &self.files[file.0 as usize].text
    }

    /// The span of the file's first byte. Byte `n` has this span plus `n`.
    pub fn start(&self, file: FileId) -> Span {
        Span(self.files[file.0 as usize].start)
    }

    /// The file that holds `span`.
    pub fn file(&self, span: Span) -> Option<FileId> {
        let span = self.place(span);
        let index = self.files.partition_point(|file| file.start <= span.0).checked_sub(1)?;
        let file = &self.files[index];
        ((span.0 - file.start) as usize <= file.text.len()).then_some(FileId(index as u32))
    }

    /// Records a `#line` that ends at `span`: the next line is `number`, in the file `name` if
    /// there is one. A file's calls come in the order of its lines.
    pub fn renumber(&mut self, span: Span, number: u32, name: Option<&str>) {
        let Some(id) = self.file(span) else { return };
        let file = &mut self.files[id.0 as usize];
        let first = file.physical_line((span.0 - file.start) as usize) + 1;
        let current = file.renumberings.last().map_or(&file.name, |last| &last.name);
        let name = name.map_or_else(|| current.clone(), Arc::from);
        file.renumberings.push(Renumbering { first, number, name });
    }

    /// The file name and line of `span`, in a time that does not depend on the line's length.
    pub fn line(&self, span: Span) -> Option<(&str, u32)> {
        let (file, offset) = self.offset(span)?;
        let line = file.physical_line(offset);
        let earlier = file.renumberings.partition_point(|entry| entry.first <= line);
        Some(match file.renumberings[..earlier].last() {
            Some(entry) => (&entry.name, entry.number.saturating_add((line - entry.first) as u32)),
            None => (&file.name, line as u32 + 1),
        })
    }

    /// The file name, line and column of `span`. [`Span::NONE`] has none.
    pub fn location(&self, span: Span) -> Option<Location<'_>> {
        let (file, line) = self.line(span)?;
        let (before, _) = self.split_line(span)?;
        Some(Location { file, line, column: before.chars().count() as u32 + 1 })
    }

    /// The text of the line before `span`, and from it on.
    pub(crate) fn split_line(&self, span: Span) -> Option<(&str, &str)> {
        let (file, offset) = self.offset(span)?;
        let (before, after) = file.text.split_at(file.text.floor_char_boundary(offset));
        let start = file.line_starts()[file.physical_line(offset)];
        Some((&before[start..], after.split(['\r', '\n']).next()?))
    }

    fn offset(&self, span: Span) -> Option<(&File, usize)> {
        let file = &self.files[self.file(span)?.0 as usize];
        Some((file, (self.place(span).0 - file.start) as usize))
    }
}
