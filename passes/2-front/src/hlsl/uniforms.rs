//! Uniforms: constant buffers, `$Globals`, and the resources that stand among them.

use crate::BufferLayout;
use crate::internal::*;

/// The buffer of the uniforms that are in no other.
pub const GLOBALS: &str = "$Globals";

fn is_binding(tag: Tag) -> bool {
    matches!(
        tag,
        Tag::Binding
            | Tag::Set
            | Tag::Register(_)
            | Tag::Space
            | Tag::PushConstant
            | Tag::ShaderRecord
            | Tag::Uniforms(_)
    )
}

/// The words that any uniform may have, and that change nothing.
fn is_uniform_word(tag: Tag) -> bool {
    matches!(
        tag,
        Tag::Word(Word::Const | Word::Uniform | Word::Extern | Word::Shared | Word::Volatile)
            | Tag::Semantic(_)
    )
}

/// The uniforms of a `cbuffer` so far.
#[derive(Default)]
pub struct Members {
    numbers: Vec<Field>,
    /// One that is placed by hand, and one that is not.
    placed: [Option<ast::Name>; 2],
}

impl<'u> Checker<'u> {
    /// A global that the application sets. If it has numbers and is in a `cbuffer`, it is bound later.
    pub(super) fn uniform(
        &mut self,
        mut declared: Field,
        initializer: Option<ExprId>,
        members: Option<&mut Members>,
    ) -> Checked<Option<Entity>> {
        let (text, span) = (self.text(declared.name.symbol), declared.name.span);
        let is_member = members.is_some();
        require!(
            self,
            is_member || !declared.qualifiers.has(Tag::PackOffset),
            span,
            "`packoffset` only applies in a `cbuffer`"
        );
        if let Some(initializer) = initializer {
            declared.ty = self.default_value(&declared, initializer)?;
        }
        let members = members.map(|members| {
            let places =
                |tag| tag == Tag::Offset || matches!(tag, Tag::Register(class) if class != 'c');
            members.placed
                [usize::from(declared.qualifiers.0.iter().any(|entry| places(entry.tag)))] =
                Some(declared.name);
            &mut members.numbers
        });
        let object = self.types.innermost(declared.ty);
        let is_view =
            matches!(object, Type::Buffer(BufferClass { writable: true, .. }, _) | Type::Struct(_))
                || object.format().is_some();
        self.for_fxc(
            is_view || !declared.qualifiers.has(Word::GloballyCoherent),
            span,
            "only a writable view can be `globallycoherent`",
        )?;
        let is_copied = self.is_writable_uniform(&declared)
            && !self.is_handle(object)
            && !self.is_passed_by_place(object);
        if self.is_one_binding(declared.ty) && !is_copied {
            return self.bound_object(&declared).map(|term| Some(Entity::Term(term)));
        }
        if !self.types.is_stored(declared.ty) {
            return self.gathered(text, &declared, None).map(|term| Some(Entity::Term(term)));
        }
        self.allow(&declared.qualifiers, "this uniform", |tag| {
            tag.is_interpolation()
                || is_uniform_word(tag)
                || matches!(tag, Tag::Register(_) | Tag::Offset | Tag::Space)
        })?;
        require!(self, !self.types.facts(declared.ty).has_unsized, span, "`{text}` needs a length");
        let mut declared = self.with_majority(declared);
        if self.is_direct3d_9() {
            let buffer = self.lone_uniform(text, &declared)?;
            return self.member_entity(buffer, 0, &declared).map(Some);
        }
        let Some(members) = members else { return self.global_uniform(declared).map(Some) };
        declared.qualifiers.remove(Tag::Register('c'));
        members.push(declared);
        Ok(None)
    }

    /// Direct3D 9 let a shader write its own copy of a uniform. An array would cost too much to copy.
    fn is_writable_uniform(&self, declared: &Field) -> bool {
        self.options.hlsl.backwards_compatible
            && !declared.qualifiers.has(Word::Const)
            && self.types.array(declared.ty).is_none()
    }

    /// Whether a uniform with numbers is used through a [private copy](Self::gathered).
    fn is_gathered(&self, declared: &Field) -> bool {
        self.types.facts(declared.ty).has_objects || self.is_writable_uniform(declared)
    }

