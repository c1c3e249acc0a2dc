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
            Type::Number(number) => self.number_from(number, parts, span),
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
        self.compose(ty, parts, span)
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
            (Type::Combined(wanted), Type::Image(Image { depth: false, ..wanted }, 4));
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
