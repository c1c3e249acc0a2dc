//! The declarations at the top level: statics, resources, constant buffers and `$Globals`.

use crate::BufferLayout;
use crate::internal::*;

fn is_binding(tag: Tag) -> bool {
    matches!(tag, Tag::Binding | Tag::Set | Tag::Register(_) | Tag::Space | Tag::PushConstant)
}

/// The words that any uniform may have, and that change nothing.
fn is_uniform_word(tag: Tag) -> bool {
    matches!(
        tag,
        Tag::Word(Word::Const | Word::Uniform | Word::Extern | Word::Shared | Word::Volatile)
            | Tag::Semantic(_)
    )
}

impl Checker<'_> {
    pub fn hlsl_global(&mut self, item: &ast::Item) {
        match item {
            ast::Item::Buffer(buffer) => self.constant_buffer(buffer),
            _ => self.hlsl_item(item, None),
        }
    }

    /// An item of the top level, or of a `cbuffer` whose uniforms go to `members`.
    fn hlsl_item(&mut self, item: &ast::Item, mut members: Option<&mut Vec<Field>>) {
        match item {
            ast::Item::Variables(variables) => match &variables.ty.ty.kind {
                ast::TypeKind::Named(path, arguments)
                    if self.text(path.name) == "ConstantBuffer"
                        && self.look_up(path.name).is_none() =>
                {
                    self.templated_buffers(variables, arguments);
                }
                _ => self.each_declarator(variables, |this, declared, initializer| {
                    this.hlsl_variable(declared, initializer, members.as_deref_mut())
                }),
            },
            ast::Item::Typedef(names) => self.typedef(names),
            // A technique only says which entry points go together.
            ast::Item::Technique(_) => {}
            ast::Item::Directive(directive) => self.directive(directive),
            ast::Item::Broken(_, names) => self.bind_broken(names.iter().copied()),
            ast::Item::Namespace(name, _) => {
                self.error(name.span, "namespaces are not supported".into());
                self.bind_broken([*name]);
            }
            _ => {
                self.error(
                    item.span(),
                    "declaring this inside a `cbuffer` is not supported".into(),
                );
            }
        }
    }

    fn hlsl_variable(
        &mut self,
        declared: Field,
        initializer: Option<ExprId>,
        members: Option<&mut Vec<Field>>,
    ) -> Checked<Option<Entity>> {
        let &Field { name, ty, ref qualifiers } = &declared;
        let entity = if let Some(id) = qualifiers.get(Tag::ConstantId) {
            self.allow(qualifiers, "a specialisation constant", |tag| {
                tag == Tag::ConstantId || tag == Word::Const.into()
            })?;
            self.specialization_constant(id, &declared, initializer)
        } else if qualifiers.has(Word::GroupShared) {
            self.allow(qualifiers, "a shared variable", |tag| {
                matches!(tag, Tag::Word(Word::GroupShared | Word::Static | Word::Volatile))
            })?;
            self.shared_variable(&declared, initializer)
        } else if qualifiers.has(Word::Static) {
            self.allow(qualifiers, "a static variable", |tag| {
                matches!(
                    tag,
                    Tag::Word(Word::Static | Word::Const | Word::Volatile) | Tag::Semantic(_)
                )
            })?;
            self.variable(&declared, initializer, true)
        } else if self.types.innermost(ty).is_object() {
            // The application makes samplers, so a state block has no part in the shader.
            let is_states = initializer.is_none_or(|initializer| {
                matches!(self.unit[initializer].kind, ExprKind::States(_))
            });
            require!(self, is_states, name.span, "a resource cannot have an initialiser");
            self.resource(&declared)
        } else if qualifiers.has(Tag::PushConstant) {
            self.struct_buffer(&declared)
        } else {
            return self.uniform(declared, initializer, members);
        };
        entity.map(Some)
    }

    fn uniform(
        &mut self,
        mut declared: Field,
        initializer: Option<ExprId>,
        members: Option<&mut Vec<Field>>,
    ) -> Checked<Option<Entity>> {
        let (text, span, is_member) =
            (self.text(declared.name.symbol), declared.name.span, members.is_some());
        self.allow(&declared.qualifiers, "this uniform", |tag| {
            is_uniform_word(tag)
                || matches!(tag, Tag::Register(_))
                || (tag == Tag::Offset && is_member)
        })?;
        if let Some(initializer) = initializer {
            declared.ty = self.block(|this| this.initializer(declared.ty, initializer)).1?.ty;
            self.diagnostics.warning(span, format!("`{text}` is a uniform, so its initialiser has no effect; `static` makes it the shader's own"));
        }
        let facts = self.types.facts(declared.ty);
        require!(
            self,
            !facts.has_objects,
            span,
            "resources inside a uniform struct are not supported"
        );
        require!(self, !facts.has_unsized, span, "`{text}` needs a length");
        let mut declared = self.with_majority(declared);
        let Some(members) = members else { return self.loose_uniform(declared).map(Some) };
        declared.qualifiers.0.retain(|entry| !matches!(entry.tag, Tag::Register(_)));
        members.push(declared);
        Ok(None)
    }

    /// A member of `$Globals`. The first walk only collects them.
    fn loose_uniform(&mut self, declared: Field) -> Checked<Entity> {
        let Field { name, ty, .. } = declared;
        self.hlsl.loose_uniforms.push(declared);
        let Some(all) = self.known.loose_uniforms else {
            let lowered = self.lower(ty);
            return Ok(Entity::Term(Term::place(
                ty,
                self.b.declare("", Private { ty: lowered }),
                Storage::Uniform,
                name.span,
            )));
        };
        if self.hlsl.globals.is_none() {
            let whole = Field { name, ty: all, qualifiers: Qualifiers::default() };
            self.hlsl.globals = Some(self.block_buffer(
                "$Globals",
                &whole,
                self.constant_rules(&whole),
                Storage::Uniform,
            ));
        }
        let ((buffer, rights), of) =
            (self.hlsl.globals.ok_or(Reported)??, self.types.fields(all).ok_or(Reported)?);
        Ok(Entity::Member { buffer, member: of.position(name.symbol).ok_or(Reported)?, ty, rights })
    }

    pub fn finish_loose_uniforms(&mut self) {
        let fields = std::mem::take(&mut self.hlsl.loose_uniforms);
        if let (Some(first), None) =
            (fields.first().map(|first| first.name.span), self.known.loose_uniforms)
        {
            self.known.loose_uniforms = self.struct_of("$Globals", fields, first).ok();
            self.known.is_new |= self.known.loose_uniforms.is_some();
        }
    }

    fn constant_rules(&self, buffer: &Field) -> Rules {
        match self.options.layout {
            BufferLayout::Dx => Rules::Registers,
            BufferLayout::Vulkan if buffer.qualifiers.has(Tag::PushConstant) => Rules::Relaxed430,
            BufferLayout::Vulkan => Rules::Relaxed140,
        }
    }

    /// `cbuffer` or `tbuffer`.
    fn constant_buffer(&mut self, buffer: &ast::Buffer) {
        let qualifiers = self
            .qualifiers(&buffer.qualifiers, &buffer.attributes)
            .and_then(|all| self.after_colons(all, &buffer.bindings));
        let mut members = Vec::new();
        buffer.members.iter().for_each(|item| self.hlsl_item(item, Some(&mut members)));
        if members.is_empty() {
            return;
        }
        let declared = qualifiers.and_then(|qualifiers| {
            let (name, span) = (self.text(buffer.name.symbol), buffer.name.span);
            require!(self, !buffer.texture, span, "`tbuffer` is not supported");
            self.allow(&qualifiers, "a `cbuffer`", |tag| is_binding(tag) || is_uniform_word(tag))?;
            let whole = Field {
                name: buffer.name,
                ty: self.struct_of(name, members.clone(), span)?,
                qualifiers,
            };
            self.block_buffer(name, &whole, self.constant_rules(&whole), Storage::Uniform)
        });
        self.bind_members(declared, &members);
    }

    /// `ConstantBuffer<T> a, b[2];`
    fn templated_buffers(&mut self, variables: &ast::Variables, arguments: &[ast::TypeArgument]) {
        let contents = match arguments {
            [only] => self.type_argument(only).map(|(ty, _)| ty),
            _ => fail!(self, variables.ty.ty.span, "`ConstantBuffer` takes a struct"),
        };
        let qualifiers = self.qualifiers(&variables.ty.qualifiers, &variables.attributes);
        for declarator in &variables.declarators {
            let entity = qualifiers.clone().and_then(|qualifiers| {
                require!(
                    self,
                    declarator.initializer.is_none(),
                    declarator.name.span,
                    "a resource cannot have an initialiser"
                );
                let declared = self.declared(contents?, &qualifiers, declarator)?;
                self.struct_buffer(&declared)
            });
            self.bind(declarator.name, entity);
        }
    }

    /// A constant buffer, or the push constants, as a variable of a struct's type.
    fn struct_buffer(&mut self, declared: &Field) -> Checked<Entity> {
        let &Field { name, ty, ref qualifiers } = declared;
        self.allow(qualifiers, "a constant buffer", |tag| is_binding(tag) || is_uniform_word(tag))?;
        require!(
            self,
            matches!(self.types.innermost(ty), Type::Struct(_)),
            name.span,
            "`{}` must hold a struct, not `{}`",
            &self.unit[name],
            self.show(ty)
        );
        let (variable, rights) = self.block_buffer(
            self.text(name.symbol),
            declared,
            self.constant_rules(declared),
            Storage::Uniform,
        )?;
        Ok(Entity::Term(Term::place(ty, variable, rights, name.span)))
    }
}
