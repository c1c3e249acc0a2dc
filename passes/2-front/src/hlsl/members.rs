//! Namespaces, and what structs have besides fields: bases, methods and static members.

use crate::internal::*;

impl<'u> Checker<'u> {
    /// The static member, the method or the type called `name` in a struct or one of its bases, or an enumerator.
    pub(super) fn member_of(&self, ty: Type, name: Symbol) -> Option<&Entity> {
        self.lineage(ty).find_map(|ty| {
            let &(space, instance) = self.hlsl.spaces.get(&ty)?;
            self.entity_in(instance, self.names.own_member(space, name)?)
        })
    }

    fn member_or_field(&self, ty: Type, name: Symbol) -> Option<Entity> {
        let field = || self.types.fields(ty)?.position(name).map(|_| Entity::Field);
        self.member_of(ty, name).cloned().or_else(field)
    }

    /// What a path stands for, whose scope at `first` is a template or an alias.
    pub fn dependent_path(&mut self, path: ast::Path, first: usize, span: Span) -> Checked<Entity> {
        let scopes = &self.unit[path.scopes][first..];
        let mut entity = self
            .found_in_base(scopes[0].symbol, scopes[0].at)
            .or_else(|| self.look_up(scopes[0].at).cloned());
        for (scope, name) in
            scopes.iter().zip(scopes[1..].iter().map(|next| next.symbol).chain([path.name]))
        {
            let ty =
                match self.instantiated(entity, self.unit.arguments_at(scope.at), scope.span)? {
                    Some(Entity::Type(ty, _)) => ty,
                    Some(Entity::Broken) => return Err(Reported),
                    _ => {
                        return fail!(
                            self,
                            scope.span,
                            "`{}` is not a namespace or a struct",
                            &self.unit[*scope]
                        );
                    }
                };
            entity = self.member_or_field(ty, name);
            require!(
                self,
                entity.is_some(),
                span,
                "`{}` has no member `{}`",
                self.show(ty),
                self.text(name)
            );
        }
        entity.ok_or(Reported)
    }

    /// A name that comes from a base which is an instance, so that only the base's type can say what it is.
    fn found_in_base(&self, name: Symbol, at: ast::Occurrence) -> Option<Entity> {
        let is_foreign = |id| {
            self.names[id].is_in_template
                && self.instances.owner(self.instances.current, id).is_none()
        };
        self.hlsl
            .within
            .filter(|_| self.names.meaning(at).is_none_or(is_foreign))
            .and_then(|within| self.member_or_field(within, name))
    }

    /// What a plain name stands for, if that is not known where it is written. A template can call a later function.
    #[inline]
    pub fn found_late(&self, path: ast::Path) -> Option<Entity> {
        let later = || {
            let id = self
                .instances
                .current
                .filter(|_| self.names.meaning(path.at).is_none())
                .and_then(|_| self.names.global(path.name))?;
            self.entity(id).filter(|entity| matches!(entity, Entity::Functions(_))).cloned()
        };
        path.scopes.is_empty().then(|| self.found_in_base(path.name, path.at).or_else(later))?
    }

    /// `using a::b;` or `using namespace a::b;`
    pub(super) fn using(&mut self, path: ast::Path, is_namespace: bool, span: Span) -> Checked {
        self.for_fxc(false, span, "`using` needs HLSL 2021")?;
        self.allow_path(path.name, path.at, span)?;
        match self.look_up(path.at) {
            None => self.undeclared(path.name, span),
            Some(Entity::Broken) => Err(Reported),
            Some(found) if matches!(found, Entity::Namespace) == is_namespace => Ok(()),
            Some(_) => {
                fail!(self, span, "`using namespace` is for namespaces, and `using` for all else")
            }
        }
    }

