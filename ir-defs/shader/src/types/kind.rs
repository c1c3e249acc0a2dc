//! The kinds of place. Each form that steps into a place takes only its own kind.

use crate::Query;
use nanopass::{Kind, Program, TypeId};

macro_rules! kinds {
    ($($(#[$doc:meta])* $name:ident $words:literal: $includes:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub enum $name {}

        impl Kind for $name {
            const NAME: &'static str = $words;

            fn includes(program: &dyn Program, ty: TypeId) -> bool {
                let includes: fn(&dyn Program, TypeId) -> bool = $includes;
                includes(program, ty)
            }
        }
    )*};
}

kinds! {
    /// Any array, a matrix as an array of its columns, or a cooperative matrix as one of components.
    Array "an array or a matrix": |p, ty| p.array(ty).is_some() || p.matrix(ty).is_some() || p.type_as::<crate::CooperativeMatrix>(ty).is_some();
    /// Two to four lanes.
    Vector "a vector": |p, ty| p.numeric(ty).is_some_and(|ty| ty.lanes > 1);
    /// A struct with no layout.
    Struct "a struct": |p, ty| p.type_as::<crate::Struct>(ty).is_some();
    /// A struct that stages hand each other.
    PayloadStruct "a struct in a payload": |p, ty| p.type_as::<crate::PayloadStruct>(ty).is_some();
    /// A struct or a block in a buffer.
    Record "a record in a buffer": |p, ty| p.type_as::<crate::Record>(ty).is_some();
}
