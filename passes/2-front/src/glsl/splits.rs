//! Uniform structs that hold samplers or images.
//!
//! Vulkan keeps each resource in a variable of its own, so such a struct is several places: one for
//! its numbers, and one for each resource, with all the arrays that lead to it. An index applies to
//! them all, and a member picks some.

use crate::internal::*;
use crate::limits::MAX_STRUCT_OBJECTS;

#[derive(Clone)]
struct Split {
    numbers: Option<Place>,
    objects: Vec<Place>,
}

#[derive(Default)]
pub struct Splits {
    all: Vec<Split>,
    /// Each struct without its resources, if anything is left.
    numbers: FxHashMap<Type, Option<Type>>,
}

impl Checker<'_> {
    /// Whether the terms of a type are split.
    pub fn is_split(&self, ty: Type) -> bool {
        matches!(self.types.innermost(ty), Type::Struct(_))
            && !self.policy.has_resource_variables
            && self.types.facts(ty).has_objects
    }

    /// What is left of a type without its resources.
    fn numbers_of(&mut self, ty: Type) -> Option<Type> {
        if !self.types.facts(ty).has_objects {
            return Some(ty);
        }
        if let Some((element, length)) = self.types.array(ty) {
            return self
                .numbers_of(element)
                .map(|element| Type::Array(self.types.intern(element, length)));
        }
        let of = self.types.fields(ty)?;
        if let Some(&known) = self.glsl.splits.numbers.get(&ty) {
            return known;
        }
        let kept: Vec<_> = of
            .fields
            .iter()
            .filter_map(|field| Some(Field { ty: self.numbers_of(field.ty)?, ..field.clone() }))
            .collect();
        let numbers = kept
            .first()
            .map(|first| first.name.span)
            .and_then(|span| self.struct_of(&of.name, kept, span).ok());
        self.glsl.splits.numbers.insert(ty, numbers);
        numbers
    }

    /// The path to each resource in a type, with the type of an array that holds it for all indices.
    fn objects_of(&mut self, ty: Type) -> Vec<(String, Type)> {
        let mut objects = Vec::new();
        if let Some((element, length)) = self.types.array(ty) {
            for (path, object) in self.objects_of(element) {
                let array = Type::Array(self.types.intern(object, length.clone()));
                objects.push((format!("[{}]{path}", length.count().unwrap_or(0)), array));
            }
        } else if let Some(of) = self.types.fields(ty).filter(|_| self.types.facts(ty).has_objects)
        {
            for field in &of.fields {
                let inner = self.objects_of(field.ty).into_iter();
                objects.extend(
                    inner.map(|(path, object)| {
                        (format!(".{}{path}", &self.unit[field.name]), object)
                    }),
                );
            }
        } else if ty.is_object() {
            objects.push((String::new(), ty));
        }
        objects
    }

    fn hold(&mut self, split: Split) -> Held {
        self.glsl.splits.all.push(split);
        Held::Split(self.glsl.splits.all.len() - 1)
    }

    pub(super) fn split_uniform(&mut self, declared: &Field) -> Checked<Term> {
        let (name, span, objects) =
            (self.text(declared.name.symbol), declared.name.span, self.objects_of(declared.ty));
        require!(
            self,
            objects.len() <= MAX_STRUCT_OBJECTS,
            span,
            "the struct has too many samplers: the limit is {MAX_STRUCT_OBJECTS}"
        );
        let numbers = self
            .numbers_of(declared.ty)
            .map(|ty| self.loose_variable(name, ty, span))
            .transpose()?;
        let objects = self.all(objects, |this, (path, ty)| {
            let field = Field { name: declared.name, ty, qualifiers: Qualifiers::default() };
            match this.labelled_resource(&format!("{name}{path}"), &field)?.held {
                Held::Place(place, _) => Ok(place),
                _ => Err(Reported),
            }
        })?;
        Ok(Term {
            ty: declared.ty,
            held: self.hold(Split { numbers: numbers.map(Place::from), objects }),
            span,
        })
    }

    /// The IR's types for a parameter that is a place: one, or one for each place of a split term.
    pub fn reference_types(&mut self, ty: Type) -> Vec<TypeId> {
        if !self.is_split(ty) {
            return vec![self.lower_resource(ty)];
        }
        let laid = self
            .numbers_of(ty)
            .map(|numbers| self.lay_out(numbers, Rules::Std140, false, self.b.span));
        let laid =
            laid.map(|laid| laid.map_or_else(|_| self.b.expected("a layout"), |laid| laid.ty));
        let objects =
            self.objects_of(ty).into_iter().map(|(_, object)| self.lower_resource(object));
        laid.into_iter().chain(objects).collect()
    }

    /// A parameter, whose places are the next of `references`.
    pub fn split_parameter(
        &mut self,
        ty: Type,
        references: &mut impl Iterator<Item = Place>,
    ) -> Held {
        let numbers = self.numbers_of(ty).and_then(|_| references.next());
        let objects = references.take(self.objects_of(ty).len()).collect();
        self.hold(Split { numbers, objects })
    }

    /// The places to pass for an argument.
    pub fn split_places(&self, split: usize) -> impl Iterator<Item = Place> + use<> {
        let Split { numbers, objects } = self.glsl.splits.all[split].clone();
        numbers.into_iter().chain(objects)
    }

    pub fn split_element(&mut self, split: usize, index: Value) -> Held {
        let mut split = self.glsl.splits.all[split].clone();
        for place in split.numbers.iter_mut().chain(&mut split.objects) {
            *place = self.b.expect_element(*place, index);
        }
        self.hold(split)
    }

    pub fn split_field(&mut self, split: usize, fields: &[Field], position: usize) -> Held {
        let (Split { numbers, objects }, ty) =
            (self.glsl.splits.all[split].clone(), fields[position].ty);
        let before = &fields[..position];
        let member = before.iter().filter_map(|field| self.numbers_of(field.ty)).count() as u32;
        let first: usize = before.iter().map(|field| self.objects_of(field.ty).len()).sum();
        let numbers =
            self.numbers_of(ty).and(numbers).map(|base| self.b.expect_member(base, member));
        let objects: Vec<_> =
            objects.into_iter().skip(first).take(self.objects_of(ty).len()).collect();
        match (numbers, &objects[..]) {
            (Some(place), []) => Held::Place(place, Storage::Uniform.into()),
            (None, &[place]) if !self.is_split(ty) => Held::Place(place, Storage::Buffer.into()),
            _ => self.hold(Split { numbers, objects }),
        }
    }
}
