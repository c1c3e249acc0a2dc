//! What names mean.

use crate::internal::*;

/// What a name stands for.
#[derive(Clone)]
pub enum Entity {
    /// A variable or a constant.
    Term(Term),
    /// A specialisation constant, or an expression of them.
    Specialized(Type, Arc<Spec>),
    /// A member of a buffer that has no name of its own.
    Member { buffer: Var, member: u32, ty: Type, rights: Rights },
    /// A type, with the qualifiers of its `typedef`.
    Type(Type, Qualifiers),
    /// A set of overloads.
    Functions(usize),
    /// Something whose declaration has an error.
    Broken,
}

struct Entry {
    name: ast::Name,
    entity: Entity,
    /// The entry that this one hides.
    hidden: Option<u32>,
    /// Whether the same scope may declare the name again.
    yields: bool,
}

/// The names in scope.
pub struct Scopes {
    /// The innermost entry of each symbol.
    innermost: Vec<Option<u32>>,
    entries: Vec<Entry>,
    /// The first entry of the innermost scope.
    start: usize,
    depth: u32,
}

impl Scopes {
    pub fn new(symbols: usize) -> Self {
        Self { innermost: vec![None; symbols], entries: Vec::new(), start: 0, depth: 0 }
    }

    fn push(&mut self, name: ast::Name, entity: Entity, yields: bool) {
        let hidden = self.innermost[name.symbol.index()].replace(self.entries.len() as u32);
        self.entries.push(Entry { name, entity, hidden, yields });
    }
}

impl Checker<'_> {
    pub fn look_up(&self, name: Symbol) -> Option<&Entity> {
        Some(&self.scopes.entries[self.scopes.innermost[name.index()]? as usize].entity)
    }

    /// The last name of a path, which must be its only one.
    pub fn plain_name(&mut self, path: ast::Path, span: Span) -> Checked<Symbol> {
        if let Some(Entity::Broken) =
            self.unit[path.scopes].first().and_then(|scope| self.look_up(scope.symbol))
        {
            return Err(Reported);
        }
        require!(self, path.scopes.is_empty(), span, "names with `::` are not supported");
        Ok(path.name)
    }

    /// Declares a name in the innermost scope.
    pub fn bind(&mut self, name: ast::Name, entity: Checked<Entity>) {
        let (text, scopes) = (self.text(name.symbol), &self.scopes);
        let earlier = scopes.innermost[name.symbol.index()]
            .map(|at| at as usize)
            .filter(|&at| at >= scopes.start);
        if let Some(earlier) = earlier.map(|at| &scopes.entries[at]).filter(|entry| !entry.yields) {
            let error = Diagnostic::error(name.span, format!("`{text}` is already declared"));
            self.report(error.note(earlier.name.span, "the first declaration is here"));
        } else if entity.is_ok()
            && self.allow_name(name).is_ok()
            && self.scopes.depth == 0
            && self.glsl.is_block_name(name.symbol)
        {
            self.error(name.span, format!("`{text}` is already the name of a block"));
        }
        let is_broken = entity.is_err();
        self.scopes.push(name, entity.unwrap_or(Entity::Broken), is_broken);
    }

    /// Silences the uses of names that text with an error may have declared.
    pub fn bind_broken(&mut self, names: impl IntoIterator<Item = ast::Name>) {
        for name in names {
            if self.look_up(name.symbol).is_none() {
                self.scopes.push(name, Entity::Broken, true);
            }
        }
    }

    /// Runs `check` in a new scope.
    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scopes.start, self.scopes.entries.len());
        self.scopes.depth += 1;
        let outcome = check(self);
        self.scopes.depth -= 1;
        let scopes = &mut self.scopes;
        for entry in scopes.entries.drain(scopes.start..).rev() {
            scopes.innermost[entry.name.symbol.index()] = entry.hidden;
        }
        scopes.start = outer;
        outcome
    }

    /// Runs `check`, whose names join this scope but clash with none of its others.
    pub fn leaking(&mut self, check: impl FnOnce(&mut Self)) {
        let first = self.scopes.entries.len();
        let outer = std::mem::replace(&mut self.scopes.start, first);
        check(self);
        self.scopes.entries[first..].iter_mut().for_each(|entry| entry.yields = true);
        self.scopes.start = outer;
    }
}
