//! Where the parts of a buffer are.

use crate::internal::*;
use crate::limits::MAX_BUFFER_BYTES;

/// A set of rules for offsets and strides.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Rules {
    Std140,
    Std430,
    /// No padding but that to the size of a scalar, as in fxc's structured buffers.
    Packed,
    /// GLSL's `scalar`: the same, but what follows a struct or an array may be in the padding at its end.
    Scalar,
    /// DXC's std140, in which a vector of lanes of up to 32 bits only has to stay within 16 bytes.
    Relaxed140,
    /// DXC's std430, likewise.
    Relaxed430,
    /// fxc's constant buffers: registers of 16 bytes, of which the last is not padded.
    Registers,
    /// glslc's for HLSL: std140 or std430 for sizes and strides, with members packed closer within those.
    Glslang {
        is_std140: bool,
        /// Whether the members of the outermost struct stay where the standard rules put them.
        is_outer_standard: bool,
    },
}

impl Rules {
    /// The alignment of a vector whose lanes have `bytes` each.
    fn vector_alignment(self, bytes: u64, lanes: u8) -> u64 {
        if matches!(self, Rules::Packed | Rules::Scalar | Rules::Registers) {
            bytes
        } else {
            bytes * u64::from(lanes.next_power_of_two())
        }
    }

    /// The alignment of an array, a matrix or a struct whose parts need `alignment`.
    fn aggregate_alignment(self, alignment: u64) -> u64 {
        if matches!(
            self,
            Rules::Std140
                | Rules::Relaxed140
                | Rules::Registers
                | Rules::Glslang { is_std140: true, .. }
        ) {
            alignment.max(16)
        } else {
            alignment
        }
    }

    /// The rules for what is inside a member.
    pub fn inner(self) -> Self {
        match self {
            Rules::Glslang { is_std140, .. } => {
                Rules::Glslang { is_std140, is_outer_standard: false }
            }
            other => other,
        }
    }

    /// The stride and the size of `count` parts in a row, each of `size` bytes.
    fn repeat(self, size: u64, alignment: u64, count: u64) -> (u64, u64) {
        let stride = size.max(1).next_multiple_of(alignment);
        (
            stride,
            if matches!(self, Rules::Registers | Rules::Scalar) && count > 0 {
                stride * (count - 1) + size
            } else {
                stride * count
            },
        )
    }
}

/// A type in a buffer. Sizes are in bytes.
#[derive(Clone, Copy)]
pub struct Laid {
    pub ty: TypeId,
    pub size: u64,
    pub alignment: u64,
}

