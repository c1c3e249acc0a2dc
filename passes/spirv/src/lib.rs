//! The SPIR-V back end, for Vulkan.

use nanopass::{Diagnostic, Ir, Module, Span};

/// What to put in a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// The name of the entry point.
    pub entry: String,
    /// Whether to name local and shared variables too.
    pub debug_names: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { entry: "main".into(), debug_names: false }
    }
}

/// An IR whose every form the back end can emit.
pub trait Emittable: Ir<Header = nanoshade_ir::Header> {}
impl Emittable for nanoshade_ir::irs::Ssa {}
impl Emittable for nanoshade_ir::irs::VulkanOffsets {}

/// The words of a SPIR-V module.
pub fn emit<I: Emittable>(_module: &Module<I>, _options: &Options) -> nanopass::Result<Vec<u32>> {
    Err(Diagnostic::error(Span::NONE, "the SPIR-V back end is not written yet"))
}
