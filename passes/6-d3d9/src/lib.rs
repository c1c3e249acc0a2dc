//! The Direct3D 9 back end, for shader models 2 and 3.
//!
//! [`Emitter`] has one rule for each form that it knows, so [`emit`] accepts just the IRs of the
//! profiles. It makes a list of instructions, which is checked and encoded.

mod arithmetic;
mod code;
mod constant_table;
mod effect;
mod emitter;
mod interface;
mod level_9;
mod limits;
mod literals;
mod operands;
mod preshader;
mod samplers;
mod uniforms;

pub use effect::write_effect;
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

/// What to emit.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The profile. For one of level 9, the result is an `Aon9` chunk.
    pub profile: Profile,
    /// What the code is for.
    pub purpose: Purpose,
    /// Whether a pixel shader may compute with less than full precision.
    pub partial_precision: bool,
}

/// What code is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Purpose {
    /// A shader that an application loads itself.
    #[default]
    Shader,
    /// A shader that a parameter of an effect holds.
    EffectParameter,
    /// A shader that is compiled in a pass of an effect.
    EffectPass,
    /// An expression that an effect computes on the processor. It comes as a vertex shader with
    /// its value in this many components of the position.
    Preshader(u8),
}

impl From<Profile> for Options {
    fn from(profile: Profile) -> Self {
        Self { profile, purpose: Purpose::default(), partial_precision: false }
    }
}

/// The shader's tokens, or an error for what its profile cannot express or hold.
pub fn emit<I: Emittable>(module: &Module<I>, options: impl Into<Options>) -> Result<Bytecode> {
    nanoshade_bytecode::refuse_vulkan_declarations(module)?;
    let visit = |inst, emitter: &mut Emitter| I::visit(module, inst, emitter);
    assemble(Emitter::new(module, &visit, options.into(), &nanoshade_reflect::blocks(module))?)
}

/// The token that ends a shader.
const END: u32 = 0xffff;

fn assemble(mut e: Emitter) -> Result<Bytecode> {
    let code = e.program()?;
    if let Purpose::Preshader(lanes) = e.options.purpose {
        return Ok(Bytecode { bytes: preshader::build(&e, &code, lanes)?, spans: Vec::new() });
    }
    limits::check(&e, &code)?;
    let ((major, minor), mut file) = (e.profile.limits().version, Chunk::default());
    let version = if e.profile.is_pixel() { 0xffff_0000 } else { 0xfffe_0000 } | major << 8 | minor;
    file.words(&[version]);
    if !e.profile.is_level_9() {
        comment(&mut file, b"CTAB", constant_table::build(&e, version, e.profile.name())?);
    }
    code.iter().for_each(|instruction| _ = file.words(&instruction.tokens()));
    file.words(&[END]);
    if e.profile.is_level_9() {
        return Ok(Bytecode { bytes: level_9::chunk(&e, version, file)?, spans: Vec::new() });
    }
    Ok(Bytecode { bytes: file.0, spans: code.iter().map(|instruction| instruction.span).collect() })
}

/// Adds a comment, which is how a stream of tokens holds a table.
fn comment(file: &mut Chunk, tag: &[u8; 4], contents: Chunk) {
    file.words(&[0xfffe | (contents.end() / 4 + 1) << 16, u32::from_le_bytes(*tag)]);
    file.0.extend(contents.0);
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
