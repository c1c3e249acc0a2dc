//! Four-byte ids. Each kind is its own type, so a place cannot be used as a value.

use id_arena::ArenaBehavior;
use std::marker::PhantomData;
use std::num::NonZeroU32;

/// Marks an id that stands for something only while a pass runs, and may not reach its output.
pub(crate) const VIRTUAL: u32 = 1 << 31;
/// With `VIRTUAL`, marks a bundle. Alone, marks a place that is a whole variable.
pub(crate) const TAG: u32 = 1 << 30;

/// An id, as an index into a table.
pub trait Key: Copy {
    /// The id of entry `index`.
    fn from_index(index: usize) -> Self;
    /// The entry that the id names. A virtual id is past the end of every table.
    fn index(self) -> usize;
}

/// What a builder hands out once it has failed. No builder takes it back.
pub(crate) fn dangling<K: Key>() -> K {
    K::from_index(u32::MAX as usize - 1)
}

pub(crate) fn raw(id: impl Key) -> u32 {
    id.index() as u32
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(NonZeroU32);



        impl Key for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }
            #[inline]
            fn index(self) -> usize {
                (self.0.get() - 1) as usize
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}({})", stringify!($name), self.index())
            }
        }
    )*};
}

ids! {
    /// An immutable result or parameter.
    Value,
    /// Somewhere to load from or store to: a variable, or a part of one.
    Place,
    /// A variable.
    Var,
    /// An interned type: equal types have equal ids.
    TypeId,
    /// An instruction.
    Inst,
    /// A list of instructions, with parameters and results.
    Block,
    /// A function.
    Func,
    /// A value or a computed place. The two share one numbering.
    Def,
}

impl Place {
    /// The variable, if the place is all of one.
    #[inline]
    pub fn as_var(self) -> Option<Var> {
        (raw(self) & (VIRTUAL | TAG) == TAG).then(|| Var::from_index((raw(self) & !TAG) as usize))
    }

    /// The definition, unless the place is a whole variable.
    pub fn def(self) -> Option<Def> {
        self.as_var().is_none().then(|| Def::from_index(self.index()))
    }
}

impl From<Var> for Place {
    #[inline]
    fn from(var: Var) -> Self {
        let tag = if raw(var) & VIRTUAL == 0 { TAG } else { 0 };
        Self::from_index((raw(var) | tag) as usize)
    }
}

impl Value {
    /// The definition.
    #[inline]
    pub fn def(self) -> Def {
        Def(self.0)
    }
}

impl Def {
    /// The definition as a value.
    #[inline]
    pub fn value(self) -> Value {
        Value(self.0)
    }

    /// The definition as a place.
    #[inline]
    pub fn place(self) -> Place {
        Place(self.0)
    }
}

/// Any id that a form can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::From)]
pub enum Id {
    /// A value.
    Value(Value),
    /// A place that an instruction computes, or a variable's.
    Place(Place),
    /// A variable.
    Var(Var),
    /// A type.
    Type(TypeId),
    /// A block.
    Block(Block),
    /// A function.
    Func(Func),
}

/// An id inside a form, open to change.
#[derive(derive_more::From)]
pub enum IdMut<'a> {
    /// A value.
    Value(&'a mut Value),
    /// A place that an instruction computes, or a variable's.
    Place(&'a mut Place),
    /// A variable.
    Var(&'a mut Var),
    /// A type.
    Type(&'a mut TypeId),
    /// A block.
    Block(&'a mut Block),
    /// A function.
    Func(&'a mut Func),
}

impl Id {
    /// The definition that a value or a computed place names.
    #[inline]
    pub fn def(self) -> Option<Def> {
        match self {
            Id::Value(value) => Some(value.def()),
            Id::Place(place) => place.def(),
            _ => None,
        }
    }

    /// The variable that is named directly.
    #[inline]
    pub fn var(self) -> Option<Var> {
        match self {
            Id::Var(var) => Some(var),
            Id::Place(place) => place.as_var(),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn raw(self) -> u32 {
        match self {
            Id::Value(id) => raw(id),
            Id::Place(id) => raw(id),
            Id::Var(id) => raw(id),
            Id::Type(id) => raw(id),
            Id::Block(id) => raw(id),
            Id::Func(id) => raw(id),
        }
    }
}

/// Gives id-arena our ids, with no arena number beside the index.
#[derive(Clone, Debug)]
pub(crate) struct Compact<K>(PhantomData<K>);

impl<K: Key> ArenaBehavior for Compact<K> {
    type Id = K;

    #[inline]
    fn new_id(_: u32, index: usize) -> K {
        K::from_index(index)
    }
    #[inline]
    fn index(id: K) -> usize {
        id.index()
    }
    #[inline]
    fn arena_id(_: K) -> u32 {
        0
    }
    fn new_arena_id() -> u32 {
        0
    }
}

pub(crate) type Arena<K, T> = id_arena::Arena<T, Compact<K>>;
