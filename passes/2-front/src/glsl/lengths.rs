//! Arrays with no length. Each takes that of another declaration, or else as many elements as its highest
//! index needs. Either may be later in the file, or in another.

use crate::internal::*;
use crate::resolve::Mention;

/// What, together with its name, tells one such array from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    /// It is a uniform.
    Program,
    /// It is another global.
    Stage,
    /// It is built in. With no direction, it stands for those of all stages.
    BuiltIn(Option<Direction>),
    /// It is a member or the instance of the block with this storage qualifier and name.
    Block(Word, Symbol),
    /// It is the local that is first declared here.
    Local(DeclarationId),
}

impl Owner {
    /// The owner of what a declaration declares, with [`Owner::Stage`] for any global.
    fn of(file: &File, id: DeclarationId) -> Option<Self> {
        let (declaration, words) =
            (&file.names[id], [Word::In, Word::Out, Word::Uniform, Word::Buffer]);
        let is_built_in = file.unit[declaration.name].starts_with("gl_");
        Some(match declaration.syntax {
            Syntax::Variable(..) if is_built_in => Self::of_built_in(file),
            Syntax::Variable(..) if !declaration.is_in_function => Owner::Stage,
            Syntax::Variable(..) => {
                Owner::Local(std::iter::successors(Some(id), |&id| file.names[id].earlier).last()?)
            }
            Syntax::BlockMember(block, ..) | Syntax::BlockInstance(block) => {
                match words.into_iter().find(|word| word.is_among(&block.qualifiers))? {
                    word if is_built_in => Owner::BuiltIn(Some(if word == Word::In {
                        Direction::In
                    } else {
                        Direction::Out
                    })),
                    word => Owner::Block(word, block.name.symbol),
                }
            }
            _ => return None,
        })
    }

    /// The owner of a built-in array that is named on its own.
    fn of_built_in(file: &File) -> Self {
        Owner::BuiltIn(Some(if file.stage == Stage::Fragment {
            Direction::In
        } else {
            Direction::Out
        }))
    }

    /// The owner of `array`, which is a name or a member.
    fn of_expression(file: &File, array: ExprId) -> Option<Self> {
        let of_name = |path: ast::Path| match (&file.unit[path.name], file.names.meaning(path.at)) {
            ("gl_in", _) => Some(Owner::BuiltIn(Some(Direction::In))),
            (name, _) if name.starts_with("gl_") => Some(Self::of_built_in(file)),
            (_, id) => Self::of(file, id?),
        };
        let mut object = match file.unit[array].kind {
            ExprKind::Name(path) => return of_name(path),
            ExprKind::Member(object, _) => object,
            _ => return None,
        };
        while let ExprKind::Index(array, _) = file.unit[object].kind {
            object = array;
        }
        let ExprKind::Name(path) = file.unit[object].kind else { return None };
        of_name(path).filter(|owner| matches!(owner, Owner::Block(..) | Owner::BuiltIn(_)))
    }

    fn includes(self, other: Owner) -> bool {
        self == other
            || matches!(
                (self, other),
                (Owner::Program, Owner::Stage) | (Owner::BuiltIn(None), Owner::BuiltIn(_))
            )
    }
}

