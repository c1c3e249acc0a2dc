//! The source text, and the line of each instruction, for debuggers.

use crate::internal::*;
use crate::writer::string;
use nanoshade_diagnostics::SourceMap;
use rustc_hash::FxHashMap;
use spirv::SourceLanguage;

/// How much text goes in one instruction, which has at most 65,535 words.
const PIECE_BYTES: usize = 250_000;

/// What a shader was compiled from.
#[derive(Clone, Debug, Default)]
pub struct Debug {
    /// The text that the spans point into.
    pub sources: SourceMap,
    /// Whether it is HLSL, and not GLSL.
    pub is_hlsl: bool,
}

/// What has been said of the source so far.
#[derive(Default)]
pub(crate) struct Lines<'a> {
    files: FxHashMap<&'a str, Id>,
    /// The block, file and line of the last `OpLine`.
    current: Option<(Id, Id, u32)>,
    /// Where in the code that ends.
    pub end: usize,
}

impl<'a> Emitter<'a> {
    /// Writes the text of each file, once.
    pub(crate) fn embed_sources(&mut self) {
        let Some(Debug { sources, is_hlsl }) = &self.options.debug else { return };
        // Decompilers take this for the dialect to write, and the code is Vulkan's by now.
        let (language, version) =
            if *is_hlsl { (SourceLanguage::HLSL, 500) } else { (SourceLanguage::GLSL, 450) };
        for file in sources.files() {
            if self.lines.files.contains_key(sources.name(file)) {
                continue;
            }
            let head = [language as u32, version, self.file_name(sources.name(file))];
            let text =
                sources.text(file).replace("\r\n", "\n").replace('\r', "\n").replace('\0', " ");
            let mut rest = text.trim_end();
            let mut next_piece = || {
                let piece;
                (piece, rest) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
                (!piece.is_empty()).then(|| string(piece))
            };
            self.out.sources.push(Code::Source, &head, &next_piece().unwrap_or_default());
            while let Some(piece) = next_piece() {
                self.out.sources.push(Code::SourceContinued, &[], &piece);
            }
        }
    }

    /// Gives the code from here on the line of the current span. A line ends with its block.
    #[inline]
    pub(crate) fn mark_line(&mut self) {
        let Some(debug) = &self.options.debug else { return };
        let Some(((name, line), block)) = debug.sources.line(self.span).zip(self.flow.block) else {
            return;
        };
        let file = self.file_name(name);
        if self.lines.current.replace((block, file, line)) != Some((block, file, line)) {
            let code = &mut self.out.code;
            // The last line made no code.
            if self.lines.end == code.words.len() {
                code.words.truncate(self.lines.end.saturating_sub(4));
            }
            code.push(Code::Line, &[file, line, 0], &[]);
            self.lines.end = code.words.len();
        }
    }

    fn file_name(&mut self, name: &'a str) -> Id {
        *self.lines.files.entry(name).or_insert_with(|| {
            let id = self.out.id();
            self.out.strings.push(Code::String, &[id], &string(name));
            id
        })
    }
}
