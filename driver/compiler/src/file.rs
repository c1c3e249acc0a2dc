//! A shader's text.

use crate::{Options, Report, SourceMap, Stage};
use nanoshade_diagnostics::{FileId, Span};
use std::io;
use std::path::Path;

/// A file of a shader, in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// Its name in messages, and the path that its includes are relative to.
    pub name: String,
    /// Its text. That of SPIR-V is a listing.
    pub text: String,
    /// Its stage. By default that comes from the options, its name or its text.
    pub stage: Option<Stage>,
}

impl SourceFile {
    /// Reads a file of text in any encoding that the compiler takes, or of SPIR-V.
    pub fn read(path: &Path) -> Result<Self, Report> {
        Self::named(
            path.to_string_lossy().into_owned(),
            std::fs::File::open(path).and_then(text_of),
        )
    }

    /// Reads a stream to its end, as [`read`](Self::read) does a file.
    pub fn read_from(name: &str, stream: impl io::Read) -> Result<Self, Report> {
        Self::named(name.into(), text_of(stream))
    }

    fn named(name: String, text: io::Result<String>) -> Result<Self, Report> {
        match text {
            Ok(text) => Ok(Self { name, text, stage: None }),
            Err(error) => Err(Report::about(&name)
                .with_error(Span::NONE, format!("cannot read the file: {error}"))),
        }
    }

    pub(crate) fn add_to(&self, sources: &mut SourceMap) -> FileId {
        sources.add(&*self.name, self.text.strip_prefix('\u{feff}').unwrap_or(&self.text))
    }

    pub(crate) fn front_end(&self, options: &Options) -> nanoshade_front::Options {
        let front_end = options.front_end(&self.name);
        nanoshade_front::Options { stage: self.stage.or(front_end.stage), ..front_end }
    }
}

fn text_of(stream: impl io::Read) -> io::Result<String> {
    let bytes = nanoshade_front::read_bytes(stream)?;
    match nanoshade_spirv_reader::is_binary(&bytes) {
        true => nanoshade_spirv_reader::list(&bytes).map_err(io::Error::other),
        false => Ok(nanoshade_diagnostics::decode(&bytes)),
    }
}
