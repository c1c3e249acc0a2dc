//! Declaring resources, and the bindings that they ask for.

use crate::internal::*;
use first::{Bindable, Half, Request, ResourceClass, Unbound};

impl Checker<'_> {
    /// What a resource of type `ty` asks for.
    fn request(
        &mut self,
        label: &str,
        span: Span,
        ty: Type,
        qualifiers: &Qualifiers,
    ) -> Checked<Request> {
        let (class, half) = match self.types.innermost(ty) {
            Type::Image(Image { storage: Some(_), .. }, _)
            | Type::Buffer(BufferClass { writable: true, .. }, _) => ('u', None),
            Type::Image(image, _) => (
                't',
                (!matches!(image.dimension, Dimension::Buffer | Dimension::Subpass))
                    .then_some(Half::Texture),
            ),
            Type::Buffer(..) | Type::Scene | Type::Foreign(_) => ('t', None),
            sampler @ Type::Sampler { .. } => {
                ('s', (!self.brings_texture(sampler)).then_some(Half::Sampler))
            }
            Type::Combined(_) | Type::Rectangle(_) => ('s', None),
            // A `tbuffer`.
            _ if qualifiers.has(Word::ReadOnly) && !qualifiers.has(Word::Buffer) => ('t', None),
            _ => ('b', None),
        };
        let written =
            qualifiers.find(|tag| if let Tag::Register(class) = tag { Some(class) } else { None });
        let (class, mut shifts) = (
            written.filter(|_| !qualifiers.has(Tag::Register(class))).unwrap_or(class),
            self.options.shifts,
        );
        let Some(&mut shift) = shifts.class_mut(class) else {
            return fail!(self, span, "a resource cannot be in a `{class}` register");
        };
        let (exact, preferred) = (
            qualifiers.get(Tag::Binding),
            qualifiers.get(Tag::Register(class)).map(|number| number.saturating_add(shift)),
        );
        let set =
            qualifiers.get(Tag::Set).or(qualifiers.get(Tag::Space).filter(|_| exact.is_none()));
        let letter = class;
        let class = match class {
            'b' if qualifiers.has(Word::Buffer) => ResourceClass::StorageBuffer,
            'b' => ResourceClass::UniformBuffer,
            'u' => ResourceClass::WritableView,
            _ => ResourceClass::Texture,
        };
        // OpenGL numbers each kind of resource by itself, as if each had a set.
        let set = if self.options.glsl.targets_opengl { Some(class as u32) } else { set };
        let request = Request {
            label: label.into(),
            class,
            set,
            exact,
            preferred,
            half,
            ..Request::default()
        };
        if self.follows_dxc() {
            self.placed_by_dxc(request, letter, qualifiers, span)
        } else {
            Ok(request)
        }
    }

    /// What the IR says of a buffer or an image with `qualifiers`.
    fn resource_qualifiers(&self, qualifiers: &Qualifiers) -> Vec<Qualifier> {
        let unit = qualifiers.get(Tag::Binding).filter(|_| self.options.glsl.opengl);
        let claims =
            qualifiers.get(Tag::Claim).map_or(&[][..], |at| &self.hlsl.claims[at as usize]);
        let claims = claims.iter().copied().map(Qualifier::Claim);
        let heap =
            qualifiers.has(Tag::Heap).then(|| Qualifier::Heap(qualifiers.get(Tag::HeapStride)));
        let more = [
            unit.map(Qualifier::Unit),
            heap,
            qualifiers.is_relaxed().then_some(Qualifier::Relaxed),
            qualifiers.has(Tag::Ordered).then_some(Qualifier::Ordered),
            qualifiers.min_precision().map(Qualifier::MinPrecision),
            qualifiers
                .get(Tag::Space)
                .filter(|&space| space > 0 && self.is_fxc())
                .map(Qualifier::Space),
        ];
        qualifiers.memory().into_iter().chain(more.into_iter().flatten()).chain(claims).collect()
    }

    /// Declares a resource that is to get a binding, or else one that lies over a descriptor heap and needs none.
    fn declare_resource(
        &mut self,
        label: &str,
        declared: &Field,
        resource: Unbound,
    ) -> Checked<Var> {
        let (Field { name, qualifiers, .. }, ty) = (declared, resource.ty);
        if !qualifiers.has(Tag::Heap) {
            require!(
                self,
                !qualifiers.has(Tag::HeapStride),
                name.span,
                "`descriptor_stride` needs `descriptor_heap`"
            );
            return Ok(self.declare_unbound(label, resource, name.span));
        }
        let is_open =
            self.b.type_as::<Descriptors>(ty).is_some_and(|array| array.length == Length::Runtime);
        require!(
            self,
            is_open,
            name.span,
            "what is in a descriptor heap is declared as an array with no length"
        );
        require!(
            self,
            !qualifiers.has(Tag::Binding) && !qualifiers.has(Tag::Set),
            name.span,
            "what is in a descriptor heap has no binding"
        );
        let (qualifiers, binding) = (resource.qualifiers, Binding::HEAP);
        Ok(match resource.kind {
            Bindable::Object(attachment) => {
                self.b.declare(label, Resource { binding, ty, qualifiers, attachment })
            }
            Bindable::StorageBuffer => {
                self.b.declare(label, Buffer::new(BufferKind::Storage(binding), ty, qualifiers))
            }
            _ => self.b.declare(label, Buffer::new(BufferKind::Uniform(binding), ty, qualifiers)),
        })
    }

    /// The rights to a variable or a parameter of type `ty`.
    pub fn resource_rights(&self, ty: Type, storage: Storage) -> Rights {
        Rights {
            read_only: matches!(
                self.types.innermost(ty),
                Type::Buffer(BufferClass { writable: false, .. }, _)
            ),
            ..storage.into()
        }
    }

    /// An image, a sampler or an HLSL buffer object, or an array of them, in a variable called `label`.
    pub fn labelled_resource(&mut self, label: &str, declared: &Field) -> Checked<Term> {
        let &Field { name, mut ty, ref qualifiers } = declared;
        let (object, dialect) = (self.types.innermost(ty), self.dialect);
        let is_attachment =
            matches!(object, Type::Image(Image { dimension: Dimension::Subpass, .. }, _));
        self.allow(qualifiers, &format!("a `{}`", self.show(object)), |tag| match tag {
            Tag::Word(Word::Uniform)
            | Tag::Binding
            | Tag::Set
            | Tag::Register(_)
            | Tag::Space
            | Tag::Heap
            | Tag::HeapStride
            | Tag::Semantic(_) => true,
            tag if dialect.allows(Declared::Resource, tag) => true,
            Tag::Attachment => is_attachment,
            Tag::CounterBinding => matches!(object, Type::Buffer(..)),
            Tag::Format(_) => object.format().is_some(),
            tag => tag.is_memory() && object.format().is_some(),
        })?;
        if let (Some(format), Type::Image(image, _)) = (qualifiers.format(), object) {
            require!(
                self,
                format.scalar().is_none_or(|scalar| scalar == image.scalar),
                name.span,
                "the format does not suit a `{}`",
                self.show(object)
            );
            ty = self.types.with_format(ty, format);
        }
        let attachment = qualifiers.get(Tag::Attachment);
        require!(
            self,
            attachment.is_some() == is_attachment,
            name.span,
            "`{}` needs an `input_attachment_index`",
            &self.unit[name]
        );
        let (request, lowered) =
            (self.request(label, name.span, ty, qualifiers)?, self.lower_resource(ty));
        let (rights, mut memory) = (
            self.resource_rights(ty, Storage::Buffer).under(qualifiers),
            self.resource_qualifiers(qualifiers),
        );
        let kind = if let Type::Buffer(class, _) = object {
            memory.extend((!class.writable).then_some(Qualifier::ReadOnly));
            if self.options.hlsl.for_direct3d && !class.raw {
                memory.extend(element_stride(self.b.program(), lowered).map(Qualifier::Stride));
            }
            Bindable::StorageBuffer
        } else {
            Bindable::Object(attachment)
        };
        let variable = self.declare_resource(
            label,
            declared,
            Unbound { kind, ty: lowered, request, qualifiers: memory },
        )?;
        Ok(Term::place(ty, variable, rights, name.span))
    }

    /// A buffer that holds the struct `declared.ty`, or an array of such buffers.
    pub fn block_buffer(
        &mut self,
        label: &str,
        declared: &Field,
        rules: Rules,
        storage: Storage,
    ) -> Checked<(Var, Rights)> {
        let &Field { name, ty, ref qualifiers } = declared;
        let contents = self.types.innermost(ty);
        let key = self
            .types
            .fields(contents)
            .filter(|_| self.policy.links_by_name)
            .map_or(label.into(), |of| of.name.clone());
        let is_record = qualifiers.has(Tag::ShaderRecord);
        let request = if qualifiers.has(Tag::PushConstant) || is_record {
            let what = if is_record { "shader records" } else { "push constants" };
            require!(self, ty == contents, name.span, "{what} cannot be an array");
            require!(
                self,
                !qualifiers.has(Tag::Binding) && !qualifiers.has(Tag::Set),
                name.span,
                "{what} have no binding"
            );
            None
        } else {
            Some(self.request(&key, name.span, ty, qualifiers)?)
        };
        let element =
            self.lay_out(contents, rules, qualifiers.row_major().unwrap_or(false), name.span)?.ty;
        let ty = self.descriptors(ty, element);
        let qualifiers = self.resource_qualifiers(qualifiers);
        self.b.span = name.span;
        let kind = if storage == Storage::Buffer {
            Bindable::StorageBuffer
        } else {
            Bindable::UniformBuffer
        };
        let variable = match request {
            Some(request) => {
                self.declare_resource(label, declared, Unbound { kind, ty, request, qualifiers })?
            }
            None if is_record => {
                self.b.declare(label, Buffer::new(BufferKind::ShaderRecord, ty, qualifiers))
            }
            None => self.b.declare(label, Buffer::new(BufferKind::PushConstants, ty, qualifiers)),
        };
        Ok((variable, Rights { read_only: is_record, ..storage.into() }))
    }

    /// The IR's type for the arrays of `ty` around a `buffer`.
    fn descriptors(&mut self, ty: Type, buffer: TypeId) -> TypeId {
        let Some((inner, length)) = self.types.array(ty) else { return buffer };
        let element = self.descriptors(inner, buffer);
        if element == buffer {
            return self.b.emit(Descriptors { element, length });
        }
        self.nested_descriptors(element, length)
    }

    pub(super) fn nested_descriptors(&mut self, element: TypeId, length: Length) -> TypeId {
        let inner = self.b.type_as::<Descriptors>(element).map(|inner| &inner.length);
        if [Some(&length), inner]
            .into_iter()
            .flatten()
            .any(|length| !matches!(length, Length::Fixed(_)))
        {
            return self
                .b
                .refuse("an array of arrays of resources is only supported with fixed lengths");
        }
        self.b.emit(NestedDescriptors { element, length })
    }
}

/// The stride of the array that fills a buffer, or each of an array of buffers.
fn element_stride(p: &dyn Program, ty: TypeId) -> Option<u32> {
    let ty = p.type_as::<Descriptors>(ty).map_or(ty, |buffers| buffers.element);
    let ty = p
        .type_as::<Record>(ty)
        .and_then(|record| record.members.first())
        .map_or(ty, |only| only.ty);
    p.type_as::<Sequence>(ty)?.stride
}
