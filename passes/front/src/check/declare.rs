//! Types as they are written, and the variables that belong to the shader itself.

use crate::internal::*;

impl<'u> Checker<'u> {
    /// A type with its qualifiers, among them those of any `typedef`.
    pub fn qualified_type(
        &mut self,
        written: &ast::QualifiedType,
        attributes: &[ast::Attribute],
    ) -> Checked<(Type, Qualifiers)> {
        let (own, ty) =
            (self.qualifiers(&written.qualifiers, attributes), self.written_type(&written.ty));
        let (own, (ty, inherited)) = (own?, ty?);
        let takes_precision = match self.types.innermost(ty) {
            Type::Number(number) => number.scalar != Bool,
            other => other.is_object(),
        };
        if let Some(entry) = own.0.iter().find(|entry| entry.tag.is_precision() && !takes_precision)
        {
            return fail!(self, entry.span, "`{}` has no precision", self.show(ty));
        }
        Ok((ty, if inherited.0.is_empty() { own } else { own.inside(&inherited, |_| true) }))
    }

    /// The type in a cast or a constructor.
    pub fn type_operand(&mut self, id: ast::TypeId) -> Checked<Type> {
        Ok(self.qualified_type(&self.unit[id], &[])?.0)
    }

    fn written_type(&mut self, written: &ast::Type) -> Checked<(Type, Qualifiers)> {
        let span = written.span;
        let (ty, qualifiers) = match &written.kind {
            ast::TypeKind::Struct(definition) => {
                (self.define_struct(definition, span)?, Qualifiers::default())
            }
            ast::TypeKind::Named(path, arguments) => {
                let symbol = self.plain_name(*path, span)?;
                let name = self.text(symbol);
                match self.look_up(symbol).cloned() {
                    Some(Entity::Type(ty, qualifiers)) if arguments.is_empty() => (ty, qualifiers),
                    Some(Entity::Type(..)) => {
                        return fail!(self, span, "`{name}` takes no arguments");
                    }
                    Some(Entity::Broken) => return Err(Reported),
                    found => match self.built_in_type(name, arguments, span) {
                        Some(ty) => (ty?, Qualifiers::default()),
                        None if found.is_some() => {
                            return fail!(self, span, "`{name}` is not a type");
                        }
                        None => return self.undeclared(symbol, span),
                    },
                }
            }
        };
        Ok((self.with_arrays(ty, &written.arrays)?, qualifiers))
    }

    /// The type that the language calls `name`, if it has one.
    pub fn built_in_type(
        &mut self,
        name: &str,
        arguments: &[ast::TypeArgument],
        span: Span,
    ) -> Option<Checked<Type>> {
        if self.is_hlsl() {
            self.hlsl_type(name, arguments, span)
        } else {
            self.glsl_type(name, span)
        }
    }

    /// Arrays of `ty`. A size that is left out is [`Length::Runtime`].
    pub fn with_arrays(&mut self, ty: Type, sizes: &[ast::ArraySize]) -> Checked<Type> {
        sizes.iter().rev().try_fold(ty, |element, size| {
            let length = size
                .size
                .map_or(Ok(Length::Runtime), |size| self.length(size, "the length of an array"))?;
            require!(
                self,
                !self.is_passed_by_place(element) || element.is_object(),
                size.span,
                "arrays of arrays of resources are not supported"
            );
            self.array_of(element, length, size.span)
        })
    }

    fn define_struct(&mut self, definition: &ast::Struct, span: Span) -> Checked<Type> {
        let ty = self.struct_type(definition, span);
        if let Some(name) = definition.name {
            self.bind(name, ty.map(|ty| Entity::Type(ty, Qualifiers::default())));
        }
        ty
    }

    fn struct_type(&mut self, definition: &ast::Struct, span: Span) -> Checked<Type> {
        require!(self, !definition.interface, span, "interfaces are not supported");
        require!(self, definition.bases.is_empty(), span, "inheritance is not supported");
        let is_hlsl = self.is_hlsl();
        let fields = self.scoped(|this| this.fields(&definition.members))?;
        require!(self, is_hlsl || !fields.is_empty(), span, "a struct needs a member");
        self.all(&fields, |this, Field { name, ty, qualifiers }| {
            require!(
                this,
                !this.types.facts(*ty).has_unsized,
                name.span,
                "a member of a struct needs a length"
            );
            require!(
                this,
                !this.is_passed_by_place(*ty),
                name.span,
                "a `{}` in a struct is not supported",
                this.show(*ty)
            );
            require!(
                this,
                !qualifiers.has(Word::Static),
                name.span,
                "static members are not supported"
            );
            this.allow(qualifiers, "a member of a struct", |tag| {
                is_hlsl
                    && (tag.is_interpolation()
                        || matches!(
                            tag,
                            Tag::Semantic(_)
                                | Tag::Location
                                | Tag::Index
                                | Tag::Offset
                                | Tag::BuiltIn(_)
                        ))
            })
        })?;
        self.struct_of(
            definition.name.map_or("anonymous", |name| self.text(name.symbol)),
            fields,
            span,
        )
    }

