//! The declarations at the top level, in a namespace and in a `cbuffer`.

use super::uniforms::Members;
use crate::internal::*;

impl<'u> Checker<'u> {
    /// One item. The uniforms of a `cbuffer` go to `members`.
    pub fn hlsl_item(&mut self, item: &'u ast::Item, members: Option<&mut Members>) {
        self.b.span = item.span();
        match item {
            _ if self.must_stop() => {}
            ast::Item::Function(function) if self.awaits_struct(function) => {
                _ = self.overload_set(function.name)
            }
            ast::Item::Function(function) if function.scopes.is_empty() => self.function(function),
            ast::Item::Function(function) => self.function_elsewhere(function),
            ast::Item::Variables(variables) => {
                self.starting(|this| this.global_variables(variables, members))
            }
            ast::Item::Typedef(names) if self.forward_declaration(names, true) => {}
            ast::Item::Typedef(names) => self.starting(|this| this.typedef(names)),
            // An error is reported by now, and the next item does not depend on it.
            ast::Item::Template(template) => {
                _ = self.starting(|this| this.declare_template(template))
            }
            &ast::Item::Using(path, is_namespace, span) => _ = self.using(path, is_namespace, span),
            &ast::Item::Assertion(arguments, span) => {
                _ = self.starting(|this| this.assertion(&this.unit[arguments], span))
            }
            ast::Item::Buffer(buffer) => self.constant_buffer(buffer),
            ast::Item::Namespace(name, items) if members.is_none() => self.namespace(*name, items),
            // A technique only says which entry points go together.
            ast::Item::Technique(_) | ast::Item::Broken(..) => {}
            ast::Item::Directive(directive) => self.directive(directive),

            _ => drop(self.error(item.span(), "this cannot be declared inside a `cbuffer`".into())),
        }
        self.check_bodies(false);
    }

    fn global_variables(&mut self, variables: &ast::Variables, mut members: Option<&mut Members>) {
        // After an error here the names are still declared.
        let _ = members.is_none().then(|| self.allow_globals(variables));
        self.each_declarator(variables, |this, declared, initializer| {
            this.hlsl_variable(declared, initializer, members.as_deref_mut())
        });
    }

    pub fn hlsl_variable(
        &mut self,
        declared: Field,
        initializer: Option<ExprId>,
        members: Option<&mut Members>,
    ) -> Checked<Option<Entity>> {
        let qualifiers = &declared.qualifiers;
        let entity =
            if let Some(id) = qualifiers.get(Tag::ConstantId) {
                self.allow(qualifiers, "a specialisation constant", |tag| {
                    tag == Tag::ConstantId || tag == Word::Const.into()
                })?;
                self.specialization_constant(id, &declared, initializer)
            } else if qualifiers.has(Word::GroupShared) {
                self.allow(qualifiers, "a shared variable", |tag| {
                    matches!(tag, Tag::Word(Word::GroupShared | Word::Static | Word::Volatile))
                })?;
                match self.stage == Stage::Task
                    && initializer.is_none()
                    && self.is_dispatched(declared.name)
                {
                    true => self
                        .payload_like(
                            PayloadClass::Task,
                            self.text(declared.name.symbol),
                            Term { ty: declared.ty, ..Term::void(declared.name.span) },
                        )
                        .map(Entity::Term),
                    false => self.shared_variable(&declared, initializer),
                }
            } else if qualifiers.0.iter().any(|entry| {
                matches!(self.said(entry.tag), Some(Said::Class(_) | Said::Decoration(_)))
            }) {
                let word = (!qualifiers.has(Word::Static))
                    .then_some(Word::Uniform)
                    .or(qualifiers.has(Word::Const).then_some(Word::In));
                let has_class = qualifiers
                    .0
                    .iter()
                    .any(|entry| matches!(self.said(entry.tag), Some(Said::Class(_))));
                require!(
                    self,
                    has_class || word != Some(Word::Uniform),
                    declared.name.span,
                    "decorating a uniform by number is not supported"
                );
                self.spirv_variable(
                    &declared,
                    word.filter(|&word| word == Word::In && has_class),
                    initializer,
                )
                .map(Entity::Term)
            } else if qualifiers.has(Word::Static) {
                self.allow(qualifiers, "a static variable", |tag| {
                    matches!(
                        tag,
                        Tag::Word(Word::Static | Word::Const | Word::Volatile)
                            | Tag::Semantic(_)
                            | Tag::Register(_)
                            | Tag::Uniforms(_)
                            | Tag::Word(Word::GloballyCoherent)
                    )
                })?;
                self.variable(&declared, initializer, true)
            } else if [Tag::PushConstant, Tag::Uniforms(false), Tag::Uniforms(true)]
                .iter()
                .any(|&tag| qualifiers.has(tag))
            {
                require!(
                    self,
                    initializer.is_none(),
                    declared.name.span,
                    "a resource cannot have an initialiser"
                );
                self.struct_buffer(&declared, declared.qualifiers.has(Tag::Uniforms(true)))
            } else {
                return self.uniform(declared, initializer, members);
            };
        entity.map(Some)
    }
}
