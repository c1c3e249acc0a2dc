//! The preprocessor and the parsers of GLSL and HLSL.

pub mod ast;
mod includes;
pub mod limits;
mod options;
mod symbol;

pub use includes::{FileIncludes, Includes, MemoryIncludes, read_source};
pub use options::{Language, Options, Profile, Version};
pub use symbol::{Symbol, Symbols};

// Entry points, being written:
// pub fn parse(Language, FileId, &Options, &mut dyn Includes, &mut SourceMap, &mut Diagnostics) -> ast::Unit
// pub fn preprocess(Language, FileId, &Options, &mut dyn Includes, &mut SourceMap, &mut Diagnostics) -> Preprocessed
