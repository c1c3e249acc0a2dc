//! The declarations at the top level, in a namespace and in a `cbuffer`.

use super::uniforms::Members;
use crate::internal::*;

impl<'u> Checker<'u> {
    /// One item. The uniforms of a `cbuffer` go to `members`.
    pub fn hlsl_item(&mut self, item: &'u ast::Item, members: Option<&mut Members>) {
        self.b.span = item.span();
        match item {
            _ if self.must_stop() => {}
            ast::Item::Function(function) if function.scopes.is_empty() => self.function(function),
            ast::Item::Function(function) => self.function_elsewhere(function),
            ast::Item::Variables(variables) => {
                self.starting(|this| this.global_variables(variables, members));
                self.methods(&variables.ty.ty);
            }
            ast::Item::Typedef(names) => {
                self.starting(|this| this.typedef(names));
                self.methods(&names.ty.ty);
            }
            ast::Item::Buffer(buffer) => self.constant_buffer(buffer),
            ast::Item::Namespace(name, items) if members.is_none() => self.namespace(*name, items),
            // A technique only says which entry points go together.
            ast::Item::Technique(_) | ast::Item::Broken(..) => {}
            ast::Item::Directive(directive) => self.directive(directive),

            _ => drop(self.error(item.span(), "this cannot be declared inside a `cbuffer`".into())),
        }
    }

    fn global_variables(&mut self, variables: &ast::Variables, mut members: Option<&mut Members>) {
        // After an error here the names are still declared.
        let _ = members.is_none().then(|| self.allow_globals(variables));
        match &variables.ty.ty.kind {
            ast::TypeKind::Named(path, arguments)
                if let (name @ ("ConstantBuffer" | "TextureBuffer"), None) =
                    (self.text(path.name), self.look_up(path.at)) =>
            {
                self.templated_buffers(variables, arguments, name == "TextureBuffer");
            }
            _ => self.each_declarator(variables, |this, declared, initializer| {
                this.hlsl_variable(declared, initializer, members.as_deref_mut())
            }),
        }
    }

    pub fn hlsl_variable(
        &mut self,
        declared: Field,
        initializer: Option<ExprId>,
        members: Option<&mut Members>,
    ) -> Checked<Option<Entity>> {
        let qualifiers = &declared.qualifiers;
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
                    Tag::Word(Word::Static | Word::Const | Word::Volatile)
                        | Tag::Semantic(_)
                        | Tag::Register(_)
                )
            })?;
            self.variable(&declared, initializer, true)
        } else if qualifiers.has(Tag::PushConstant) {
            self.struct_buffer(&declared, false)
        } else {
            return self.uniform(declared, initializer, members);
        };
        entity.map(Some)
    }
}
