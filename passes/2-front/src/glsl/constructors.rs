//! Constructors, and initialisers in braces.

use crate::internal::*;

impl Checker<'_> {
    pub(super) fn constructed(
        &mut self,
        ty: Type,
        parts: &[Term],
        span: Span,
    ) -> Option<Checked<Term>> {
        Some(match ty {
            Type::Number(number) if let &[only @ Term { ty: Type::Reference(_), .. }] = parts => {
                self.address_of(only, number, span)
            }
            Type::Number(number) => self.number_from(number, parts, span),
            Type::Reference(_) | Type::Scene => self.at_address(ty, parts, span),
            Type::Cooperative(id) => self.cooperative_from(id, parts, span),
            Type::Combined(image) => self.combine(image, parts, span),
            Type::Array(_) | Type::Struct(_) if !self.types.facts(ty).has_objects => {
                self.aggregate(ty, parts, span)
            }
            _ => return None,
        })
    }

    fn number_from(&mut self, number: Number, parts: &[Term], span: Span) -> Checked<Term> {
        let (ty, wanted, mut given) = (Type::from(number), u32::from(number.shape.count()), 0);
        for part in parts {
            let Type::Number(Number { shape, .. }) = part.ty else {
                return fail!(
                    self,
                    part.span,
                    "a `{}` cannot be made from `{}`",
                    self.show(ty),
                    self.show(part.ty)
                );
            };
            require!(self, given < wanted, part.span, "too many arguments for `{}`", self.show(ty));
            require!(
                self,
                !(shape.is_matrix() && number.shape.is_matrix()) || parts.len() == 1,
                part.span,
                "a matrix that is made from a matrix takes no other argument"
            );
            if shape.is_matrix() && number.shape.is_matrix() {
                self.need(Feature::MatrixFromMatrix, part.span)?;
            }
            given += u32::from(shape.count());
        }
        if let &[only @ Term { ty: Type::Number(from), .. }] = parts
            && (given == 1
                || given >= wanted
                || (from.shape.is_matrix() && number.shape.is_matrix()))
        {
            let value = self.read(only)?;
            if given == 1 && number.shape.is_matrix() {
                let (value, ty) = (self.b.convert(number.scalar, value), self.lower(ty));
                return Ok(Term::value(number, self.b.emit(Diagonal { ty, value }), span));
            }
            return Ok(Term::value(ty, self.reshape(value, only.ty, ty), span));
        }
        require!(
            self,
            given >= wanted,
            span,
            "`{}` needs {wanted} components, and gets {given}",
            self.show(ty)
        );
        if self.is_only_stored(number.scalar) {
            return self.narrowed(number, parts, span);
        }
        self.compose(ty, parts, span)
    }

    /// Whether the shader has no arithmetic on a scalar, so that it cannot build or take apart a vector of them.
    fn is_only_stored(&self, scalar: Scalar) -> bool {
        let feature = match scalar {
            I8 | U8 => Feature::Bytes,
            I16 | U16 => Feature::Shorts,
            F16 => Feature::Halves,
            _ => return false,
        };
        !self.has(feature)
    }

    /// A vector or a matrix that is built from numbers of 32 bits, and converted whole.
    fn narrowed(&mut self, number: Number, parts: &[Term], span: Span) -> Checked<Term> {
        let wide = self.compose(number.of(number.scalar.widened()).into(), parts, span)?;
        let value = self.read(wide)?;
        Ok(Term::value(number, self.reshape(value, wide.ty, number.into()), span))
    }

    /// What `{}` stands for: zero in every component.
    fn zeros(&mut self, ty: Type, span: Span) -> Checked<Term> {
        self.need(Feature::NullInitializers, span)?;
        let (facts, zero) = (self.types.facts(ty), self.literal_term(0.into(), span));
        if let Type::Cooperative(id) = ty {
            return self.cooperative_from(id, &[zero], span);
        }
        if let Some(of) = self.types.fields(ty).filter(|_| !facts.is_flat() && !facts.has_objects) {
            let fields = self.all(&of.fields, |this, field| this.zeros(field.ty, span))?;
            return self.aggregate(ty, &fields, span);
        }
        let is_plain =
            facts.is_flat() || (self.types.innermost(ty).number().is_some() && !facts.has_unsized);
        require!(self, is_plain, span, "a `{}` cannot be made from an empty list", self.show(ty));
        let (zero, lowered) = (self.read(zero)?, self.lower(ty));
        Ok(Term::value(ty, self.b.coerce(lowered, zero), span))
    }

    /// A value from one part for each field, element, column or lane.
    fn aggregate(&mut self, mut ty: Type, parts: &[Term], span: Span) -> Checked<Term> {
        require!(
            self,
            !parts.is_empty(),
            span,
            "a `{}` cannot be made from nothing",
            self.show(ty)
        );
        if let Some((element, length)) = self.types.array(ty) {
            require!(
                self,
                !matches!(length, Length::Specialized(_)),
                span,
                "an array whose length is a specialisation constant cannot be made from a list"
            );
            let element = if self.completes(element, parts[0].ty) { parts[0].ty } else { element };
            let count = length.count().unwrap_or(parts.len() as u32);
            require!(
                self,
                count as usize == parts.len(),
                span,
                "`{}` needs {count} values, and gets {}",
                self.show(ty),
                parts.len()
            );
            ty = self.array_of(element, Length::Fixed(count), span)?;
        }
        let types = self.part_types(ty);
        require!(
            self,
            types.len() == parts.len(),
            span,
            "`{}` needs {} values, and gets {}",
            self.show(ty),
            types.len(),
            parts.len()
        );
        let values =
            self.all(parts.iter().zip(types), |this, (&part, ty)| this.convert(part, ty))?;
        Ok(Term::value(ty, self.assemble(ty, values.into()), span))
    }

    fn combine(&mut self, wanted: Image, parts: &[Term], span: Span) -> Checked<Term> {
        let (ty, texture) =
            (Type::Combined(wanted), Type::Image(Image { depth: false, ..wanted }, Texel::FULL));
        let &[image, sampler @ Term { ty: Type::Sampler { .. }, .. }] = parts else {
            return fail!(
                self,
                span,
                "a `{}` is made from a `{}` and a `sampler`",
                self.show(ty),
                self.show(texture)
            );
        };
        let (image, sampler) = (self.convert(image, texture)?, self.read(sampler)?);
        Ok(Term::value(ty, self.b.emit(Combine { image, sampler }), span))
    }

    pub(super) fn nested_list(&mut self, ty: Type, list: &[ExprId], span: Span) -> Checked<Term> {
        if list.is_empty() {
            return self.zeros(ty, span);
        }
        require!(
            self,
            ty.scalar().is_none() && !ty.is_object(),
            span,
            "a `{}` cannot be made from a list",
            self.show(ty)
        );
        let element = self.types.array(ty).map(|(element, _)| element);
        let types = if element.is_some() { Vec::new() } else { self.part_types(ty) };
        let parts = self.all(list.iter().enumerate(), |this, (position, &part)| {
            match element.or(types.get(position).copied()) {
                Some(part_type) => this.initializer(part_type, part),
                None => fail!(
                    this,
                    span,
                    "`{}` needs {} values, and gets {}",
                    this.show(ty),
                    types.len(),
                    list.len()
                ),
            }
        })?;
        self.aggregate(ty, &parts, span)
    }
}
