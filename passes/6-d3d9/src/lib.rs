//! The Direct3D 9 back end, for shader models 2 and 3.
//!
//! [`Emitter`] has one rule for each form that it knows, so [`emit`] accepts just the IRs of the four
//! profiles. It makes a list of instructions, which is checked, encoded and listed.

mod arithmetic;
mod code;
mod constant_table;
mod emitter;
mod interface;
mod limits;
mod listing;
mod literals;
mod operands;
mod samplers;
mod uniforms;

pub use emitter::Emitter;

use internal::*;
use nanopass::{Accept, Ir, Module};
use nanoshade_bytecode::{Bytecode, Chunk};

/// An IR whose every instruction the back end can emit.
pub trait Emittable: Ir<Header = Header> {
    #[doc(hidden)]
    fn visit(module: &Module<Self>, inst: Inst, emitter: &mut Emitter) -> Result<()>;
}

impl<I: Ir<Header = Header> + nanopass::Has<Temp>> Emittable for I
where
    I: for<'a> Accept<dyn nanopass::Operation, Emitter<'a>, Result<()>>,
{
    fn visit(module: &Module<Self>, inst: Inst, emitter: &mut Emitter) -> Result<()> {
        module.visit_op(inst, emitter)
    }
}

/// The shader's tokens, or an error for what its profile cannot express or hold.
pub fn emit<I: Emittable>(module: &Module<I>, profile: Profile) -> Result<Bytecode> {
    nanoshade_bytecode::refuse_vulkan_declarations(module)?;
    let visit = |inst, emitter: &mut Emitter| I::visit(module, inst, emitter);
    assemble(Emitter::new(module, &visit, profile, &nanoshade_reflect::blocks(module))?)
}

fn assemble(mut e: Emitter) -> Result<Bytecode> {
    const COMMENT: u32 = 0xfffe;
    const END: u32 = 0xffff;
    let code = e.program()?;
    limits::check(&e, &code)?;
    let version = if e.profile.is_pixel() { 0xffff_0200 } else { 0xfffe_0200 }
        | u32::from(e.profile.is_model_3()) << 8;
    let (table, mut file) = (constant_table::build(&e, version)?, Chunk::default());
    file.words(&[version, COMMENT | (table.end() / 4 + 1) << 16, u32::from_le_bytes(*b"CTAB")]);
    file.0.extend(table.0);
    code.iter().for_each(|instruction| _ = file.words(&instruction.tokens()));
    file.words(&[END]);
    Ok(Bytecode { bytes: file.0, listing: listing::list(&e, &code) })
}

/// Says how to emit an instruction.
macro_rules! instruction {
    ($($form:ty)|+, $rule:expr) => {$(
        impl nanopass::Visit<$form> for Emitter<'_> {
            type Output = Result<()>;
            fn visit(&mut self, form: &$form) -> Result<()> {
                let rule: fn(&mut Self, &$form) -> Result<()> = $rule;
                rule(self, form)
            }
        }
    )+};
}
use instruction;

/// What the files of this crate share.
mod internal {
    pub(crate) use crate::code::{Destination, File, Instruction, Register, Source};
    pub(crate) use crate::emitter::Emitter;
    pub(crate) use crate::instruction;
    pub use nanopass::{Block, Diagnostic, Inst, List, Program, Result, Span, Value, Var};
    pub use nanoshade_ir::*;
    pub use nanoshade_register_ir::*;
    pub use rustc_hash::FxHashMap;
}