impl Checker<'_> {
    /// Lays out a type whose matrices are `row_major`, unless a field says otherwise.
    pub fn lay_out(
        &mut self,
        ty: Type,
        rules: Rules,
        row_major: bool,
        span: Span,
    ) -> Checked<Laid> {
        if let Some(&laid) = self.laid_out.get(&(ty, rules, row_major)) {
            return Ok(laid);
        }
        let laid = if let Type::Number(number) = ty {
            self.lay_out_number(number, rules, row_major, span)?
        } else if let Type::Reference(_) = ty {
            Laid { ty: self.lower(ty), size: 8, alignment: 8 }
        } else if let Some((element, length)) = self.types.array(ty) {
            let element = self.lay_out(element, rules, row_major, span)?;
            let alignment = rules.aggregate_alignment(element.alignment);
            let (stride, size) =
                rules.repeat(element.size, alignment, length.count().unwrap_or(0).into());
            self.fits_buffer(size, span)?;
            Laid {
                ty: self.b.emit(Sequence {
                    element: element.ty,
                    length,
                    stride: Some(stride as u32),
                }),
                size,
                alignment,
            }
        } else if let Some(of) = self.types.fields(ty) {
            self.lay_out_fields(&of, rules, row_major, span)?
        } else {
            return fail!(self, span, "a `{}` in a buffer is not supported", self.show(ty));
        };
        self.laid_out.insert((ty, rules, row_major), laid);
        Ok(laid)
    }

    pub fn fits_buffer(&mut self, size: u64, span: Span) -> Checked {
        require!(
            self,
            size <= MAX_BUFFER_BYTES,
            span,
            "the buffer is too large: the limit is {MAX_BUFFER_BYTES} bytes"
        );
        Ok(())
    }

    fn lay_out_number(
        &mut self,
        number: Number,
        rules: Rules,
        row_major: bool,
        span: Span,
    ) -> Checked<Laid> {
        let (scalar, count) =
            (if number.scalar == Bool { U32 } else { number.scalar }, number.shape.count());
        let bytes = u64::from(scalar.bytes());
        let Shape::Matrix(columns, rows) = number.shape else {
            return Ok(Laid {
                ty: self.b.emit(scalar.times(count)),
                size: bytes * u64::from(count),
                alignment: rules.vector_alignment(bytes, count),
            });
        };
        let (lines, lanes) = if row_major { (rows, columns) } else { (columns, rows) };
        if !number.shape.is_grid() {
            require!(
                self,
                !matches!(rules, Rules::Glslang { .. }),
                span,
                "glslc has no layout for a `{}`, which has one row or one column",
                self.show(number)
            );
            if rules == Rules::Registers && lines > 1 {
                let ty = self.array_of(
                    number.shaped(Shape::Scalar).into(),
                    Length::Fixed(lines.into()),
                    span,
                )?;
                return self.lay_out(ty, rules, row_major, span);
            }
            return self.lay_out_number(number.shaped(Shape::of(count)), rules, row_major, span);
        }
        let alignment = rules.aggregate_alignment(rules.vector_alignment(bytes, lanes));
        let (stride, size) = rules.repeat(bytes * u64::from(lanes), alignment, lines.into());
        Ok(Laid {
            ty: self.b.emit(StoredMatrix {
                scalar,
                columns,
                rows,
                stride: stride as u32,
                row_major,
            }),
            size,
            alignment,
        })
    }

    fn lay_out_fields(
        &mut self,
        of: &Fields,
        rules: Rules,
        row_major: bool,
        span: Span,
    ) -> Checked<Laid> {
        let (mut members, mut extents, mut alignment) = (Vec::new(), Vec::new(), None);
        let (mut end, mut highest, mut standard_end) = (0, 0, 0u64);
        let is_glslang = matches!(rules, Rules::Glslang { .. });
        // In HLSL the members with a register come first, wherever they are declared.
        let is_pinned = |field: &Field| field.qualifiers.has(Tag::Register('c'));
        let mut order: Vec<_> = of.fields.iter().enumerate().collect();
        order.sort_by_key(|(_, field)| is_glslang || !is_pinned(field));
        for (position, field) in order {
            let Field { name, ty, qualifiers } = field;
            if !self.types.is_stored(*ty) {
                // Objects take no room, but an aggregate of them starts a register.
                end = if ty.is_object() {
                    end
                } else {
                    u64::next_multiple_of(end, rules.aggregate_alignment(4))
                };
                continue;
            }
            let laid = self.lay_out(
                *ty,
                rules.inner(),
                qualifiers.row_major().unwrap_or(row_major),
                name.span,
            )?;
            let offset = self.place_member(field, laid, rules, end)?;
            let last = offset + self.room_taken(laid, rules);
            highest = last.max(highest);
            end = if is_glslang || !self.policy.fills_from_the_end { last } else { end.max(last) };
            standard_end = standard_end.next_multiple_of(laid.alignment) + laid.size;
            self.fits_buffer(end, span)?;
            alignment = alignment.max(Some(laid.alignment));
            // DXC lays out a base as a first member, with the padding that a struct has.
            if qualifiers.has(Tag::EndsBase)
                && !is_glslang
                && !matches!(rules, Rules::Registers | Rules::Scalar)
            {
                end = end.next_multiple_of(rules.aggregate_alignment(alignment.unwrap_or(4)));
            }
            extents.push((offset, last, *name));
            let member = Member {
                is_bool: self.types.innermost(*ty).number().is_some_and(|of| of.scalar == Bool),
                min_precision: qualifiers.min_precision(),
                initial: self.initials.get(&name.at).cloned().unwrap_or_default(),
                ..Member::new(self.unit[*name].into(), laid.ty, offset as u32)
            };
            members.push((position, member));
        }
        extents.sort_by_key(|&(start, end, _)| (start, end));
        if let Some(&[(.., first), (.., second)]) =
            extents.windows(2).find(|pair| pair[0].1 > pair[1].0)
        {
            let free = self.without_overlap(of, first, second, span)?;
            return self.lay_out(free, rules, row_major, span);
        }
        members.sort_by_key(|&(position, _)| position);
        let alignment = rules.aggregate_alignment(alignment.unwrap_or(4));
        let ty = self.b.emit(Record {
            name: of.name.clone(),
            members: members.into_iter().map(|(_, member)| member).collect(),
        });
        Ok(Laid {
            ty,
            size: match rules {
                Rules::Registers => end,
                Rules::Scalar => highest,
                Rules::Glslang { .. } => standard_end.max(end).next_multiple_of(alignment),
                _ => end.max(highest).next_multiple_of(alignment),
            },
            alignment,
        })
    }

    /// The bytes from a member's start to where the next may begin. glslc lets that be in the padding
    /// after the last vector of an array or a matrix.
    fn room_taken(&self, laid: Laid, rules: Rules) -> u64 {
        let one = self.b.innermost(laid.ty);
        let line = match self.b.type_as::<StoredMatrix>(one) {
            Some(matrix) => Some(matrix.scalar.times(if matrix.row_major {
                matrix.columns
            } else {
                matrix.rows
            })),
            None => self.b.numeric(one).filter(|_| one != laid.ty),
        };
        let padding =
            line.filter(|_| rules == Rules::Glslang { is_std140: true, is_outer_standard: false });
        laid.size.saturating_sub(
            padding
                .map_or(0, |line| 4 * u64::from(line.scalar.words()) * u64::from(4 - line.lanes)),
        )
    }

    /// What to lay out in place of a struct in which two members overlap, if that is no error.
    fn without_overlap(
        &mut self,
        of: &Fields,
        first: ast::Name,
        second: ast::Name,
        span: Span,
    ) -> Checked<Type> {
        let message = format!("`{}` overlaps `{}`", &self.unit[second], &self.unit[first]);
        let mut free = of.fields.clone();
        require!(self, !self.follows_glslc(), second.span, "{message}");
        if self.is_fxc() {
            // fxc minds only if the buffer is used. If it is not, any layout will do.
            of.fields.iter().for_each(|field| {
                self.forbid(field.name, Diagnostic::error(second.span, &message))
            });
            for field in &mut free {
                field
                    .qualifiers
                    .0
                    .retain(|entry| !matches!(entry.tag, Tag::Offset | Tag::Register(_)));
            }
        } else {
            // Direct3D 9 gave a uniform only the registers that the shader read, so old code packs them closer.
            let is_movable = |field: &&mut Field| {
                field.name.span == second.span && field.qualifiers.has(Tag::Register('c'))
            };
            let Some(moved) = free.iter_mut().find(is_movable) else {
                return fail!(self, second.span, "{message}");
            };
            moved.qualifiers.remove(Tag::Register('c'));
            if self.lacks_reflection() {
                let message = format!(
                    "{message}, so it must leave its `register`: `compile --reflect` reports where it goes"
                );
                self.forbid(second, Diagnostic::error(second.span, message));
            }
        }
        self.struct_of(&of.name, free, span)
    }

    /// The offset of a member, when those before it end at `end`.
    fn place_member(&mut self, field: &Field, laid: Laid, rules: Rules, end: u64) -> Checked<u64> {
        let Field { name, qualifiers, .. } = field;
        let lane = field.ty.number().map_or(4, |number| u64::from(number.scalar.bytes()));
        let is_relaxed = match rules {
            Rules::Glslang { is_outer_standard, .. } => !is_outer_standard && lane == 4,
            Rules::Relaxed140 | Rules::Relaxed430 => lane <= 4,
            _ => rules == Rules::Registers,
        };
        let is_loose = is_relaxed
            && self.b.numeric(laid.ty).is_some()
            && !self.is_direct3d_9()
            && !(qualifiers.has(Tag::PackOffset)
                && field.ty.number().is_some_and(|number| number.shape.is_matrix()));
        let first_fit = |offset: u64| match is_loose {
            true if offset.next_multiple_of(lane) % 16 + laid.size <= 16 => {
                offset.next_multiple_of(lane)
            }
            true => offset.next_multiple_of(16),
            false if rules == Rules::Registers => offset.next_multiple_of(16),
            false => offset.next_multiple_of(laid.alignment),
        };
        let register = qualifiers.get(Tag::Register('c')).map(|register| 16 * u64::from(register));
        let wanted = qualifiers.get(Tag::Offset).map(u64::from).or(register);
        if let Some(offset) = wanted {
            require!(
                self,
                first_fit(offset) == offset,
                name.span,
                "`{}` cannot be at offset {offset}: the next that suits its type is {}",
                &self.unit[*name],
                first_fit(offset)
            );
            require!(
                self,
                !self.policy.has_rising_offsets || offset >= end,
                name.span,
                "`{}` cannot be at offset {offset}: the member before it ends at {end}",
                &self.unit[*name]
            );
        }
        Ok(wanted
            .unwrap_or(first_fit(end))
            .next_multiple_of(qualifiers.get(Tag::Align).unwrap_or(1).into()))
    }
}
