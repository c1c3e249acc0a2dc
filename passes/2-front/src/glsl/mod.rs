//! What only GLSL has: its versions, types, qualifiers, blocks, built-ins and linking.

mod blocks;
mod buffers;
mod built_in;
mod capture;
mod constructors;
mod cooperative;
mod counters;
mod dialect;
mod directives;
mod driver;
mod extensions;
mod features;
mod foreign;
mod functions;
mod globals;
mod images;
mod interface;
mod layouts;
mod lengths;
mod link;
mod modes;
mod operators;
mod ordering;
mod payloads;
mod precision;
mod references;
mod relaxed;
mod rules;
mod sized;
mod splits;
mod subgroups;
mod textures;
mod types;
mod uniforms;
mod vendors;
mod words;

pub use blocks::BlockId;
pub use built_in::field_names;
pub use dialect::Glsl;
pub use extensions::{DESKTOP_EXTENSIONS, ES_EXTENSIONS, EXTENSIONS};
pub use features::Feature;
pub use link::Link;
pub use sized::on_bits;

use functions::{feature_of, function};
use lengths::Owner;
use types::type_name;

use crate::internal::*;

/// What the files of a stage have said so far.
#[derive(Default)]
pub struct State {
    /// What is said of the members of the `in` or `out` block that is being declared.
    open_block: Option<Decoration>,
    /// The outputs that some code writes.
    pub written: FxHashSet<Var>,
    has_push_constants: bool,
    next_uniform_location: u32,
    globals: link::Globals,
    outputs: link::Outputs,
    /// The names that no file may use, each with the error for that.
    forbidden: Vec<(Symbol, Diagnostic)>,
    blocks: Vec<blocks::InterfaceBlock>,
    built_ins: built_in::Variables,
    splits: splits::Splits,
    modes: modes::Modes,
    /// How many vertices a layout in any of its files says that there are.
    vertices: Option<u32>,
    /// The same for the primitives of a mesh.
    primitives: Option<u32>,
    pub precisions: relaxed::Precisions,
    payloads: payloads::Payloads,
    captures: capture::Captures,
    cluster_id: Option<Term>,
}

/// What one file has said so far.
#[derive(Default)]
pub struct FileState {
    pub has_declarations: bool,
    extensions: FxHashSet<&'static str>,
    all_invariant: bool,
    /// The layouts of `uniform` blocks, and of `buffer` blocks, that name none.
    defaults: [Qualifiers; 2],
    /// The stream of the outputs that name none.
    stream: u32,
    block_names: FxHashSet<(Word, Symbol)>,
    /// The offset of the next atomic counter of each binding.
    counter_offsets: FxHashMap<u32, u32>,
    built_ins: built_in::Declared,
    /// Whether a layout has said how many vertices there are, and how many an array has had.
    has_vertices: bool,
    sized_vertices: Option<u32>,
    has_local_size: bool,
    /// The lengths of the arrays that are declared with none.
    lengths: FxHashMap<(Owner, Symbol), u32>,
}

impl FileState {
    pub fn is_block_name(&self, name: Symbol) -> bool {
        [Word::In, Word::Out, Word::Uniform, Word::Buffer]
            .iter()
            .any(|&word| self.block_names.contains(&(word, name)))
    }
}

impl Checker<'_> {
    pub fn finish_file(&mut self) {
        self.finish_file_built_ins();
        self.note_used_uniforms();
        let used =
            self.glsl.forbidden.iter().filter(|(name, _)| self.is_used(self.names.global(*name)));
        let errors: Vec<_> = used.map(|(_, error)| error.clone()).collect();
        self.diagnostics.extend(errors);
    }

    /// Does what needs all the files of a stage, the first of which begins at `start`.
    pub fn finish_stage(&mut self, start: Span) {
        // An error is reported by now, and the next stage does not depend on it.
        let _ = self.finish_built_ins(start);
        self.finish_captures();
        self.link.previous = Some((self.stage, std::mem::take(&mut self.glsl.outputs)));
    }
}
