//! Namespaces, and what structs have besides fields: bases, methods and static members.
//!
//! A method is a function with one more parameter, which is the place of its object.

use crate::internal::*;

/// The names that a namespace or a struct declares.
#[derive(Clone, Default)]
pub struct Space {
    names: Vec<(ast::Name, Entity)>,
    positions: FxHashMap<Symbol, usize>,
}

impl Space {
    fn get(&self, name: Symbol) -> Option<&Entity> {
        self.positions.get(&name).map(|&at| &self.names[at].1)
    }

    fn extend(&mut self, names: Vec<(ast::Name, Entity)>) {
        for (name, entity) in names {
            self.positions.insert(name.symbol, self.names.len());
            self.names.push((name, entity));
        }
    }
}

/// What has a [`Space`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder {
    Namespace(u32),
    Struct(Type),
}

impl<'u> Checker<'u> {
    fn holder(entity: Option<&Entity>) -> Option<Holder> {
        match *entity? {
            Entity::Namespace(number) => Some(Holder::Namespace(number)),
            Entity::Type(ty @ Type::Struct(_), _) => Some(Holder::Struct(ty)),
            _ => None,
        }
    }

    fn member_of(&self, holder: Holder, name: Symbol) -> Option<&Entity> {
        self.hlsl.spaces.get(&holder).and_then(|space| space.get(name)).or_else(|| {
            let Holder::Struct(ty) = holder else { return None };
            self.member_of(Holder::Struct(*self.hlsl.bases.get(&ty)?), name)
        })
    }

    /// What each scope of a path names. A leading `::` names nothing.
    fn holders(&mut self, scopes: &[ast::Name]) -> Checked<Vec<Holder>> {
        let mut holders = Vec::new();
        for (at, &scope) in
            scopes.iter().enumerate().filter(|&(_, &scope)| !self.unit[scope].is_empty())
        {
            let entity = match holders.last() {
                Some(&outer) => self.member_of(outer, scope.symbol),
                None if at > 0 => self.look_up_at_top(scope.symbol),
                None => self.look_up(scope.symbol),
            };
            match (Self::holder(entity), entity) {
                (Some(holder), _) => holders.push(holder),
                (_, Some(Entity::Broken)) => return Err(Reported),
                _ => {
                    return fail!(
                        self,
                        scope.span,
                        "`{}` is not a namespace or a struct",
                        &self.unit[scope]
                    );
                }
            }
        }
        Ok(holders)
    }

    /// What `a::b::name` stands for. Only a plain name may be undeclared.
    pub fn look_up_path(&mut self, path: ast::Path, span: Span) -> Checked<Option<Entity>> {
        if path.scopes.is_empty() {
            return Ok(self.look_up(path.name).cloned());
        }
        require!(self, self.is_hlsl(), span, "GLSL has no names with `::`");
        let Some(&holder) = self.holders(&self.unit[path.scopes])?.last() else {
            return Ok(self.look_up_at_top(path.name).cloned());
        };
        let entity = self.member_of(holder, path.name).cloned();
        require!(
            self,
            entity.is_some(),
            span,
            "there is no `{}` in that scope",
            self.text(path.name)
        );
        Ok(entity)
    }

    /// Runs `check` in the scope of the last of `holders`, inside the others. What it declares there stays.
    fn inside<T>(&mut self, holders: &[Holder], check: impl FnOnce(&mut Self) -> T) -> T {
        let [holder, inner @ ..] = holders else { return check(self) };
        self.scoped(|this| {
            let names =
                this.hlsl.spaces.get(holder).map(|space| space.names.clone()).unwrap_or_default();
            let known = names.len();
            names.into_iter().for_each(|(name, entity)| this.bind_again(name, entity));
            let outcome = this.inside(inner, check);
            let new = this.names_here().split_off(known);
            this.hlsl.spaces.entry(*holder).or_default().extend(new);
            outcome
        })
    }

    pub(super) fn namespace(&mut self, name: ast::Name, items: &'u [ast::Item]) {
        let number = match self.look_up_here(name.symbol) {
            Some(&Entity::Namespace(number)) => number,
            _ => {
                self.hlsl.groups += 1;
                self.bind(name, Ok(Entity::Namespace(self.hlsl.groups)));
                self.hlsl.groups
            }
        };
        self.inside(&[Holder::Namespace(number)], |this| {
            items.iter().for_each(|item| this.hlsl_item(item, None))
        });
    }

    /// A struct and its bases, from the most basic on.
    fn lineage(&self, ty: Type) -> Vec<Holder> {
        let mut all: Vec<_> =
            std::iter::successors(Some(ty), |ty| self.hlsl.bases.get(ty).copied())
                .map(Holder::Struct)
                .collect();
        all.reverse();
        all
    }

    pub fn derives(&self, ty: Type, base: Type) -> bool {
        self.lineage(ty).contains(&Holder::Struct(base))
    }

