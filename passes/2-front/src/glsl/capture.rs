//! Transform feedback: where in a buffer each output is captured.

use crate::internal::*;

/// The most buffers that a shader may capture to.
const BUFFERS: usize = 4;

#[derive(Default)]
pub struct Captures {
    /// The buffer of the outputs that name none.
    current: u32,
    /// For each buffer, the stride that the source gives, and the ranges that are taken with their alignments.
    strides: [Option<(u32, Span)>; BUFFERS],
    taken: [Vec<(std::ops::Range<u32>, u32)>; BUFFERS],
    /// The variables that have captured parts, which get their strides last.
    pub variables: Vec<Var>,
}

impl Checker<'_> {
    /// The buffer that some qualifiers are about. It takes note of any stride that they give.
    fn capture_buffer(&mut self, qualifiers: &Qualifiers, span: Span) -> Checked<u32> {
        let buffer = qualifiers.get(Tag::XfbBuffer).unwrap_or(self.glsl.captures.current);
        require!(
            self,
            (buffer as usize) < BUFFERS,
            span,
            "`xfb_buffer` is too high: the limit is {BUFFERS} buffers"
        );
        if let Some(stride) = qualifiers.get(Tag::XfbStride) {
            let (earlier, _) =
                *self.glsl.captures.strides[buffer as usize].get_or_insert((stride, span));
            require!(
                self,
                earlier == stride,
                span,
                "buffer {buffer} already has the stride {earlier}"
            );
        }
        Ok(buffer)
    }

    /// `layout(xfb_buffer = 1) out;`
    pub(super) fn capture_defaults(&mut self, qualifiers: &Qualifiers, span: Span) -> Checked {
        self.capture_buffer(qualifiers, span).map(|buffer| self.glsl.captures.current = buffer)
    }

    /// The bytes that a type takes when it is captured, and their alignment.
    fn captured_size(&self, ty: Type) -> (u32, u32) {
        let facts = self.types.facts(ty);
        let each = self.types.innermost(ty).number().map_or(4, |number| number.scalar.bytes());
        let bytes = if each == 2 { 2 * facts.components } else { 4 * facts.words };
        (bytes as u32, if facts.has_doubles() { 8 } else { each })
    }

    /// Gives each member of a block with an `xfb_offset` its own, and all the block's buffer.
    pub(super) fn capture_members(&mut self, block: &mut Qualifiers, fields: &mut [Field]) {
        let mut next = block.get(Tag::XfbOffset);
        block.remove(Tag::XfbOffset);
        for Field { name, ty, qualifiers } in fields {
            *qualifiers =
                qualifiers.inside(block, |tag| matches!(tag, Tag::XfbBuffer | Tag::XfbStride));
            let (bytes, alignment) = self.captured_size(*ty);
            let Some(after) = next else { continue };
            let offset = qualifiers
                .get(Tag::XfbOffset)
                .unwrap_or(after.checked_next_multiple_of(alignment).unwrap_or(after));
            qualifiers.set(Tag::XfbOffset, offset, name.span, None);
            next = Some(offset.saturating_add(bytes));
        }
    }

    /// Where each of the parts of an output is captured, if it is.
    pub(super) fn captured(
        &mut self,
        qualifiers: &Qualifiers,
        parts: &[Type],
        span: Span,
    ) -> Checked<Vec<Decoration>> {
        let buffer = self.capture_buffer(qualifiers, span)?;
        let Some(mut next) = qualifiers.get(Tag::XfbOffset) else { return Ok(Vec::new()) };
        let mut places = Vec::new();
        for &part in parts {
            let (bytes, alignment) = self.captured_size(part);
            require!(
                self,
                !places.is_empty() || next.is_multiple_of(alignment),
                span,
                "`xfb_offset` must be a multiple of {alignment}"
            );
            let range = next
                .checked_next_multiple_of(alignment)
                .and_then(|start| Some(start..start.checked_add(bytes)?));
            let Some(range) = range.filter(|range| range.end < 1 << 31) else {
                return fail!(self, span, "`xfb_offset` is too large");
            };
            let taken = &mut self.glsl.captures.taken[buffer as usize];
            let is_free =
                taken.iter().all(|(other, _)| other.end <= range.start || range.end <= other.start);
            taken.push((range.clone(), alignment));
            require!(self, is_free, span, "this output overlaps another in buffer {buffer}");
            places.push(Decoration::Captured(buffer, 0, range.start));
            next = range.end;
        }
        Ok(places)
    }

    /// Gives each captured output the stride of its buffer, which is known now.
    pub(super) fn finish_captures(&mut self) {
        let Captures { strides, taken, variables, .. } = std::mem::take(&mut self.glsl.captures);
        let strides = std::array::from_fn::<_, BUFFERS, _>(|buffer| {
            let alignment = taken[buffer].iter().map(|one| one.1).max().unwrap_or(1);
            let least = taken[buffer]
                .iter()
                .map(|one| one.0.end)
                .max()
                .unwrap_or(0)
                .next_multiple_of(alignment);
            if let Some((stride, span)) = strides[buffer]
                .filter(|&(stride, _)| stride < least || !stride.is_multiple_of(alignment))
            {
                self.error(span, format!("`xfb_stride` is {stride}, and must be at least {least} and a multiple of {alignment}"));
            }
            strides[buffer].map_or(least, |(stride, _)| stride)
        });
        let settle = |port: &mut Port| {
            for decoration in &mut port.decorations {
                if let Decoration::Captured(buffer, stride, _) = decoration {
                    *stride = strides[*buffer as usize];
                }
            }
        };
        let settle_all = |leaves: &mut [Leaf]| {
            leaves.iter_mut().for_each(|leaf| {
                if let Leaf::Port(port) = leaf {
                    settle(port)
                }
            })
        };
        self.b.header().modes.extend((!variables.is_empty()).then_some(Mode::Xfb));
        for var in variables {
            self.b.variable_mut::<Varying>(var).into_iter().for_each(|of| settle(&mut of.port));
            self.b
                .variable_mut::<Signature>(var)
                .into_iter()
                .for_each(|of| settle_all(&mut of.leaves));
            self.b
                .variable_mut::<first::Unplaced>(var)
                .into_iter()
                .for_each(|of| settle_all(&mut of.leaves));
        }
    }
}
