//! The GLSL and HLSL front ends.

mod options;

use nanopass::Module;
use nanoshade_ir::irs::Source;
use nanoshade_source::{Diagnostics, FileId, SourceMap};
pub use nanoshade_syntax::{FileIncludes, Includes, Language, MemoryIncludes, read_source};
pub use options::{BufferLayout, Options, Shifts};

/// Translates `file`. There is a module just if no error is reported.
pub fn translate(
    file: FileId,
    _options: &Options,
    _includes: &mut dyn Includes,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Option<Module<Source>> {
    diagnostics.error(sources.start(file), "the checker is not written yet");
    None
}
