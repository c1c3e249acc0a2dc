//! What each declaration has turned out to be.

use crate::internal::*;
use crate::resolve::PathError;
use ast::Occurrence;

/// What a name stands for.
#[derive(Clone)]
pub enum Entity {
    /// A variable or a constant.
    Term(Term),
    /// A specialisation constant, or an expression of them for each component of a type.
    Specialized(Type, Rc<[Arc<Spec>]>),
    /// A member of a buffer that has no name of its own.
    Member {
        buffer: Var,
        member: u32,
        ty: Type,
        rights: Rights,
    },
    /// A type, with the qualifiers of its `typedef`.
    Type(Type, Qualifiers),
    /// A set of overloads.
    Functions(usize),
    Namespace,
    /// A template of a struct, an alias or a constant.
    Template(usize),
    /// A struct with this name, which is not defined yet.
    Incomplete(Symbol),
    /// A field of the object of a method.
    Field,
    /// The object of a method.
    This,
    /// A variable that only an HLSL effect has, with an `int` for each of its elements.
    Effect(Type),
    /// Something whose declaration has an error.
    Broken,
}

#[derive(Clone, Default)]
pub(super) struct Slot {
    entity: Option<Entity>,
    /// Whether the same scope may declare the name again.
    yields: bool,
    /// The function that last used it, or `Some(None)` for an initialiser of a global.
    last_user: Option<Option<usize>>,
}

/// The declarations of a file that have been checked.
#[derive(Default)]
pub struct Entities {
    slots: Vec<Slot>,
    /// The names that an error has been reported for in the open scopes, so that they get no other.
    silenced: Vec<Symbol>,
    depth: u32,
    precisions: Vec<(Type, Word)>,
}

impl Entities {
    pub fn new(names: &Names) -> Self {
        Self { slots: vec![Slot::default(); names.count()], ..Self::default() }
    }
}

