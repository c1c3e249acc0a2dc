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
mod versions;

pub use directives::EXTENSIONS;
pub use functions::function;
pub use interface::BlockId;
pub use types::type_name;
pub use versions::Feature;

use crate::internal::*;

/// What the declarations so far have said.
#[derive(Default)]
pub struct State {
    extensions: FxHashSet<&'static str>,
    all_invariant: bool,
    /// The layouts of `uniform` blocks, and of `buffer` blocks, that name none.
    defaults: [Qualifiers; 2],
    has_push_constants: bool,
    block_names: FxHashSet<(Word, Symbol)>,
    blocks: Vec<interface::InterfaceBlock>,
    built_ins: variables::Declared,
    modes: modes::Modes,
}

impl State {
    pub fn is_block_name(&self, name: Symbol) -> bool {
        [Word::In, Word::Out, Word::Uniform, Word::Buffer]
            .iter()
            .any(|&word| self.block_names.contains(&(word, name)))
    }
}
