//! Places and types whose kind rustc knows, such as a place that holds an array.

use crate::text::{Parser, Printer};
use crate::{Field, Id, IdMut, Place, Program, RawBuilder, Result, TypeId};
use std::hash::Hash;
use std::marker::PhantomData;

/// A class of types.
pub trait Kind: Copy + Eq + Hash + 'static {
    /// What a message calls one: "an array".
    const NAME: &'static str;
    /// Whether a type is of this kind.
    fn includes(program: &dyn Program, ty: TypeId) -> bool;
}

macro_rules! kinded {
    ($($(#[$doc:meta])* $name:ident($id:ident),)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, derive_more::Deref)]
        pub struct $name<K: Kind>(#[deref] $id, PhantomData<fn() -> K>);

        impl<K: Kind> From<$name<K>> for $id {
            fn from(kinded: $name<K>) -> Self {
                kinded.0
            }
        }

        impl<K: Kind> From<$name<K>> for Id {
            fn from(kinded: $name<K>) -> Self {
                kinded.0.into()
            }
        }

        /// In IR text the kind is for the typing rule of the form to check.
        impl<K: Kind> Field for $name<K> {
            fn visit(&self, visitor: &mut dyn FnMut(Id)) {
                self.0.visit(visitor);
            }
            fn visit_mut(&mut self, visitor: &mut dyn FnMut(IdMut<'_>)) {
                self.0.visit_mut(visitor);
            }
            fn print(&self, printer: &mut Printer<'_>) {
                self.0.print(printer);
            }
            fn parse(parser: &mut Parser<'_>) -> Result<Self> {
                $id::parse(parser).map(|id| Self(id, PhantomData))
            }
        }
    )*};
}

kinded! {
    /// A place that holds a `K`. It comes from a form's field, or from `Program::place_of`.
    PlaceOf(Place),
    /// A type that is a `K`. It comes from a form's field, or from `Program::type_of_kind`.
    TypeOf(TypeId),
}

impl dyn Program {
    /// A place, if it holds a `K`.
    pub fn place_of<K: Kind>(&self, place: impl Into<Place>) -> Option<PlaceOf<K>> {
        let place = place.into();
        K::includes(self, self.type_at(place)).then_some(PlaceOf(place, PhantomData))
    }

    /// A type, if it is a `K`.
    pub fn type_of_kind<K: Kind>(&self, ty: TypeId) -> Option<TypeOf<K>> {
        K::includes(self, ty).then_some(TypeOf(ty, PhantomData))
    }
}

impl RawBuilder {
    /// A place that the caller knows to hold a `K`. If it does not, the build fails.
    pub fn expect_place<K: Kind>(&mut self, place: impl Into<Place>) -> PlaceOf<K> {
        self.place_of(place).unwrap_or_else(|| PlaceOf(self.expected(K::NAME), PhantomData))
    }

    /// A type that the caller knows to be a `K`. If it is not, the build fails.
    pub fn expect_type<K: Kind>(&mut self, ty: TypeId) -> TypeOf<K> {
        self.type_of_kind(ty).unwrap_or_else(|| TypeOf(self.expected(K::NAME), PhantomData))
    }
}