impl Checker<'_> {
    /// What a declaration is, once it has been checked.
    pub fn entity(&self, id: DeclarationId) -> Option<&Entity> {
        self.entity_in(self.instances.current, id)
    }

    /// What a declaration is for an instance of a template.
    pub fn entity_in(&self, instance: Option<Instantiation>, id: DeclarationId) -> Option<&Entity> {
        self.slot(instance, id)?.entity.as_ref()
    }

    fn slot(&self, instance: Option<Instantiation>, id: DeclarationId) -> Option<&Slot> {
        match self.instances.owner(instance, id) {
            Some(owner) => self.instances[owner].slots.get(&id),
            None => self.entities.slots.get(id.index()),
        }
    }

    fn slot_mut(&mut self, id: DeclarationId) -> &mut Slot {
        match self.instances.owner(self.instances.current, id) {
            Some(owner) => self.instances[owner].slots.entry(id).or_default(),
            None => &mut self.entities.slots[id.index()],
        }
    }

    /// What the name at an occurrence stands for. A declaration that has bound nothing hides nothing.
    pub fn look_up(&self, at: Occurrence) -> Option<&Entity> {
        let own = self.names.meaning(at)?;
        let found =
            std::iter::successors(Some(own), |&id| self.names[id].hidden).find_map(|id| match self
                .names[id]
                .syntax
            {
                Syntax::Field => Some(&Entity::Field),
                Syntax::This => Some(&Entity::This),
                _ => self.entity(id),
            });
        found.or(self.diagnostics.has_errors().then_some(&Entity::Broken))
    }

    /// What `a::b::name` stands for. Only a plain name may be undeclared.
    pub fn look_up_path(&mut self, path: ast::Path, span: Span) -> Checked<Option<Entity>> {
        match self.names.error(path.at) {
            _ if path.scopes.is_empty() => {}
            Some(PathError::Dependent(first)) => {
                return self.dependent_path(path, first, span).map(Some);
            }
            Some(_) if self.is_of_vulkan(path) => return Ok(None),
            _ => self.allow_path(path.name, path.at, span)?,
        }
        if let Some(inherited) = self.found_late(path) {
            return Ok(Some(inherited));
        }
        if self.is_peeking() {
            return Ok(self.names.meaning(path.at).and_then(|id| self.peek_declaration(id)));
        }
        Ok(self
            .look_up(path.at)
            .cloned()
            .or_else(|| self.entities.silenced.contains(&path.name).then_some(Entity::Broken)))
    }

    /// Reports what is wrong with the scopes before a name.
    pub fn allow_path(&mut self, name: Symbol, at: Occurrence, span: Span) -> Checked {
        require!(self, self.policy.has_paths, span, "GLSL has no names with `::`");
        match self.names.error(at) {
            Some(PathError::NoScope(scope)) => {
                fail!(self, scope.span, "`{}` is not a namespace or a struct", &self.unit[scope])
            }
            Some(PathError::NoMember) => {
                fail!(self, span, "there is no `{}` in that scope", self.text(name))
            }
            Some(PathError::Broken) => Err(Reported),
            Some(PathError::Dependent(_)) => fail!(
                self,
                span,
                "a member of a template or an alias can only be defined here by a template"
            ),
            Some(PathError::TooManyUsings) => fail!(
                self,
                span,
                "too many namespaces are in use: the limit is {}",
                crate::limits::MAX_USINGS
            ),
            None => Ok(()),
        }
    }

    /// The declaration before `name` in its scope that has the same name.
    fn earlier_declaration(&self, name: ast::Name) -> Option<DeclarationId> {
        let earlier = |&id: &DeclarationId| self.names[id].earlier;
        let own = self.names.meaning(name.at)?;
        // In DXC's HLSL, as in C++, a variable may hide a struct.
        let is_hidden = |id: DeclarationId| {
            self.policy.has_paths
                && !self.is_fxc()
                && matches!(
                    (self.names[own].syntax, self.names[id].syntax),
                    (Syntax::Variable(..), Syntax::Struct(_))
                )
        };
        std::iter::successors(earlier(&own), earlier)
            .find(|&id| self.entity(id).is_some() && !is_hidden(id))
    }

    /// What the scope that declares `name` has already declared by that name.
    pub fn earlier(&self, name: ast::Name) -> Option<&Entity> {
        self.entity(self.earlier_declaration(name)?)
    }

    /// Lets `name` declare again what its scope has already declared.
    pub fn let_redeclare(&mut self, name: ast::Name) {
        self.earlier_declaration(name).into_iter().for_each(|id| self.slot_mut(id).yields = true);
    }

    /// Whether a variable as a whole may be given another value after its declaration.
    pub fn is_reassigned(&self, name: ast::Name) -> bool {
        self.names.meaning(name.at).is_some_and(|id| self.names[id].is_reassigned)
    }

    pub(super) fn note_use(&mut self, at: Occurrence) {
        let Some(id) = self.names.meaning(at).filter(|_| !self.is_peeking()) else { return };
        let user = Some(self.body.function);
        if std::mem::replace(&mut self.entities.slots[id.index()].last_user, user) != user
            && !self.names[id].is_in_function
        {
            self.needs().globals.push(id);
        }
    }

    /// Whether an expression has named a declaration so far.
    pub fn is_used(&self, id: Option<DeclarationId>) -> bool {
        id.is_some_and(|id| self.entities.slots[id.index()].last_user.is_some())
    }

    /// Whether a declaration is in the innermost scope.
    pub fn is_here(&self, id: DeclarationId) -> bool {
        self.names[id].depth == self.entities.depth
    }

    pub fn is_at_top(&self) -> bool {
        self.entities.depth == 0
    }

    /// GLSL's default precisions, from the outermost scope in.
    pub fn precisions(&mut self) -> &mut Vec<(Type, Word)> {
        &mut self.entities.precisions
    }

    /// Says what a declaration is.
    pub fn bind(&mut self, name: ast::Name, entity: Checked<Entity>) {
        let Some(id) = self.names.meaning(name.at).filter(|_| !self.is_peeking()) else { return };
        if let Some(earlier) = self
            .earlier_declaration(name)
            .filter(|id| !self.slot(self.instances.current, *id).is_some_and(|slot| slot.yields))
        {
            let error =
                Diagnostic::error(name.span, format!("`{}` is already declared", &self.unit[name]));
            self.report(error.note(self.names[earlier].name.span, "the first declaration is here"));
        } else if entity.is_ok()
            && self.dialect.allow_name(self, name).is_ok()
            && self.is_at_top()
            && self.file.is_block_name(name.symbol)
        {
            self.error(name.span, format!("`{}` is already the name of a block", &self.unit[name]));
        }
        self.slot_mut(id).yields = entity.is_err();
        self.rebind(id, entity.unwrap_or(Entity::Broken));
    }

    /// Replaces what a declaration is.
    pub fn rebind(&mut self, id: DeclarationId, entity: Entity) {
        self.slot_mut(id).entity = Some(entity);
    }

    /// Reports no more errors for an undeclared name in this scope.
    pub fn silence(&mut self, name: Symbol) {
        if !self.is_peeking() && !self.instances.is_trying {
            self.entities.silenced.push(name);
        }
    }

    /// Runs `check` in a new scope.
    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (silenced, precisions) = (self.entities.silenced.len(), self.entities.precisions.len());
        self.entities.depth += 1;
        let outcome = check(self);
        self.entities.depth -= 1;
        self.entities.silenced.truncate(silenced);
        self.entities.precisions.truncate(precisions);
        outcome
    }
}
