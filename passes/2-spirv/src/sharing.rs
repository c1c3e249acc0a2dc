//! Who else sees an access. Vulkan's memory model says that at each access, and the IR at each variable. So a
//! variable gets the most that any access to it asks for.

use crate::internal::*;
use spirv::{ImageOperands, MemoryAccess};

const DECORATIONS: [(Mark, Qualifier); 5] = [
    (Mark::NonWritable, Qualifier::ReadOnly),
    (Mark::NonReadable, Qualifier::WriteOnly),
    (Mark::Coherent, Qualifier::Coherent),
    (Mark::Volatile, Qualifier::Volatile),
    (Mark::Restrict, Qualifier::Restrict),
];

/// Stands for the variable behind a pointer that cannot be traced, which may be any.
const ANY_VARIABLE: Id = 0;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Sharing {
    /// Where writes are made available or visible.
    scope: Option<MemoryScope>,
    pub is_volatile: bool,
    is_non_private: bool,
}

/// What the memory operands of a load or a store say.
#[derive(Clone, Copy, Default)]
pub struct Access {
    pub alignment: Option<u32>,
    pub sharing: Sharing,
}

/// A scope that holds both.
fn wider(one: MemoryScope, other: MemoryScope) -> MemoryScope {
    use MemoryScope::*;
    let rank = |scope| {
        [Invocation, Subgroup, Workgroup, QueueFamily, Device].iter().position(|&of| of == scope)
    };
    match (rank(one), rank(other)) {
        _ if one == other => one,
        (Some(left), Some(right)) => {
            if left > right {
                one
            } else {
                other
            }
        }
        _ if [one, other].contains(&Device) => Device,
        _ => QueueFamily,
    }
}

impl Sharing {
    fn join(self, other: Self) -> Self {
        Self {
            scope: self.scope.into_iter().chain(other.scope).reduce(wider),
            is_volatile: self.is_volatile || other.is_volatile,
            is_non_private: self.is_non_private || other.is_non_private,
        }
    }

    fn qualifiers(self) -> impl Iterator<Item = Qualifier> {
        [
            self.scope.map(|_| Qualifier::Coherent),
            self.scope.filter(|&scope| scope != MemoryScope::QueueFamily).map(Qualifier::Scope),
            self.is_volatile.then_some(Qualifier::Volatile),
            (self.is_non_private && self.scope.is_none()).then_some(Qualifier::NonPrivate),
        ]
        .into_iter()
        .flatten()
    }
}

