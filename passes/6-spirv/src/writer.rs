//! The sections of a module, and their words. It knows nothing of the IRs.

use crate::Version;
use crate::spans::Spans;
use indexmap::{IndexMap, IndexSet};
use nanopass::{List, Span};
use rustc_hash::{FxBuildHasher, FxHashMap};
use spirv::{AddressingModel, Capability, Decoration, GlslStd450Op, MemoryModel, Op};

/// A SPIR-V result id.
pub type Id = u32;
pub type Ids = List<Id>;

const WORD_LIMIT: usize = 65_535;
const ID_LIMIT: Id = 4_194_303;

/// A run of instructions.
#[derive(Default)]
pub struct Section {
    pub words: Vec<u32>,
    overflowed: bool,
}

impl Section {
    /// Appends an instruction whose operands are `head` and then `tail`.
    #[inline]
    pub fn push(&mut self, op: Op, head: &[u32], tail: &[u32]) {
        self.push_numbered(op as u32, head, tail);
    }

    #[inline]
    pub fn push_numbered(&mut self, op: u32, head: &[u32], tail: &[u32]) {
        let count = 1 + head.len() + tail.len();
        self.overflowed |= count > WORD_LIMIT;
        self.words.push((count as u32) << 16 | op);
        self.words.extend_from_slice(head);
        self.words.extend_from_slice(tail);
    }
}

/// A literal string, which ends at its first zero byte.
pub fn string(text: &str) -> Vec<u32> {
    let mut words = vec![0];
    for (at, byte) in text.bytes().take_while(|&byte| byte != 0).enumerate() {
        words[at / 4] |= u32::from(byte) << (at % 4 * 8);
        if at % 4 == 3 {
            words.push(0);
        }
    }
    words
}

/// A module that is being written.
#[derive(Default)]
pub struct Writer {
    last_id: Id,
    /// By number, since the source may ask for any.
    capabilities: IndexSet<u32, FxBuildHasher>,
    /// Those that no capability implies, each with the version whose core has it.
    extensions: IndexMap<String, Option<Version>, FxBuildHasher>,
    /// The sets of extended instructions.
    sets: IndexMap<String, Id, FxBuildHasher>,
    /// The result of the latest instruction in the code.
    pub last_value: Id,
    pub entries: Section,
    pub modes: Section,
    /// The names of source files, and their text.
    pub strings: Section,
    pub sources: Section,
    names: Section,
    decorations: Section,
    /// Types, constants and global variables.
    pub globals: Section,
    /// The functions that are done.
    functions: Section,
    /// The start of the function that is being written, up to its last variable.
    pub locals: Section,
    pub code: Section,
    interned: FxHashMap<Box<[u32]>, Id>,
    key: Vec<u32>,
    /// Only kept on request.
    pub spans: Option<Spans>,
}

impl Writer {
    /// A new id, which is higher than all before it.
    pub fn id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn require(&mut self, capability: Capability) {
        self.require_number(capability as u32);
    }

