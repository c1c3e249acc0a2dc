//! The DXBC back end, for Direct3D 10 and 11.
//!
//! [`Emitter`] has one rule for each form that it knows, so [`emit`] accepts just the IRs that are
//! in the machine's own registers. It makes a list of instructions, and encodes it.

mod arithmetic;
mod code;
mod container;
mod declarations;
mod definitions;
mod elements;
mod emitter;
mod features;
mod hull;
mod memory;
mod operands;
mod packing;
mod resources;
mod root_signature;
mod semantics;
mod signature;
mod stage;
mod statistics;
mod tables;
mod textures;

pub use container::pack;
pub use emitter::Emitter;

use internal::*;
use nanopass::{Accept, Ir, Module};
use nanoshade_bytecode::Bytecode;

/// A shader model that DXBC serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Model {
    /// 4.0
    Sm4,
    /// 4.1
    Sm41,
    /// 5.0
    Sm5,
    /// 5.1
    Sm51,
}

impl Model {
    /// Its major and minor numbers.
    pub fn version(self) -> (u32, u32) {
        [(4, 0), (4, 1), (5, 0), (5, 1)][self as usize]
    }

    /// Refuses `what`, if that came with a later model.
    fn allows(self, first: Model, what: &str) -> Checked {
        let (major, minor) = first.version();
        if self >= first {
            Ok(())
        } else {
            Err(format!("{what} needs shader model {major}.{minor}"))
        }
    }
}

/// What to put in a container.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The shader model.
    pub model: Model,
    /// Whether to leave out the chunks that only reflection reads.
    pub strip_reflection: bool,
}

/// An IR whose every instruction the back end can emit.
#[diagnostic::on_unimplemented(
    message = "the IR `{Self}` is not ready for the DXBC back end",
    note = "first run the passes that `nanoshade passes` lists after it"
)]
pub trait Emittable: Ir<Header = Header> {
    #[doc(hidden)]
    fn visit(module: &Module<Self>, inst: Inst, emitter: &mut Emitter) -> Result<()>;
}

impl<I: Ir<Header = Header> + nanopass::Has<Temp> + nanopass::Forbids<UnassignedResource>> Emittable
    for I
where
    I: for<'a> Accept<dyn nanopass::Operation, Emitter<'a>, Result<()>>,
{
    fn visit(module: &Module<Self>, inst: Inst, emitter: &mut Emitter) -> Result<()> {
        module.visit_op(inst, emitter)
    }
}

/// The shader as DXBC, or an error for what its profile cannot express or hold.
pub fn emit<I: Emittable>(module: &Module<I>, options: &Options) -> Result<Bytecode> {
    nanoshade_bytecode::refuse_vulkan_declarations(module)?;
    let visit = |inst, emitter: &mut Emitter| I::visit(module, inst, emitter);
    let blocks = nanoshade_reflect::blocks(module);
    let mut emitter = Emitter::new(module, &module.header, &visit, options, &blocks)?;
    let code = emitter.program()?;
    Ok(Bytecode {
        bytes: container::build(&emitter, &code)?,
        spans: code.iter().map(|instruction| instruction.span).collect(),
    })
}

/// Says how to emit an instruction.
macro_rules! instruction {
    ($form:ty, $rule:expr) => {
        impl nanopass::Visit<$form> for Emitter<'_> {
            type Output = Result<()>;
            fn visit(&mut self, form: &$form) -> Result<()> {
                let rule: fn(&mut Self, &$form) -> Result<()> = $rule;
                rule(self, form)
            }
        }
    };
}

/// What the files of this crate share.
mod internal {
    pub(crate) use crate::code::{File, Instruction, Operand, Selection};
    pub(crate) use crate::emitter::Emitter;
    pub(crate) use crate::features::Feature;
    pub(crate) use crate::{Model, instruction};
    pub use nanopass::{Block, Diagnostic, Inst, List, Place, Program, Result, Span, Value, Var};
    pub use nanoshade_ir::*;
    pub use nanoshade_register_ir::*;

    /// A refusal that has no place yet.
    pub type Checked = std::result::Result<(), String>;
}
use instruction;
