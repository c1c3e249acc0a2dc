//! Variables, but for inputs and outputs.

use crate::header::EntryPoint;
use crate::internal::*;
use crate::sharing::Sharing;
use crate::types::payload_class;

impl<'a> Reader<'a> {
    /// Declares the globals that are not another entry point's, and gives those that have initial values.
    pub fn declare_globals(&mut self, entry: &EntryPoint) -> Read<Vec<&'a Instruction>> {
        let (index, mut initialised) = (self.index, Vec::new());
        for variable in
            index.with_code(Code::Variable).filter(|variable| index.is_global(variable.id))
        {
            self.b.span = variable.span;
            let (class, pointee) = expect(self.pointee(variable.ty)?, "a pointer")?;
            let pointer = match class {
                StorageClass::Input | StorageClass::Output
                    if !entry.interface.contains(&variable.id) =>
                {
                    continue;
                }
                StorageClass::Workgroup if !entry.stage.has_workgroups() => continue,
                _ if (payload_class(class).is_some()
                    || class == StorageClass::ShaderRecordBufferKHR)
                    && !entry.is_alone
                    && !entry.interface.contains(&variable.id) =>
                {
                    continue;
                }
                StorageClass::Input => self.stage_variable(variable.id, Direction::In, pointee)?,
                StorageClass::Output => {
                    self.stage_variable(variable.id, Direction::Out, pointee)?
                }
                _ => Pointer::Place(self.variable(variable.id, class, pointee)?.into()),
            };
            self.globals.insert(variable.id, self.checked(pointer)?);
            let is_set = variable.operands.len() > 1 && class != StorageClass::Workgroup;
            initialised.extend(is_set.then_some(variable));
        }
        Ok(initialised)
    }

    pub fn initialise(&mut self, variable: &Instruction) -> Read {
        let (pointer, value) = (self.pointer(variable.id)?, self.value(variable.operand(1)?)?);
        self.store(pointer, value)
    }

    pub fn variable(&mut self, id: Id, class: StorageClass, pointee: Id) -> Read<Var> {
        let (index, ty) = (self.index, self.held_type(class, pointee)?);
        let (name, mark) = (index.name((id, None)), |mark| index.mark((id, None), mark));
        let binding = || {
            Read::Ok(Binding {
                set: mark(Mark::DescriptorSet).unwrap_or(0),
                binding: expect(mark(Mark::Binding), "a binding")?,
            })
        };
        let mut block = index.get(pointee)?;
        if matches!(block.code, Code::TypeArray | Code::TypeRuntimeArray) {
            block = index.get(block.operand(0)?)?;
        }
        let qualifiers = self.resource_qualifiers(id, class, block.id)?;
        let kind = match class {
            StorageClass::Function | StorageClass::Private
                if self.b.type_as::<RayQueryState>(self.b.innermost(ty)).is_some() =>
            {
                return Ok(self.b.declare(name, Opaque { ty }));
            }
            _ if let Some(class) = payload_class(class) => {
                return Ok(self.b.declare(name, Payload { class, ty }));
            }
            StorageClass::Function => return Ok(self.b.local(name, ty)),
            StorageClass::Private => return Ok(self.b.declare(name, Private { ty })),
            StorageClass::Workgroup => return self.shared_variable(id, block.id, ty),
            StorageClass::UniformConstant => {
                return Ok(self.b.declare(
                    name,
                    Resource {
                        binding: binding()?,
                        ty,
                        qualifiers,
                        attachment: mark(Mark::InputAttachmentIndex),
                    },
                ));
            }
            StorageClass::ShaderRecordBufferKHR => BufferKind::ShaderRecord,
            StorageClass::PushConstant => BufferKind::PushConstants,
            StorageClass::Uniform if index.mark((block.id, None), Mark::BufferBlock).is_none() => {
                BufferKind::Uniform(binding()?)
            }
            _ => BufferKind::Storage(binding()?),
        };
        let name = if name.is_empty() { index.name((block.id, None)) } else { name };
        Ok(self.b.declare(name, Buffer::new(kind, ty, qualifiers)))
    }

    fn shared_variable(&mut self, id: Id, block: Id, ty: TypeId) -> Read<Var> {
        let (index, name) = (self.index, self.index.name((id, None)));
        // Shared blocks all lie over the same memory.
        if index.mark((block, None), Mark::Block).is_some()
            && std::mem::replace(&mut self.has_shared_block, true)
        {
            return unsupported("more than one shared block with an explicit layout");
        }
        match index.get(id)?.operands.get(1) {
            None => Ok(self.b.declare(name, Shared { ty })),
            Some(&initial) if index.get(initial)?.code == Code::ConstantNull => {
                Ok(self.b.declare(name, ZeroedShared { ty }))
            }
            Some(_) => invalid("a shared variable can only start as a null constant"),
        }
    }

    /// The qualifiers of a variable or a descriptor, each of whose elements is a `held`.
    pub fn resource_qualifiers(
        &self,
        id: Id,
        class: StorageClass,
        held: Id,
    ) -> Read<Vec<Qualifier>> {
        let (index, ty) = (self.index, self.index.get(held)?);
        let is_storage = class == StorageClass::StorageBuffer
            || index.mark((held, None), Mark::BufferBlock).is_some()
            || ty.code == Code::TypeImage && ty.operand(5)? == 2;
        let sharing = if is_storage { self.sharing_of(id) } else { Sharing::default() };
        let mut qualifiers = self.qualifiers(id, held, sharing)?;
        qualifiers
            .extend(index.mark((id, None), Mark::RelaxedPrecision).map(|_| Qualifier::Relaxed));
        Ok(qualifiers)
    }
}
