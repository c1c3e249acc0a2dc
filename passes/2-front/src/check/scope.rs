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
    /// An HLSL namespace, by its number.
    Namespace(u32),
    /// A variable that only an HLSL effect has, with an `int` for each of its elements.
    Effect(Type),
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
    is_used: bool,
    depth: u32,
}

/// The names in scope.
#[derive(Default)]
pub struct Scopes {
    /// The innermost entry of each symbol.
    innermost: Vec<Option<u32>>,
    entries: Vec<Entry>,
    /// The first entry of the innermost scope.
    start: usize,
    depth: u32,
    /// The number of the innermost scope, and how many there have been.
    number: u32,
    opened: u32,
    precisions: Vec<(Type, Word)>,
}

impl Scopes {
    pub fn new(symbols: usize) -> Self {
        Self { innermost: vec![None; symbols], ..Self::default() }
    }

    /// Forgets the names of a file.
    pub fn clear(&mut self) {
        self.entries.drain(..).for_each(|entry| self.innermost[entry.name.symbol.index()] = None);
        self.precisions.clear();
    }

    fn push(&mut self, name: ast::Name, entity: Entity, yields: bool) {
        let hidden = self.innermost[name.symbol.index()].replace(self.entries.len() as u32);
        self.entries.push(Entry {
            name,
            entity,
            hidden,
            yields,
            is_used: false,
            depth: self.depth,
        });
    }
}

impl Checker<'_> {
    pub fn look_up(&self, name: Symbol) -> Option<&Entity> {
        Some(&self.scopes.entries[self.scopes.innermost[name.index()]? as usize].entity)
    }

    /// What a name stands for, if the innermost scope declares it.
    pub fn look_up_here(&self, name: Symbol) -> Option<&Entity> {
        self.scopes.innermost[name.index()].filter(|&at| at as usize >= self.scopes.start)?;
        self.look_up(name)
    }

    /// What a name stands for in the outermost scope.
    pub fn look_up_at_top(&self, name: Symbol) -> Option<&Entity> {
        let entry = |at: u32| &self.scopes.entries[at as usize];
        let mut entries =
            std::iter::successors(self.scopes.innermost[name.index()].map(entry), |inner| {
                inner.hidden.map(entry)
            });
        entries.find(|entry| entry.depth == 0).map(|entry| &entry.entity)
    }

    /// All that the innermost scope declares, in order.
    pub fn names_here(&self) -> Vec<(ast::Name, Entity)> {
        self.scopes.entries[self.scopes.start..]
            .iter()
            .map(|entry| (entry.name, entry.entity.clone()))
            .collect()
    }

    /// Brings a name that was declared elsewhere into the innermost scope.
    pub fn bind_again(&mut self, name: ast::Name, entity: Entity) {
        self.scopes.push(name, entity, false);
    }

    fn entry(&mut self, name: Symbol) -> Option<&mut Entry> {
        Some(&mut self.scopes.entries[self.scopes.innermost[name.index()]? as usize])
    }

    /// Lets the scope that declares a name declare it again.
    pub(super) fn let_redeclare(&mut self, name: Symbol) {
        self.entry(name).into_iter().for_each(|entry| entry.yields = true);
    }

    pub(super) fn note_use(&mut self, name: Symbol) {
        self.entry(name).into_iter().for_each(|entry| entry.is_used = true);
    }

    /// Whether an expression has named what `name` now stands for.
    pub fn is_used(&self, name: Symbol) -> bool {
        self.scopes.innermost[name.index()]
            .is_some_and(|at| self.scopes.entries[at as usize].is_used)
    }

    /// The owner of the arrays that the innermost scope declares.
    pub(super) fn scope_owner(&self) -> Owner {
        if self.is_at_top() {
            Owner::Stage(self.stage)
        } else {
            Owner::Scope(self.stage, self.scopes.number)
        }
    }

    pub fn is_at_top(&self) -> bool {
        self.scopes.depth == 0
    }

    /// GLSL's default precisions, from the outermost scope in.
    pub fn precisions(&mut self) -> &mut Vec<(Type, Word)> {
        &mut self.scopes.precisions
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
            && self.file.is_block_name(name.symbol)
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
        self.scopes.opened += 1;
        let number = std::mem::replace(&mut self.scopes.number, self.scopes.opened);
        let precisions = self.scopes.precisions.len();
        let outcome = check(self);
        self.scopes.depth -= 1;
        let scopes = &mut self.scopes;
        for entry in scopes.entries.drain(scopes.start..).rev() {
            scopes.innermost[entry.name.symbol.index()] = entry.hidden;
        }
        (scopes.start, scopes.number) = (outer, number);
        scopes.precisions.truncate(precisions);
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
