//! The types of buffers' contents. The target has none of them, so the pass keeps them aside.

use super::{DerefsToOffsets, Target};
use nanoshade_ir::prelude::*;

pub enum Layout {
    Record(Record),
    Matrix(StoredMatrix),
    Array { element: TypeId, length: Length, step: u32 },
    Buffers(Descriptors),
}

impl<To: Target> Rule<Record, To> for DerefsToOffsets {
    fn lower(&mut self, record: Record, _: &mut Lowering<Self, To>) -> TypeId {
        self.layouts.defer(Layout::Record(record))
    }
}

impl<To: Target> Rule<StoredMatrix, To> for DerefsToOffsets {
    fn lower(&mut self, matrix: StoredMatrix, _: &mut Lowering<Self, To>) -> TypeId {
        self.layouts.defer(Layout::Matrix(matrix))
    }
}

impl<To: Target> Rule<Sequence, To> for DerefsToOffsets {
    fn lower(&mut self, sequence: Sequence, b: &mut Lowering<Self, To>) -> TypeId {
        let Sequence { element, length, stride: Some(stride) } = sequence else {
            return b.emit(sequence);
        };
        self.layouts.defer(Layout::Array { element, length, step: stride })
    }
}

impl<To: Target> Rule<Descriptors, To> for DerefsToOffsets {
    fn lower(&mut self, descriptors: Descriptors, b: &mut Lowering<Self, To>) -> TypeId {
        if b.is_opaque(descriptors.element) {
            b.emit(descriptors)
        } else {
            self.layouts.defer(Layout::Buffers(descriptors))
        }
    }
}

impl DerefsToOffsets {
    /// What a buffer that holds `ty` becomes a row of: words, or vectors of words for a uniform buffer. If its
    /// length must be told to less than a word, it is a row of smaller numbers.
    pub(super) fn flat_element(&self, kind: BufferKind, ty: TypeId) -> Numeric {
        match kind {
            BufferKind::Uniform(_) => Scalar::U32.times(4),
            BufferKind::Storage(_) => match self.tail_bits(ty).trailing_zeros() {
                0 => Scalar::U8.times(1),
                1 => Scalar::U16.times(1),
                _ => Scalar::U32.times(1),
            },
            BufferKind::PushConstants | BufferKind::ShaderRecord => Scalar::U32.times(1),
        }
    }

    /// The bits that are set in the start or the stride of a type's runtime array.
    fn tail_bits(&self, ty: TypeId) -> u32 {
        match self.layouts.get(ty) {
            Some(Layout::Buffers(buffers)) => self.tail_bits(buffers.element),
            Some(&Layout::Array { length: Length::Runtime, step, .. }) => step,
            Some(Layout::Record(record)) => {
                let tails =
                    record.members.iter().map(|member| (member.offset, self.tail_bits(member.ty)));
                tails
                    .filter(|&(_, bits)| bits != 0)
                    .fold(0, |all, (start, bits)| all | start | bits)
            }
            _ => 0,
        }
    }

    /// The type of a buffer that holds `ty`, as a row of its [`flat_element`](Self::flat_element).
    pub(super) fn flat_buffer<To: Target>(
        &self,
        b: &mut Builder<To>,
        kind: BufferKind,
        ty: TypeId,
    ) -> TypeId {
        if let Some(Layout::Buffers(Descriptors { element, length })) = self.layouts.get(ty) {
            let element = self.flat_buffer(b, kind, *element);
            return b.emit(Descriptors { element, length: length.clone() });
        }
        let element = b.emit(self.flat_element(kind, ty));
        let stride = b.bytes(element) as u32;
        let length = match kind {
            BufferKind::Storage(_) => Length::Runtime,
            _ => {
                let rounded =
                    self.extent(b.program(), ty).combine(Op::Add, &Length::Fixed(stride - 1));
                rounded.combine(Op::Div, &Length::Fixed(stride))
            }
        };
        b.emit(Sequence { element, length, stride: Some(stride) })
    }

    /// The bytes up to a type's last, and at least one.
    fn extent(&self, p: &dyn Program, ty: TypeId) -> Length {
        match self.layouts.get(ty) {
            Some(Layout::Record(Record { members, .. })) => {
                match members.iter().max_by_key(|member| member.offset) {
                    Some(last) => {
                        self.extent(p, last.ty).combine(Op::Add, &Length::Fixed(last.offset))
                    }
                    None => Length::Fixed(1),
                }
            }
            Some(Layout::Array { element, length, step }) => {
                let last = length
                    .combine(Op::Sub, &Length::Fixed(1))
                    .combine(Op::Mul, &Length::Fixed(*step));
                last.combine(Op::Add, &self.extent(p, *element))
            }
            Some(Layout::Matrix(matrix)) => {
                Length::Fixed(nanopass::TypeForm::bytes(matrix, p) as u32)
            }
            Some(Layout::Buffers(_)) | None => Length::Fixed(p.bytes(ty) as u32),
        }
    }
}
