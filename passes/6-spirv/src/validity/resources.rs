//! The layout of buffers, and what is said of images.

use super::Checked;
use crate::internal::*;
use nanopass::{Program, ensure};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Seen {
    /// The kinds of buffer and of payload that a shader has at most one of.
    single_buffers: Vec<BufferKind>,
    single_payloads: Vec<PayloadClass>,
    /// The alignment of each type whose layout is checked.
    alignments: FxHashMap<TypeId, u32>,
}

impl Seen {
    pub fn add(&mut self, p: &dyn Program, var: Var) -> Checked {
        if let Some(buffer) = p.variable_as::<Buffer>(var) {
            ensure(
                !self.single_buffers.contains(&buffer.kind),
                "is a second block of push constants, or a second shader record",
            )?;
            self.single_buffers.extend(
                matches!(buffer.kind, BufferKind::PushConstants | BufferKind::ShaderRecord)
                    .then_some(buffer.kind),
            );
            ensure(
                buffer.kind != BufferKind::ShaderRecord || p.stage().is_ray_tracing(),
                "is a shader record, which only the stages of ray tracing have",
            )?;
            self.alignment(p, buffer.contents(p))?;
        } else if let Some(payload) =
            p.variable_as::<Payload>(var).filter(|of| !of.class.is_outgoing())
        {
            ensure(
                !self.single_payloads.contains(&payload.class),
                "is a second payload of a kind that a shader has one of",
            )?;
            self.single_payloads.push(payload.class);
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
                "has a number that is not at a multiple of its size",
            )
            .map(|()| alignment)
        };
        let alignment = if let Some(Record { members, .. }) = p.type_as(ty) {
            let (mut members, mut end, mut widest) = (Vec::from_iter(members), 0, 1);
            members.sort_by_key(|member| (member.offset, p.bytes(member.ty)));
            for member in members {
                if u64::from(member.offset) < end {
                    return Err(format!("has a member `{}` that overlaps another", member.name));
                }
                end = u64::from(member.offset) + p.bytes(member.ty);
                widest = widest.max(aligned(member.offset, self.alignment(p, member.ty)?)?);
            }
            widest
        } else if let Some(sequence) = p.type_as::<Sequence>(ty) {
            aligned(sequence.pitch(p), self.alignment(p, sequence.element)?)?
        } else if let Some(matrix) = p.type_as::<StoredMatrix>(ty) {
            aligned(matrix.stride, matrix.scalar.bytes())?
        } else {
            p.numeric(ty).map_or(4, |numeric| numeric.scalar.bytes())
        };
        self.alignments.insert(ty, alignment);
        Ok(alignment)
    }
}
