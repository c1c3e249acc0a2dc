//! Reads structured SPIR-V for Vulkan into the IR [`Source`].
//!
//! A module first becomes a [listing](list), with a line for each instruction. That is the "source" which
//! messages point into, and which [`read`] takes.
//!
//! A phi, and a value that is used outside the block that makes it, goes through a local. Building SSA
//! removes those again.

mod addresses;
mod arithmetic;
mod assembly;
mod composites;
mod constants;
mod control;
mod conversions;
mod cooperative;
mod driver;
mod foreign;
mod header;
mod heaps;
mod images;
mod index;
mod interface;
mod listing;
mod memory;
mod ordering;
mod reader;
mod sharing;
mod stage;
mod types;
mod variables;

pub use assembly::disassemble;
pub use listing::{is_binary, is_listing, list, unlist};

use internal::*;

/// The entry point called `entry`, or else the only one or `main`, with its name. The listing starts at `start`.
pub fn read(
    listing: &str,
    start: Span,
    entry: Option<&str>,
    stage: Option<Stage>,
) -> nanopass::Result<(Module<Source>, String)> {
    let index = Index::new(listing, start)?;
    let entry = header::entry_point(&index, entry, stage)?;
    let invalid = |error: Diagnostic| match nanopass::is_internal(&error) {
        true => Diagnostic::error(
            error.span,
            format!(
                "the SPIR-V is not valid: {}",
                error.message.replacen("ill-formed Source: ", "", 1)
            ),
        ),
        false => error,
    };
    let module = Reader::new(&index, entry.stage).module(&entry).map_err(invalid)?;
    nanopass::check(&module).map_err(invalid)?;
    Ok((module, entry.name))
}

/// What the files of this crate share.
mod internal {
    pub(crate) use crate::index::{Id, Index, Instruction};
    pub(crate) use crate::reader::{Pointer, Reader};
    pub use nanoshade_ir::irs::Source;
    pub use nanoshade_ir::prelude::*;
    pub use nanoshade_spirv::opcodes;
    pub use rspirv::spirv::{
        self, Decoration as Mark, GlslStd450Op as Glsl, Op as Code, StorageClass,
    };
    pub use rustc_hash::{FxHashMap, FxHashSet};

    /// An error is about the instruction that is being read.
    pub type Read<T = ()> = Result<T, String>;

    pub fn invalid<T>(what: &str) -> Read<T> {
        Err(format!("the SPIR-V is not valid: {what}"))
    }

    pub fn unsupported<T>(what: impl std::fmt::Display) -> Read<T> {
        Err(format!("{what} is not supported"))
    }

    /// What was found, unless the SPIR-V lacks it.
    pub fn expect<T>(found: Option<T>, what: &str) -> Read<T> {
        found.map_or_else(|| invalid(&format!("expected {what}")), Ok)
    }
}