    /// `static_assert(condition, "message");`
    pub(super) fn assertion(&mut self, arguments: &[ExprId], span: Span) -> Checked {
        let message = match *arguments {
            [_] => "the assertion fails",
            [_, text] if let ExprKind::String(text) = self.unit[text].kind => self.text(text),
            _ => return fail!(self, span, "an assertion takes a condition and a string"),
        };
        let holds = self.constant_integer(arguments[0], "an assertion")?;
        require!(self, holds.bits() != 0, span, "{message}");
        Ok(())
    }

    pub(super) fn namespace(&mut self, name: ast::Name, items: &'u [ast::Item]) {
        self.bind(name, Ok(Entity::Namespace));
        self.scoped(|this| items.iter().for_each(|item| this.hlsl_item(item, None)));
    }

    /// A struct, and then its bases.
    pub(super) fn lineage(&self, ty: Type) -> impl Iterator<Item = Type> {
        std::iter::successors(Some(ty), |ty| self.hlsl.bases.get(ty).copied())
    }

    pub fn derives(&self, ty: Type, base: Type) -> bool {
        self.lineage(ty).any(|one| one == base)
    }

    /// A struct, whose fields follow those of its base.
    pub(super) fn hlsl_struct(
        &mut self,
        definition: &ast::Struct,
        name: Option<&str>,
        span: Span,
    ) -> Checked<Type> {
        let mut bases =
            self.all(&definition.bases, |this, base| Ok((this.written_type(base)?.0, base.span)))?;
        // Nothing is called through an interface, so it adds nothing to a struct.
        bases.retain(|(base, _)| !self.hlsl.interfaces.contains(base));
        if let Some(&(_, second)) = bases.get(1) {
            return fail!(self, second, "a struct has at most one base that is not an interface");
        }
        let base = bases.pop();
        let mut fields = Vec::new();
        if let Some((base, span)) = base {
            let Some(of) = self.types.fields(base) else {
                return fail!(self, span, "a base must be a struct, not `{}`", self.show(base));
            };
            require!(
                self,
                self.lineage(base).count() < 64,
                span,
                "too many bases: the limit is 64"
            );
            fields.clone_from(&of.fields);
            fields.iter_mut().for_each(|field| field.qualifiers.set(Tag::Hidable, 0, span, None));
            if let Some(last) = fields.last_mut().filter(|_| !self.is_fxc()) {
                last.qualifiers.set(Tag::EndsBase, 0, span, None);
            }
        }
        let (outer, plain) = (
            std::mem::replace(&mut self.hlsl.within, base.map(|(base, _)| base)),
            definition.name.filter(|own| name == Some(&self.unit[*own])),
        );
        self.hlsl.pointers.incomplete.extend(plain.map(|name| name.symbol));
        let own = self.scoped(|this| this.fields(&definition.members));
        self.hlsl.within = outer;
        fields.extend(self.pack_bit_fields(own?)?);
        if let (true, Some(field)) = (definition.interface, fields.first()) {
            return fail!(self, field.name.span, "an interface has only methods");
        }
        let ty = self.struct_from(name, fields, span)?;
        self.hlsl.interfaces.extend(definition.interface.then_some(ty));
        self.hlsl.bases.extend(base.map(|(base, _)| (ty, base)));
        self.hlsl.spaces.extend(
            self.names.space_of(definition).map(|(space, _)| (ty, (space, self.instances.current))),
        );
        plain.into_iter().for_each(|name| self.complete(name.symbol, ty));
        Ok(ty)
    }

    /// Checks a member of a struct that is no field. Methods are left until the struct is complete.
    pub(super) fn other_member(&mut self, member: &ast::Item) -> Checked {
        match member {
            ast::Item::Variables(statics) => self
                .each_declarator(statics, |c, declared, initializer| {
                    c.hlsl_variable(declared, initializer, None)
                }),
            ast::Item::Typedef(names) => self.typedef(names),
            _ if member.function().is_some() => self.for_fxc(
                self.body.function.is_none(),
                member.span(),
                "methods of a struct inside a function are not supported",
            )?,
            ast::Item::Template(template) => self
                .names
                .lasting(template)
                .map_or(Err(Reported), |template| self.declare_template(template))?,
            &ast::Item::Assertion(arguments, span) => {
                self.assertion(&self.unit[arguments], span)?
            }
            _ => return fail!(self, member.span(), "this cannot be a member of a struct"),
        }
        Ok(())
    }