    /// The fields of an HLSL struct, after those of its base. `finish` makes its type from them.
    pub fn hlsl_struct(
        &mut self,
        definition: &ast::Struct,
        finish: impl FnOnce(&mut Self, Vec<Field>) -> Checked<Type>,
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
            require!(self, self.lineage(base).len() < 64, span, "too many bases: the limit is 64");
            fields.clone_from(&of.fields);
            fields.iter_mut().for_each(|field| field.qualifiers.set(Tag::Hidable, 0, span, None));
        }
        let lineage = base.map(|(base, _)| self.lineage(base)).unwrap_or_default();
        let (own, names) = self.inside(&lineage, |this| {
            this.scoped(|this| (this.fields(&definition.members), this.names_here()))
        });
        fields.extend(own?);
        if let (true, Some(field)) = (definition.interface, fields.first()) {
            return fail!(self, field.name.span, "an interface has only methods");
        }
        let ty = finish(self, fields)?;
        self.hlsl.interfaces.extend(definition.interface.then_some(ty));
        self.hlsl.bases.extend(base.map(|(base, _)| (ty, base)));
        self.hlsl.spaces.entry(Holder::Struct(ty)).or_default().extend(names);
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
        let methods = definition.members.iter().filter_map(|member| {
            if let ast::Item::Function(method) = member { Some(&**method) } else { None }
        });
        self.inside(&self.lineage(ty), |this| {
            let declared: Vec<_> =
                methods.map(|method| (method, this.declare_method(method, Some(ty)))).collect();
            declared.into_iter().for_each(|(method, index)| this.finish_function(method, index));
        });
    }

    fn declare_method(&mut self, syntax: &'u ast::Function, owner: Option<Type>) -> Checked<usize> {
        let is_static = syntax
            .result
            .qualifiers
            .iter()
            .any(|one| matches!(one.kind, ast::QualifierKind::Word(Word::Static)));
        self.starting(|this| this.declare_function(syntax, owner.filter(|_| !is_static)))
    }

    /// `float S::f() { ... }`
    pub(super) fn function_elsewhere(&mut self, syntax: &'u ast::Function) {
        let Ok(mut holders) = self.holders(&self.unit[syntax.scopes]) else { return };
        let owner = if let Some(&Holder::Struct(ty)) = holders.last() { Some(ty) } else { None };
        if let Some(ty) = owner {
            holders.splice(holders.len() - 1.., self.lineage(ty));
        }
        self.inside(&holders, |this| {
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

    /// Runs `check` with `this` and the fields of the object at `place` in scope.
    pub fn with_object(
        &mut self,
        ty: Type,
        place: Place,
        span: Span,
        check: impl FnOnce(&mut Self),
    ) {
        let object = Term::place(ty, place, Storage::Private, span);
        let of = self.types.fields(ty);
        let fields = of.as_ref().map_or(&[][..], |of| &of.fields);
        for (position, field) in (0..).zip(fields) {
            let entity =
                self.field(object, fields, position, span).map_or(Entity::Broken, Entity::Term);
            self.bind_again(field.name, entity);
        }
        if let Some(symbol) = self.unit.symbols.get("this") {
            self.bind_again(ast::Name { symbol, span }, Entity::Term(object));
        }
        self.hlsl.object = Some(object);
        self.scoped(check);
        self.hlsl.object = None;
    }

    pub(super) fn note_write_to_parameter(&mut self) {
        self.body.function.into_iter().for_each(|index| self.functions[index].mutates = true);
    }

    /// `object.name`, where that is no field or swizzle: a static member, or a length.
    pub fn hlsl_member(&mut self, object: Term, name: Symbol, span: Span) -> Option<Checked<Term>> {
        match self.member_of(Holder::Struct(object.ty), name).cloned() {
            None if self.text(name) == "Length" => self.length_property(object, span),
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
        let Some(&Entity::Functions(set)) = self.member_of(Holder::Struct(object.ty), name) else {
            return fail!(self, span, "`{}` has no method `{text}`", self.show(object.ty));
        };
        require!(
            self,
            !self.hlsl.interfaces.contains(&object.ty),
            span,
            "calls through an interface are not supported"
        );
        let index = self.choose_overload(text, Some(set), arguments, span)?;
        self.call_on(Some(object), index, arguments, span)
    }

    /// Calls a function, on `object` if it is a method. An object that is read-only, or is private
    /// and of a derived type, goes through a copy.
    pub fn call_on(
        &mut self,
        object: Option<Term>,
        index: usize,
        arguments: &[Pending],
        span: Span,
    ) -> Checked<Term> {
        let Function { owner, mutates, syntax, .. } = self.functions[index];
        let Some(ty) = owner else { return self.call_function(index, None, arguments, span) };
        let Some(object) = object.filter(|object| self.derives(object.ty, ty)) else {
            return fail!(self, span, "`{}` needs an object", &self.unit[syntax.name]);
        };
        // Until a method's code is seen, it may do anything.
        let mutates = mutates || !self.functions[index].is_checked;
        let own = match object.held {
            Held::Place(place, Rights { storage: Storage::Private, .. }) if object.ty == ty => {
                Some(place)
            }
            _ => self.in_place(object, ty),
        };
        if let Some(place) = own {
            if mutates {
                self.note_write(place);
            }
            let place = self.seen_as(place, ty);
            return self.call_function(index, Some(place), arguments, span);
        }
        let value = self.convert(object, ty)?;
        let copy = Term::place(ty, self.b.local_with("this", value), Storage::Private, span);
        let Held::Place(place, _) = copy.held else { return Err(Reported) };
        let result = self.call_function(index, Some(place), arguments, span)?;
        if mutates && matches!(object.held, Held::Place(_, rights) if rights.protection().is_none())
        {
            let (targets, sources) = (self.pieces(object)?, self.pieces(copy)?);
            self.all(targets.into_iter().zip(sources), |this, (target, source)| {
                this.assign(target, source)
            })?;
        }
        Ok(result)
    }
}
