//! The scopes that are open at a point of the walk.

use super::*;
use crate::limits::MAX_USINGS;

/// The most bases that a struct has, counting theirs.
const BASE_LIMIT: usize = 256;

/// A scope whose names outlive it.
#[derive(Clone, Copy)]
pub(super) enum Open {
    Members(SpaceId),
    /// `this` and the fields of a struct, in one of its methods.
    Object(SpaceId),
}

pub(super) struct Resolver<'u> {
    /// Its `globals` are the innermost declaration of each name, outside any [`Open`] scope.
    pub names: Names<'u>,
    pub rules: ScopeRules,
    /// What to put back in `globals` when scopes close.
    undo: Vec<(Symbol, Option<DeclarationId>)>,
    open: Vec<(Open, u32)>,
    depth: u32,
    pub is_in_function: bool,
    /// The variables of loops, which clash with nothing.
    leaked: FxHashSet<DeclarationId>,
    pub is_leaking: bool,
    /// For each name of a function, a bit for each position where some overload has an output.
    pub outputs: FxHashMap<Symbol, u64>,
    pub is_in_template: bool,
    /// The namespaces that a `using` in an open scope names, each with the one function that it brings, if not all.
    pub used: Vec<(SpaceId, Option<Symbol>)>,
    /// The variables that only exist once the open `cbuffer` ends, and whether a name has stood for one.
    pub awaited: FxHashSet<DeclarationId>,
    pub has_awaited: bool,
}

impl<'u> Resolver<'u> {
    pub fn new(unit: &'u ast::Unit, rules: ScopeRules) -> Self {
        let (declarations, spaces, structs, errors, indices, mentions) = Default::default();
        let (meanings, globals) =
            (vec![None; unit.occurrence_count()], vec![None; unit.symbols.count()]);
        let names = Names {
            unit,
            declarations,
            meanings,
            globals,
            spaces,
            structs,
            errors,
            indices,
            mentions,
            nested: Default::default(),
            late: Default::default(),
            enums: Default::default(),
            templates: Default::default(),
            imported: Default::default(),
        };
        let (undo, open, leaked, outputs) = Default::default();
        Self {
            names,
            rules,
            undo,
            open,
            depth: 0,
            is_in_function: false,
            leaked,
            is_leaking: false,
            outputs,
            is_in_template: false,
            used: Vec::new(),
            awaited: FxHashSet::default(),
            has_awaited: false,
        }
    }

