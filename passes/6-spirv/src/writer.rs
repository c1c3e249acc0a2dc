//! The sections of a module, and their words. It knows nothing of the IRs.

use crate::Version;
use indexmap::IndexSet;
use nanopass::List;
use rustc_hash::{FxBuildHasher, FxHashMap};
use spirv::{Capability, Decoration, GlslStd450Op, Op};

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
        let count = 1 + head.len() + tail.len();
        self.overflowed |= count > WORD_LIMIT;
        self.words.push((count as u32) << 16 | op as u32);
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

/// The extension that brings a capability to a version.
fn extension(capability: Capability, version: Version) -> Option<&'static str> {
    use Capability::*;
    let indexing = ShaderNonUniform as u32..=StorageTexelBufferArrayNonUniformIndexing as u32;
    Some(match capability {
        DrawParameters => "SPV_KHR_shader_draw_parameters",
        FragmentShaderPixelInterlockEXT => "SPV_EXT_fragment_shader_interlock",
        MultiView => "SPV_KHR_multiview",
        DemoteToHelperInvocation if version < Version::CORE_DEMOTION => {
            "SPV_EXT_demote_to_helper_invocation"
        }
        ShaderViewportIndexLayerEXT => "SPV_EXT_shader_viewport_index_layer",
        FragmentShadingRateKHR => "SPV_KHR_fragment_shading_rate",
        FragmentBarycentricKHR => "SPV_KHR_fragment_shader_barycentric",
        _ if indexing.contains(&(capability as u32)) => "SPV_EXT_descriptor_indexing",
        _ => return None,
    })
}

/// A module that is being written.
#[derive(Default)]
pub struct Writer {
    last_id: Id,
    capabilities: IndexSet<Capability, FxBuildHasher>,
    glsl: Option<Id>,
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
}

impl Writer {
    /// A new id, which is higher than all before it.
    pub fn id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn require(&mut self, capability: Capability) {
        self.capabilities.insert(capability);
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
        id
    }

    /// An instruction with no result.
    pub fn effect(&mut self, op: Op, operands: &[u32]) {
        self.code.push(op, operands, &[]);
    }

    /// An instruction of GLSL.std.450.
    pub fn extended(&mut self, op: GlslStd450Op, ty: Id, operands: &[Id]) -> Id {
        let set = self.glsl.unwrap_or_else(|| self.id());
        self.glsl = Some(set);
        let id = self.id();
        self.code.push(Op::ExtInst, &[ty, id, set, op as u32], operands);
        id
    }

    pub fn end_function(&mut self) {
        self.effect(Op::FunctionEnd, &[]);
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
        self.capabilities.iter().any(|&capability| subgroups.contains(&(capability as u32)))
    }

    pub fn finish(self, version: Version) -> Vec<u32> {
        let words = vec![spirv::MAGIC_NUMBER, version.word(), 0, self.last_id + 1, 0];
        let mut start = Section { words, overflowed: false };
        for &capability in &self.capabilities {
            start.push(Op::Capability, &[capability as u32], &[]);
        }
        let extensions: IndexSet<_, FxBuildHasher> = self
            .capabilities
            .iter()
            .filter_map(|&capability| extension(capability, version))
            .collect();
        for name in extensions {
            start.push(Op::Extension, &[], &string(name));
        }
        if let Some(id) = self.glsl {
            start.push(Op::ExtInstImport, &[id], &string("GLSL.std.450"));
        }
        let models = [spirv::AddressingModel::Logical as u32, spirv::MemoryModel::GLSL450 as u32];
        start.push(Op::MemoryModel, &models, &[]);
        start.words.reserve(self.sections().iter().map(|section| section.words.len()).sum());
        self.sections().iter().for_each(|section| start.words.extend_from_slice(&section.words));
        start.words
    }
}
