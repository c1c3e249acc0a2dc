//! Locals, shared variables, buffers and resources.

use crate::internal::*;
use spirv::Decoration as Mark;

const GLOBAL_LIMIT: usize = 65_535;

/// A declared variable.
#[derive(Clone, Copy, PartialEq)]
pub struct Root {
    pub(crate) var: Var,
    pub(crate) id: Id,
    pub(crate) class: StorageClass,
    pub(crate) is_writable: bool,
    pub(crate) block: Option<BufferBlock>,
    pub(crate) member: Option<crate::blocks::BlockMember>,
    /// For an array of descriptors, the capabilities for a dynamic index and a non-uniform one.
    pub(crate) indexing: Option<[Capability; 2]>,
}

/// The struct that a buffer is declared as. No other variable or type shares it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct BufferBlock {
    pub ty: Id,
    pub last_member: u32,
    /// Whether the buffer is a bare sequence, which the struct is put around.
    pub wraps: bool,
    /// How many elements are left out at the start of that sequence.
    pub skipped: u32,
}

variable!(InMemory, |e, var, form| e.plain_variable(var, StorageClass::Function, *form.ty));
variable!(Private, |e, var, form| e.plain_variable(var, StorageClass::Private, form.ty));

variable!(Shared, |e, var, form| match e.header.stage {
    Stage::Compute => e.plain_variable(var, StorageClass::Workgroup, form.ty),
    stage => Err(e.error(format!("a {stage} shader cannot have a shared variable"))),
});

variable!(Buffer, |e, var, form| {
    use Capability::*;
    let is_storage = matches!(form.kind, BufferKind::Storage(_));
    let block = e.buffer_block(var, form, is_storage)?;
    let descriptors = e.program.type_as::<Descriptors>(form.ty);
    let ty = descriptors.map_or(Ok(block.ty), |array| e.descriptors(block.ty, &array.length))?;
    let root = match form.kind {
        BufferKind::Storage(at) if e.is_at_least(Version::WHOLE_INTERFACES) => {
            e.bound(var, StorageClass::StorageBuffer, ty, at)
        }
        BufferKind::Uniform(at) | BufferKind::Storage(at) => {
            e.bound(var, StorageClass::Uniform, ty, at)
        }
        BufferKind::PushConstants => e.variable(var, StorageClass::PushConstant, ty),
    };
    let indexing = descriptors.map(|_| match is_storage {
        true => [StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing],
        false => [UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing],
    });
    Ok(Root { is_writable: is_storage, block: Some(block), indexing, ..root })
});

variable!(Resource, |e, var, form| {
    use Capability::*;
    let (p, ty) = (e.program, e.ty(form.ty)?);
    let root = e.bound(var, StorageClass::UniformConstant, ty, form.binding);
    let one = p.innermost(form.ty);
    let image = p.type_as::<Image>(p.type_as::<SampledImage>(one).map_or(one, |of| of.image));
    let is_storage = image.is_some_and(|image| image.storage.is_some());
    if is_storage {
        marks(&form.qualifiers).for_each(|mark| e.out.decorate(root.id, mark, &[]));
    }
    if let Some(index) = form.attachment {
        e.out.decorate(root.id, Mark::InputAttachmentIndex, &[index]);
    }
    let indexing = match (image.map(|image| image.dimension), is_storage) {
        (Some(Dimension::Subpass), _) => {
            [InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing]
        }
        (Some(Dimension::Buffer), true) => {
            [StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing]
        }
        (Some(Dimension::Buffer), false) => {
            [UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing]
        }
        (_, true) => [StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing],
        (_, false) => [SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing],
    };
    Ok(Root { indexing: (one != form.ty).then_some(indexing), ..root })
});

fn marks(qualifiers: &[Qualifier]) -> impl Iterator<Item = Mark> {
    let has = |qualifier| qualifiers.contains(&qualifier);
    let table = [
        (has(Qualifier::ReadOnly), Mark::NonWritable),
        (has(Qualifier::WriteOnly), Mark::NonReadable),
        // In GLSL `volatile` implies `coherent`.
        (has(Qualifier::Coherent) || has(Qualifier::Volatile), Mark::Coherent),
        (has(Qualifier::Volatile), Mark::Volatile),
        (has(Qualifier::Restrict), Mark::Restrict),
    ];
    table.into_iter().filter_map(|(applies, mark)| applies.then_some(mark))
}

