//! A shader compiler: GLSL and HLSL in, SPIR-V for Vulkan and Direct3D bytecode out.
//!
//! ```
//! use nanoshade::{MemoryIncludes, Options};
//!
//! let source = "#version 450
//!     layout(location = 0) out vec4 colour;
//!     void main() { colour = vec4(1.0); }";
//! let compiled = nanoshade::compile("white.frag", source, &Options::default(), &mut MemoryIncludes::default())?;
//! assert_eq!(compiled.spirv[0], 0x0723_0203);
//! # Ok::<(), nanoshade::Report>(())
//! ```
//!
//! [`Shader`] goes one pass at a time, and can be printed, interpreted and checked on the way.
//! [`prelude`] has all that a pass of your own needs.
//!
//! Without its default features the crate is the compiler alone. `properties` adds the generators
//! and the equivalence properties, and `cli` adds the command.

#[cfg(feature = "cli")]
pub mod cli;

pub use nanopass;
pub use nanoshade_analyze as analyze;
pub use nanoshade_compiler::*;
#[cfg(feature = "properties")]
pub use nanoshade_generate as generate;
pub use nanoshade_ir as ir;
pub use nanoshade_pipelines as pipelines;
#[cfg(feature = "properties")]
pub use nanoshade_properties as properties;
#[cfg(feature = "properties")]
pub use nanoshade_prove as prove;
pub use nanoshade_register_ir as registers;

/// All that a form, an IR, a pass and its property need in scope.
///
/// ```
/// use nanoshade::prelude::*;
///
/// /// `a - b` becomes `a + -b`.
/// #[derive(Default, Pass)]
/// struct AddNegatives;
/// impl<To: Core> Rule<Math, To> for AddNegatives {
///     fn lower(&mut self, math: Math, b: &mut Lowering<Self, To>) -> Value {
///         let (Op::Sub, &[left, right]) = (math.op, &math.operands[..]) else { return b.emit(math) };
///         let negative = b.math(Op::Neg, &[right]);
///         b.math(Op::Add, &[left, negative])
///     }
/// }
///
/// assert_equivalent(pass!(AddNegatives: NoStructs => NoStructs), 20);
/// ```
pub mod prelude {
    pub use crate::{Extras, nanopass};
    pub use nanopass::interpret::{Datum, Eval, Machine};
    pub use nanopass::{
        Edit, Editor, Effects, Field, Form, Operation, Pipeline, Step, Typed, Typing, ensure, ir,
        pass,
    };
    pub use nanoshade_ir::irs::*;
    pub use nanoshade_ir::prelude::*;
    #[cfg(feature = "properties")]
    pub use nanoshade_properties::{Property, assert_equivalent};
    #[cfg(feature = "properties")]
    pub use nanoshade_prove::assert_proved;
}
