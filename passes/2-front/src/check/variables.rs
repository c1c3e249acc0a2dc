//! The variables and constants that belong to the shader itself.

use crate::internal::*;

/// How a variable starts.
#[derive(Clone, PartialEq, Eq)]
pub enum Initializer {
    None,
    Constant(Rc<[u64]>),
    Computed,
}

impl Checker<'_> {
    pub(super) fn locals(&mut self, variables: &ast::Variables) {
        let dialect = self.dialect;
        self.each_declarator(variables, |this, declared, initializer| {
            this.allow(&declared.qualifiers, "a local variable", |tag| {
                tag == Word::Const.into() || dialect.allows(Declared::Local, tag)
            })?;
            this.variable(&declared, initializer, false).map(Some)
        });
    }

    /// A variable or constant of one invocation.
    pub fn variable(
        &mut self,
        declared: &Field,
        initializer: Option<ExprId>,
        is_global: bool,
    ) -> Checked<Entity> {
        let &Field { name: ast::Name { symbol, span, .. }, ty, ref qualifiers } = declared;
        let (name, facts) = (self.text(symbol), self.types.facts(ty));
        if matches!(self.types.innermost(ty), Type::RayQuery(_) | Type::Foreign(_)) {
            return self.opaque_variable(declared, initializer).map(Entity::Term);
        }
        let (is_constant, is_static) = (qualifiers.has(Word::Const), qualifiers.has(Word::Static));
        require!(
            self,
            (self.policy.has_resource_variables || !facts.has_objects)
                && !self.is_passed_by_place(ty),
            span,
            "a `{}` must be a uniform or a parameter",
            self.show(ty)
        );
        if (self.is_handle(ty)
            || (qualifiers.has(Tag::Uniforms(false)) && !is_global && !is_static))
            && !self.is_reassigned(declared.name)
            && let Some(initializer) = initializer
            && let Some(resource) = self.alias(declared, initializer, is_global || is_static)?
        {
            return Ok(Entity::Term(resource));
        }
        let storage = if is_constant { Storage::Constant } else { Storage::Private };
        let is_lasting = is_global || is_static;
        let Some(initializer) = initializer else {
            require!(
                self,
                !is_constant || is_static,
                span,
                "the constant `{name}` needs an initialiser"
            );

            require!(
                self,
                !is_static || facts.is_flat() || !facts.has_numbers,
                span,
                "a static `{}` has both numbers and resources, so it needs an initialiser",
                self.show(ty)
            );
            let (term, variable) =
                self.own_variable(declared.clone(), storage, is_lasting, Initializer::None)?;
            if is_static {
                self.note_first_value(variable, None);
            }
            if is_static && facts.is_flat() {
                self.preset(variable, None);
            }
            return Ok(Entity::Term(term));
        };
        if !(is_constant || is_global || is_static) {
            let first = self.initializer(ty, initializer)?;
            let value = self.read(first)?;
            self.b.span = span;
            let declared = Field { ty: first.ty, ..declared.clone() };
            let (term, variable) =
                self.own_variable(declared, storage, false, Initializer::Computed)?;
            self.note_first_value(variable, Some(value));
            self.b.store(variable, value);
            return Ok(Entity::Term(term));
        }

        let spoilers = self.constants.spoilers;
        let (block, first) = self.block(|this| this.initializer(ty, initializer));
        let (first, mut is_specialized) = (first?, false);
        let is_spoilt = spoilers != self.constants.spoilers;
        let constant = if is_spoilt { None } else { self.fold(block, first) };
        if is_constant {
            if let Some(constant) = constant {
                if let (Held::Constant(start), false) = (constant.held, qualifiers.is_relaxed()) {
                    self.glsl
                        .precisions
                        .note_precise(start, self.types.facts(constant.ty).components);
                }
                return Ok(Entity::Term(constant));
            }
            is_specialized = !is_spoilt && self.is_specialized(block);
            if let (true, Held::Value(value)) = (is_specialized, first.held)
                && let Some(specs) = Spec::components(self.b.program(), value)
            {
                return Ok(Entity::Specialized(
                    first.ty,
                    specs.into_iter().map(Arc::new).collect(),
                ));
            }
            require!(
                self,
                is_specialized
                    || self.policy.has_computed_constants
                    || (!is_global && self.has(Feature::ComputedConstants)),
                first.span,
                "the initialiser of `{name}` must be a constant"
            );
        }
        if is_global && constant.is_none() && !is_specialized {
            require!(
                self,
                self.instances.current.is_none(),
                first.span,
                "a static member of a template needs a constant initialiser"
            );
            self.need(Feature::ComputedGlobals, first.span)?;
        }
        self.b.span = span;
        let cells = constant.and_then(|constant| self.cells(constant));
        let initial =
            cells.map_or(Initializer::Computed, |cells| Initializer::Constant(cells.into()));
        let (term, variable) = self.own_variable(
            Field { ty: first.ty, ..declared.clone() },
            storage,
            is_lasting,
            initial,
        )?;
        if is_specialized {
            self.constants.specialized.insert(variable);
        }
        if constant.is_some() {
            self.preset(variable, constant);
            let value = constant
                .filter(|_| first.ty.number().is_some())
                .map(|constant| self.block(|this| this.read(constant)).1)
                .transpose()?;
            value.into_iter().for_each(|value| self.note_first_value(variable, Some(value)));
        } else {
            self.initialize(variable, block, first, is_static && !is_global)?;
        }
        Ok(Entity::Term(term))
    }

    /// A ray query, or a variable of a foreign type. No function calls itself, so one global serves every call.
    fn opaque_variable(&mut self, declared: &Field, initializer: Option<ExprId>) -> Checked<Term> {
        let &Field { name, ty, .. } = declared;
        require!(
            self,
            !self.types.facts(ty).has_unsized,
            name.span,
            "`{}` needs a length",
            &self.unit[name]
        );
        let lowered = self.lower_resource(ty);
        let term = Term::place(
            ty,
            self.b.declare(&self.unit[name], Opaque { ty: lowered }),
            Storage::Private,
            name.span,
        );
        if let Some(initializer) = initializer {
            self.rvalue(initializer).and_then(|first| self.assign(term, first))?;
        }
        Ok(term)
    }

    /// The variable that an earlier declaration of the same thing made, or else a new one.
    fn own_variable(
        &mut self,
        mut declared: Field,
        storage: Storage,
        is_lasting: bool,
        initial: Initializer,
    ) -> Checked<(Term, Var)> {
        self.dialect.settle_length(self, &mut declared)?;
        let (&Field { name, ty, .. }, is_set) = (&declared, initial != Initializer::None);
        let text = self.text(name.symbol);
        require!(
            self,
            !self.types.facts(ty).has_unsized || self.is_handle(ty),
            name.span,
            "`{text}` needs a length or an initialiser"
        );
        let rights = Rights::from(storage).under(&declared.qualifiers);
        let make = |this: &mut Checker| {
            let lowered = this.lower(ty);
            let variable = match (is_lasting, is_set) {
                (true, _) => this.b.declare(text, Private { ty: lowered }),
                (false, true) => this.b.declare(text, Local { ty: lowered }),
                (false, false) => this.b.local(text, lowered),
            };
            Ok(Term::place(ty, variable, rights, name.span))
        };
        let term = self.dialect.merge_variable(
            self,
            &declared,
            (storage == Storage::Private).then_some(initial),
            &make,
        )?;
        let Held::Place(place, _) = term.held else { return Err(Reported) };
        Ok((Term::place(ty, place, rights, name.span), place.as_var().ok_or(Reported)?))
    }

    /// Stores what `block` computes: here, and with `once` only the first time that control gets here.
    fn initialize(&mut self, variable: Var, block: Block, first: Term, once: bool) -> Checked {
        let (stores, value) = self.block(|this| {
            this.b.unnest(block);
            this.read(first).map(|value| this.b.store(variable, value))
        });
        if !once {
            self.b.unnest(stores);
            return value;
        }
        let ty = self.lower(Bool);
        let flag = self.b.declare("initialised", Private { ty });
        self.preset(flag, None);
        let (done, yes) = (self.b.load(flag), self.b.constant(true));
        self.b.store(flag, yes);
        self.b.unless(done, stores);
        value
    }

    /// The resource that a variable is another name for. One that `lasts` can only be that for a global.
    fn alias(
        &mut self,
        declared: &Field,
        initializer: ExprId,
        lasts: bool,
    ) -> Checked<Option<Term>> {
        if lasts && !matches!(self.unit[initializer].kind, ExprKind::Name(_)) {
            return Ok(None);
        }
        let term =
            self.expression(initializer).and_then(|term| self.out_of_heap(term, declared.ty))?;
        self.allow_conversion(term.ty, declared.ty, term.span)?;
        let term = match declared.qualifiers.has(Word::GloballyCoherent) && !lasts {
            true => self
                .handle(term)
                .map(|handle| self.behind(handle, declared.ty, &declared.qualifiers, term.span))?,
            false => self.resource(term),
        };
        Ok(matches!(term.held, Held::Place(place, _) if !lasts || place.as_var().is_some())
            .then_some(term))
    }

    /// `int S::count = 0;`, which gives a static member its first value.
    pub(super) fn define_member(
        &mut self,
        declared: &Field,
        initializer: Option<ExprId>,
    ) -> Checked {
        let ast::Name { symbol, span, at } = declared.name;
        self.allow_path(symbol, at, span)?;
        require!(
            self,
            self.body.function.is_none(),
            span,
            "a member cannot be defined inside a function"
        );
        let (Some(id), Some(&Entity::Term(Term { ty, held: Held::Place(place, rights), .. }))) =
            (self.names.meaning(at), self.look_up(at))
        else {
            return fail!(
                self,
                span,
                "`{}` is no static member that needs a definition",
                self.text(symbol)
            );
        };
        let is_open = matches!(self.names[id].syntax, Syntax::Variable(variables, first) if variables.ty.has(Word::Static) && first.initializer.is_none());
        require!(
            self,
            is_open && self.constants.defined.insert(id),
            span,
            "`{}` is already defined",
            self.text(symbol)
        );
        require!(
            self,
            ty == declared.ty,
            span,
            "`{}` is declared as a `{}`",
            self.text(symbol),
            self.show(ty)
        );
        let Some(initializer) = initializer else { return Ok(()) };
        let first = self.folded(|this| this.initializer(ty, initializer))?;
        let value = self.read(first)?;
        self.note_write(place);
        self.b.store(place, value);
        if rights.storage == Storage::Constant && self.cells(first).is_some() {
            self.rebind(id, Entity::Term(first));
        }
        Ok(())
    }

    /// A variable of the workgroup.
    pub fn shared_variable(
        &mut self,
        declared: &Field,
        initializer: Option<ExprId>,
    ) -> Checked<Entity> {
        self.shared_term(declared, initializer).map(Entity::Term)
    }

    pub fn shared_term(&mut self, declared: &Field, initializer: Option<ExprId>) -> Checked<Term> {
        let (&Field { name, ty, .. }, facts) = (declared, self.types.facts(declared.ty));
        let is_zeroed = initializer.is_some_and(
            |first| matches!(self.unit[first].kind, ExprKind::List(list) if list.is_empty()),
        );
        require!(
            self,
            is_zeroed || initializer.is_none(),
            name.span,
            "a shared variable cannot have an initialiser"
        );
        if is_zeroed {
            self.need(Feature::NullInitializers, name.span)?;
        }
        require!(
            self,
            !facts.has_objects && !facts.has_unsized && !facts.has_cooperative,
            name.span,
            "a shared variable cannot be a `{}`",
            self.show(ty)
        );
        let lowered = self.lower(ty);
        let variable = match is_zeroed {
            true => self.b.declare(&self.unit[name], ZeroedShared { ty: lowered }),
            false => self.b.declare(&self.unit[name], Shared { ty: lowered }),
        };
        Ok(Term::place(
            ty,
            variable,
            Rights::from(Storage::Shared).under(&declared.qualifiers),
            name.span,
        ))
    }

    /// A constant that the application may replace.
    pub fn specialization_constant(
        &mut self,
        id: u32,
        declared: &Field,
        initializer: Option<ExprId>,
    ) -> Checked<Entity> {
        let &Field { name, ty, .. } = declared;
        require!(
            self,
            ty.scalar().is_some(),
            name.span,
            "a specialisation constant must be a scalar, not `{}`",
            self.show(ty)
        );
        let default = initializer
            .map(|initializer| self.folded(|this| this.initializer(ty, initializer)))
            .transpose()?;
        let Some(default) = default.and_then(|default| self.literal(default)) else {
            return fail!(
                self,
                name.span,
                "a specialisation constant needs a constant initialiser"
            );
        };
        if let Some(first) = self.requests.constant_ids.get(&id).cloned() {
            // DXC takes one id twice. Constants that also have one default can never differ.
            let is_same = matches!(*first, Spec::Constant(_, _, own) if own == default);
            require!(
                self,
                is_same && self.follows_dxc(),
                name.span,
                "the constant id {id} is already taken"
            );
            return Ok(Entity::Specialized(ty, [first].into()));
        }
        let constant = Spec::Constant(id, self.unit[name].into(), default);
        self.b.header().constants.push(constant.clone());
        let constant = Arc::new(constant);
        self.requests.constant_ids.insert(id, constant.clone());
        Ok(Entity::Specialized(ty, [constant].into()))
    }
}