    pub fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let (first, used) = (self.undo.len(), self.used.len());
        self.depth += 1;
        walk(self);
        self.used.truncate(used);
        self.depth -= 1;
        for (name, outer) in self.undo.drain(first..).rev() {
            self.names.globals[name.index()] = outer;
        }
    }

    /// Walks in a scope inside each of `scopes`, from the outermost in.
    pub fn inside(&mut self, scopes: &[Open], walk: impl FnOnce(&mut Self)) {
        let (outer, depth) = (self.open.len(), self.depth);
        self.open.extend(scopes.iter().copied().zip(depth + 1..));
        self.depth += scopes.len() as u32;
        walk(self);
        self.open.truncate(outer);
        self.depth = depth;
    }

    pub fn look_up(&mut self, name: ast::Name) -> Option<DeclarationId> {
        let plain = self.names.globals[name.symbol.index()];
        let depth = plain.map_or(0, |id| self.names[id].depth);
        for position in (0..self.open.len()).rev() {
            let syntax = match self.open[position] {
                (_, at) if at <= depth => break,
                (Open::Members(space), _) => match self.names.member(space, name.symbol) {
                    None => continue,
                    found => return found,
                },
                (Open::Object(space), _)
                    if self.names.lineage(space).any(|of| of.fields.contains(&name.symbol)) =>
                {
                    Syntax::Field
                }
                (Open::Object(_), _) if &self.names.unit[name] == "this" => Syntax::This,
                (Open::Object(_), _) => continue,
            };
            return Some(self.add(name, syntax));
        }
        plain
    }

    /// The namespace or the struct that the innermost scope is, if it is one.
    fn current_space(&self) -> Option<SpaceId> {
        match self.open.last() {
            Some(&(Open::Members(space), depth)) if depth == self.depth => Some(space),
            _ => None,
        }
    }

    pub fn look_up_here(&self, name: Symbol) -> Option<DeclarationId> {
        match self.current_space() {
            Some(space) => self.names.spaces[space.0].names.get(&name).copied(),
            None => {
                self.names.globals[name.index()].filter(|&id| self.names[id].depth == self.depth)
            }
        }
    }

    fn look_up_at_top(&self, name: Symbol) -> Option<DeclarationId> {
        let mut all =
            std::iter::successors(self.names.globals[name.index()], |&id| self.names[id].hidden);
        all.find(|&id| self.names[id].depth == 0)
    }

    /// A declaration that is in no scope.
    pub fn add(&mut self, name: ast::Name, syntax: Syntax<'u>) -> DeclarationId {
        let (depth, is_in_function, declarations) =
            (self.depth, self.is_in_function, &mut self.names.declarations);
        declarations.push(Declaration {
            name,
            syntax,
            earlier: None,
            hidden: None,
            depth,
            is_in_function,
            is_reassigned: false,
            is_in_template: self.is_in_template,
            space: None,
        });
        DeclarationId(NonZeroU32::MIN.saturating_add(declarations.len() as u32 - 1))
    }

    pub fn declare(
        &mut self,
        name: ast::Name,
        syntax: Syntax<'u>,
        space: Option<SpaceId>,
    ) -> DeclarationId {
        let earlier = self
            .look_up_here(name.symbol)
            .filter(|id| !self.is_leaking && !self.leaked.contains(id));
        let (hidden, id) = (self.look_up(name), self.add(name, syntax));
        let declaration = &mut self.names.declarations[id.index()];
        (declaration.earlier, declaration.hidden, declaration.space) = (earlier, hidden, space);
        self.put_in_scope(name.symbol, id);
        self.leaked.extend(self.is_leaking.then_some(id));
        self.mean(name.at, Some(id));
        id
    }

    pub fn put_in_scope(&mut self, name: Symbol, id: DeclarationId) {
        match self.current_space() {
            Some(space) => drop(self.names.spaces[space.0].names.insert(name, id)),
            None => self.undo.push((name, self.names.globals[name.index()].replace(id))),
        }
    }

    /// `using a::b;`, or `using namespace a::b;`.
    pub fn using(&mut self, path: ast::Path, is_namespace: bool) {
        let Some(id) = self.refer_to_path(path) else { return };
        let used = match self.names[id].syntax {
            Syntax::Namespace if is_namespace => self.names[id].space.map(|space| (space, None)),
            Syntax::Functions if self.look_up_here(path.name).is_some() => self
                .spaces(path.scopes, path.at)
                .and_then(|mut spaces| spaces.pop())
                .map(|space| (space, Some(path.name))),
            _ => return self.put_in_scope(path.name, id),
        };
        if self.used.len() == MAX_USINGS {
            self.fail::<()>(path.at, PathError::TooManyUsings);
        } else {
            self.used.extend(used.filter(|used| !self.used.contains(used)));
        }
    }

    pub fn mean(&mut self, at: Occurrence, meaning: Option<DeclarationId>) {
        self.names.meanings[at.index()] = meaning.filter(|_| at != Occurrence::default());
    }

    /// Resolves a plain name, and gives what it stands for.
    pub fn refer(&mut self, name: ast::Name) -> Option<DeclarationId> {
        let own = self.look_up(name);
        let brings =
            |&&(_, only): &&(_, Option<Symbol>)| only.is_none_or(|only| only == name.symbol);
        let mut imported: Vec<_> = self
            .used
            .iter()
            .filter(brings)
            .filter_map(|&(space, _)| self.names.member(space, name.symbol))
            .collect();
        let meaning = own.or_else(|| imported.pop());
        if !imported.is_empty() {
            self.names.imported.insert(name.at, imported);
        }
        self.has_awaited |= meaning.is_some_and(|id| self.awaited.contains(&id));
        self.mean(name.at, meaning);
        meaning
    }

    /// Resolves `a::b::name`, and gives what it stands for.
    pub fn refer_to_path(&mut self, path: ast::Path) -> Option<DeclarationId> {
        let name = ast::Name { symbol: path.name, span: Default::default(), at: path.at };
        self.arguments_at(path.at);
        if path.scopes.is_empty() {
            return self.refer(name);
        }
        let meaning = match self.spaces(path.scopes, path.at)?.last() {
            Some(&space) => self
                .names
                .member(space, path.name)
                .or_else(|| self.fail(path.at, PathError::NoMember)),
            None => self.look_up_at_top(path.name),
        };
        self.mean(path.at, meaning);
        meaning
    }

    /// What each scope before the name `at` stands for. A leading `::` stands for nothing.
    pub fn spaces(&mut self, scopes: ast::List<ast::Name>, at: Occurrence) -> Option<Vec<SpaceId>> {
        let (unit, mut spaces) = (self.names.unit, Vec::new());
        unit[scopes].iter().for_each(|scope| self.arguments_at(scope.at));
        for (position, &scope) in
            unit[scopes].iter().enumerate().filter(|&(_, &scope)| !unit[scope].is_empty())
        {
            let meaning = match spaces.last() {
                Some(&outer) => self.names.member(outer, scope.symbol),
                None if position > 0 => self.look_up_at_top(scope.symbol),
                None => self.refer(scope),
            };
            self.mean(scope.at, meaning);
            spaces.push(match meaning.map(|id| &self.names[id]) {
                Some(Declaration { syntax: Syntax::Typedef | Syntax::Template, .. }) => {
                    return self.fail(at, PathError::Dependent(position));
                }
                Some(&Declaration { space: Some(space), .. }) => space,
                Some(Declaration { syntax: Syntax::Broken, .. }) => {
                    return self.fail(at, PathError::Broken);
                }
                _ => return self.fail(at, PathError::NoScope(scope)),
            });
        }
        Some(spaces)
    }

    pub fn fail<T>(&mut self, at: Occurrence, error: PathError) -> Option<T> {
        self.names.errors.insert(at, error);
        None
    }

    /// A space that also has the names of some others, and of their bases.
    pub fn new_space(&mut self, bases: &[SpaceId]) -> SpaceId {
        let all = bases.iter().flat_map(|&base| {
            [base].into_iter().chain(self.names.spaces[base.0].bases.iter().copied())
        });
        self.names.spaces.push(Space { bases: all.take(BASE_LIMIT).collect(), ..Space::default() });
        SpaceId(self.names.spaces.len() - 1)
    }
}
