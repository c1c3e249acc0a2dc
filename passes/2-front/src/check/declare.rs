//! Types and declarators as they are written.

use crate::internal::*;

/// The name of a struct that has none.
const ANONYMOUS: &str = "anonymous";

impl<'u> Checker<'u> {
    /// A type with its qualifiers, among them those of any `typedef`.
    pub fn qualified_type(
        &mut self,
        written: &ast::QualifiedType,
        attributes: &[ast::Attribute],
    ) -> Checked<(Type, Qualifiers)> {
        let (own, ty) =
            (self.qualifiers(&written.qualifiers, attributes), self.written_type(&written.ty));
        let (mut own, (ty, inherited)) = (own?, ty?);
        let takes_precision = match self.types.innermost(ty) {
            Type::Number(number) => number.scalar != Bool,
            Type::Cooperative(_) => true,
            other => other.is_object(),
        };
        if let Some(entry) = own.0.iter().find(|entry| entry.tag.is_precision() && !takes_precision)
        {
            return fail!(self, entry.span, "`{}` has no precision", self.show(ty));
        }
        self.inherit_precision(ty, &mut own, written.ty.span)?;
        self.allow_type_words(ty, &own, &inherited)?;
        // It promises something of the memory behind the reference, which the IR has no use for.
        if let Type::Reference(_) = self.types.innermost(ty) {
            own.remove(Word::Restrict);
        }
        Ok((ty, if inherited.0.is_empty() { own } else { own.inside(&inherited, |_| true) }))
    }

    /// The type in a cast or a constructor.
    pub fn type_operand(&mut self, id: ast::TypeId) -> Checked<Type> {
        self.dialect.type_operand(self, &self.unit[id])
    }

    pub fn written_type(&mut self, written: &ast::Type) -> Checked<(Type, Qualifiers)> {
        let span = written.span;
        let (ty, qualifiers) = match &written.kind {
            ast::TypeKind::Struct(definition) => {
                (self.define_struct(definition, span)?, Qualifiers::default())
            }
            ast::TypeKind::Spirv(spirv) => (self.spirv_type(spirv)?, Qualifiers::default()),
            ast::TypeKind::Enum(definition) => {
                (self.enumeration(definition, span)?, Qualifiers::default())
            }
            &ast::TypeKind::StructName(name) => match self.look_up(name.at) {
                Some(&Entity::Type(ty, _))
                    if self.types.fields(ty).is_some_and(|of| *of.name == self.unit[name]) =>
                {
                    (ty, Qualifiers::default())
                }
                Some(Entity::Broken) => return Err(Reported),
                _ => {
                    return fail!(
                        self,
                        name.span,
                        "there is no struct called `{}`",
                        &self.unit[name]
                    );
                }
            },
            ast::TypeKind::Named(path, arguments) => {
                let (symbol, name, entity) =
                    (path.name, &*self.spelled(*path), self.look_up_path(*path, span)?);
                require!(
                    self,
                    arguments.is_empty() || !matches!(entity, Some(Entity::Type(..))),
                    span,
                    "`{name}` takes no arguments"
                );
                match self.instantiated(entity, Some(arguments), span)? {
                    Some(Entity::Type(ty, qualifiers)) => (ty, qualifiers),
                    Some(Entity::Incomplete(name)) => {
                        (self.completed(name, span)?, Qualifiers::default())
                    }
                    Some(Entity::Broken) => return Err(Reported),
                    found => match self.dialect.built_in_type(self, name, arguments, span) {
                        Some(ty) => ty?,
                        None if found.is_some() => {
                            return fail!(self, span, "`{name}` is not a type");
                        }
                        None if self.is_of_vulkan(*path) => {
                            return fail!(self, span, "the type `{name}` is not supported");
                        }
                        None => return self.undeclared(symbol, span),
                    },
                }
            }
        };
        if let Some(size) = written.arrays.first() {
            self.need(Feature::ArrayTypes, size.span)?;
        }
        Ok((self.with_arrays(ty, &written.arrays)?, qualifiers))
    }

    /// Arrays of `ty`. A size that is left out is [`Length::Runtime`].
    pub fn with_arrays(&mut self, ty: Type, sizes: &[ast::ArraySize]) -> Checked<Type> {
        sizes.iter().rev().try_fold(ty, |element, size| {
            let length = size
                .size
                .map_or(Ok(Length::Runtime), |size| self.length(size, "the length of an array"))?;
            self.allow_stream_as_part(element, length.count() == Some(1), size.span)?;
            if let Type::Array(_) = element {
                self.need(Feature::ArraysOfArrays, size.span)?;
            }
            let ty = self.array_of(element, length, size.span)?;
            self.allow_array_length(ty, size.span).map(|()| ty)
        })
    }

    fn define_struct(&mut self, definition: &ast::Struct, span: Span) -> Checked<Type> {
        let ty = self.dialect.struct_type(self, definition, span).map(|ty| self.shared_struct(ty));
        if let Some(name) = definition.name {
            self.bind(name, ty.map(|ty| Entity::Type(ty, Qualifiers::default())));
        }
        ty.inspect(|&ty| self.dialect.finish_struct(self, definition, ty))
    }

