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
            (Type::Reference(_), ..) => self.part_types(Type::ADDRESS),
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
        self.dialect
            .construct(self, ty, &parts, span)
            .unwrap_or_else(|| fail!(self, span, "`{}` has no constructor", self.show(ty)))
    }

    /// A value from the components of `parts`, of which there are enough.
    pub fn compose(&mut self, ty: Type, parts: &[Term], span: Span) -> Checked<Term> {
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

    /// Whether `sized` is `ty` with its missing lengths filled in.
    pub fn completes(&self, ty: Type, sized: Type) -> bool {
        match (self.types.array(ty), self.types.array(sized)) {
            (Some((element, length)), Some((other, count))) => {
                (length == Length::Runtime || length == count) && self.completes(element, other)
            }
            _ => ty == sized,
        }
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
        if !list.is_empty() {
            self.need(Feature::InitializerLists, span)?;
        }
        self.dialect.initializer_list(self, ty, expr, &self.unit[list])
    }
}
