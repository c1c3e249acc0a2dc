//! Enums and bit-fields.

use crate::internal::*;

impl Checker<'_> {
    /// Defines an enum and its enumerators. It is an integer that only differs by name.
    pub fn enumeration(&mut self, definition: &ast::Enum, span: Span) -> Checked<Type> {
        self.for_fxc(false, span, "enums need HLSL 2017")?;
        let base = definition
            .base
            .as_ref()
            .map_or(Ok(I32.into()), |base| self.written_type(base).map(|(ty, _)| ty))?;
        let Some(number) = base
            .number()
            .filter(|number| number.shape == Shape::Scalar && !number.scalar.is_float())
        else {
            return fail!(
                self,
                span,
                "the values of an enum must be integers, not `{}`",
                self.show(base)
            );
        };
        let Ok(id) = self.types.named.len().try_into() else {
            return fail!(self, span, "too many enums: the limit is 65,536");
        };
        self.types.named.push(definition.name.map_or("enum", |name| self.text(name.symbol)).into());
        let ty = Number { name: Some(id), ..number }.into();
        self.hlsl.spaces.extend(
            self.names.space_of_enum(definition).map(|space| (ty, (space, self.instances.current))),
        );
        definition
            .name
            .into_iter()
            .for_each(|name| self.bind(name, Ok(Entity::Type(ty, Qualifiers::default()))));
        let mut next = 0;
        for &(name, value) in &definition.enumerators {
            let constant = self.folded(|this| {
                let given = match value {
                    Some(value) => this.rvalue(value)?,
                    None => this.literal_term(Literal::from_cell(number.scalar, next), name.span),
                };
                this.cast(given, ty, name.span)
            });
            let entity =
                constant.and_then(|constant| match self.cells(constant).map(|cells| cells[0]) {
                    Some(bits) => {
                        next = bits.wrapping_add(1);
                        Ok(Entity::Term(constant))
                    }
                    None => fail!(self, name.span, "the value of an enumerator must be a constant"),
                });
            self.bind(name, entity);
        }
        Ok(ty)
    }

    /// Puts bit-fields into plain fields. As with DXC, those in a row share one if they have one type, and fit.
    pub(super) fn pack_bit_fields(&mut self, fields: Vec<Field>) -> Checked<Vec<Field>> {
        let (mut packed, mut used) = (Vec::<Field>::new(), None);
        for mut field in fields {
            let Some(entry) =
                field.qualifiers.0.iter().copied().find(|entry| entry.tag == Tag::Bits)
            else {
                used = None;
                packed.push(field);
                continue;
            };
            let (width, span) = (entry.value, entry.span);
            let Some(Number { scalar, .. }) = field
                .ty
                .number()
                .filter(|number| number.shape == Shape::Scalar && number.scalar.is_integer())
            else {
                return fail!(
                    self,
                    span,
                    "a bit-field must be an integer, not `{}`",
                    self.show(field.ty)
                );
            };
            require!(
                self,
                width <= scalar.bits(),
                span,
                "a `{}` has only {} bits",
                self.show(field.ty),
                scalar.bits()
            );
            if width == 0 {
                require!(
                    self,
                    self.unit[field.name].is_empty(),
                    span,
                    "a bit-field with a name needs a bit"
                );
                used = None;
                continue;
            }
            field.qualifiers.remove(Tag::Bits);
            let (tag, shares) = (
                Tag::BitField(field.name.symbol),
                packed.last().is_some_and(|last| last.ty == field.ty),
            );
            let first =
                used.filter(|&used| shares && used + width <= scalar.bits()).unwrap_or_else(|| {
                    packed.push(field);
                    0
                });
            packed
                .last_mut()
                .into_iter()
                .for_each(|whole| whole.qualifiers.0.push(entry.with(tag, first << 8 | width)));
            used = Some(first + width);
        }
        Ok(packed)
    }
}