impl Checker<'_> {
    /// The owner of an array that is neither a uniform nor in a block.
    pub(super) fn variable_owner(&self, name: ast::Name) -> Owner {
        let first =
            std::iter::successors(self.names.meaning(name.at), |&id| self.names[id].earlier).last();
        first.filter(|_| !self.is_at_top()).map_or(Owner::Stage, Owner::Local)
    }

    /// Gives an array with no length the one that it turns out to have, and allows it only constant indices.
    pub(super) fn settle_length(&mut self, owner: Owner, declared: &mut Field) -> Checked {
        let (Some((element, Length::Runtime)), span) =
            (self.types.array(declared.ty), declared.name.span)
        else {
            return Ok(());
        };
        if !matches!(owner, Owner::BuiltIn(_)) {
            self.need(Feature::ImplicitLengths, span)?;
        }
        let length = self.implied_length(owner, declared.name.symbol);
        declared.ty = self.array_of(element, Length::Fixed(length), span)?;
        declared.qualifiers.set(Tag::Grows, 0, span, None);
        Ok(())
    }

    pub(super) fn implied_length(&mut self, owner: Owner, name: Symbol) -> u32 {
        if let Some(&known) = self.file.lengths.get(&(owner, name)) {
            return known;
        }
        let (mut declared, mut needed) = (None, 1);
        for file in self.files {
            let is_in_reach = match owner {
                Owner::Program
                | Owner::BuiltIn(None)
                | Owner::Block(Word::Uniform | Word::Buffer, _) => true,
                Owner::Local(_) => std::ptr::eq(file.unit, self.unit),
                _ => file.stage == self.stage,
            };
            for &mention in if is_in_reach { file.names.mentions(name) } else { &[] } {
                let is_it = |found: Option<Owner>| found.is_some_and(|found| owner.includes(found));
                match mention {
                    Mention::Index { base, index } if is_it(Owner::of_expression(file, base)) => {
                        needed = self
                            .peek_natural(file, index)
                            .map_or(needed, |index| needed.max(index.saturating_add(1)));
                    }
                    Mention::Declaration(id) if is_it(Owner::of(file, id)) => {
                        declared = declared.max(match file.names[id].syntax {
                            Syntax::Variable(variables, own)
                            | Syntax::BlockMember(_, variables, own) => {
                                self.peek_length(file, variables, own)
                            }
                            Syntax::BlockInstance(block) => block
                                .arrays
                                .first()
                                .and_then(|first| self.peek_natural(file, first.size?)),
                            _ => None,
                        });
                    }
                    _ => {}
                }
            }
        }
        // One stage may declare fewer than another indexes.
        let length = declared
            .filter(|&length| length >= needed || (length > 0 && owner != Owner::BuiltIn(None)))
            .unwrap_or(needed);
        *self.file.lengths.entry((owner, name)).or_insert(length)
    }

    /// The array with no length that `declared` declares again in the same scope, if it does.
    pub(super) fn redeclared_array(&mut self, declared: &Field) -> Checked<Option<Term>> {
        match self.earlier(declared.name) {
            Some(&Entity::Term(earlier))
                if earlier.rights().grows && self.types.array(declared.ty).is_some() =>
            {
                self.let_redeclare(declared.name);
                if self.types.same(earlier.ty, declared.ty) {
                    return Ok(Some(earlier));
                }
                Err(self.clash(
                    declared.name.span,
                    earlier.span,
                    format!("`{}` is already an array of another type", &self.unit[declared.name]),
                ))
            }
            _ => Ok(None),
        }
    }

    /// `object.length()`.
    pub(super) fn length_of(&mut self, object: ExprId, span: Span) -> Checked<Term> {
        let (block, object) = self.block(|this| this.expression(object));
        let object = object?;
        if let Type::Cooperative(_) = object.ty {
            let ty = self.lower(object.ty);
            let count = self.b.emit(CooperativeLength { ty });
            self.constants.spoilers += 1;
            return Ok(Term::value(I32, self.b.convert(I32, count), span));
        }
        let length = match object.held {
            Held::Interface { block, vertex: None, .. } => {
                self.interface_vertices(block).map(Length::Fixed)
            }
            _ => self.indexed(object.ty).map(|(_, length)| length),
        };
        let Some(length) = length else {
            return fail!(self, span, "`{}` has no length", self.show(object.ty));
        };
        self.allow_length(object, span)?;
        // A known length is a constant, so the object's code stays only for its effects.
        let mut is_needed = length == Length::Runtime;
        self.b.walk(block, &mut |inst| is_needed |= self.b.op(inst).effects().is_observable());
        if is_needed {
            self.b.unnest(block);
        }
        let count = match object.held {
            Held::Place(place, _)
                if length == Length::Runtime
                    && self.b.type_as::<Sequence>(self.b.type_at(place)).is_some() =>
            {
                self.b.emit(ArrayLength { place })
            }
            _ if length == Length::Runtime
                || (object.rights().grows && !self.has(Feature::StorageBuffers)) =>
            {
                return fail!(self, span, "this array has no declared length");
            }
            // It is known once the program is linked, which is too late for a constant.
            _ if object.rights().grows => {
                self.constants.spoilers += 1;
                self.b.count(&length)
            }
            _ => self.b.count(&length),
        };
        Ok(Term::value(I32, self.b.convert(I32, count), span))
    }
}
