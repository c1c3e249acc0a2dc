//! Declaring resources, alone or inside an aggregate, and the registers that they claim.

use crate::internal::*;

/// A class of registers, as its letter and the IR's name.
const CLASSES: [(char, RegisterClass); 4] = [
    ('b', RegisterClass::B),
    ('t', RegisterClass::T),
    ('s', RegisterClass::S),
    ('u', RegisterClass::U),
];

/// Direct3D 9's sets of registers for numbers.
const SETS: [(char, RegisterClass); 3] =
    [('c', RegisterClass::Floats), ('i', RegisterClass::Integers), ('b', RegisterClass::Bools)];

/// Where in [`CLASSES`] the class of an object, or else of a constant buffer, is.
fn class_of(ty: Type) -> usize {
    match ty {
        Type::Image(Image { storage: Some(_), .. }, _)
        | Type::Buffer(BufferClass { writable: true, .. }, _) => 3,
        Type::Sampler { .. } => 2,
        _ => usize::from(ty.is_object()),
    }
}

/// One declaration's objects, as they are being declared.
struct Group<'a> {
    declared: &'a Field,
    number: u32,
    /// How many objects of each class it has, and how many of those are declared.
    sizes: [u32; 4],
    done: [u32; 4],
    /// How many resources those make.
    bindings: u32,
    /// The qualifiers of the variable or the field that the next object is.
    nearest: Qualifiers,
}

