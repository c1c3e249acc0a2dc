//! Resources, and the bindings that they get.

use crate::internal::*;

/// What a resource asks for.
#[derive(Clone, Copy)]
struct Request {
    name: ast::Name,
    set: u32,
    /// The binding that the source names, which others may share.
    exact: Option<u32>,
    /// The binding that its register stands for, if that is free.
    preferred: Option<u32>,
    half: Option<Half>,
}

/// A half of a combined descriptor.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Half {
    Texture,
    Sampler,
}

/// The numbers that the declarations so far ask for.
#[derive(Default)]
pub struct Requests {
    /// Each resource, with the binding that it was declared with.
    resources: Vec<(Request, Binding)>,
    /// How many resources name no binding.
    unnumbered: u32,
    pub constant_ids: FxHashSet<u32>,
}

impl Checker<'_> {
    /// The binding of a resource of type `ty`.
    pub fn binding(
        &mut self,
        name: ast::Name,
        ty: Type,
        qualifiers: &Qualifiers,
    ) -> Checked<Binding> {
        let (class, half) = match self.types.innermost(ty) {
            Type::Image(Image { storage: Some(_), .. }, _)
            | Type::Buffer(BufferClass { writable: true, .. }, _) => ('u', None),
            Type::Image(image, _) => (
                't',
                (!matches!(image.dimension, Dimension::Buffer | Dimension::Subpass))
                    .then_some(Half::Texture),
            ),
            Type::Buffer(..) => ('t', None),
            Type::Sampler { .. } => ('s', Some(Half::Sampler)),
            Type::Combined(_) => ('s', None),
            _ => ('b', None),
        };
        let written =
            qualifiers.find(|tag| if let Tag::Register(class) = tag { Some(class) } else { None });
        let (class, mut shifts) = (
            written.filter(|_| !qualifiers.has(Tag::Register(class))).unwrap_or(class),
            self.options.shifts,
        );
        let Some(&mut shift) = shifts.class_mut(class) else {
            return fail!(self, name.span, "a resource cannot be in a `{class}` register");
        };
        let (exact, preferred) = (
            qualifiers.get(Tag::Binding),
            qualifiers.get(Tag::Register(class)).map(|number| number.saturating_add(shift)),
        );
        let set = qualifiers
            .get(Tag::Set)
            .or(qualifiers.get(Tag::Space).filter(|_| exact.is_none()))
            .unwrap_or(0);
        let requests = &mut self.requests;
        let guess = Binding { set, binding: exact.or(preferred).unwrap_or(requests.unnumbered) };
        requests.unnumbered += u32::from(exact.or(preferred).is_none());
        let binding = self.known.bindings.get(requests.resources.len()).copied().unwrap_or(guess);
        requests.resources.push((Request { name, set, exact, preferred, half }, binding));
        Ok(binding)
    }

    /// Settles all bindings: those that are named, then registers, then the lowest that are free.
    pub(super) fn finish_bindings(&mut self) {
        let resources = std::mem::take(&mut self.requests.resources);
        let mut owners = FxHashMap::default();
        let mut numbers: Vec<_> = resources.iter().map(|(request, _)| request.exact).collect();
        owners.extend(
            resources
                .iter()
                .filter_map(|(request, _)| Some(((request.set, request.exact?), *request))),
        );
        for ((request, _), number) in resources.iter().zip(&mut numbers) {
            let (None, Some(preferred)) = (*number, request.preferred) else { continue };
            match owners.get_mut(&(request.set, preferred)) {
                None => drop(owners.insert((request.set, preferred), *request)),
                Some(owner)
                    if owner.half.zip(request.half).is_some_and(|(one, other)| one != other) =>
                {
                    owner.half = None
                }
                Some(_) => continue,
            }
            *number = Some(preferred);
        }
        let (mut lowest, mut bindings) = (FxHashMap::<u32, u32>::default(), Vec::new());
        for (&(Request { name, set, preferred, .. }, _), number) in resources.iter().zip(numbers) {
            let binding = number.unwrap_or_else(|| {
                let lowest = lowest.entry(set).or_default();
                while owners.contains_key(&(set, *lowest)) {
                    *lowest += 1;
                }
                std::mem::replace(lowest, *lowest + 1)
            });
            if let (None, Some(preferred)) = (number, preferred) {
                let (moved, owner) = (&self.unit[name], &self.unit[owners[&(set, preferred)].name]);
                self.diagnostics.warning(name.span, format!(
                    "`{moved}` gets binding {binding}, because `{owner}` has binding {preferred}; `--shift` moves a class of registers"));
            }
            bindings.push(Binding { set, binding });
        }
        self.known.is_new |= !resources.iter().map(|(_, declared)| declared).eq(&bindings);
        self.known.bindings = bindings;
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

    /// An image, a sampler or an HLSL buffer object, or an array of them.
    pub fn resource(&mut self, declared: &Field) -> Checked<Entity> {
        let &Field { name, mut ty, ref qualifiers } = declared;
        let (object, is_hlsl) = (self.types.innermost(ty), self.is_hlsl());
        let is_attachment =
            matches!(object, Type::Image(Image { dimension: Dimension::Subpass, .. }, _));
        self.allow(qualifiers, &format!("a `{}`", self.show(object)), |tag| match tag {
            Tag::Word(Word::Uniform)
            | Tag::Binding
            | Tag::Set
            | Tag::Register(_)
            | Tag::Space
            | Tag::Semantic(_) => true,
            Tag::Word(Word::Const | Word::Extern | Word::Shared | Word::GloballyCoherent) => {
                is_hlsl
            }
            Tag::Attachment => is_attachment,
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
        let (binding, lowered) = (self.binding(name, ty, qualifiers)?, self.lower(ty));
        let (rights, mut memory) =
            (self.resource_rights(ty, Storage::Buffer).under(qualifiers), qualifiers.memory());
        let variable = if let Type::Buffer(class, _) = object {
            memory.extend((!class.writable).then_some(Qualifier::ReadOnly));
            self.b.declare(
                &self.unit[name],
                Buffer { kind: BufferKind::Storage(binding), ty: lowered, qualifiers: memory },
            )
        } else {
            self.b.declare(
                &self.unit[name],
                Resource { binding, ty: lowered, qualifiers: memory, attachment },
            )
        };
        Ok(Entity::Term(Term::place(ty, variable, rights, name.span)))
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
        let (contents, length) =
            self.types.array(ty).map_or((ty, None), |(element, length)| (element, Some(length)));
        require!(
            self,
            matches!(contents, Type::Struct(_)),
            name.span,
            "arrays of arrays of buffers are not supported"
        );
        let kind = if qualifiers.has(Tag::PushConstant) {
            require!(self, length.is_none(), name.span, "push constants cannot be an array");
            require!(
                self,
                !qualifiers.has(Tag::Binding) && !qualifiers.has(Tag::Set),
                name.span,
                "push constants have no binding"
            );
            BufferKind::PushConstants
        } else if storage == Storage::Buffer {
            BufferKind::Storage(self.binding(name, ty, qualifiers)?)
        } else {
            BufferKind::Uniform(self.binding(name, ty, qualifiers)?)
        };
        let element =
            self.lay_out(contents, rules, qualifiers.row_major().unwrap_or(false), name.span)?.ty;
        let ty = length.map_or(element, |length| self.b.emit(Descriptors { element, length }));
        self.b.span = name.span;
        let variable = self.b.declare(label, Buffer { kind, ty, qualifiers: qualifiers.memory() });
        Ok((variable, Rights::from(storage)))
    }

    /// Puts the members of a buffer in scope.
    pub fn bind_members(&mut self, buffer: Checked<(Var, Rights)>, fields: &[Field]) {
        for (member, field) in (0..).zip(fields) {
            let entity = buffer.map(|(buffer, rights)| Entity::Member {
                buffer,
                member,
                ty: field.ty,
                rights: rights.under(&field.qualifiers),
            });
            self.bind(field.name, entity);
        }
    }

    /// Silences the uses of the members of a block that has an error.
    pub fn bind_broken_members(&mut self, members: &[ast::Item]) {
        for member in members {
            match member {
                ast::Item::Variables(variables) => {
                    self.bind_broken(variables.declarators.iter().map(|one| one.name))
                }
                ast::Item::Broken(_, names) => self.bind_broken(names.iter().copied()),
                _ => {}
            }
        }
    }
}