    /// Declares the methods of a struct that has just been defined.
    pub(super) fn declare_methods(&mut self, definition: &ast::Struct, ty: Type) {
        let Some((_, definition)) = self.names.space_of(definition) else { return };
        for (name, inner) in crate::resolve::nested(definition) {
            if let Some(&Entity::Type(ty, _)) = self.look_up(name.at) {
                self.declare_methods(inner, ty);
            }
        }
        let (outer, span) = (self.hlsl.within.replace(ty), self.b.span);
        self.scoped(|this| {
            for member in &definition.members {
                match member {
                    ast::Item::Function(method)
                        if let Ok(index) = this.declare_method(method, Some(ty)) =>
                    {
                        if this.unit[method.name].starts_with("operator ") {
                            this.hlsl.conversions.entry(ty).or_default().push(index);
                        }
                        this.postpone_body(index);
                    }
                    // After an error the other members are still declared.
                    ast::Item::Template(template) if member.function().is_some() => {
                        _ = this.declare_template(template)
                    }
                    _ => {}
                }
            }
        });
        (self.hlsl.within, self.b.span) = (outer, span);
    }

    /// The `S` of `float S::f()`, unless that is a namespace.
    pub(super) fn struct_before(&self, syntax: &ast::Function) -> Option<Type> {
        match self.look_up(self.unit[syntax.scopes].last()?.at)? {
            &Entity::Type(ty @ Type::Struct(_), _) => Some(ty),
            _ => None,
        }
    }

    fn declare_method(&mut self, syntax: &'u ast::Function, owner: Option<Type>) -> Checked<usize> {
        let is_static = syntax.result.has(Word::Static);
        self.declare_function(syntax, owner.filter(|_| !is_static))
    }

    /// `float S::f() { ... }`
    pub(super) fn function_elsewhere(&mut self, syntax: &'u ast::Function) {
        let owner = self.struct_before(syntax);
        self.hlsl.within = owner;
        self.scoped(|this| {
            let (count, index) =
                (this.functions.len(), this.starting(|this| this.declare_method(syntax, owner)));
            if this.functions.len() > count {
                this.error(
                    syntax.name.span,
                    format!("`{}` is not declared in that scope", &this.unit[syntax.name]),
                );
            }
            this.finish_function(syntax, index);
        });
        self.hlsl.within = None;
    }

    /// `object.name`, where that is no field or swizzle: a static member, or a length.
    pub fn hlsl_member(&mut self, object: Term, name: Symbol, span: Span) -> Option<Checked<Term>> {
        match self.member_of(object.ty, name).cloned() {
            None if self.text(name) == "Length" => {
                let object = self.resource(object);
                self.length_property(object, span)
            }
            entity => entity.map(|entity| self.entity_term(Some(entity), name, span)),
        }
    }

    /// `object.name(arguments)`, on a struct.
    pub fn call_method(
        &mut self,
        object: Term,
        name: Symbol,
        written: Option<&[ast::TypeArgument]>,
        arguments: &[Pending],
        span: Span,
    ) -> Checked<Term> {
        let text = self.text(name);
        let Some(&Entity::Functions(set)) = self.member_of(object.ty, name) else {
            return fail!(self, span, "`{}` has no method `{text}`", self.show(object.ty));
        };
        require!(
            self,
            !self.hlsl.interfaces.contains(&object.ty),
            span,
            "calls through an interface are not supported"
        );
        let candidates = self.candidates(set, written, arguments, span);
        let index = self.choose_overload(text, &candidates, arguments, span)?;
        self.for_fxc(
            self.functions[index].owner.is_some(),
            span,
            "a static method is called on its struct, not on an object",
        )?;
        self.call_on(Some(object), index, arguments, span)
    }
}
