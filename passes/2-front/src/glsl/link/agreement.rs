//! Whether two declarations of one thing agree.

use crate::internal::*;

/// How a qualifier must agree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Agree {
    Never,
    /// One declaration may leave it out.
    IfBoth,
    Always,
}

/// What all declarations of a block must agree on.
#[derive(Clone)]
pub struct BlockShape {
    pub name: ast::Name,
    pub instance: Option<ast::Name>,
    /// Its qualifiers, and a struct of its members in any arrays but that over vertices.
    pub whole: Field,
    rules: Option<(Rules, u32)>,
}

impl BlockShape {
    pub fn new(block: &ast::Block, whole: Field, rules: Option<(Rules, u32)>) -> Self {
        Self { name: block.name, instance: block.instance, whole, rules }
    }
}

impl Checker<'_> {
    /// Reports how `new` differs from `old`. The names of structs only matter if `named`.
    pub(super) fn agree(
        &mut self,
        new: &Field,
        old: &Field,
        named: bool,
        how: &dyn Fn(Tag) -> Agree,
    ) -> Checked {
        if self.types.alike(new.ty, old.ty, named) {
            return self.agree_on_qualifiers(new, old, how);
        }
        let (name, [one, other]) = (&self.unit[new.name], [new.ty, old.ty].map(|ty| self.show(ty)));
        let message = match one == other {
            true => format!("`{name}` is a `{one}` with other members elsewhere"),
            false => format!("`{name}` is a `{one}` here, and a `{other}` elsewhere"),
        };
        Err(self.clash(new.name.span, old.name.span, message))
    }

    pub(super) fn agree_on_qualifiers(
        &mut self,
        new: &Field,
        old: &Field,
        how: &dyn Fn(Tag) -> Agree,
    ) -> Checked {
        // A location that was assigned is none that the source names.
        let value = |of: &Field, tag| {
            of.qualifiers
                .get(tag)
                .filter(|_| tag != Tag::Location || !of.qualifiers.has(Tag::Assigned))
        };
        let differs =
            |entry: &&Entry| match (value(new, entry.tag), value(old, entry.tag), how(entry.tag)) {
                (.., Agree::Never) | (None, _, Agree::IfBoth) | (_, None, Agree::IfBoth) => false,
                (one, other, _) => one != other,
            };
        let Some(entry) = new.qualifiers.0.iter().chain(&old.qualifiers.0).find(differs) else {
            return Ok(());
        };
        let message = format!(
            "the declarations of `{}` differ in `{}`",
            &self.unit[new.name],
            self.spell(entry)
        );
        Err(self.clash(new.name.span, old.name.span, message))
    }

    /// Reports how two declarations of a block differ.
    pub(super) fn agree_on_block(
        &mut self,
        new: &BlockShape,
        old: &BlockShape,
        how: &dyn Fn(Tag) -> Agree,
    ) -> Checked {
        let [contents, other] = [new, old].map(|shape| self.types.innermost(shape.whole.ty));
        let (Some(one), Some(other)) = (self.types.fields(contents), self.types.fields(other))
        else {
            return Ok(());
        };
        let lengths = |shape: &BlockShape| {
            let arrays =
                std::iter::successors(self.types.array(shape.whole.ty), |&(element, _)| {
                    self.types.array(element)
                });
            arrays.map(|(_, length)| length).collect::<Vec<_>>()
        };
        let names =
            |of: &Fields| of.fields.iter().map(|field| field.name.symbol).collect::<Vec<_>>();
        let is_by_row = |field: &Field| {
            field.qualifiers.row_major() == Some(true)
                && self
                    .types
                    .innermost(field.ty)
                    .number()
                    .is_none_or(|number| number.shape.is_matrix())
        };
        let difference = if names(&one) != names(&other) {
            "members"
        } else if lengths(new) != lengths(old) {
            "array lengths"
        } else if new.rules != old.rules
            || !one.fields.iter().map(is_by_row).eq(other.fields.iter().map(is_by_row))
        {
            "layout"
        } else {
            self.all(one.fields.iter().zip(&other.fields), |this, (new, old)| {
                this.agree(new, old, true, how)
            })?;
            let whole = |shape: &BlockShape| Field { name: shape.name, ..shape.whole.clone() };
            let is_own = |tag| {
                if matches!(tag, Tag::Binding | Tag::Set | Tag::Location | Tag::PushConstant) {
                    how(tag)
                } else {
                    Agree::Never
                }
            };
            return self.agree_on_qualifiers(&whole(new), &whole(old), &is_own);
        };
        let message = format!(
            "the declarations of the block `{}` differ in their {difference}",
            &self.unit[new.name]
        );
        Err(self.clash(new.name.span, old.name.span, message))
    }
}