    /// A private copy of a uniform, from its `numbers` in a buffer and a resource for each of its objects.
    pub(super) fn gathered(
        &mut self,
        label: &str,
        declared: &Field,
        numbers: Option<Place>,
    ) -> Checked<Term> {
        let (ty, span) = (declared.ty, declared.name.span);
        let value = match numbers.filter(|_| !self.types.facts(ty).has_objects) {
            Some(place) => self.read(Term::place(ty, place, Storage::Uniform, span))?,
            None => {
                let objects = self.separate_objects(label, declared)?;
                let pieces = self.stored_pieces(ty, numbers, &mut objects.into_iter(), span)?;
                self.join_pieces(ty, &mut pieces.into_iter())?
            }
        };
        let lowered = self.lower(ty);
        let copy = self.b.declare(label, Private { ty: lowered });
        self.b.store(copy, value);
        let storage =
            if self.is_writable_uniform(declared) { Storage::Private } else { Storage::Constant };
        Ok(Term::place(ty, copy, storage, span))
    }

    /// What the name of a buffer's member stands for.
    pub(super) fn member_entity(
        &mut self,
        (buffer, rights): (Var, Rights),
        member: u32,
        declared: &Field,
    ) -> Checked<Entity> {
        if !self.is_gathered(declared) {
            return Ok(Entity::Member { buffer, member, ty: declared.ty, rights });
        }
        let numbers = self.b.expect_member(buffer, member);
        self.gathered(self.text(declared.name.symbol), declared, Some(numbers)).map(Entity::Term)
    }

    /// A member of `$Globals`. That is declared where its first member is, and completed at the end.
    fn global_uniform(&mut self, declared: Field) -> Checked<Entity> {
        let (&Field { name, ty, ref qualifiers }, member) =
            (&declared, self.hlsl.global_uniforms.len() as u32);
        let buffer = self.hlsl.globals.unwrap_or_else(|| {
            let whole = Field {
                name,
                ty: self.struct_of(GLOBALS, Vec::new(), name.span)?,
                qualifiers: Qualifiers::default(),
            };
            Ok(self.uniform_buffer(GLOBALS, &whole, false)?.0)
        });
        self.hlsl.globals = Some(buffer);
        let laid = self.lay_out(
            ty,
            self.uniform_rules(GLOBALS, false, false).inner(),
            qualifiers.row_major().unwrap_or(false),
            name.span,
        )?;
        let variable = self.b.declare(
            &self.unit[name],
            first::GlobalUniform { buffer: buffer?, member, ty: laid.ty },
        );
        self.hlsl.global_uniforms.push(declared.clone());
        if self.is_gathered(&declared) {
            return self
                .gathered(self.text(name.symbol), &declared, Some(variable.into()))
                .map(Entity::Term);
        }
        Ok(Entity::Term(Term::place(ty, variable, Storage::Uniform, name.span)))
    }

    pub(super) fn finish_global_uniforms(&mut self) -> Checked {
        let mut fields = std::mem::take(&mut self.hlsl.global_uniforms);
        let Some((buffer, span)) =
            self.hlsl.globals.transpose()?.zip(fields.first().map(|first| first.name.span))
        else {
            return Ok(());
        };
        // Uniforms of different namespaces may have one name.
        fields.iter_mut().for_each(|field| field.qualifiers.set(Tag::Hidable, 0, span, None));
        let whole = self.struct_of(GLOBALS, fields, span)?;
        let ty = self.lay_out(whole, self.uniform_rules(GLOBALS, false, false), false, span)?.ty;
        let unbound = self.b.variable_as::<first::Unbound>(buffer).ok_or(Reported)?.clone();
        self.b.redeclare(buffer, first::Unbound { ty, ..unbound });
        Ok(())
    }

    fn uniform_rules(&self, label: &str, is_pushed: bool, is_texture: bool) -> Rules {
        match self.options.layout {
            _ if self.follows_glslc() => Rules::Glslang {
                is_std140: !is_pushed && !is_texture,
                is_outer_standard: is_pushed || label == GLOBALS,
            },
            BufferLayout::Dx if !(is_pushed && self.follows_dxc()) => Rules::Registers,
            _ if is_pushed || (is_texture && self.follows_dxc()) => self.storage_rules(),
            BufferLayout::Vulkan => Rules::Relaxed140,
            BufferLayout::Gl => Rules::Std140,
            BufferLayout::Dx | BufferLayout::Scalar => Rules::Packed,
        }
    }

