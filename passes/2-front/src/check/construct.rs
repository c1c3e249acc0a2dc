//! Constructors and initialisers.

use crate::internal::*;

impl Checker<'_> {
    /// The types of the fields, elements, columns or lanes that the IR builds a value from.
    pub fn part_types(&self, ty: Type) -> Vec<Type> {
        match (ty, self.types.array(ty), self.types.fields(ty)) {
            (Type::Number(number), ..) => match number.shape {
                Shape::Matrix(count @ 2.., lanes @ 2..) => {
                    vec![number.shaped(Shape::Vector(lanes)).into(); count.into()]
                }
                shape => vec![number.shaped(Shape::Scalar).into(); shape.count().into()],
            },
            (_, Some((element, length)), _) => vec![element; length.count().unwrap_or(0) as usize],
            (.., Some(of)) => of.fields.iter().map(|field| field.ty).collect(),
            _ => Vec::new(),
        }
    }

    /// A value from parts that fit it exactly.
    pub fn assemble(&mut self, ty: Type, parts: Values) -> Value {
        match (ty, self.lower(ty)) {
            (_, ty) if self.b.type_as::<Struct>(ty).is_some() => {
                self.b.emit(MakeStruct { ty, fields: parts })
            }
            (Type::Number(_), _) if parts.len() == 1 => parts[0],
            (_, ty) => self.b.emit(Construct { ty, parts }),
        }
    }

    /// `ty(arguments)`
    pub fn construct(&mut self, ty: Type, arguments: &[ExprId], span: Span) -> Checked<Term> {
        let parts = self.all(arguments, |this, &argument| this.rvalue(argument))?;
        self.b.span = span;
        match ty {
            Type::Number(number) if self.is_hlsl() => match parts[..] {
                // fxc refuses this, and DXC and glslang take it.
                [only] if only.ty.scalar().is_some() && !self.is_fxc() => {
                    self.cast(only, number.into(), span)
                }
                _ => self.flatten(ty, &parts, span),
            },
            Type::Number(number) => self.glsl_number(number, &parts, span),
            Type::Combined(image) if !self.is_hlsl() => self.combine(image, &parts, span),
            Type::Array(_) | Type::Struct(_)
                if !self.is_hlsl() && !self.types.facts(ty).has_objects =>
            {
                self.aggregate(ty, &parts, span)
            }
            _ => fail!(self, span, "`{}` has no constructor", self.show(ty)),
        }
    }

    fn glsl_number(&mut self, number: Number, parts: &[Term], span: Span) -> Checked<Term> {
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

    /// A value from the components of `parts`, of which there are enough.
    fn compose(&mut self, ty: Type, parts: &[Term], span: Span) -> Checked<Term> {
        let mut values: Values = self
            .all(parts, |this, &part| this.read(part).map(|value| this.meeting(value, ty)))?
            .into();
        let lanes: Option<usize> = values
            .iter()
            .map(|&value| self.b.numeric_of(value).map(|part| usize::from(part.lanes)))
            .sum();
        let is_exact = match ty.number().filter(|number| !number.shape.is_grid()) {
            Some(vector) if lanes == Some(vector.shape.count().into()) => {
                values
                    .iter_mut()
                    .for_each(|value| *value = self.convert_lanes(vector.scalar, *value));
                true
            }
            _ => {
                let is_widened = |(part, &value): (&Term, &Value)| {
                    self.b.numeric_of(value).is_some_and(|of| {
                        Some(of.scalar) != part.ty.number().map(|number| number.scalar)
                    })
                };
                self.part_types(ty).into_iter().eq(parts.iter().map(|part| part.ty))
                    && !parts.iter().zip(&values).any(is_widened)
            }
        };
        let lowered = self.lower(ty);
        let value = if is_exact {
            self.assemble(ty, values)
        } else {
            self.b.emit(Compose { ty: lowered, parts: values })
        };
        Ok(Term::value(ty, value, span))
    }

    /// HLSL's way to make any type: from just as many components, however they are grouped.
    fn flatten(&mut self, mut ty: Type, parts: &[Term], span: Span) -> Checked<Term> {
        let (mut given, has_objects) = (0, self.types.facts(ty).has_objects);
        for part in parts {
            let facts = self.types.facts(part.ty);
            require!(
                self,
                facts.is_flat() || (has_objects && facts.has_objects),
                part.span,
                "a `{}` cannot be made from `{}`",
                self.show(ty),
                self.show(part.ty)
            );
            given += facts.components;
        }
        if let Some((element, Length::Runtime)) = self.types.array(ty) {
            let count = given.div_ceil(self.types.facts(element).components.max(1)).max(1);
            ty =
                self.array_of(element, Length::Fixed(count.try_into().unwrap_or(u32::MAX)), span)?;
        }
        let facts = self.types.facts(ty);
        require!(
            self,
            facts.is_flat() || has_objects,
            span,
            "a list cannot fill `{}`, whose size is not known",
            self.show(ty)
        );
        require!(
            self,
            given == facts.components,
            span,
            "`{}` needs {} components, and gets {given}",
            self.show(ty),
            facts.components
        );
        if has_objects { self.regroup(parts, ty, span) } else { self.compose(ty, parts, span) }
    }

    /// GLSL's way: from one part for each field, element, column or lane.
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

    /// Whether `sized` is `ty` with its missing lengths filled in.
    fn completes(&self, ty: Type, sized: Type) -> bool {
        match (self.types.array(ty), self.types.array(sized)) {
            (Some((element, length)), Some((other, count))) => {
                (length == Length::Runtime || length == count) && self.completes(element, other)
            }
            _ => ty == sized,
        }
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

    /// The first value of a variable of type `ty`. Its type has any lengths that `ty` leaves out.
    pub fn initializer(&mut self, ty: Type, expr: ExprId) -> Checked<Term> {
        let ast::Expr { kind, span } = self.unit[expr];
        self.allow_array_value(ty, span)?;
        let ExprKind::List(list) = kind else {
            let term = self.rvalue(expr)?;
            if self.completes(ty, term.ty) && matches!(term.held, Held::Constant(_)) {
                return Ok(term);
            }
            let ty = if self.completes(ty, term.ty) { term.ty } else { ty };
            return Ok(Term::value(ty, self.convert(term, ty)?, span));
        };
        self.need(Feature::InitializerLists, span)?;
        if self.is_hlsl() {
            let mut parts = Vec::new();
            self.list_leaves(expr, &mut parts)?;
            return self.flatten(ty, &parts, span);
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
        let parts =
            self.all(self.unit[list].iter().enumerate(), |this, (position, &part)| match element
                .or(types.get(position).copied())
            {
                Some(part_type) => this.initializer(part_type, part),
                None => fail!(
                    this,
                    span,
                    "`{}` needs {} values, and gets {}",
                    this.show(ty),
                    types.len(),
                    list.len()
                ),
            })?;
        self.aggregate(ty, &parts, span)
    }

    fn list_leaves(&mut self, expr: ExprId, leaves: &mut Vec<Term>) -> Checked {
        match self.unit[expr].kind {
            ExprKind::List(list) => {
                self.all(&self.unit[list], |this, &part| this.list_leaves(part, leaves)).map(drop)
            }
            _ => self.rvalue(expr).map(|leaf| leaves.push(leaf)),
        }
    }
}
