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

        if let Type::Number(number) = base.ty {
            let lanes = match number.shape {
                Shape::Matrix(rows, columns) => {
                    matrix_lanes(text, rows, columns).filter(|_| self.policy.has_loose_matrices)
                }
                shape => vector_lanes(text, self.policy.alphabets)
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
            let (whole, bits) = (
                self.field(base, &of.fields, position, span)?,
                of.fields[position as usize].bit_fields().find(|bits| bits.name == name),
            );
            return Ok(bits.map_or(whole, |bits| self.bits_of(whole, bits)));
        } else if let Some(term) = self.dialect.member(self, base, name, span) {
            return term;
        }
        fail!(self, span, "`{}` has no member `{text}`", self.show(base.ty))
    }

    /// A member of a record, or a field of either kind of struct.
    pub fn part_of(&mut self, base: Place, field: u32) -> Place {
        if let Some(base) = self.b.place_of(base) {
            self.b.emit(MemberOf { base, member: field })
        } else if let Some(base) = self.b.place_of(base) {
            self.b.emit(PayloadField { base, field })
        } else {
            self.b.expect_field(base, field)
        }
    }

    pub fn field(&mut self, base: Term, fields: &[Field], field: u32, span: Span) -> Checked<Term> {
        let Field { ty, qualifiers, .. } = &fields[field as usize];
        let held = match base.held {
            Held::Split(split) => self.split_field(split, fields, field as usize),
            Held::Place(base, rights) => {
                Held::Place(self.part_of(base, field), rights.under(qualifiers))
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
    pub fn indexed(&self, ty: Type) -> Option<(Type, Length)> {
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
        if let Some(texel) = self.dialect.compound_index(self, base, index, span) {
            return texel;
        }
        let early =
            self.policy.evaluates_index_first.then(|| self.folded(|this| this.rvalue(index)));
        let (base, written) = (self.expression(base).map(|base| self.resource(base)), index);
        let wants_constant = base.is_ok_and(|base| {
            matches!(base.held, Held::Constant(_))
                || base.rights().grows
                || self.lacks_for_index(base).is_some()
        });
        let index = if let Some(early) = early {
            early
        } else if wants_constant {
            self.folded(|this| this.rvalue(index))
        } else {
            self.rvalue(index)
        };
        let (base, index) = (base?, index?);
        self.b.span = span;
        self.dialect
            .index(self, base, index, written, span)
            .unwrap_or_else(|| self.element(base, index, span))
    }

    /// An index's value, and its number if it is a constant.
    pub fn checked_index(&mut self, index: Term, length: &Length) -> Checked<(Value, Option<u32>)> {
        let scalar = self.integer_scalar(index, "an index")?;
        let value = self.convert(index, scalar.into())?;
        let Some(literal) = self.b.literal(value) else { return Ok((value, None)) };
        if self.known.is_dead && length.count().is_some_and(|count| literal.bits() >= count) {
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
        let (index, constant) = self.checked_index(position, &length)?;
        if constant.is_none() {
            require!(
                self,
                !base.rights().grows,
                position.span,
                "an array with no declared length needs a constant index"
            );
            self.lacks_for_index(base)
                .map(|feature| self.need(feature, position.span))
                .transpose()?;
        }
        let is_bound =
            matches!(base.held, Held::Place(place, _) if self.is_descriptor_array(place));
        if self.policy.has_resource_variables && self.types.facts(base.ty).has_objects && !is_bound
        {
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
                Held::Place(self.b.expect_element(base, index), Rights { grows: false, ..rights })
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
}
