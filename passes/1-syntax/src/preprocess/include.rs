//! `#include` and `#pragma once`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use nanoshade_diagnostics::{FileId, Span};
use rustc_hash::FxHashMap;

use super::{Preprocessor, Source};
use crate::Symbol;
use crate::includes::too_much_source;
use crate::lex::Kind;
use crate::limits::{MAX_INCLUDE_DEPTH, MAX_INCLUDES, MAX_SOURCE_BYTES};

/// What is known of the files read so far.
#[derive(Default)]
pub(super) struct Files {
    /// By [`Includes::identity`](crate::Includes::identity).
    known: FxHashMap<PathBuf, Known>,
    /// The path and identity of each file that an `#include` opened.
    opened: FxHashMap<FileId, (PathBuf, PathBuf)>,
    bytes: usize,
    includes: usize,
}

#[derive(Default)]
struct Known {
    text: Option<Arc<str>>,
    once: bool,
    /// A macro whose definition makes the whole file empty.
    guard: Option<Symbol>,
}

impl Preprocessor<'_> {
    pub(super) fn include(&mut self) {
        let Some((header, span)) = self.header() else {
            self.out.complete = false;
            return;
        };
        self.files.includes += 1;
        if self.files.includes > MAX_INCLUDES {
            return self
                .stop(span, format!("there are more includes than the limit of {MAX_INCLUDES}"));
        }
        let name = &header[1..header.len() - 1];
        let from = match self.files.opened.get(&self.source.file) {
            Some((path, _)) => path,
            None => Path::new(self.sources.name(self.source.file)),
        };
        let Some(path) = self.includes.find(name, header.starts_with('"'), from) else {
            return self.stop(span, format!("cannot find the included file `{name}`"));
        };
        let identity = self.includes.identity(&path);
        let known = self.files.known.entry(identity.clone()).or_default();
        if known.once || known.guard.is_some_and(|guard| self.macros.get(guard).is_some()) {
            return;
        }
        let text = match &known.text {
            Some(text) => text.clone(),
            None => match self.includes.read(&path) {
                Ok(text) => {
                    self.sources.note_included(path.clone());
                    known.text.insert(text.into()).clone()
                }
                Err(error) => return self.stop(span, format!("cannot read `{name}`: {error}")),
            },
        };
        if self.includers.len() == MAX_INCLUDE_DEPTH {
            let message = format!(
                "includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}; does `{name}` include itself?"
            );
            return self.stop(span, message);
        }
        self.count_source(text.len(), span);
        let file = self.sources.add(path.to_string_lossy(), text);
        self.sources.note_inclusion(file, span);
        self.files.opened.insert(file, (path, identity));
        let source = Source::open(file, self.language, self.sources, &mut self.out.symbols);
        self.includers.push(std::mem::replace(&mut self.source, source));
    }

    /// The file's name with its quotes or brackets, as written or as macros give it.
    fn header(&mut self) -> Option<(String, Span)> {
        if let Some(header) = self.source.lexer.header_name() {
            self.end_directive();
            return Some(header);
        }
        let line = self.expand_line(false);
        let header = self.spell(&line[..line.len() - 1]);
        let quoted = line.len() == 2 && line[0].kind == Kind::String;
        if quoted || (header.starts_with('<') && header.ends_with('>')) {
            return Some((header, line[0].span));
        }
        self.expected("a file name in quotes or angle brackets", line[0]);
        None
    }

    pub(super) fn count_source(&mut self, bytes: usize, span: Span) {
        self.files.bytes += bytes;
        if self.files.bytes > MAX_SOURCE_BYTES {
            self.stop(span, too_much_source());
        }
    }

    pub(super) fn pragma_once(&mut self) {
        self.current_file().once = true;
    }

    pub(super) fn record_guard(&mut self, guard: Symbol) {
        self.current_file().guard = Some(guard);
    }

    fn current_file(&mut self) -> &mut Known {
        let (_, identity) = self.files.opened.entry(self.source.file).or_insert_with(|| {
            let path = Path::new(self.sources.name(self.source.file));
            (path.to_owned(), self.includes.identity(path))
        });
        self.files.known.entry(identity.clone()).or_default()
    }
}
