//! Namespaces, and what structs have besides fields: bases, methods and static members.

use crate::internal::*;

impl<'u> Checker<'u> {
    /// The static member, the method or the type called `name` in a struct or one of its bases.
    fn member_of(&self, ty: Type, name: Symbol) -> Option<&Entity> {
        self.entity(self.names.member(*self.hlsl.spaces.get(&ty)?, name)?)
    }

    pub(super) fn namespace(&mut self, name: ast::Name, items: &'u [ast::Item]) {
        self.bind(name, Ok(Entity::Namespace));
        self.scoped(|this| items.iter().for_each(|item| this.hlsl_item(item, None)));
    }

    /// A struct, and then its bases.
    fn lineage(&self, ty: Type) -> impl Iterator<Item = Type> {
        std::iter::successors(Some(ty), |ty| self.hlsl.bases.get(ty).copied())
    }

    pub fn derives(&self, ty: Type, base: Type) -> bool {
        self.lineage(ty).any(|one| one == base)
    }

    /// A struct, whose fields follow those of its base.
    pub(super) fn hlsl_struct(&mut self, definition: &ast::Struct, span: Span) -> Checked<Type> {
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
        }
        fields.extend(self.scoped(|this| this.fields(&definition.members))?);
        if let (true, Some(field)) = (definition.interface, fields.first()) {
            return fail!(self, field.name.span, "an interface has only methods");
        }
        let ty = self.struct_from(definition, fields, span)?;
        self.hlsl.interfaces.extend(definition.interface.then_some(ty));
        self.hlsl.bases.extend(base.map(|(base, _)| (ty, base)));
        self.hlsl.spaces.extend(self.names.space_of(definition).map(|space| (ty, space)));
        self.hlsl.last_struct = Some(ty);
        Ok(ty)
    }

    /// Declares and then defines the methods of the struct that `written` has just defined.
    pub(super) fn methods(&mut self, written: &'u ast::Type) {
        let (ast::TypeKind::Struct(definition), Some(ty)) =
            (&written.kind, self.hlsl.last_struct.take())
        else {
            return;
        };
        self.scoped(|this| {
            let declared: Vec<_> = definition
                .methods()
                .map(|method| (method, this.declare_method(method, Some(ty))))
                .collect();
            declared.into_iter().for_each(|(method, index)| this.finish_function(method, index));
        });
    }

    fn declare_method(&mut self, syntax: &'u ast::Function, owner: Option<Type>) -> Checked<usize> {
        let is_static = syntax.result.has(Word::Static);
        self.starting(|this| this.declare_function(syntax, owner.filter(|_| !is_static)))
    }

    /// `float S::f() { ... }`
    pub(super) fn function_elsewhere(&mut self, syntax: &'u ast::Function) {
        let owner = match self.unit[syntax.scopes].last().and_then(|scope| self.look_up(scope.at)) {
            Some(&Entity::Type(ty @ Type::Struct(_), _)) => Some(ty),
            _ => None,
        };
        self.scoped(|this| {
            let (count, index) = (this.functions.len(), this.declare_method(syntax, owner));
            if this.functions.len() > count {
                this.error(
                    syntax.name.span,
                    format!("`{}` is not declared in that scope", &this.unit[syntax.name]),
                );
            }
            this.finish_function(syntax, index);
        });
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
    pub(super) fn call_method(
        &mut self,
        object: Term,
        name: Symbol,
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
        let index = self.choose_overload(text, Some(set), arguments, span)?;
        self.for_fxc(
            self.functions[index].owner.is_some(),
            span,
            "a static method is called on its struct, not on an object",
        )?;
        self.call_on(Some(object), index, arguments, span)
    }
}