impl Reader<'_> {
    pub fn memory_scope(&self, id: Id) -> Read<MemoryScope> {
        let Some(number) = self.integer(id) else {
            return unsupported("a scope that is not a plain constant");
        };
        expect(MemoryScope::numbered(number), "one of Vulkan's scopes")
    }

    /// The widest of the `count` scopes at the start of `ids`.
    fn scopes(&self, ids: &[Id], count: u32) -> Read<Option<MemoryScope>> {
        let ids = expect(ids.get(..count as usize), "more operands")?;
        let scopes = ids.iter().map(|&id| self.memory_scope(id)).collect::<Read<Vec<_>>>()?;
        Ok(scopes.into_iter().reduce(wider))
    }

    /// The memory operands at the start of `words`, and the words after them.
    pub fn memory_operands<'w>(&self, words: &'w [u32]) -> Read<(Access, &'w [u32])> {
        let Some((&mask, rest)) = words.split_first() else {
            return Ok((Access::default(), words));
        };
        let mask = MemoryAccess::from_bits_retain(mask);
        let coherence = MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE;
        let known = MemoryAccess::VOLATILE
            | MemoryAccess::ALIGNED
            | MemoryAccess::NONTEMPORAL
            | MemoryAccess::NON_PRIVATE_POINTER
            | coherence;
        if !known.contains(mask) {
            return unsupported(format_args!("the memory operand {:?}", mask - known));
        }
        let (alignment, rest) = expect(
            rest.split_at_checked(mask.contains(MemoryAccess::ALIGNED).into()),
            "an alignment",
        )?;
        let count = (mask & coherence).bits().count_ones();
        let sharing = Sharing {
            scope: self.scopes(rest, count)?,
            is_volatile: mask.contains(MemoryAccess::VOLATILE),
            is_non_private: mask.contains(MemoryAccess::NON_PRIVATE_POINTER),
        };
        Ok((Access { alignment: alignment.first().copied(), sharing }, &rest[count as usize..]))
    }

    /// What `OpCopyMemory` says of its target and of its source. One set of operands is for both.
    pub fn copy_operands(&self, copy: &Instruction) -> Read<[Access; 2]> {
        let (target, rest) = self.memory_operands(copy.from(2))?;
        Ok([target, if rest.is_empty() { target } else { self.memory_operands(rest)?.0 }])
    }

    fn texel_sharing(&self, words: &[u32]) -> Read<Sharing> {
        let Some((&mask, ids)) = words.split_first() else { return Ok(Sharing::default()) };
        let flags = ImageOperands::from_bits_retain(mask);
        // Each lower bit has one id, and a gradient has two.
        let before = (mask & (ImageOperands::MAKE_TEXEL_AVAILABLE.bits() - 1)).count_ones()
            as usize
            + usize::from(flags.contains(ImageOperands::GRAD));
        let coherence = ImageOperands::MAKE_TEXEL_AVAILABLE | ImageOperands::MAKE_TEXEL_VISIBLE;
        Ok(Sharing {
            scope: self.scopes(
                ids.get(before..).unwrap_or_default(),
                (flags & coherence).bits().count_ones(),
            )?,
            is_volatile: flags.contains(ImageOperands::VOLATILE_TEXEL),
            is_non_private: flags.contains(ImageOperands::NON_PRIVATE_TEXEL),
        })
    }

    /// Notes what the accesses to each variable ask for.
    pub fn survey_accesses(&mut self) -> Read {
        let index = self.index;
        for instruction in &index.all {
            self.b.span = instruction.span;
            let memory =
                |at| self.memory_operands(instruction.from(at)).map(|(access, _)| access.sharing);
            let sharing = match instruction.code {
                Code::Load => memory(1)?,
                Code::Store => memory(2)?,
                Code::CooperativeMatrixLoadKHR => memory(3)?,
                Code::CooperativeMatrixStoreKHR => memory(4)?,
                Code::ImageRead | Code::ImageSparseRead => {
                    self.texel_sharing(instruction.from(2))?
                }
                Code::ImageWrite => self.texel_sharing(instruction.from(3))?,
                Code::CopyMemory => {
                    let [target, source] = self.copy_operands(instruction)?;
                    self.note_access(instruction.operand(1)?, source.sharing)?;
                    target.sharing
                }
                _ => continue,
            };
            self.note_access(instruction.operand(0)?, sharing)?;
        }
        Ok(())
    }

    fn note_access(&mut self, id: Id, sharing: Sharing) -> Read {
        use StorageClass::*;
        if sharing == Sharing::default() {
            return Ok(());
        }
        let mut source = self.index.get(id)?;
        if self
            .pointee(source.ty)?
            .is_some_and(|(class, _)| !matches!(class, Uniform | StorageBuffer | UniformConstant))
        {
            return Ok(());
        }
        // The limit ends a cycle.
        for _ in 0..nanopass::limits::NESTING {
            if !matches!(
                source.code,
                Code::AccessChain | Code::InBoundsAccessChain | Code::CopyObject | Code::Load
            ) {
                break;
            }
            source = self.index.get(source.operand(0)?)?;
        }
        let is_bound = source.code == Code::Variable
            && self.index.mark((source.id, None), Mark::Binding).is_some();
        let known =
            self.sharing.entry(if is_bound { source.id } else { ANY_VARIABLE }).or_default();
        *known = known.join(sharing);
        Ok(())
    }

    /// What the accesses that may reach a storage buffer or a storage image ask for.
    pub fn sharing_of(&self, variable: Id) -> Sharing {
        let known =
            [variable, ANY_VARIABLE].into_iter().filter_map(|id| self.sharing.get(&id).copied());
        known.fold(Sharing::default(), Sharing::join)
    }

    /// The qualifiers of the pointer `id` to a `block`.
    pub fn qualifiers(&self, id: Id, block: Id, sharing: Sharing) -> Read<Vec<Qualifier>> {
        let (index, block) = (self.index, self.index.get(block)?);
        // What one member risks, the buffer does. What it promises must hold of all.
        let is_said = |&&(wanted, qualifier): &&(Mark, Qualifier)| {
            let mut members = (0..block.operands.len() as u32)
                .map(|at| index.mark((block.id, Some(at)), wanted).is_some());
            index.mark((id, None), wanted).is_some()
                || block.code == Code::TypeStruct
                    && if qualifier.admits_other_writers() {
                        members.any(|is| is)
                    } else {
                        members.all(|is| is)
                    }
        };
        let mut all: Vec<_> =
            DECORATIONS.iter().filter(is_said).map(|&(_, qualifier)| qualifier).collect();
        let more: Vec<_> = sharing.qualifiers().filter(|said| !all.contains(said)).collect();
        all.extend(more);
        Ok(all)
    }
}
