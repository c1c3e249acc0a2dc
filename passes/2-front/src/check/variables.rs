//! The variables and constants that belong to the shader itself.

use crate::glsl::Initializer;
use crate::internal::*;

impl Checker<'_> {
    pub(super) fn locals(&mut self, variables: &ast::Variables) {
        let is_hlsl = self.is_hlsl();
        self.each_declarator(variables, |this, declared, initializer| {
            this.allow(&declared.qualifiers, "a local variable", |tag| {
                tag == Word::Const.into()
                    || (is_hlsl && matches!(tag, Tag::Word(Word::Static | Word::Volatile)))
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
        let &Field { name: ast::Name { symbol, span }, ty, ref qualifiers } = declared;
        let (name, facts) = (self.text(symbol), self.types.facts(ty));
        let (is_constant, is_static) = (qualifiers.has(Word::Const), qualifiers.has(Word::Static));
        require!(
            self,
            self.is_hlsl() || !facts.has_objects,
            span,
            "a `{}` must be a uniform or a parameter",
            self.show(ty)
        );
        if self.is_passed_by_place(ty) {
            return self.alias(declared, initializer);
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
                return Ok(Entity::Term(constant));
            }
            is_specialized = !is_spoilt && self.is_specialized(block);
            if let (true, Held::Value(value)) = (is_specialized, first.held)
                && let Some(spec) = Spec::of(self.b.program(), value)
            {
                return Ok(Entity::Specialized(first.ty, Arc::new(spec)));
            }
            require!(
                self,
                is_specialized
                    || self.is_hlsl()
                    || (!is_global && self.has(Feature::ComputedConstants)),
                first.span,
                "the initialiser of `{name}` must be a constant"
            );
        }
        if is_global && constant.is_none() && !is_specialized {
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

    /// The variable that an earlier declaration of the same thing made, or else a new one.
    fn own_variable(
        &mut self,
        mut declared: Field,
        storage: Storage,
        is_lasting: bool,
        initial: Initializer,
    ) -> Checked<(Term, Var)> {
        self.settle_length(self.scope_owner(), &mut declared)?;
        let (&Field { name, ty, .. }, is_set) = (&declared, initial != Initializer::None);
        let text = self.text(name.symbol);
        require!(
            self,
            !self.types.facts(ty).has_unsized,
            name.span,
            "`{text}` needs a length or an initialiser"
        );
        let rights = Rights::from(storage).under(&declared.qualifiers);
        let make = |this: &mut Self| {
            let lowered = this.lower(ty);
            let variable = match (is_lasting, is_set) {
                (true, _) => this.b.declare(text, Private { ty: lowered }),
                (false, true) => this.b.declare(text, Local { ty: lowered }),
                (false, false) => this.b.local(text, lowered),
            };
            Ok(Term::place(ty, variable, rights, name.span))
        };
        let term = match self.is_at_top() && !self.is_hlsl() && storage == Storage::Private {
            true => self.global_of_stage(&declared, None, initial, make)?,
            false => self.redeclared_array(&declared)?.map_or_else(|| make(self), Ok)?,
        };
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

    /// Another name for a buffer, or for an array of resources with no length.
    fn alias(&mut self, declared: &Field, initializer: Option<ExprId>) -> Checked<Entity> {
        match initializer.map(|initializer| self.expression(initializer)).transpose()? {
            Some(term @ Term { held: Held::Place(place, _), .. })
                if term.ty == declared.ty && place.as_var().is_some() =>
            {
                Ok(Entity::Term(term))
            }
            _ => fail!(
                self,
                declared.name.span,
                "a variable of type `{}` is only supported as another name for a global",
                self.show(declared.ty)
            ),
        }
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
        require!(
            self,
            initializer.is_none(),
            name.span,
            "a shared variable cannot have an initialiser"
        );
        require!(
            self,
            !facts.has_objects && !facts.has_unsized,
            name.span,
            "a shared variable cannot be a `{}`",
            self.show(ty)
        );
        let lowered = self.lower(ty);
        let variable = self.b.declare(&self.unit[name], Shared { ty: lowered });
        Ok(Term::place(ty, variable, Storage::Shared, name.span))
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
        require!(
            self,
            self.requests.constant_ids.insert(id),
            name.span,
            "the constant id {id} is already taken"
        );
        let constant = Spec::Constant(id, self.unit[name].into(), default);
        self.b.header().constants.push(constant.clone());
        Ok(Entity::Specialized(ty, Arc::new(constant)))
    }
}
