//! The resources that the IR only has as places. Variables, parameters and results hold their handles.

use crate::internal::*;
use first::{Deref, Handle, HandleOf};

impl Checker<'_> {
    /// Whether the values of a type are handles: those of a buffer, a storage image, or an array of
    /// resources that cannot be copied.
    pub fn is_handle(&self, ty: Type) -> bool {
        match ty {
            Type::Array(_) => {
                let is_copied =
                    self.policy.has_resource_variables && !self.types.facts(ty).has_unsized;
                self.types.innermost(ty).is_object() && !is_copied && !self.is_passed_by_place(ty)
            }
            _ => matches!(ty, Type::Buffer(..)) || ty.format().is_some(),
        }
    }

    /// Whether an input of this type is a handle. Any index may then choose from an array of resources.
    pub fn takes_handle(&self, ty: Type) -> bool {
        self.is_handle(ty)
            || (!ty.is_object() && self.is_one_binding(ty) && !self.is_passed_by_place(ty))
    }

    /// Whether a type has no values at all: a stream, atomic counters or ray queries.
    pub fn is_passed_by_place(&self, ty: Type) -> bool {
        matches!(self.types.innermost(ty), Type::Stream(..) | Type::Counter | Type::RayQuery(_))
    }

    pub fn handle_type(&mut self, ty: Type) -> TypeId {
        let plain = self.types.with_format(ty, Format::Unknown);
        let target = self.lower_resource(plain);
        self.b.emit(Handle { target })
    }

    /// The handle that a term is or holds, if it is not the resource itself.
    fn held_handle(&mut self, term: Term) -> Option<Value> {
        match term.held {
            _ if !self.types.innermost(term.ty).is_object() => None,
            Held::Value(value) => self.b.type_as::<Handle>(self.b.type_of(value)).map(|_| value),
            Held::Place(place, _) => self
                .b
                .type_as::<Handle>(self.b.type_at(place))
                .is_some()
                .then(|| self.b.load(place)),
            _ => None,
        }
    }

    /// The handle of the resource that a term stands for.
    pub fn handle(&mut self, term: Term) -> Checked<Value> {
        match (self.held_handle(term), term.held) {
            (Some(handle), _) => Ok(handle),
            (_, Held::Place(resource, _))
                if term.ty.is_object() || self.is_descriptor_array(resource) =>
            {
                let ty = self.handle_type(term.ty);
                self.handled.extend(resource.as_var());
                Ok(self.b.emit(HandleOf { ty, resource }))
            }
            _ => fail!(
                self,
                term.span,
                "passing an array of resources that is not a global is not supported"
            ),
        }
    }

    /// The resource itself, if a term is or holds its handle. Any other term stays as it is.
    pub fn resource(&mut self, term: Term) -> Term {
        self.held_handle(term)
            .map_or(term, |handle| self.behind(handle, term.ty, &Qualifiers::default(), term.span))
    }

    /// The resource that a handle stands for, as one that is declared with `qualifiers`.
    pub fn behind(&mut self, handle: Value, ty: Type, qualifiers: &Qualifiers, span: Span) -> Term {
        let [coherent, volatile] = [Qualifier::Coherent, Qualifier::Volatile]
            .map(|caution| qualifiers.memory().contains(&caution));
        let place = match self.b.type_as(self.b.type_of(handle)) {
            Some(&Handle { target }) => {
                self.b.emit(Deref { ty: target, handle, coherent, volatile })
            }
            None => self.b.expected("a handle"),
        };
        Term::place(ty, place, self.resource_rights(ty, Storage::Buffer).under(qualifiers), span)
    }

    /// The value of an image, as the IR's forms take it.
    pub fn image(&mut self, term: Term) -> Checked<Value> {
        match self.resource(term) {
            Term { ty, held: Held::Place(place, _), .. } if ty.format().is_some() => {
                Ok(self.b.load(place))
            }
            other => self.read(other),
        }
    }

    /// The place of a storage image, with a format that atomics work on. That of a handle is taken
    /// on trust, until it is known which image it stands for.
    pub fn atomic_image(&mut self, place: Place) -> Option<Place> {
        let &image = self.b.type_as::<Image>(self.b.type_at(place))?;
        let format = [Format::R32i, Format::R32ui, Format::R32f, Format::R64i, Format::R64ui]
            .into_iter()
            .find(|format| format.scalar() == Some(image.scalar));
        if self.b.root(place).is_some() {
            return (image.storage == format).then_some(place);
        }
        let (of_handle, ty) = (
            self.handle_type(Type::Image(image, Texel::FULL)),
            self.b.emit(Image { storage: format, ..image }),
        );
        let handle = self.b.emit(HandleOf { ty: of_handle, resource: place });
        Some(self.b.emit(Deref { ty, handle, coherent: false, volatile: false }))
    }
}
