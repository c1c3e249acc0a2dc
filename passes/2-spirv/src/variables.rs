//! Variables, but for inputs and outputs.

use crate::header::EntryPoint;
use crate::internal::*;

const QUALIFIERS: [(Mark, Qualifier); 5] = [
    (Mark::NonWritable, Qualifier::ReadOnly),
    (Mark::NonReadable, Qualifier::WriteOnly),
    (Mark::Coherent, Qualifier::Coherent),
    (Mark::Volatile, Qualifier::Volatile),
    (Mark::Restrict, Qualifier::Restrict),
];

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
                StorageClass::Workgroup if entry.stage != Stage::Compute => continue,
                StorageClass::Input => self.stage_variable(variable.id, Direction::In, pointee)?,
                StorageClass::Output => {
                    self.stage_variable(variable.id, Direction::Out, pointee)?
                }
                _ => Pointer::Place(self.variable(variable.id, class, pointee)?.into()),
            };
            self.globals.insert(variable.id, self.checked(pointer)?);
            initialised.extend((variable.operands.len() > 1).then_some(variable));
        }
        Ok(initialised)
    }

    pub fn initialise(&mut self, variable: &Instruction) -> Read {
        if variable.operand(0)? == StorageClass::Workgroup as u32 {
            return unsupported("an initial value of a shared variable");
        }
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
        // What one member risks, the buffer does. What it promises must hold of all.
        let is_said = |&&(wanted, qualifier): &&(Mark, Qualifier)| {
            let mut members = (0..block.operands.len() as u32)
                .map(|at| index.mark((block.id, Some(at)), wanted).is_some());
            mark(wanted).is_some()
                || block.code == Code::TypeStruct
                    && if qualifier.admits_other_writers() {
                        members.any(|is| is)
                    } else {
                        members.all(|is| is)
                    }
        };
        let qualifiers =
            QUALIFIERS.iter().filter(is_said).map(|&(_, qualifier)| qualifier).collect();
        let kind = match class {
            StorageClass::Function => return Ok(self.b.local(name, ty)),
            StorageClass::Private => return Ok(self.b.declare(name, Private { ty })),
            StorageClass::Workgroup => return Ok(self.b.declare(name, Shared { ty })),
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
            StorageClass::PushConstant => BufferKind::PushConstants,
            StorageClass::Uniform if index.mark((block.id, None), Mark::BufferBlock).is_none() => {
                BufferKind::Uniform(binding()?)
            }
            _ => BufferKind::Storage(binding()?),
        };
        let name = if name.is_empty() { index.name((block.id, None)) } else { name };
        Ok(self.b.declare(name, Buffer::new(kind, ty, qualifiers)))
    }
}
