//! Buffers, and the structs that they are declared as.

use crate::internal::*;
use crate::places::Chain;

/// The struct that a buffer is declared as. No other type shares it.
#[derive(Clone, Copy)]
pub(crate) struct BufferBlock {
    pub ty: Id,
    pub last_member: u32,
    /// Whether the buffer is no record, so that the struct is put around it.
    pub wraps: bool,
    /// How many elements are left out at the start of that sequence.
    pub skipped: u32,
}

/// What is in a buffer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Contents {
    Type(TypeId),
    /// As many of a scalar as fit.
    Row(Scalar),
}

variable!(Buffer, |e, var, form| e.buffer(var, form, Contents::Type(form.contents(e.program))));

instruction!(ScalarAt, |e, &ScalarAt { scalar, base, offset }| {
    let mut chain = e.chain(base)?;
    chain.indices.truncate(chain.root.indexing.is_some().into());
    chain.root = match (chain.root.var, e.program.origin(base)) {
        (Some(var), _) => e.view(var, scalar)?,
        (None, origin) => {
            let pointee =
                origin.def().and_then(|def| e.program.op(e.program.definition(def)?).to());
            e.pointee(
                pointee.ok_or_else(|| e.ill_formed("expected an address"))?,
                Contents::Row(scalar),
            )?
        }
    };
    chain.indices.extend([e.uint(0), e.index(offset, None, 0)?]);
    Ok(Chain { ty: e.result()?, alignment: scalar.bytes(), ..chain })
});

