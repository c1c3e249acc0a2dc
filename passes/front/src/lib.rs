//! The GLSL and HLSL front ends: one checker, which writes the [`Source`] IR as it goes.
//!
//! ```
//! use nanoshade_front::{Language, MemoryIncludes, Options, translate};
//! use nanoshade_source::{Diagnostics, SourceMap};
//!
//! let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
//! let file = sources.add("a.hlsl", "[numthreads(8, 4, 1)] void main() {}");
//! let (options, mut includes) = (Options::new(Language::Hlsl), MemoryIncludes::default());
//! let module = translate(file, &options, &mut includes, &mut sources, &mut diagnostics);
//! assert_eq!(module.unwrap().header.local_size(), [8, 4, 1]);
//! ```
//!
//! `check` holds what the languages share; `glsl` and `hlsl` hold their declarations and tables.

/// Reports an error, and gives the `Err` that says so.
macro_rules! fail {
    ($checker:expr, $span:expr, $($message:tt)*) => {{
        let message = format!($($message)*);
        Err($checker.error($span, message))
    }};
}

/// Leaves the function with an error unless a condition holds.
macro_rules! require {
    ($checker:expr, $condition:expr, $span:expr, $($message:tt)*) => {
        if !$condition {
            return fail!($checker, $span, $($message)*);
        }
    };
}

mod check;
mod glsl;
mod hlsl;
pub mod limits;
mod options;

use check::Goal;
use nanopass::Module;
use nanoshade_ir::irs::Source;
use nanoshade_source::{Diagnostics, FileId, SourceMap};
pub use nanoshade_syntax::{FileIncludes, Includes, Language, MemoryIncludes, read_source};
pub use options::{BufferLayout, Options, Shifts};

/// Translates `file`. There is a module just if no error is reported.
pub fn translate(
    file: FileId,
    options: &Options,
    includes: &mut dyn Includes,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Option<Module<Source>> {
    run(Goal::Program, file, options, includes, sources, diagnostics)
}

/// Only checks `file`, as one part of a shader: it needs no entry point, and may call functions
/// that it only declares. Gives whether it has no error.
pub fn check(
    file: FileId,
    options: &Options,
    includes: &mut dyn Includes,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> bool {
    run(Goal::Part, file, options, includes, sources, diagnostics).is_some()
}

fn run(
    goal: Goal,
    file: FileId,
    options: &Options,
    includes: &mut dyn Includes,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Option<Module<Source>> {
    let settings = nanoshade_syntax::Options {
        defines: &options.defines,
        extensions: glsl::EXTENSIONS,
        ..Default::default()
    };
    let unit =
        nanoshade_syntax::parse(options.language, file, &settings, includes, sources, diagnostics);
    if !unit.complete {
        return None;
    }
    check::unit(&unit, options, goal, sources.start(file), diagnostics)
}

/// What the modules of this crate share.
mod internal {
    pub(crate) use crate::check::*;
    pub use nanoshade_ir::Scalar::{Bool, F32, I32, U32};
    pub use nanoshade_ir::prelude::*;
    pub use nanoshade_syntax::Symbol;
    pub use nanoshade_syntax::ast::{self, ExprId, ExprKind, Word};
    pub use rustc_hash::{FxHashMap, FxHashSet};
    pub use std::rc::Rc;
    pub use std::sync::Arc;

    /// The builder that the checker writes with.
    pub type Writer = Builder<irs::Source>;
}