    pub fn require_number(&mut self, capability: u32) {
        self.capabilities.insert(capability);
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&(capability as u32))
    }

    pub fn extend(&mut self, extension: &str) {
        self.extensions.insert(extension.into(), None);
    }

    /// Asks for an extension in the versions before `core`.
    pub fn extend_before(&mut self, extension: &str, core: Version) {
        self.extensions.entry(extension.into()).or_insert(Some(core));
    }

    /// An instruction among the decorations.
    pub fn annotate(&mut self, op: Op, head: &[u32], tail: &[u32]) {
        self.decorations.push(op, head, tail);
    }

    pub fn name(&mut self, id: Id, name: &str) {
        if !name.is_empty() {
            self.names.push(Op::Name, &[id], &string(name));
        }
    }

    pub fn name_member(&mut self, id: Id, member: u32, name: &str) {
        if !name.is_empty() {
            self.names.push(Op::MemberName, &[id, member], &string(name));
        }
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.decorations.push(Op::Decorate, &[id, decoration as u32], operands);
    }

    pub fn decorate_member(
        &mut self,
        id: Id,
        member: u32,
        decoration: Decoration,
        operands: &[u32],
    ) {
        self.decorations.push(Op::MemberDecorate, &[id, member, decoration as u32], operands);
    }

    /// The id of `op` with `operands` and `extra`. `declare` writes it, the first time.
    pub fn intern(
        &mut self,
        op: Op,
        extra: u32,
        operands: &[u32],
        declare: impl FnOnce(&mut Self, Id),
    ) -> Id {
        self.key.clear();
        self.key.extend([op as u32, extra].iter().chain(operands));
        if let Some(&id) = self.interned.get(&self.key[..]) {
            return id;
        }
        let id = self.id();
        self.interned.insert(self.key[..].into(), id);
        declare(self, id);
        id
    }

    /// A type that has no decorations.
    pub fn ty(&mut self, op: Op, operands: &[u32]) -> Id {
        self.intern(op, 0, operands, |out, id| out.globals.push(op, &[id], operands))
    }

    /// A constant that has no decorations.
    pub fn constant(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        self.intern(op, ty, operands, |out, id| out.globals.push(op, &[ty, id], operands))
    }

    /// An instruction with a result.
    pub fn value(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.code.push(op, &[ty, id], operands);
        self.last_value = id;
        id
    }

    /// An instruction with no result.
    pub fn effect(&mut self, op: Op, operands: &[u32]) {
        self.code.push(op, operands, &[]);
    }

    /// An instruction of GLSL.std.450.
    pub fn extended(&mut self, op: GlslStd450Op, ty: Id, operands: &[Id]) -> Id {
        self.in_set("GLSL.std.450", op as u32, ty, operands)
    }

    /// An instruction of any extended set.
    pub fn in_set(&mut self, name: &str, op: u32, ty: Id, operands: &[Id]) -> Id {
        let set = self.sets.get(name).copied().unwrap_or_else(|| {
            let set = self.id();
            self.sets.insert(name.into(), set);
            set
        });
        self.last_value = self.id();
        self.code.push(Op::ExtInst, &[ty, self.last_value, set, op], operands);
        self.last_value
    }

    /// Says that the code from here on comes from `span`.
    #[inline]
    pub fn credit(&mut self, span: Span) {
        if let Some(spans) = &mut self.spans {
            spans.start_run(self.code.words.len(), span);
        }
    }

    pub fn end_function(&mut self) {
        self.effect(Op::FunctionEnd, &[]);
        if let Some(spans) = &mut self.spans {
            let start = self.functions.words.len();
            spans.end_function(start, start + self.locals.words.len());
        }
        self.functions.words.append(&mut self.locals.words);
        self.functions.words.append(&mut self.code.words);
    }

    fn sections(&self) -> [&Section; 10] {
        let Self {
            entries,
            modes,
            strings,
            sources,
            names,
            decorations,
            globals,
            functions,
            locals,
            code,
            ..
        } = self;
        [entries, modes, strings, sources, names, decorations, globals, functions, locals, code]
    }

    /// The limit of SPIR-V that has been passed, if any.
    #[inline]
    pub fn passed_limit(&self) -> Option<String> {
        if self.sections().iter().any(|section| section.overflowed) {
            return Some(format!("{WORD_LIMIT} words in an instruction"));
        }
        (self.last_id >= ID_LIMIT).then(|| format!("{ID_LIMIT} ids"))
    }

    pub fn has_subgroups(&self) -> bool {
        let subgroups = Capability::GroupNonUniform as u32..=Capability::GroupNonUniformQuad as u32;
        self.capabilities.iter().any(|capability| subgroups.contains(capability))
    }

    /// The module, and the span of each instruction if those were kept.
    pub fn finish(self, version: Version) -> (Vec<u32>, Vec<Span>) {
        let words = vec![spirv::MAGIC_NUMBER, version.word(), 0, self.last_id + 1, 0];
        let mut start = Section { words, overflowed: false };
        for &capability in &self.capabilities {
            start.push(Op::Capability, &[capability], &[]);
        }
        let implied = self
            .capabilities
            .iter()
            .filter_map(|&number| crate::extensions::of(Capability::from_u32(number)?, version));
        let asked =
            self.extensions.iter().filter(|(_, core)| core.is_none_or(|core| version < core));
        let all: IndexSet<_, FxBuildHasher> =
            implied.chain(asked.map(|(name, _)| &name[..])).collect();
        for name in all {
            start.push(Op::Extension, &[], &string(name));
        }
        for (name, &id) in &self.sets {
            start.push(Op::ExtInstImport, &[id], &string(name));
        }
        let has_addresses = self.has(Capability::PhysicalStorageBufferAddresses);
        let models = [
            if has_addresses {
                AddressingModel::PhysicalStorageBuffer64
            } else {
                AddressingModel::Logical
            } as u32,
            if self.has(Capability::VulkanMemoryModel) {
                MemoryModel::Vulkan
            } else {
                MemoryModel::GLSL450
            } as u32,
        ];
        start.push(Op::MemoryModel, &models, &[]);
        start.words.reserve(self.sections().iter().map(|section| section.words.len()).sum());
        self.sections().iter().for_each(|section| start.words.extend_from_slice(&section.words));
        let spans = self.spans.map(|spans| spans.of_each(&start.words, self.functions.words.len()));
        (start.words, spans.unwrap_or_default())
    }
}
