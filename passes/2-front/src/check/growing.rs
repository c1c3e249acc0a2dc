//! GLSL's arrays with no length. Each takes that of another declaration, or else as many elements
//! as its highest index needs.

use crate::internal::*;

/// What, together with its name, tells one such array from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    /// It is a uniform.
    Program,
    /// It is another global.
    Stage(Stage),
    BuiltIn(Stage, Direction),
    /// It is a member of a block. Only `in` and `out` blocks belong to a stage.
    Block(Option<Stage>, Word, Symbol),
    /// It is a local of the scope with this number.
    Scope(Stage, u32),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Growth {
    /// One more than its highest index.
    needed: u32,
    declared: Option<u32>,
}

impl Growth {
    fn length(self) -> u32 {
        self.declared.unwrap_or(self.needed.max(1))
    }
}

impl Checker<'_> {
    /// Gives an array with no length the one that it turns out to have, and the right to grow.
    /// Of an array with a length, it notes that for the declarations that have none.
    pub fn settle_length(&mut self, owner: Owner, declared: &mut Field) -> Checked {
        let ast::Name { symbol, span } = declared.name;
        match self.types.array(declared.ty).filter(|_| !self.is_hlsl()) {
            Some((element, Length::Runtime)) => {
                if !matches!(owner, Owner::BuiltIn(..)) {
                    self.need(Feature::ImplicitLengths, span)?;
                }
                let count = self.known.arrays.len();
                let entry = self.known.arrays.entry((owner, symbol));
                let (id, length) = (entry.index(), entry.or_default().length());
                // A file that is already checked may have given it a length.
                self.known.is_new |= id == count && self.link.has_several_files;
                declared.ty = self.array_of(element, Length::Fixed(length), span)?;
                declared.qualifiers.set(Tag::Grows, id as u32, span, None);
            }
            Some((_, Length::Fixed(length)))
                if let Some(growth) = self.known.arrays.get_mut(&(owner, symbol)) =>
            {
                let (needed, before) = (growth.needed, growth.length());
                require!(
                    self,
                    needed <= length,
                    span,
                    "`{}` needs more than {length} elements, as it has the index {}",
                    self.text(symbol),
                    needed - 1
                );
                self.known.is_new |= *growth.declared.get_or_insert(length) != before;
            }
            _ => {}
        }
        Ok(())
    }

    /// Makes room for a constant index in the array with the number `id`.
    pub(super) fn grow(&mut self, id: u32, index: u32, span: Span) -> Checked {
        let growth = &mut self.known.arrays[id as usize];
        if let Some(length) = growth.declared.filter(|&length| index >= length) {
            return fail!(
                self,
                span,
                "the index {index} is out of range: another declaration makes the last {}",
                length - 1
            );
        }
        self.known.is_new |= index >= growth.length();
        growth.needed = growth.needed.max(index.saturating_add(1));
        Ok(())
    }

    /// The array with no length that `declared` declares again in the same scope, if it does.
    pub fn redeclared_array(&mut self, declared: &Field) -> Checked<Option<Term>> {
        let ast::Name { symbol, span } = declared.name;
        match self.look_up_here(symbol) {
            Some(&Entity::Term(earlier))
                if earlier.rights().grows.is_some() && self.types.array(declared.ty).is_some() =>
            {
                self.let_redeclare(symbol);
                if self.types.same(earlier.ty, declared.ty) {
                    return Ok(Some(earlier));
                }
                Err(self.clash(
                    span,
                    earlier.span,
                    format!("`{}` is already an array of another type", self.text(symbol)),
                ))
            }
            _ => Ok(None),
        }
    }
}