    /// The members of a struct or a block.
    pub fn fields(&mut self, members: &[ast::Item]) -> Checked<Vec<Field>> {
        let groups = self.all(members, |this, member| match member {
            ast::Item::Variables(variables) => {
                let defines = matches!(variables.ty.ty.kind, ast::TypeKind::Struct(_));
                require!(
                    this,
                    this.is_hlsl() || !defines,
                    variables.ty.ty.span,
                    "a struct cannot be defined inside a struct or a block"
                );
                let (ty, qualifiers) = this.qualified_type(&variables.ty, &variables.attributes)?;
                require!(
                    this,
                    defines || !variables.declarators.is_empty(),
                    member.span(),
                    "a member needs a name"
                );
                this.all(&variables.declarators, |this, declarator| {
                    require!(
                        this,
                        declarator.initializer.is_none(),
                        declarator.name.span,
                        "a member cannot have an initialiser"
                    );
                    this.declared(ty, &qualifiers, declarator)
                        .map(|field| this.with_majority(field))
                })
            }
            ast::Item::Directive(directive) => {
                this.directive(directive);
                Ok(Vec::new())
            }
            ast::Item::Broken(..) => Err(Reported),
            ast::Item::Function(_) if this.is_hlsl() => {
                fail!(this, member.span(), "methods are not supported")
            }
            _ => fail!(this, member.span(), "only variables can be members"),
        })?;
        Ok(groups.concat())
    }

    /// What one declarator declares.
    pub fn declared(
        &mut self,
        ty: Type,
        qualifiers: &Qualifiers,
        declarator: &ast::Declarator,
    ) -> Checked<Field> {
        let name = declarator.name;
        require!(self, ty != Type::Void, name.span, "`{}` cannot be `void`", &self.unit[name]);
        let qualifiers = self.after_colons(qualifiers.clone(), &declarator.bindings)?;
        Ok(Field { name, ty: self.with_arrays(ty, &declarator.arrays)?, qualifiers })
    }

    /// Binds each name of a declaration to what `declare` makes of it and its initialiser, if anything.
    pub fn each_declarator(
        &mut self,
        variables: &ast::Variables,
        mut declare: impl FnMut(&mut Self, Field, Option<ExprId>) -> Checked<Option<Entity>>,
    ) {
        let shared = self.qualified_type(&variables.ty, &variables.attributes);
        for declarator in &variables.declarators {
            let entity =
                shared.as_ref().map_err(|&reported| reported).and_then(|(ty, qualifiers)| {
                    let declared = self.declared(*ty, qualifiers, declarator)?;
                    self.b.span = declarator.name.span;
                    declare(self, declared, declarator.initializer)
                });
            if let Some(entity) = entity.transpose() {
                self.bind(declarator.name, entity);
            }
        }
    }

    pub fn typedef(&mut self, names: &ast::Variables) {
        self.each_declarator(names, |this, Field { name, ty, qualifiers }, initializer| {
            require!(this, initializer.is_none(), name.span, "a type cannot have an initialiser");
            require!(
                this,
                !this.types.facts(ty).has_unsized,
                name.span,
                "the array needs a length"
            );
            this.allow(&qualifiers, "a type", |tag| tag == Word::Const.into())?;
            Ok(Some(Entity::Type(ty, qualifiers)))
        });
    }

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
        let rights = Rights::from(if is_constant { Storage::Constant } else { Storage::Private })
            .under(qualifiers);
        let Some(initializer) = initializer else {
            require!(
                self,
                !is_constant || is_static,
                span,
                "the constant `{name}` needs an initialiser"
            );
            require!(self, !facts.has_unsized, span, "`{name}` needs a length or an initialiser");
            require!(
                self,
                !is_static || facts.is_flat() || ty.is_object(),
                span,
                "a static `{}` with no initialiser is not supported",
                self.show(ty)
            );
            let lowered = self.lower(ty);
            let variable = if is_global || is_static {
                self.b.declare(name, Private { ty: lowered })
            } else {
                self.b.local(name, lowered)
            };
            if is_static && facts.is_flat() {
                self.preset(variable, None);
            }
            return Ok(Entity::Term(Term::place(ty, variable, rights, span)));
        };
        if !(is_constant || is_global || is_static) {
            let first = self.initializer(ty, initializer)?;
            let value = self.read(first)?;
            self.b.span = span;
            return Ok(Entity::Term(Term::place(
                first.ty,
                self.b.local_with(name, value),
                rights,
                span,
            )));
        }

        let (block, first) = self.block(|this| this.initializer(ty, initializer));
        let (first, mut is_specialized) = (first?, false);
        let constant = self.fold(block, first);
        if is_constant {
            if let Some(constant) = constant {
                return Ok(Entity::Term(constant));
            }
            is_specialized = self.is_specialized(block);
            if let (true, Held::Value(value)) = (is_specialized, first.held)
                && let Some(spec) = Spec::of(&*self.b, value)
            {
                return Ok(Entity::Specialized(first.ty, Arc::new(spec)));
            }
            require!(
                self,
                is_specialized || !is_global || self.is_hlsl(),
                first.span,
                "the initialiser of `{name}` must be a constant"
            );
        }
        self.b.span = span;
        let ty = self.lower(first.ty);
        let variable = if is_global || is_static {
            self.b.declare(name, Private { ty })
        } else {
            self.b.declare(name, Local { ty })
        };
        if is_specialized {
            self.constants.specialized.insert(variable);
        }
        if constant.is_some() {
            self.preset(variable, constant);
        } else {
            self.initialize(variable, block, first, is_static && !is_global)?;
        }
        Ok(Entity::Term(Term::place(first.ty, variable, rights, span)))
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

    /// Another name for a buffer or an array of resources.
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
        Ok(Entity::Term(Term::place(ty, variable, Storage::Shared, name.span)))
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
        Ok(Entity::Specialized(ty, Arc::new(Spec::Constant(id, self.unit[name].into(), default))))
    }
}
