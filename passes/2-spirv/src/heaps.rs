//! Descriptor heaps. Each way that a module looks at a heap becomes an array of resources of its own.

use crate::internal::*;

/// The array that lies over the heap, what its elements hold, and how they are used.
pub type View = (Id, Id, StorageClass, Vec<Qualifier>);

impl Reader<'_> {
    /// The untyped pointers that lead into a heap.
    pub fn heap_pointer(&mut self, instruction: &Instruction) -> Read<Option<Pointer>> {
        Ok(Some(match instruction.code {
            Code::UntypedAccessChainKHR | Code::UntypedInBoundsAccessChainKHR => {
                let (ty, base) = (instruction.operand(0)?, instruction.operand(1)?);
                if self.index.get(base)?.code == Code::UntypedVariableKHR {
                    return self.descriptor(instruction).map(Some);
                }
                let start = Pointer::Place(self.seen_as(base, ty)?);
                instruction
                    .from(2)
                    .iter()
                    .try_fold(start, |base, &index| self.step(base, index, false))?
            }
            Code::BufferPointerEXT => match self.pointee(instruction.ty)? {
                Some((_, block)) => Pointer::Place(self.heap_buffer(instruction, block)?),
                None => self.pointer(instruction.operand(0)?)?,
            },
            _ => return Ok(None),
        }))
    }

    /// What an untyped pointer points to, as the type that its user gives.
    pub fn seen_as(&mut self, pointer: Id, ty: Id) -> Read<Place> {
        let source = self.index.get(pointer)?;
        if source.code == Code::BufferPointerEXT {
            return self.heap_buffer(source, ty);
        }
        let class = StorageClass::from_u32(self.index.get(source.ty)?.operand(0)?);
        let (place, ty) = (self.place(pointer)?, self.held_type(expect(class, "a pointer")?, ty)?);
        if self.b.type_at(place) == ty {
            Ok(place)
        } else {
            unsupported("an untyped pointer that changes a type")
        }
    }

    fn descriptor(&mut self, chain: &Instruction) -> Read<Pointer> {
        use spirv::BuiltIn::{ResourceHeapEXT, SamplerHeapEXT};
        let (array, heap) = (
            self.index.get(chain.operand(0)?)?,
            self.index.mark((chain.operand(1)?, None), Mark::BuiltIn),
        );
        let (Code::TypeRuntimeArray, &[index]) = (array.code, chain.from(2)) else {
            return unsupported("an untyped variable that is not an array of descriptors");
        };
        let (element, mut index) = (self.index.get(array.operand(0)?)?, self.index_value(index)?);
        if heap
            != Some(
                if element.code == Code::TypeSampler { SamplerHeapEXT } else { ResourceHeapEXT }
                    as u32,
            )
        {
            return unsupported("an untyped variable that is not the heap of its descriptors");
        }
        if self.index.mark((chain.id, None), Mark::NonUniform).is_some() {
            index = self.b.emit(NonUniform { value: index });
        }
        if element.code == Code::TypeBufferEXT {
            return Ok(Pointer::Descriptor(array.id, index));
        }
        self.in_view(chain.id, array.id, StorageClass::UniformConstant, element.id, index)
            .map(Pointer::Place)
    }

    fn heap_buffer(&mut self, pointer: &Instruction, block: Id) -> Read<Place> {
        let Pointer::Descriptor(array, index) = self.pointer(pointer.operand(0)?)? else {
            return invalid("expected the descriptor of a buffer");
        };
        let class = StorageClass::from_u32(self.index.get(pointer.ty)?.operand(0)?);
        self.in_view(pointer.id, array, expect(class, "a pointer")?, block, index)
    }

    fn in_view(
        &mut self,
        pointer: Id,
        array: Id,
        class: StorageClass,
        held: Id,
        index: Value,
    ) -> Read<Place> {
        let mut qualifiers = self.resource_qualifiers(pointer, class, held)?;
        qualifiers.push(Qualifier::Heap(self.heap_stride(array)?));
        let view = (array, held, class, qualifiers.clone());
        let var = match self.views.get(&view) {
            Some(&var) => var,
            None => {
                let (element, name, binding) =
                    (self.held_type(class, held)?, self.index.name((held, None)), Binding::HEAP);
                let ty = self.b.emit(Descriptors { element, length: Length::Runtime });
                let var = match class {
                    StorageClass::UniformConstant => {
                        self.b.declare(name, Resource { binding, ty, qualifiers, attachment: None })
                    }
                    StorageClass::Uniform => self
                        .b
                        .declare(name, Buffer::new(BufferKind::Uniform(binding), ty, qualifiers)),
                    _ => self
                        .b
                        .declare(name, Buffer::new(BufferKind::Storage(binding), ty, qualifiers)),
                };
                self.views.insert(view, self.checked(var)?);
                var
            }
        };
        let place = self.b.expect_element(var, index);
        self.checked(place)
    }

    /// The bytes between descriptors, unless they are side by side.
    fn heap_stride(&self, array: Id) -> Read<Option<u32>> {
        let mark = |mark| self.index.mark((array, None), mark);
        let Some(id) = mark(Mark::ArrayStrideIdEXT) else {
            return expect(mark(Mark::ArrayStride), "a stride").map(Some);
        };
        let stride = self.index.get(id)?;
        match self.integer(id) {
            None if stride.code == Code::ConstantSizeOfEXT
                && stride.operands == self.index.get(array)?.operands =>
            {
                Ok(None)
            }
            None => unsupported("a stride in a heap that is computed"),
            fixed => Ok(fixed),
        }
    }
}