impl Emitter<'_> {
    /// Declares globals in order, used or not, since they are the shader's interface.
    pub(crate) fn declare_globals(&mut self) -> Result<()> {
        let used = self.options.strip_unused.then(|| self.program.named_variables());
        for (position, &var) in self.program.globals().iter().enumerate() {
            self.span = self.program.declared_at(var);
            if position == GLOBAL_LIMIT {
                return Err(self.too_large(&format!("{GLOBAL_LIMIT} global variables")));
            }
            let is_varying = self.program.variable_as::<Varying>(var).is_some()
                || self.program.variable_as::<Distances>(var).is_some();
            if is_varying || used.as_ref().is_none_or(|used| used[var.index()]) {
                self.root(var)?;
            }
            self.check_limits()?;
        }
        Ok(())
    }

    /// A variable, which is declared when it is first needed.
    pub(crate) fn root(&mut self, var: Var) -> Result<Root> {
        let known =
            self.roots.get(var.index()).ok_or_else(|| self.ill_formed("a variable is missing"))?;
        if let Some(root) = *known {
            return Ok(root);
        }
        self.var = Some(var);
        let root = self.forms.declare_variable(var, self)?;
        self.roots[var.index()] = Some(root);
        Ok(root)
    }

    /// Writes an `OpVariable`.
    fn variable(&mut self, var: Var, class: StorageClass, ty: Id) -> Root {
        self.named_variable(var, class, ty, self.program.name(var))
    }

    pub(crate) fn named_variable(
        &mut self,
        var: Var,
        class: StorageClass,
        ty: Id,
        name: &str,
    ) -> Root {
        let (pointer, id) = (self.pointer_type(class, ty), self.out.id());
        let is_local = class == StorageClass::Function;
        let section = if is_local { &mut self.out.locals } else { &mut self.out.globals };
        section.push(Code::Variable, &[pointer, id, class as u32], &[]);
        if matches!(class, StorageClass::Input | StorageClass::Output) {
            self.interface.insert(id);
        }
        let is_internal =
            is_local || matches!(class, StorageClass::Workgroup | StorageClass::Private);
        if self.options.debug.is_some() || !is_internal {
            self.out.name(id, name);
        }
        let is_writable = is_internal || class == StorageClass::Output;
        Root { var, id, class, is_writable, block: None, member: None, indexing: None }
    }

    fn plain_variable(&mut self, var: Var, class: StorageClass, ty: TypeId) -> Result<Root> {
        self.refuse_handles(ty)?;
        self.ty(ty).map(|ty| self.variable(var, class, ty))
    }

    fn bound(
        &mut self,
        var: Var,
        class: StorageClass,
        ty: Id,
        Binding { set, binding }: Binding,
    ) -> Root {
        let root = self.variable(var, class, ty);
        self.out.decorate(root.id, Mark::DescriptorSet, &[set]);
        self.out.decorate(root.id, Mark::Binding, &[binding]);
        root
    }

    fn buffer_block(&mut self, var: Var, buffer: &Buffer, is_storage: bool) -> Result<BufferBlock> {
        let (p, contents) = (self.program, buffer.contents(self.program));
        let name = p.name(var);
        let (record, wrapped) =
            (p.type_as::<Record>(contents), [Member::new(name.clone(), contents, 0)]);
        let (name, members) = record.map_or((name, &wrapped[..]), |of| (&of.name, &of.members));
        for (position, member) in members.iter().enumerate() {
            let may_be_open = is_storage && position + 1 == members.len();
            let element = p.array(member.ty).filter(|_| may_be_open).map(|(element, _)| element);
            if self.is_open_ended(element.unwrap_or(member.ty)) {
                return Err(self.error("a runtime array must be a storage buffer's last member"));
            }
        }
        let (ty, skipped) = match (p.type_as::<Sequence>(contents), buffer.start()) {
            (Some(words), start @ 1..) if buffer.kind == BufferKind::PushConstants => {
                self.words_from(name, words, start)?
            }
            _ => (self.structure(name, members)?, 0),
        };
        let is_old_storage = is_storage && !self.is_at_least(Version::WHOLE_INTERFACES);
        self.out.decorate(ty, if is_old_storage { Mark::BufferBlock } else { Mark::Block }, &[]);
        for mark in marks(&buffer.qualifiers).filter(|_| is_storage) {
            (0..members.len() as u32)
                .for_each(|member| self.out.decorate_member(ty, member, mark, &[]));
        }
        Ok(BufferBlock {
            ty,
            last_member: members.len().saturating_sub(1) as u32,
            wraps: record.is_none(),
            skipped,
        })
    }

    /// A struct around the part of a sequence from byte `start` on, and how many elements come before that.
    fn words_from(&mut self, name: &str, all: &Sequence, start: u32) -> Result<(Id, u32)> {
        let stride = all.pitch(self.program);
        let skipped = start / stride;
        if all.length.count().is_none_or(|count| count <= skipped) {
            return Err(self.error("the push constants start after their end"));
        }
        let element = self.ty(all.element)?;
        let rest =
            self.array(element, &all.length.combine(Op::Sub, &Length::Fixed(skipped)), all.stride)?;
        let id = self.out.id();
        self.out.globals.push(Code::TypeStruct, &[id], &[rest]);
        self.out.name(id, name);
        self.out.decorate_member(id, 0, Mark::Offset, &[skipped * stride]);
        Ok((id, skipped))
    }

    /// Whether a type has a runtime array anywhere in it.
    fn is_open_ended(&self, ty: TypeId) -> bool {
        match (self.program.array(ty), self.program.type_as::<Record>(ty)) {
            (Some((element, length)), _) => {
                *length == Length::Runtime || self.is_open_ended(element)
            }
            (_, Some(record)) => record.members.iter().any(|member| self.is_open_ended(member.ty)),
            _ => false,
        }
    }
}
