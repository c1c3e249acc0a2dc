//! What only GLSL has: its types, qualifiers, blocks, built-in variables and built-in functions.

mod directives;
mod functions;
mod globals;
mod images;
mod interface;
mod layouts;
mod modes;
mod textures;
mod types;
mod variables;

pub use directives::EXTENSIONS;
pub use functions::function;
pub use interface::BlockId;
pub use types::type_name;

use crate::internal::*;

/// What the declarations so far have said.
#[derive(Default)]
pub struct State {
    /// Whether `GL_ARB_gpu_shader5` is on, which lets an `int` become a `uint`.
    pub has_shader5: bool,
    all_invariant: bool,
    /// The layouts of `uniform` blocks, and of `buffer` blocks, that name none.
    defaults: [Qualifiers; 2],
    has_push_constants: bool,
    block_names: FxHashSet<(Word, Symbol)>,
    blocks: Vec<interface::InterfaceBlock>,
    built_ins: variables::Declared,
    modes: modes::Modes,
}
