//! Descriptor heaps. A module has one variable for each heap, and any number of arrays that lie over it.

use crate::internal::*;

/// An array over a heap.
#[derive(Clone, Copy)]
pub(crate) struct Heap {
    array: Id,
    /// If its elements are buffers, the type of a pointer to one's contents.
    contents: Option<Id>,
}

/// If a variable is over a heap, the stride that it asks for, if any.
pub(crate) fn stride(qualifiers: &[Qualifier]) -> Option<Option<u32>> {
    qualifiers
        .iter()
        .find_map(|said| if let Qualifier::Heap(stride) = *said { Some(stride) } else { None })
}

impl Emitter<'_> {
    pub(crate) fn resource_heap(
        &mut self,
        var: Var,
        one: TypeId,
        stride: Option<u32>,
    ) -> Result<Root> {
        if self.program.type_as::<SampledImage>(one).is_some() {
            return Err(self.error("a heap holds textures and samplers apart, and not in pairs"));
        }
        let is_sampler = self.program.type_as::<Sampler>(one).is_some();
        let (built_in, element) = (
            if is_sampler {
                spirv::BuiltIn::SamplerHeapEXT
            } else {
                spirv::BuiltIn::ResourceHeapEXT
            },
            self.ty(one)?,
        );
        let heap = Some(Heap { array: self.heap_array(element, stride), contents: None });
        Ok(Root {
            heap,
            ..Root::new(Some(var), self.heap_variable(built_in), StorageClass::UniformConstant)
        })
    }

    pub(crate) fn buffer_heap(
        &mut self,
        var: Var,
        class: StorageClass,
        block: Id,
        stride: Option<u32>,
    ) -> Root {
        let element = self.out.ty(Code::TypeBufferEXT, &[class as u32]);
        let heap = Some(Heap {
            array: self.heap_array(element, stride),
            contents: Some(self.pointer_type(class, block)),
        });
        Root {
            heap,
            ..Root::new(Some(var), self.heap_variable(spirv::BuiltIn::ResourceHeapEXT), class)
        }
    }

    fn heap_array(&mut self, element: Id, stride: Option<u32>) -> Id {
        let word = self.numeric(Scalar::U32.times(1));
        let stride = match stride {
            Some(stride) => self.uint(stride),
            None => self.out.constant(Code::ConstantSizeOfEXT, word, &[element]),
        };
        self.out.intern(Code::DecorateId, stride, &[element], |out, id| {
            out.globals.push(Code::TypeRuntimeArray, &[id, element], &[]);
            out.annotate(Code::DecorateId, &[id, Mark::ArrayStrideIdEXT as u32], &[stride]);
        })
    }

    fn heap_variable(&mut self, built_in: spirv::BuiltIn) -> Id {
        self.out.require(Capability::UntypedPointersKHR);
        self.out.require(Capability::DescriptorHeapEXT);
        let ty = self.untyped_pointer(StorageClass::UniformConstant);
        self.out.intern(Code::UntypedVariableKHR, built_in as u32, &[], |out, id| {
            out.globals.push(
                Code::UntypedVariableKHR,
                &[ty, id, StorageClass::UniformConstant as u32],
                &[],
            );
            out.decorate(id, Mark::BuiltIn, &[built_in as u32]);
        })
    }

    pub(crate) fn untyped_pointer(&mut self, class: StorageClass) -> Id {
        self.out.ty(Code::TypeUntypedPointerKHR, &[class as u32])
    }

    /// A pointer to a descriptor in a heap, or to the contents of the buffer that it describes.
    pub(crate) fn in_heap(&mut self, variable: Id, heap: Heap, index: Id) -> Id {
        let ty = self.untyped_pointer(StorageClass::UniformConstant);
        let descriptor =
            self.out.value(Code::UntypedAccessChainKHR, ty, &[heap.array, variable, index]);
        heap.contents
            .map_or(descriptor, |ty| self.out.value(Code::BufferPointerEXT, ty, &[descriptor]))
    }
}
