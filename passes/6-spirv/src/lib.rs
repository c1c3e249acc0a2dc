//! The SPIR-V back end, for Vulkan.
//!
//! [`Emitter`] has one rule for each form that it knows, so [`emit`] accepts just the IRs that are
//! made of those forms: `SpirvSsa` and `SpirvOffsets` among them. By default the output is the lowest
//! version of SPIR-V that the shader needs. It has only the capabilities and extensions that the shader uses.
//!
//! ```
//! use nanoshade_ir::irs::SpirvSsa;
//!
//! let text = "nanoshade-ir 1 SpirvSsa (compute)\nfunction @main() entry { }";
//! let module = nanopass::text::parse::<SpirvSsa>(text, nanopass::Span(1))?;
//! let words = nanoshade_spirv::emit(&module, &Default::default())?;
//! assert_eq!(words[0], 0x0723_0203);
//! # Ok::<(), nanopass::Diagnostic>(())
//! ```

/// Says how to emit an instruction. The closure gives what its results stand for, if it has any.
macro_rules! instruction {
    ($form:ty, $rule:expr) => {
        impl nanopass::Visit<$form> for Emitter<'_> {
            type Output = Result<()>;
            fn visit(&mut self, form: &$form) -> Result<()> {
                self.define(form, $rule)
            }
        }
    };
}

/// Says how to declare a type or a variable. The closure gives an `$output`.
macro_rules! declaration {
    ($form:ty, $output:ty, $rule:expr) => {
        impl nanopass::Visit<$form> for Emitter<'_> {
            type Output = Result<$output>;
            fn visit(&mut self, form: &$form) -> Self::Output {
                let rule: fn(&mut Self, &$form) -> Self::Output = $rule;
                rule(self, form)
            }
        }
    };
}

/// Says how to declare a variable. The closure also gets which variable that is.
macro_rules! variable {
    ($form:ty, $rule:expr) => {
        declaration!($form, Root, |e, form| {
            let rule: fn(&mut Emitter<'_>, Var, &$form) -> Result<Root> = $rule;
            rule(e, e.var.ok_or_else(|| e.ill_formed("expected a variable"))?, form)
        });
    };
}

mod addresses;
mod assembly;
mod barriers;
mod blocks;
mod buffers;
mod composites;
mod constants;
mod control;
mod conversions;
mod cooperative;
mod debug;
mod discard;
mod driver;
mod emitter;
mod extensions;
mod foreign;
mod functions;
mod handles;
mod heaps;
mod images;
mod interface;
mod joins;
mod math;
mod memory;
mod narrow;

#[doc(hidden)]
pub mod opcodes;
mod places;
mod spans;
mod stage;
mod subgroups;
mod survey;
mod types;
mod validity;
mod variables;
mod version;
mod writer;

pub use assembly::Assembly;
pub use debug::Debug;
pub use emitter::Emitter;
pub use version::Version;

use internal::*;
use nanopass::{Accept, Forbids, Ir, Module};

/// What to put in a module.
#[derive(Clone, Debug)]
pub struct Options {
    /// The name of the entry point.
    pub entry: String,
    /// The version. By default it is the lowest that the shader needs.
    pub version: Option<Version>,
    /// What a debugger needs. Without it only the interface has names.
    pub debug: Option<Debug>,
    /// Whether to leave out the resources, shared variables and specialisation constants that the code does not use.
    pub strip_unused: bool,
    /// Whether it is for OpenGL, where the origin is at the lower left and there are no descriptor sets.
    pub opengl: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            entry: "main".into(),
            version: None,
            debug: None,
            strip_unused: false,
            opengl: false,
        }
    }
}

/// An IR whose every form the back end can emit.
#[diagnostic::on_unimplemented(
    message = "the IR `{Self}` is not ready for the SPIR-V back end",
    note = "first run the passes that `nanoshade passes` lists after it"
)]
pub trait Emittable: Ir<Header = Header> {
    #[doc(hidden)]
    fn forms(module: &Module<Self>) -> &dyn emitter::Forms;
}

impl<I: Ir<Header = Header> + Forbids<ComputedOffset> + Forbids<StrayHandle>> Emittable for I
where
    I: for<'a> Accept<dyn nanopass::Operation, Emitter<'a>, Result<()>>,
    I: for<'a> Accept<dyn nanopass::TypeForm, Emitter<'a>, Result<Id>>,
    I: for<'a> Accept<dyn nanopass::Declaration, Emitter<'a>, Result<Root>>,
{
    fn forms(module: &Module<Self>) -> &dyn emitter::Forms {
        module
    }
}

/// The words of a SPIR-V module, or an error for what SPIR-V or Vulkan cannot express.
pub fn emit<I: Emittable>(module: &Module<I>, options: &Options) -> Result<Vec<u32>> {
    Ok(Assembly::default().with(module, options)?.words())
}

/// What the files of this crate share.
mod internal {
    pub(crate) use crate::emitter::{Emitter, Known};
    pub(crate) use crate::variables::Root;
    pub(crate) use crate::version::Version;
    pub(crate) use crate::writer::{Id, Ids};
    pub use nanopass::{Block, Inst, Key, List, Place, Result, Span, TypeId, Value, Var};
    pub use nanoshade_ir::*;
    pub use spirv::{
        Capability, Decoration as Mark, GlslStd450Op as Glsl, Op as Code, StorageClass,
    };
}
