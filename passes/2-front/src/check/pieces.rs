//! Taking a term apart into its scalars and objects, and making a value from such pieces.
//!
//! The IR converts between aggregates of numbers itself. This is for the rest: aggregates that
//! hold objects, casts that are assigned to, and matrices that a buffer spreads over registers.

use crate::internal::*;
use crate::limits::MAX_PIECES;

impl Checker<'_> {
    /// Checks that a type is small enough to be handled piece by piece.
    pub fn allow_pieces(&mut self, ty: Type, span: Span) -> Checked {
        let facts = self.types.facts(ty);
        require!(
            self,
            !facts.has_unsized && !facts.has_specialized,
            span,
            "the size of a `{}` is not known",
            self.show(ty)
        );
        require!(
            self,
            facts.components <= MAX_PIECES,
            span,
            "a `{}` is too large for this: the limit is {MAX_PIECES} components",
            self.show(ty)
        );
        Ok(())
    }

    /// How many pieces a type has. A bit-field is one.
    pub fn piece_count(&self, ty: Type) -> u64 {
        let facts = self.types.facts(ty);
        if facts.has_bit_fields && facts.components <= MAX_PIECES {
            self.piece_types(ty).len() as u64
        } else {
            facts.components
        }
    }

    /// The type of each piece of a type that is [small enough](Self::allow_pieces).
    pub fn piece_types(&self, ty: Type) -> Vec<Type> {
        match ty {
            Type::Number(number) => {
                vec![number.shaped(Shape::Scalar).into(); number.shape.count().into()]
            }
            _ if ty.is_object() => vec![ty],
            Type::Reference(_) => vec![ty],
            _ if let Some(of) =
                self.types.fields(ty).filter(|_| self.types.facts(ty).has_bit_fields) =>
            {
                let of_field = |field: &Field| {
                    self.named_bits(field)
                        .map_or_else(|| self.piece_types(field.ty), |all| vec![field.ty; all.len()])
                };
                of.fields.iter().flat_map(of_field).collect()
            }
            _ => self.part_types(ty).into_iter().flat_map(|part| self.piece_types(part)).collect(),
        }
    }

    /// The bit-fields of a field that have names, if it holds any bit-fields.
    fn named_bits(&self, field: &Field) -> Option<Vec<BitField>> {
        field.bit_fields().next()?;
        Some(field.bit_fields().filter(|bits| !self.text(bits.name).is_empty()).collect())
    }

    /// The pieces of a field, given those that it would have if it held no bit-fields.
    fn split_bits(&mut self, field: &Field, pieces: Vec<Term>) -> Vec<Term> {
        match (self.named_bits(field), &pieces[..]) {
            (Some(all), &[whole]) => {
                all.into_iter().map(|bits| self.bits_of(whole, bits)).collect()
            }
            _ => pieces,
        }
    }

    /// The pieces of a term, in order. Those of a place are places.
    pub fn pieces(&mut self, term: Term) -> Checked<Vec<Term>> {
        self.allow_pieces(term.ty, term.span)?;
        let groups = match (term.ty, self.types.fields(term.ty)) {
            _ if term.ty.is_object() || matches!(term.ty, Type::Reference(_)) => {
                return Ok(vec![term]);
            }
            (Type::Number(number), _) => {
                return self.all(0..number.shape.count(), |this, lane| {
                    this.swizzle(term, number, &[lane], term.span)
                });
            }
            (ty, of) => self.all(0..self.part_types(ty).len() as u32, |this, at| {
                let part = match &of {
                    Some(of) => this.field(term, &of.fields, at, term.span)?,
                    None => {
                        let index = Term::value(U32, this.b.constant(at), term.span);
                        this.element(term, index, term.span)?
                    }
                };
                let pieces = this.pieces(part)?;
                Ok(match &of {
                    Some(of) => this.split_bits(&of.fields[at as usize], pieces),
                    None => pieces,
                })
            })?,
        };
        Ok(groups.concat())
    }

    /// A value of type `ty` from the next of `pieces`, of which there are enough.
    pub fn join_pieces(
        &mut self,
        ty: Type,
        pieces: &mut dyn Iterator<Item = Term>,
    ) -> Checked<Value> {
        if ty.is_object() || ty.scalar().is_some() || matches!(ty, Type::Reference(_)) {
            let piece = pieces.next().ok_or(Reported)?;
            let piece = if ty.scalar().and(piece.ty.scalar()).is_some() {
                self.cast(piece, ty, piece.span)?
            } else {
                piece
            };
            return self.convert(piece, ty);
        }
        let (of, mut parts) = (self.types.fields(ty), Values::new());
        for (at, part) in self.part_types(ty).into_iter().enumerate() {
            let Some((all, scalar)) =
                of.as_ref().and_then(|of| self.named_bits(&of.fields[at])).zip(part.scalar())
            else {
                parts.push(self.join_pieces(part, pieces)?);
                continue;
            };
            let mut whole = self.b.constant(Literal::new(scalar, 0));
            for bits in all {
                let value = self.join_pieces(part, pieces)?;
                whole = bits.insert(&mut self.b, whole, value);
            }
            parts.push(whole);
        }
        Ok(self.assemble(ty, parts))
    }

    /// A value of type `ty` from the first pieces of `terms`.
    pub fn regroup(&mut self, terms: &[Term], ty: Type, span: Span) -> Checked<Term> {
        self.allow_pieces(ty, span)?;
        let pieces = self.all(terms, |this, &term| this.pieces(term))?.concat();
        // One scalar fills all.
        let count = if pieces.len() == 1 { usize::MAX } else { pieces.len() };
        Ok(Term::value(
            ty,
            self.join_pieces(ty, &mut pieces.into_iter().cycle().take(count))?,
            span,
        ))
    }

    /// The pieces of a `ty` whose numbers are at `place` in a constant buffer, and whose objects are
    /// the next of `objects`.
    pub fn stored_pieces(
        &mut self,
        ty: Type,
        place: Option<Place>,
        objects: &mut dyn Iterator<Item = Term>,
        span: Span,
    ) -> Checked<Vec<Term>> {
        if ty.is_object() {
            return Ok(objects.next().into_iter().collect());
        }
        if let (Type::Number(_), Some(place)) =
            (ty, place.filter(|&place| !self.is_spread(ty, place)))
        {
            return self.pieces(Term::place(ty, place, Storage::Uniform, span));
        }
        if let (Type::Reference(_), Some(place)) = (ty, place) {
            return Ok(vec![Term::place(ty, place, Storage::Uniform, span)]);
        }
        let (mut pieces, mut stored, of) = (Vec::new(), 0, self.types.fields(ty));
        for (at, part) in self.part_types(ty).into_iter().enumerate() {
            let inner = place.filter(|_| self.types.is_stored(part)).map(|base| {
                stored += 1;
                match ty {
                    Type::Struct(_) => self.b.expect_member(base, stored - 1),
                    _ => self.b.expect_nth(base, stored - 1),
                }
            });
            let own = self.stored_pieces(part, inner, objects, span)?;
            pieces.extend(match &of {
                Some(of) => self.split_bits(&of.fields[at], own),
                None => own,
            });
        }
        Ok(pieces)
    }

    /// Whether a place holds a matrix of one row or column with each component in its own register.
    pub fn is_spread(&self, ty: Type, place: Place) -> bool {
        ty.number().is_some() && self.b.type_as::<Sequence>(self.b.type_at(place)).is_some()
    }

    /// The term, read now if it [is spread](Self::is_spread).
    pub fn unspread(&mut self, term: Term) -> Checked<Term> {
        match term.held {
            Held::Place(place, _) if self.is_spread(term.ty, place) => self.settled(term),
            _ => Ok(term),
        }
    }

    /// Whether a term is at a place that the IR cannot load whole.
    pub fn is_read_in_pieces(&self, term: Term) -> bool {
        let Held::Place(place, rights) = term.held else { return false };
        if term.ty.number().is_some_and(|number| !number.shape.is_matrix()) {
            return false;
        }
        let stored = self.b.type_at(place);
        let is_laid_out = || {
            self.b.type_as::<Sequence>(stored).is_some()
                || self.b.type_as::<Record>(stored).is_some()
        };
        (self.policy.has_resource_variables && self.is_descriptor_array(place))
            || (rights.storage == Storage::Uniform
                && self.types.facts(term.ty).has_thin_matrices
                && is_laid_out())
    }

    /// The value of a term, if it [is read in pieces](Self::is_read_in_pieces).
    pub fn read_in_pieces(&mut self, term: Term) -> Option<Checked<Value>> {
        let (Held::Place(place, _), true) = (term.held, self.is_read_in_pieces(term)) else {
            return None;
        };
        if self.is_descriptor_array(place) {
            return Some(
                self.regroup(&[term], term.ty, term.span).and_then(|whole| self.read(whole)),
            );
        }
        Some(self.allow_pieces(term.ty, term.span).and_then(|()| {
            let pieces =
                self.stored_pieces(term.ty, Some(place), &mut std::iter::empty(), term.span)?;
            self.join_pieces(term.ty, &mut pieces.into_iter())
        }))
    }

    pub fn is_descriptor_array(&self, place: Place) -> bool {
        let ty = self.b.type_at(place);
        self.b.type_as::<Descriptors>(ty).is_some()
            || self.b.type_as::<NestedDescriptors>(ty).is_some()
    }

    /// An element of an array that holds objects and is not bound as one. The IR has such an array as
    /// a struct, so that each element can leave memory, as Vulkan needs of objects.
    pub fn element_of_objects(
        &mut self,
        array: Term,
        ty: Type,
        index: Value,
        span: Span,
    ) -> Checked<Term> {
        let count = self.part_types(array.ty).len() as u32;
        let known = self.known_scalar(index).map(Literal::bits);
        if known.is_none() && !self.is_fxc() {
            return self.chosen_object(array, ty, index, span);
        }
        let Some(field) = known.filter(|&at| at < count) else {
            return fail!(
                self,
                span,
                "a `{}` that is not a global array of resources needs a constant index",
                self.show(array.ty)
            );
        };
        let held = match array.held {
            Held::Place(base, rights) => Held::Place(self.b.expect_field(base, field), rights),
            _ => {
                let value = self.read(array)?;
                Held::Value(self.b.emit(ExtractField { value, field }))
            }
        };
        Ok(Term { ty, held, span })
    }

    /// A copy of the element of such an array at an index that is only known later.
    fn chosen_object(&mut self, array: Term, ty: Type, index: Value, span: Span) -> Checked<Term> {
        self.allow_pieces(array.ty, span)?;
        let (value, lowered) = (self.read(array)?, self.lower(ty));
        let (chosen, index) =
            (self.b.declare("element", Local { ty: lowered }), self.b.convert(U32, index));
        for field in 0..self.part_types(array.ty).len() as u32 {
            let position = self.b.constant(field);
            let is_chosen = self.b.math(Op::Eq, &[index, position]);
            let then = self.b.nested(|b| {
                let element = b.emit(ExtractField { value, field });
                b.store(chosen, element);
            });
            self.b.when(is_chosen, then);
        }
        Ok(Term::value(ty, self.b.load(chosen), span))
    }

    /// `(type)place = source`, which writes just the components that the cast keeps.
    pub fn assign_to_cast(&mut self, cast: ExprId, source: ExprId) -> Checked<Term> {
        let (target, source) = (self.cast_places(cast), self.rvalue(source));
        let ((ty, places), source) = (target?, source?);
        let whole = Term::value(ty, self.convert(source, ty)?, source.span);
        let pieces = self.pieces(whole)?;
        self.all(places.into_iter().zip(pieces), |this, (place, piece)| this.assign(place, piece))?;
        Ok(whole)
    }

    fn cast_places(&mut self, expr: ExprId) -> Checked<(Type, Vec<Term>)> {
        let ast::Expr { kind: ExprKind::Cast(to, operand), span } = self.unit[expr] else {
            let term = self.expression(expr)?;
            return Ok((term.ty, self.pieces(term)?));
        };
        let (to, (from, mut places)) = (self.type_operand(to)?, self.cast_places(operand)?);
        self.allow_pieces(to, span)?;
        if let [Some(Shape::Matrix(_, width)), Some(Shape::Matrix(_, kept))] =
            [from, to].map(|ty| ty.number().map(|number| number.shape))
        {
            places = places
                .chunks(width.into())
                .flat_map(|row| row.iter().take(kept.into()))
                .copied()
                .collect();
        }
        let wanted = self.piece_types(to);
        // Direct3D 9 has only floats, so there a cast may also change the scalar, or repeat a lone one.
        let is_loose = self.is_direct3d_9() && from.number().and(to.number()).is_some();
        if is_loose && let [lone] = places[..] {
            places.resize(wanted.len(), lone);
        }
        places.truncate(wanted.len());
        let is_alike = places.iter().map(|place| place.ty).eq(wanted);
        let fits = self.can_cast(from, to) && (is_alike || is_loose);
        require!(self, fits, span, "a cast that is assigned to can only leave components out");
        Ok((to, places))
    }

    /// Whether one aggregate converts to another without being asked: their pieces are alike, or it is
    /// derived from the other.
    pub fn regroups(&self, from: Type, to: Type) -> bool {
        let is_small = |ty| {
            matches!(ty, Type::Array(_) | Type::Struct(_)) && {
                let facts = self.types.facts(ty);
                facts.components <= MAX_PIECES && !facts.has_unsized && !facts.has_specialized
            }
        };
        is_small(from)
            && is_small(to)
            && (self.derives(from, to)
                || (!self.options.hlsl_2021 && self.piece_types(from) == self.piece_types(to)))
    }
}