impl Checker<'_> {
    fn group<'a>(&mut self, declared: &'a Field, sizes: [u32; 4]) -> Group<'a> {
        self.hlsl.groups += 1;
        let nearest = declared.qualifiers.clone();
        Group { declared, number: self.hlsl.groups, sizes, done: [0; 4], bindings: 0, nearest }
    }

    /// The declaration of the next `count` objects of a group, which are of one class.
    fn claim_next(
        &mut self,
        group: &mut Group,
        class: usize,
        ty: Type,
        count: u32,
    ) -> Checked<(Field, Claim)> {
        let (Field { name, qualifiers, .. }, letter) = (group.declared, CLASSES[class].0);
        let (first, wish) = (group.done[class], qualifiers.get(Tag::Register(letter)));
        require!(
            self,
            wish != Some(u32::MAX),
            name.span,
            "`{}` has a register with no number",
            &self.unit[*name]
        );
        require!(
            self,
            self.options.hlsl.has_spaces()
                || qualifiers.get(Tag::Space).is_none_or(|space| space == 0),
            name.span,
            "register spaces need shader model 5.1"
        );
        let is_placed =
            |tag| matches!(tag, Tag::Register(_)) || (tag == Tag::Offset && letter == 's');
        let claim = Claim {
            class: CLASSES[class].1,
            group: group.number,
            first,
            size: group.sizes[class],
            wish,
            needs_wish: qualifiers.0.iter().any(|entry| is_placed(entry.tag)),
            role: Role::Own,
            texels: self.texels(ty, &group.nearest),
        };
        group.done[class] = first.saturating_add(count);
        let mut qualifiers = qualifiers.clone();
        let is_part = ty != group.declared.ty;
        qualifiers.0.retain(|entry| match entry.tag {
            Tag::Offset => false,
            Tag::Register(other) => other == letter || !(is_part || self.is_fxc()),

            _ => true,
        });
        if let Some(binding) = qualifiers.get(Tag::Binding) {
            qualifiers.set(Tag::Binding, binding.saturating_add(group.bindings), name.span, None);
        }
        group.bindings += 1;
        let is_named = wish.is_some() || qualifiers.has(Tag::Binding);
        self.hlsl.numbering.note(is_part, count, is_named, name.span);
        if let Some(wish) = wish {
            qualifiers.set(Tag::Register(letter), wish.saturating_add(first), name.span, None);
        }
        if !qualifiers.has(Tag::Set) && !qualifiers.has(Tag::Space) {
            qualifiers.set(Tag::Set, self.options.hlsl.set, name.span, None);
        }
        if self.is_fxc() {
            qualifiers.set(Tag::Claim, self.hlsl.claims.len() as u32, name.span, None);
            self.hlsl.claims.push(vec![claim]);
        }
        Ok((Field { name: *name, ty, qualifiers }, claim))
    }

    /// A constant buffer's declaration, with its claim. A `tbuffer` is in a `t` register.
    pub(super) fn claim_buffer(&mut self, declared: &Field, is_texture: bool) -> Checked<Field> {
        if declared.qualifiers.has(Tag::PushConstant) || declared.qualifiers.has(Tag::ShaderRecord)
        {
            return Ok(declared.clone());
        }
        let count =
            self.types.array(declared.ty).and_then(|(_, length)| length.count()).unwrap_or(1);
        let mut group = self.group(declared, [count; 4]);
        Ok(self.claim_next(&mut group, is_texture.into(), declared.ty, count)?.0)
    }

    /// In Direct3D 9 each uniform is a buffer of its own, which may be in three sets of registers.
    pub(super) fn lone_uniform(&mut self, label: &str, declared: &Field) -> Checked<(Var, Rights)> {
        let (name, group) = (declared.name, self.group(declared, [1; 4]).number);
        let wishes =
            SETS.map(|(letter, class)| (class, declared.qualifiers.get(Tag::Register(letter))));
        let needs_wish = wishes.iter().any(|(_, wish)| wish.is_some());
        let claim = |(class, wish)| Claim {
            class,
            role: Role::Own,
            group,
            first: 0,
            size: 1,
            wish,
            needs_wish,
            texels: None,
        };
        let (mut member, mut qualifiers) = (declared.clone(), Qualifiers::default());
        member.qualifiers.0.retain(|entry| !matches!(entry.tag, Tag::Offset | Tag::Register(_)));
        qualifiers.set(Tag::Claim, self.hlsl.claims.len() as u32, name.span, None);
        self.hlsl.claims.push(wishes.map(claim).into());
        let ty = self.struct_of(label, vec![member], name.span)?;
        self.block_buffer(
            label,
            &Field { name, ty, qualifiers },
            Rules::Registers,
            Storage::Uniform,
        )
    }

    /// Whether a global of this type is one binding, which shaders can index freely.
    pub fn is_one_binding(&self, ty: Type) -> bool {
        let object = self.types.innermost(ty);
        object.is_object() && !self.brings_texture(object)
    }

    /// A global that [is one binding](Self::is_one_binding).
    pub(super) fn bound_object(&mut self, declared: &Field) -> Checked<Term> {
        let (object, facts) = (self.types.innermost(declared.ty), self.types.facts(declared.ty));
        require!(
            self,
            !matches!(object, Type::Stream(..)),
            declared.name.span,
            "a stream can only be a parameter"
        );
        require!(
            self,
            self.options.hlsl.has_spaces() || !facts.has_unsized,
            declared.name.span,
            "an array of resources with no length needs shader model 5.1"
        );
        let (class, count) = (class_of(object), facts.components.try_into().unwrap_or(u32::MAX));
        let mut group = self.group(declared, [count; 4]);
        let (declared, claim) = self.claim_next(&mut group, class, declared.ty, count)?;
        let term = self.labelled_resource(self.text(declared.name.symbol), &declared)?;
        self.offer_counter(term, declared, claim);
        Ok(term)
    }

    /// Declares each object of a global or of an entry point's parameter as a resource of its own.
    pub(super) fn separate_objects(&mut self, label: &str, declared: &Field) -> Checked<Vec<Term>> {
        self.allow_pieces(declared.ty, declared.name.span)?;
        let mut sizes = [0; 4];
        self.piece_types(declared.ty).into_iter().for_each(|piece| sizes[class_of(piece)] += 1);
        let (mut group, mut objects) = (self.group(declared, sizes), Vec::new());
        self.declare_objects(label, declared.ty, false, &mut group, &mut objects).map(|()| objects)
    }

    fn declare_objects(
        &mut self,
        label: &str,
        ty: Type,
        is_coherent: bool,
        group: &mut Group,
        objects: &mut Vec<Term>,
    ) -> Checked {
        // As with DXC, an array of resources stays one binding.
        let array = self.types.array(ty).filter(|&(element, _)| {
            element.is_object() && self.is_one_binding(ty) && !self.options.hlsl.for_direct3d
        });
        let (object, count) =
            array.map_or((ty, 1), |(element, length)| (element, length.count().unwrap_or(1)));
        if object.is_object() {
            require!(
                self,
                !self.is_passed_by_place(object),
                group.declared.name.span,
                "a `{}` is not supported here",
                self.show(ty)
            );
            let (mut declared, claim) = self.claim_next(group, class_of(object), ty, count)?;
            if is_coherent {
                declared.qualifiers.set(Word::GloballyCoherent, 0, declared.name.span, None);
            }
            declared
                .qualifiers
                .0
                .retain(|entry| !entry.tag.is_interpolation() && entry.tag != Word::In.into());
            let term = self.labelled_resource(label, &declared)?;
            self.offer_counter(term, declared, claim);
            if object == ty {
                objects.push(self.with_texture(term, claim));
            } else {
                objects.extend(self.pieces(term)?);
            }
        } else if self.types.facts(ty).has_objects {
            let of = self.types.fields(ty);
            for (at, part) in self.part_types(ty).into_iter().enumerate() {
                let label = match &of {
                    Some(of) => format!("{label}.{}", &self.unit[of.fields[at].name]),
                    None => format!("{label}[{at}]"),
                };
                if let Some(of) = &of {
                    group.nearest = of.fields[at].qualifiers.clone();
                }
                let is_marked = of
                    .as_ref()
                    .is_some_and(|of| of.fields[at].qualifiers.has(Word::GloballyCoherent));
                self.declare_objects(&label, part, is_coherent || is_marked, group, objects)?;
            }
        }
        Ok(())
    }
}
