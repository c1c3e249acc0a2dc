//! Constructors, and initialisers in braces.

use crate::internal::*;

impl Checker<'_> {
    pub(super) fn number_of(
        &mut self,
        number: Number,
        parts: &[Term],
        span: Span,
    ) -> Checked<Term> {
        match *parts {
            // fxc refuses this, and DXC and glslang take it.
            [only]
                if (only.ty.scalar().is_some()
                    || matches!(only.ty, Type::Reference(_))
                    || self.conversion_operator(only.ty, number.into()).is_some())
                    && !self.is_fxc() =>
            {
                self.cast(only, number.into(), span)
            }
            _ => self.flatten(number.into(), parts, span),
        }
    }

    pub(super) fn flattened_list(&mut self, ty: Type, list: ExprId) -> Checked<Term> {
        let mut parts = Vec::new();
        self.list_leaves(list, &mut parts)?;
        self.flatten(ty, &parts, self.unit[list].span)
    }

    /// A value of any type, from just as many components, however they are grouped.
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
            given += self.piece_count(part.ty);
        }
        if let Some((element, Length::Runtime)) = self.types.array(ty) {
            let count = given.div_ceil(self.piece_count(element).max(1)).max(1);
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
            given == self.piece_count(ty),
            span,
            "`{}` needs {} components, and gets {given}",
            self.show(ty),
            self.piece_count(ty)
        );
        let has_bit_fields = parts
            .iter()
            .map(|part| part.ty)
            .chain([ty])
            .any(|ty| self.types.facts(ty).has_bit_fields);
        if has_objects || has_bit_fields {
            self.regroup(parts, ty, span)
        } else {
            self.compose(ty, parts, span)
        }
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
