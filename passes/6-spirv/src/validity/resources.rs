//! The layout of buffers, and what is said of images.

use super::Checked;
use crate::internal::*;
use nanopass::{Program, ensure};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Seen {
    has_push_constants: bool,
    /// The alignment of each type whose layout is checked.
    alignments: FxHashMap<TypeId, u32>,
}

impl Seen {
    pub fn add(&mut self, p: &dyn Program, var: Var) -> Checked {
        if let Some(buffer) = p.variable_as::<Buffer>(var) {
            let is_second = buffer.kind == BufferKind::PushConstants
                && std::mem::replace(&mut self.has_push_constants, true);
            ensure(!is_second, "is a second block of push constants")?;
            self.alignment(p, buffer.contents(p))?;
        } else if let Some(resource) = p.variable_as::<Resource>(var) {
            let image = p.type_as::<Image>(p.innermost(resource.ty));
            let is_attachment = image.is_some_and(|image| image.dimension == Dimension::Subpass);
            ensure(
                is_attachment == resource.attachment.is_some(),
                "needs the index of an attachment just if it is an input attachment",
            )?;
            ensure(
                !is_attachment || image.is_some_and(|image| image.storage.is_none()),
                "is an input attachment, which has no format",
            )?;
        }
        Ok(())
    }

    /// Checks the rules that hold even for scalar layout, and gives the bytes of a type's widest scalar.
    fn alignment(&mut self, p: &dyn Program, ty: TypeId) -> std::result::Result<u32, String> {
        if let Some(&known) = self.alignments.get(&ty) {
            return Ok(known);
        }
        let aligned = |bytes: u32, alignment: u32| {
            ensure(
                bytes.is_multiple_of(alignment),
                "has a double that is not at a multiple of eight bytes",
            )
            .map(|()| alignment)
        };
        let alignment = if let Some(Record { members, .. }) = p.type_as(ty) {
            let (mut members, mut end, mut widest) = (Vec::from_iter(members), 0, 4);
            members.sort_by_key(|member| (member.offset, p.words(member.ty)));
            for member in members {
                if u64::from(member.offset) < end {
                    return Err(format!("has a member `{}` that overlaps another", member.name));
                }
                end = u64::from(member.offset) + 4 * p.words(member.ty);
                widest = widest.max(aligned(member.offset, self.alignment(p, member.ty)?)?);
            }
            widest
        } else if let Some(sequence) = p.type_as::<Sequence>(ty) {
            aligned(sequence.pitch(p), self.alignment(p, sequence.element)?)?
        } else if let Some(matrix) = p.type_as::<StoredMatrix>(ty) {
            aligned(matrix.stride, 4 * matrix.scalar.words())?
        } else {
            p.numeric(ty).map_or(4, |numeric| 4 * numeric.scalar.words())
        };
        self.alignments.insert(ty, alignment);
        Ok(alignment)
    }
}
