//! The value of a constant that the walk has yet to reach, or that is in another file.
//!
//! A declaration may need one, as an array with no length needs its highest index. Names are already
//! resolved, so only the constants and structs that the expression names are checked. No error is
//! reported: the walk does that when it gets there.

use crate::internal::*;

/// How many constants in a row may depend on each other.
const DEPTH_LIMIT: usize = 64;

#[derive(Default)]
pub struct Peeked {
    /// By the start of their files.
    entities: FxHashMap<(Span, DeclarationId), Entity>,
    /// The file that is looked at, and whether it is the one that the walk is in.
    file: Option<(Span, bool)>,
    depth: usize,
}

impl<'u> Checker<'u> {
    pub fn is_peeking(&self) -> bool {
        self.peeked.file.is_some()
    }

    /// The value of an integer expression of a file, if it is a constant and not negative.
    pub fn peek_natural(&mut self, file: &File<'u>, expr: ExprId) -> Option<u32> {
        if let ExprKind::Int(literal) = file.unit[expr].kind {
            return literal.value.try_into().ok().filter(|&value| value <= i32::MAX as u32);
        }
        let value = self.peek(file, |this| {
            let (block, term) = this.block(|this| this.rvalue(expr));
            this.fold(block, term.ok()?).and_then(|constant| this.literal(constant))
        });
        value
            .filter(|value| matches!(value, Literal::I32(0..) | Literal::U32(_)))
            .map(Literal::bits)
    }

    /// The length that a declarator of a file gives its array, by a size or by an initialiser.
    pub fn peek_length(
        &mut self,
        file: &File<'u>,
        variables: &ast::Variables,
        declarator: &ast::Declarator,
    ) -> Option<u32> {
        if let Some(size) = declarator.arrays.iter().chain(&variables.ty.ty.arrays).next()?.size {
            return self.peek_natural(file, size);
        }
        let initializer = declarator.initializer?;
        let first = self.peek(file, |this| {
            let ty = this.declarator_type(variables, declarator)?;
            this.block(|this| this.initializer(ty, initializer)).1
        });
        self.types.array(first.ok()?.ty)?.1.count()
    }

    fn peek<T>(&mut self, file: &File<'u>, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.unit, self.names, self.b.span, self.peeked.file, self.constants.spoilers);
        self.peeked.file =
            Some((file.start, std::ptr::eq(file.unit, self.unit) && !self.is_peeking()));
        (self.unit, self.names) = (file.unit, file.names);
        let outcome = check(self);
        (self.unit, self.names, self.b.span, self.peeked.file, self.constants.spoilers) = outer;
        outcome
    }

    fn declarator_type(
        &mut self,
        variables: &ast::Variables,
        declarator: &ast::Declarator,
    ) -> Checked<Type> {
        let (element, _) = self.written_type(&variables.ty.ty)?;
        self.with_arrays(element, &declarator.arrays)
    }

    /// What a declaration is, as far as a constant can depend on it. A variable has only its type.
    pub(super) fn peek_declaration(&mut self, id: DeclarationId) -> Option<Entity> {
        let (start, is_own) = self.peeked.file?;
        match self.entity(id).filter(|_| is_own) {
            Some(
                known @ (Entity::Type(..) | Entity::Term(Term { held: Held::Constant(_), .. })),
            ) => return Some(known.clone()),
            Some(&Entity::Term(Term { ty, span, .. })) if ty != Type::Void => {
                return Some(Entity::Term(Term { ty, ..Term::void(span) }));
            }
            _ => {}
        }
        if let Some(known) = self.peeked.entities.get(&(start, id)) {
            return Some(known.clone());
        }
        self.peeked.depth += 1;
        let entity = if self.peeked.depth > DEPTH_LIMIT {
            Err(Reported)
        } else {
            self.peek_syntax(self.names[id].syntax)
        };
        self.peeked.depth -= 1;
        Some(
            self.peeked
                .entities
                .entry((start, id))
                .or_insert(entity.unwrap_or(Entity::Broken))
                .clone(),
        )
    }

    fn peek_syntax(&mut self, syntax: Syntax<'u>) -> Checked<Entity> {
        let (variables, declarator) = match syntax {
            Syntax::Struct(written) => {
                return self
                    .written_type(written)
                    .map(|(ty, qualifiers)| Entity::Type(ty, qualifiers));
            }
            Syntax::Variable(variables, declarator)
            | Syntax::BlockMember(_, variables, declarator) => (variables, declarator),
            _ => return Err(Reported),
        };
        let ty = self.declarator_type(variables, declarator)?;
        Ok(Entity::Term(match declarator.initializer.filter(|_| variables.ty.has(Word::Const)) {
            Some(initializer) => {
                let (block, first) = self.block(|this| this.initializer(ty, initializer));
                self.fold(block, first?).ok_or(Reported)?
            }
            None => Term { ty, ..Term::void(declarator.name.span) },
        }))
    }
}
