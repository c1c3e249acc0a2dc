//! The parts of a term: members, swizzles, elements and lengths. A part of a place is a place.

use crate::internal::*;

/// The lanes that `xy`, `rgb` or `stp` name.
fn vector_lanes(name: &str, alphabets: &[&str]) -> Option<List<u8>> {
    alphabets.iter().find_map(|alphabet| {
        name.chars().map(|letter| Some(alphabet.find(letter)? as u8)).collect()
    })
}

/// The components that `_m00_m11` or `_11_22` name, counted row by row.
fn matrix_lanes(name: &str, rows: u8, columns: u8) -> Option<List<u8>> {
    let (prefix, first) = if name.starts_with("_m") { ("_m", b'0') } else { ("_", b'1') };
    let cell = |digits: &str| {
        let &[row, column] = digits.as_bytes() else { return None };
        let (row, column) = (row.checked_sub(first)?, column.checked_sub(first)?);
        (row < rows && column < columns).then(|| row * columns + column)
    };
    name.strip_prefix(prefix)?.split(prefix).map(cell).collect()
}

impl Checker<'_> {
    /// `base.name`
    pub fn member(&mut self, base: Term, name: Symbol, span: Span) -> Checked<Term> {
        if let Held::Interface { block, vertex, foreign } = base.held {
            return self.interface_member(block, vertex, foreign, name, span);
        }
        let text = self.text(name);
        let alphabets = &["xyzw", "rgba", "stpq"][..if self.is_hlsl() { 2 } else { 3 }];
        if let Type::Number(number) = base.ty {
            let lanes = match number.shape {
                Shape::Matrix(rows, columns) => {
                    matrix_lanes(text, rows, columns).filter(|_| self.is_hlsl())
                }
                shape => vector_lanes(text, alphabets)
                    .filter(|lanes| lanes.iter().all(|&lane| lane < shape.count())),
            };
            if let Some(lanes) = lanes {
                if number.shape == Shape::Scalar {
                    self.need(Feature::ScalarSwizzles, span)?;
                }
                require!(self, lanes.len() <= 4, span, "a swizzle has at most four components");
                return self.swizzle(base, number, &lanes, span);
            }
        } else if let Some(of) = self.types.fields(base.ty)
            && let Some(position) = of.position(name)
        {
            return self.field(base, &of.fields, position, span);
        } else if self.is_hlsl()
            && let Some(term) = self.hlsl_member(base, name, span)
        {
            return term;
        }
        fail!(self, span, "`{}` has no member `{text}`", self.show(base.ty))
    }

    pub fn field(&mut self, base: Term, fields: &[Field], field: u32, span: Span) -> Checked<Term> {
        let Field { ty, qualifiers, .. } = &fields[field as usize];
        let held = match base.held {
            Held::Split(split) => self.split_field(split, fields, field as usize),
            Held::Place(base, rights) if let Some(base) = self.b.place_of(base) => {
                Held::Place(self.b.emit(MemberOf { base, member: field }), rights.under(qualifiers))
            }
            Held::Place(base, rights) => {
                Held::Place(self.b.expect_field(base, field), rights.under(qualifiers))
            }
            Held::Constant(start) => {
                let before = fields[..field as usize]
                    .iter()
                    .map(|field| self.types.facts(field.ty).components);
                Held::Constant(start + before.sum::<u64>() as usize)
            }
            _ => {
                let value = self.read(base)?;
                Held::Value(self.b.emit(ExtractField { value, field }))
            }
        };
        Ok(Term { ty: *ty, held, span })
    }

    pub fn swizzle(
        &mut self,
        mut base: Term,
        number: Number,
        lanes: &[u8],
        span: Span,
    ) -> Checked<Term> {
        if let Held::Place(_, rights) = &mut base.held {
            rights.is_swizzled = true;
        }
        let base = self.unspread(base)?;
        let ty = number.shaped(Shape::of(lanes.len() as u8)).into();
        let width =
            if let Shape::Matrix(2.., width @ 2..) = number.shape { Some(width) } else { None };
        let held = match (base.held, lanes, width) {
            (held, ..) if width.is_none() && lanes.iter().copied().eq(0..number.shape.count()) => {
                held
            }
            (Held::Constant(start), &[lane], _) => Held::Constant(start + usize::from(lane)),
            (Held::Place(place, rights), &[lane], None) => {
                let lane = self.b.constant(u32::from(lane));
                Held::Place(self.b.expect_lane(place, lane), rights)
            }
            (Held::Place(place, rights), &[lane], Some(width)) => {
                let row = self.b.expect_nth(place, (lane / width).into());
                let lane = self.b.constant(u32::from(lane % width));
                Held::Place(self.b.expect_lane(row, lane), rights)
            }
            (Held::Place(base, mut rights), ..) if number.shape.count() > 1 => {
                rights.repeats |= (1..lanes.len()).any(|at| lanes[..at].contains(&lanes[at]));
                Held::Place(self.b.emit(SwizzleOf { base, lanes: lanes.into() }), rights)
            }
            (Held::Texel { .. }, _, None) => self.texel_lanes(base, lanes),
            (.., None) => {
                let vector = self.read(base)?;
                let swizzle = self.b.swizzle(vector, lanes);
                self.swizzle_untyped(base, swizzle);
                Held::Value(swizzle)
            }
            (.., Some(width)) => {
                let matrix = self.read(base)?;
                let cell = |&lane: &u8| {
                    let row = self.b.extract(matrix, (lane / width).into());
                    self.b.extract(row, (lane % width).into())
                };
                let cells: Values = lanes.iter().map(cell).collect();
                Held::Value(self.b.vector(&cells))
            }
        };
        Ok(Term { ty, held, span })
    }

    /// What indexing a type gives, and how many of those it has.
    fn indexed(&self, ty: Type) -> Option<(Type, Length)> {
        let Type::Number(number) = ty else { return self.types.array(ty) };
        let (shape, count) = match number.shape {
            Shape::Scalar => return None,
            Shape::Vector(lanes) => (Shape::Scalar, lanes),
            Shape::Matrix(count, lanes) => (Shape::Vector(lanes), count),
        };
        Some((number.shaped(shape).into(), Length::Fixed(count.into())))
    }

    /// `base[index]`
    pub(super) fn index(&mut self, base: ExprId, index: ExprId, span: Span) -> Checked<Term> {
        if let Some(texel) = self.indexed_level(base, index, span) {
            return texel;
        }
        // fxc evaluates the index first.
        let early = self.is_fxc().then(|| self.folded(|this| this.rvalue(index)));
        let base = self.expression(base);
        let wants_constant = base.is_ok_and(|base| {
            matches!(base.held, Held::Constant(_))
                || base.rights().grows.is_some()
                || self.lacks_for_index(base).is_some()
        });
        let is_own = matches!(self.unit[index].kind, ExprKind::Name(path) if self.text(path.name) == "gl_InvocationID");
        let index = if let Some(early) = early {
            early
        } else if wants_constant {
            self.folded(|this| this.rvalue(index))
        } else {
            self.rvalue(index)
        };
        let (base, index) = (base?, index?);
        self.b.span = span;
        match (base.ty, base.held) {
            (Type::Image(image, lanes), _) if self.is_hlsl() => {
                self.texel(base, image, lanes, index, span)
            }
            (Type::Buffer(BufferClass { raw: false, .. }, id), _) => {
                self.element(Term { ty: Type::Array(id), ..base }, index, span)
            }
            (_, Held::Interface { block, vertex: None, .. })
                if let Some(count) = self.interface_vertices(block) =>
            {
                let (vertex, _) = self.checked_index(index, &Length::Fixed(count))?;
                Ok(Term {
                    held: Held::Interface { block, vertex: Some(vertex), foreign: !is_own },
                    span,
                    ..base
                })
            }
            (_, Held::Interface { .. }) => fail!(self, span, "this block is not an array"),
            (_, Held::Place(place, rights)) if rights.vertices.is_some() => self.element(
                Term::place(base.ty, place, rights.of_vertex(!is_own), base.span),
                index,
                span,
            ),
            _ => self.element(base, index, span),
        }
    }

    /// An index's value, and its number if it is a constant.
    fn checked_index(&mut self, index: Term, length: &Length) -> Checked<(Value, Option<u32>)> {
        let scalar = self.integer_scalar(index, "an index")?;
        let value = self.convert(index, scalar.into())?;
        let Some(literal) = self.b.literal(value) else { return Ok((value, None)) };
        if self.hlsl.known.is_dead && length.count().is_some_and(|count| literal.bits() >= count) {
            return Ok((self.b.constant(0), Some(0)));
        }
        require!(
            self,
            !matches!(literal, Literal::I32(..0)),
            index.span,
            "the index {literal} is negative"
        );
        if let &Length::Fixed(count) = length {
            require!(
                self,
                literal.bits() < count,
                index.span,
                "the index {} is out of range: the last is {}",
                literal.bits(),
                count - 1
            );
        }
        Ok((value, Some(literal.bits())))
    }

    pub fn element(&mut self, mut base: Term, position: Term, span: Span) -> Checked<Term> {
        let Some((ty, length)) = self.indexed(base.ty) else {
            return fail!(self, span, "`{}` cannot be indexed", self.show(base.ty));
        };
        base = self.unspread(base)?;
        let grows = base.rights().grows;
        let (index, constant) =
            self.checked_index(position, if grows.is_some() { &Length::Runtime } else { &length })?;
        match (grows, constant) {
            (Some(array), Some(index)) => self.grow(array, index, position.span)?,
            (Some(_), None) => {
                return fail!(
                    self,
                    position.span,
                    "an array with no declared length needs a constant index"
                );
            }
            (None, None) if let Some(feature) = self.lacks_for_index(base) => {
                self.need(feature, position.span)?
            }
            (None, _) => {}
        }
        let is_bound =
            matches!(base.held, Held::Place(place, _) if self.is_descriptor_array(place));
        if self.is_hlsl() && self.types.facts(base.ty).has_objects && !is_bound {
            return self.element_of_objects(base, ty, index, span);
        }
        if let (Held::Constant(start), None, Type::Array(_)) = (base.held, constant, base.ty) {
            base = self.home(base, start);
        }
        let is_lane = base.ty.number().is_some_and(|number| !number.shape.is_grid());
        let held = match (base.held, constant) {
            (held, _) if is_lane && length == Length::Fixed(1) => held,
            (Held::Split(split), _) => self.split_element(split, index),
            (Held::Place(vector, rights), _) if is_lane => {
                Held::Place(self.b.expect_lane(vector, index), rights)
            }
            (Held::Place(base, rights), _) => {
                Held::Place(self.b.expect_element(base, index), Rights { grows: None, ..rights })
            }
            (Held::Constant(start), Some(at)) => {
                Held::Constant(start + at as usize * self.types.facts(ty).components as usize)
            }
            _ => {
                let value = self.read(base)?;
                Held::Value(match constant.filter(|_| matches!(length, Length::Fixed(_))) {
                    Some(at) => self.b.extract(value, at),
                    None => self.b.emit(Subscript { value, index }),
                })
            }
        };
        Ok(Term { ty, held, span })
    }

    /// GLSL's `object.length()`.
    pub(super) fn length_of(&mut self, object: ExprId, span: Span) -> Checked<Term> {
        let (block, object) = self.block(|this| this.expression(object));
        let object = object?;
        let length = match object.held {
            Held::Interface { block, vertex: None, .. } => {
                self.interface_vertices(block).map(Length::Fixed)
            }
            _ => self.indexed(object.ty).map(|(_, length)| length),
        };
        let Some(length) = length else {
            return fail!(self, span, "`{}` has no length", self.show(object.ty));
        };
        self.allow_length(object, span)?;
        // A known length is a constant, so the object's code stays only for its effects.
        let mut is_needed = length == Length::Runtime;
        self.b.walk(block, &mut |inst| is_needed |= self.b.op(inst).effects().is_observable());
        if is_needed {
            self.b.unnest(block);
        }
        let count = match object.held {
            Held::Place(place, _)
                if length == Length::Runtime
                    && self.b.type_as::<Sequence>(self.b.type_at(place)).is_some() =>
            {
                self.b.emit(ArrayLength { place })
            }
            _ if length == Length::Runtime
                || (object.rights().grows.is_some() && !self.has(Feature::StorageBuffers)) =>
            {
                return fail!(self, span, "this array has no declared length");
            }
            // It is known once the program is linked, which is too late for a constant.
            _ if object.rights().grows.is_some() => {
                self.constants.spoilers += 1;
                self.b.count(&length)
            }
            _ => self.b.count(&length),
        };
        Ok(Term::value(I32, self.b.convert(I32, count), span))
    }
}
