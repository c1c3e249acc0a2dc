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
        self.layouts.defer(Layout::Array { element, length, step: stride / 4 })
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
    /// The type of a buffer that holds `ty`, as words or as vectors of words.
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
        let words = self.extent(b.program(), ty);
        let (lanes, length) = match kind {
            BufferKind::Storage(_) => (1, Length::Runtime),
            BufferKind::PushConstants => (1, words),
            BufferKind::Uniform(_) => {
                (4, words.combine(Op::Add, &Length::Fixed(3)).combine(Op::Div, &Length::Fixed(4)))
            }
        };
        let element = b.emit(Scalar::U32.times(lanes));
        b.emit(Sequence { element, length, stride: Some(4 * u32::from(lanes)) })
    }

    /// The words up to a type's last, and at least one.
    fn extent(&self, p: &dyn Program, ty: TypeId) -> Length {
        match self.layouts.get(ty) {
            Some(Layout::Record(Record { members, .. })) => {
                match members.iter().max_by_key(|member| member.offset) {
                    Some(last) => {
                        self.extent(p, last.ty).combine(Op::Add, &Length::Fixed(last.offset / 4))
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
                Length::Fixed(nanopass::TypeForm::bytes(matrix, p) as u32 / 4)
            }
            Some(Layout::Buffers(_)) | None => Length::Fixed(p.words(ty) as u32),
        }
    }
}