    /// The one type that stands for all global structs of the program that are just like `ty`.
    fn shared_struct(&mut self, ty: Type) -> Type {
        let is_shared = |of: &Rc<Fields>| {
            self.link.has_several_files && self.is_at_top() && &*of.name != ANONYMOUS
        };
        let Some(of) = self.types.fields(ty).filter(is_shared) else { return ty };
        let first = *self.types.shared.entry(of.name.clone()).or_insert(ty);
        if self.types.alike(first, ty, true) { first } else { ty }
    }

    pub fn struct_from(
        &mut self,
        name: Option<&str>,
        fields: Vec<Field>,
        span: Span,
    ) -> Checked<Type> {
        let dialect = self.dialect;
        self.all(&fields, |this, Field { name, ty, qualifiers }| {
            require!(
                this,
                !this.types.facts(*ty).has_unsized,
                name.span,
                "a member of a struct needs a length"
            );
            this.allow_stream_as_part(*ty, fields.len() == 1, name.span)?;
            require!(
                this,
                this.types.innermost(*ty) != Type::Counter,
                name.span,
                "a struct cannot hold an `atomic_uint`"
            );
            require!(
                this,
                !matches!(this.types.innermost(*ty), Type::RayQuery(_)),
                name.span,
                "a struct cannot hold a ray query"
            );
            require!(
                this,
                !qualifiers.has(Tag::PackOffset),
                name.span,
                "`packoffset` only applies in a `cbuffer`"
            );
            this.allow(qualifiers, "a member of a struct", |tag| {
                dialect.allows(Declared::Field, tag)
            })
        })?;
        self.struct_of(name.unwrap_or(ANONYMOUS), fields, span)
    }

    /// The members of a struct or a block.
    pub fn fields(&mut self, members: &[ast::Item]) -> Checked<Vec<Field>> {
        let groups = self.all(members, |this, member| match member {
            ast::Item::Variables(variables) if !variables.ty.has(Word::Static) => {
                let defines = matches!(
                    variables.ty.ty.kind,
                    ast::TypeKind::Struct(_) | ast::TypeKind::Enum(_)
                );
                require!(
                    this,
                    this.has(Feature::NestedStructs) || !defines,
                    variables.ty.ty.span,
                    "a struct cannot be defined inside a struct or a block"
                );
                let (ty, qualifiers) = this.qualified_type(&variables.ty, &variables.attributes)?;
                require!(
                    this,
                    (defines && this.policy.scopes.structs_are_scopes)
                        || !variables.declarators.is_empty(),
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
                    require!(
                        this,
                        declarator.scopes.is_empty(),
                        declarator.name.span,
                        "the name of a member has no `::`"
                    );
                    this.declared(ty, &qualifiers, declarator)
                        .map(|field| this.dialect.complete_field(this, field))
                })
            }
            ast::Item::Directive(directive) => {
                this.directive(directive);
                Ok(Vec::new())
            }
            ast::Item::Broken(..) => Err(Reported),
            _ => this.dialect.other_member(this, member).map(|()| Vec::new()),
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
        if self.dialect.foreign_variables(self, variables) {
            return;
        }
        let shared = self.qualified_type(&variables.ty, &variables.attributes);
        if variables.declarators.is_empty() {
            let is_named =
                !matches!(&variables.ty.ty.kind, ast::TypeKind::Struct(of) if of.name.is_none());
            let _ = self.for_fxc(
                is_named && variables.ty.qualifiers.is_empty(),
                variables.ty.ty.span,
                "this needs the name of a variable",
            );
        }
        for declarator in &variables.declarators {
            let entity =
                shared.as_ref().map_err(|&reported| reported).and_then(|(ty, qualifiers)| {
                    let declared = self.declared(*ty, qualifiers, declarator)?;
                    self.state_blocks(declared.ty, declarator)?;
                    self.b.span = declarator.name.span;
                    match declarator.scopes.is_empty() {
                        true => declare(self, declared, declarator.initializer),
                        false => {
                            self.define_member(&declared, declarator.initializer).map(|()| None)
                        }
                    }
                });
            if let Some(entity) = entity.transpose().filter(|_| declarator.scopes.is_empty()) {
                self.bind(declarator.name, entity);
            }
        }
    }

    pub fn typedef(&mut self, names: &ast::Variables) {
        self.each_declarator(names, |this, declared, initializer| {
            // A matrix keeps the majority of a pragma, but not the default. An array keeps either.
            let Field { name, ty, qualifiers } =
                if this.hlsl.packs_rows.is_some() || this.types.array(declared.ty).is_some() {
                    this.with_majority(declared)
                } else {
                    declared
                };
            require!(this, initializer.is_none(), name.span, "a type cannot have an initialiser");
            require!(
                this,
                !this.types.facts(ty).has_unsized,
                name.span,
                "the array needs a length"
            );
            this.allow(&qualifiers, "a type", |tag| {
                matches!(tag, Tag::Word(Word::Const) | Tag::Uniforms(_) | Tag::Spirv(_))
            })?;
            this.require_all(&qualifiers);
            let kept = qualifiers.0.into_iter().filter(|entry| !matches!(entry.tag, Tag::Spirv(_)));
            Ok(Some(Entity::Type(ty, Qualifiers(kept.collect()))))
        });
    }
}