impl Emitter<'_> {
    /// A second variable for a buffer, at the same binding.
    fn view(&mut self, var: Var, scalar: Scalar) -> Result<Root> {
        if let Some(&root) = self.views.get(&(var, scalar)) {
            return Ok(root);
        }
        let buffer = self
            .program
            .variable_as::<Buffer>(var)
            .filter(|of| matches!(of.kind, BufferKind::Storage(_)));
        let buffer = buffer
            .ok_or_else(|| self.error("only a storage buffer can be reached as other scalars"))?;
        let root = self.buffer(var, buffer, Contents::Row(scalar))?;
        self.views.insert((var, scalar), root);
        Ok(root)
    }

    fn buffer(&mut self, var: Var, form: &Buffer, contents: Contents) -> Result<Root> {
        use Capability::*;
        let (is_storage, heap) =
            (matches!(form.kind, BufferKind::Storage(_)), crate::heaps::stride(&form.qualifiers));
        let class = match form.kind {
            BufferKind::Storage(_) => StorageClass::StorageBuffer,
            BufferKind::Uniform(_) => StorageClass::Uniform,
            BufferKind::PushConstants => StorageClass::PushConstant,
            BufferKind::ShaderRecord => StorageClass::ShaderRecordBufferKHR,
        };
        let is_aliased = self.survey.aliased.contains(&var);
        let said: List<_> = form
            .qualifiers
            .iter()
            .copied()
            .filter(|&said| !is_aliased || said != Qualifier::Restrict)
            .collect();
        let is_old = is_storage
            && !self.is_at_least(Version::WHOLE_INTERFACES)
            && !self.survey.needs_storage_class;
        let block = self.buffer_block(self.program.name(var), contents, class, &said)?;
        self.out.decorate(block.ty, if is_old { Mark::BufferBlock } else { Mark::Block }, &[]);
        if is_storage && !is_old {
            self.out.extend_before("SPV_KHR_storage_buffer_storage_class", Version::SUBGROUPS);
        }
        let (class, descriptors) = (
            if is_old { StorageClass::Uniform } else { class },
            self.program.type_as::<Descriptors>(form.ty),
        );
        let root = match (form.kind, heap) {
            (_, Some(stride)) => self.buffer_heap(var, class, block.ty, stride),
            (BufferKind::Uniform(at) | BufferKind::Storage(at), _) => {
                let ty = descriptors
                    .map_or(Ok(block.ty), |array| self.descriptors(block.ty, &array.length))?;
                self.bound(var, class, ty, at)
            }
            _ => self.variable(var, class, block.ty),
        };
        if is_aliased && heap.is_none() {
            self.out.decorate(root.id, Mark::Aliased, &[]);
        }
        let indexing = descriptors.map(|_| match is_storage {
            true => [StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing],
            false => [UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing],
        });
        Ok(Root {
            is_writable: is_storage,
            block: Some(block),
            indexing,
            sharing: self.sharing(&said),
            ..root
        })
    }

    /// A new struct for a buffer. The caller says which kind of block it is.
    pub(crate) fn buffer_block(
        &mut self,
        name: &str,
        contents: Contents,
        class: StorageClass,
        said: &[Qualifier],
    ) -> Result<BufferBlock> {
        let is_storage =
            matches!(class, StorageClass::StorageBuffer | StorageClass::PhysicalStorageBuffer);
        let start = said
            .iter()
            .find_map(|said| if let Qualifier::Start(byte) = *said { Some(byte) } else { None });
        let block = match contents {
            Contents::Row(scalar) => {
                self.require_storage_of(class, scalar);
                let element = self.numeric(scalar.times(1));
                let row = self.array(element, &Length::Runtime, Some(scalar.bytes()))?;
                self.wrapper(name, row, 0, 0)
            }
            Contents::Type(ty) => {
                self.require_storage(class, ty);
                match (self.program.type_as::<Sequence>(ty), start) {
                    (Some(words), Some(start @ 1..)) if class == StorageClass::PushConstant => {
                        self.words_from(name, words, start)?
                    }
                    _ => self.members(
                        name,
                        ty,
                        is_storage || class == StorageClass::ShaderRecordBufferKHR,
                    )?,
                }
            }
        };
        let is_empty = matches!(contents, Contents::Type(ty) if self.program.fields(ty).is_some_and(|all| all.is_empty()));
        for mark in self.marks(said).filter(|_| is_storage) {
            (0..=block.last_member)
                .filter(|_| !is_empty)
                .for_each(|member| self.out.decorate_member(block.ty, member, mark, &[]));
        }
        Ok(block)
    }

    fn members(&mut self, name: &str, ty: TypeId, may_be_open: bool) -> Result<BufferBlock> {
        let p = self.program;
        let (record, wrapped) = (p.type_as::<Record>(ty), [Member::new(name.into(), ty, 0)]);
        let (name, members) = record.map_or((name, &wrapped[..]), |of| (&of.name, &of.members));
        for (position, member) in members.iter().enumerate() {
            let element =
                p.array(member.ty).filter(|_| may_be_open && position + 1 == members.len());
            if self.is_open_ended(element.map_or(member.ty, |(element, _)| element)) {
                return Err(self.error("a runtime array must be a storage buffer's last member"));
            }
        }
        let last_member = members.len().saturating_sub(1) as u32;
        Ok(BufferBlock {
            ty: self.structure(name, members)?,
            last_member,
            wraps: record.is_none(),
            skipped: 0,
        })
    }

    /// A struct around the part of a sequence from byte `start` on.
    fn words_from(&mut self, name: &str, all: &Sequence, start: u32) -> Result<BufferBlock> {
        let stride = all.pitch(self.program);
        let skipped = start / stride;
        if all.length.count().is_none_or(|count| count <= skipped) {
            return Err(self.error("the push constants start after their end"));
        }
        let element = self.ty(all.element)?;
        let rest =
            self.array(element, &all.length.combine(Op::Sub, &Length::Fixed(skipped)), all.stride)?;
        Ok(self.wrapper(name, rest, skipped * stride, skipped))
    }

    fn wrapper(&mut self, name: &str, array: Id, offset: u32, skipped: u32) -> BufferBlock {
        let ty = self.out.id();
        self.out.globals.push(Code::TypeStruct, &[ty], &[array]);
        self.out.name(ty, name);
        self.out.decorate_member(ty, 0, Mark::Offset, &[offset]);
        BufferBlock { ty, last_member: 0, wraps: true, skipped }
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

    /// The decorations for how a buffer or an image is used. Vulkan's model says some of that at each access.
    pub(crate) fn marks(&self, qualifiers: &[Qualifier]) -> impl Iterator<Item = Mark> + use<> {
        let (has, is_old) =
            (|qualifier| qualifiers.contains(&qualifier), !self.survey.vulkan_model);
        let table = [
            (has(Qualifier::ReadOnly), Mark::NonWritable),
            (has(Qualifier::WriteOnly), Mark::NonReadable),
            // In GLSL `volatile` implies `coherent`.
            (is_old && (has(Qualifier::Coherent) || has(Qualifier::Volatile)), Mark::Coherent),
            (is_old && has(Qualifier::Volatile), Mark::Volatile),
            (has(Qualifier::Restrict), Mark::Restrict),
        ];
        table.into_iter().filter_map(|(applies, mark)| applies.then_some(mark))
    }
}