    /// The rules for a structured buffer.
    pub(super) fn storage_rules(&self) -> Rules {
        match self.options.layout {
            _ if self.follows_glslc() => {
                Rules::Glslang { is_std140: false, is_outer_standard: false }
            }
            BufferLayout::Dx | BufferLayout::Scalar => Rules::Packed,
            BufferLayout::Vulkan => Rules::Relaxed430,
            BufferLayout::Gl => Rules::Std430,
        }
    }

    /// A buffer with a constant buffer's layout.
    pub(super) fn uniform_buffer(
        &mut self,
        label: &str,
        declared: &Field,
        is_texture: bool,
    ) -> Checked<(Var, Rights)> {
        let rules = self.uniform_rules(
            label,
            declared.qualifiers.has(Tag::PushConstant)
                || declared.qualifiers.has(Tag::ShaderRecord),
            is_texture,
        );
        let mut declared = self.claim_buffer(declared, is_texture)?;
        if is_texture {
            declared.qualifiers.set(Word::ReadOnly, 0, declared.name.span, None);
        }
        let is_storage = is_texture && !self.options.hlsl.for_direct3d;
        let storage = if is_storage { Storage::Buffer } else { Storage::Uniform };
        let (buffer, _) = self.block_buffer(label, &declared, rules, storage)?;
        Ok((buffer, Storage::Uniform.into()))
    }

    /// `cbuffer` or `tbuffer`.
    pub(super) fn constant_buffer(&mut self, buffer: &'u ast::Buffer) {
        let (late, early): (Vec<_>, Vec<_>) =
            buffer.members.iter().partition(|item| self.names.is_late(item));
        self.buffer_members(buffer, &early);
        late.into_iter().for_each(|item| self.hlsl_item(item, None));
    }

    fn buffer_members(&mut self, buffer: &'u ast::Buffer, items: &[&'u ast::Item]) {
        let mut members = Members::default();
        let qualifiers = self.starting(|this| {
            this.qualifiers(&buffer.qualifiers, &buffer.attributes)
                .and_then(|all| this.after_colons(all, &buffer.bindings))
        });
        items.iter().for_each(|item| self.hlsl_item(item, Some(&mut members)));
        if let ([Some(free), Some(placed)], true) =
            (members.placed, self.is_fxc() && !self.is_direct3d_9())
        {
            let message = format!(
                "`{}` needs a `packoffset` or a `register`, as `{}` has",
                &self.unit[free], &self.unit[placed]
            );
            self.error(free.span, message);
        }
        if members.numbers.is_empty() {
            return;
        }
        self.starting(|this| {
            let declared = qualifiers.and_then(|qualifiers| {
                let (name, span) = (this.text(buffer.name.symbol), buffer.name.span);
                this.allow(&qualifiers, "a `cbuffer`", |tag| {
                    is_binding(tag) || is_uniform_word(tag)
                })?;
                let ty = this.struct_of(name, members.numbers.clone(), span)?;
                this.uniform_buffer(
                    name,
                    &Field { name: buffer.name, ty, qualifiers },
                    buffer.texture,
                )
            });
            for (member, field) in (0..).zip(&members.numbers) {
                let entity = declared.and_then(|buffer| this.member_entity(buffer, member, field));
                this.bind(field.name, entity);
            }
        });
    }

    /// A constant buffer, or the push constants, as a variable of a struct's type.
    pub(super) fn struct_buffer(&mut self, declared: &Field, is_texture: bool) -> Checked<Entity> {
        let &Field { name, ty, ref qualifiers } = declared;
        self.allow(qualifiers, "a constant buffer", |tag| is_binding(tag) || is_uniform_word(tag))?;
        let contents = self.types.innermost(ty);
        let fits = matches!(contents, Type::Struct(_)) && !self.types.facts(contents).has_objects;
        require!(
            self,
            fits,
            name.span,
            "`{}` must hold a struct of numbers, not `{}`",
            &self.unit[name],
            self.show(ty)
        );
        let (variable, rights) =
            self.uniform_buffer(self.text(name.symbol), declared, is_texture)?;

        Ok(Entity::Term(Term::place(ty, variable, rights, name.span)))
    }
}
