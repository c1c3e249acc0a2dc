//! What one component is: a kind of number, and how many bits it has.

use crate::internal::*;
use nanopass::cases::{Allows, AllowsAll, Fits};
use std::marker::PhantomData;

/// How the bits of a scalar are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarKind {
    /// As true or false.
    Bool,
    /// As an integer in two's complement.
    Signed,
    /// As an integer that is never negative.
    Unsigned,
    /// As a binary float of IEEE 754.
    Float,
}

macro_rules! scalars {
    ($($(#[$doc:meta])* $name:ident: $kind:ident $bits:literal,)*) => {
        /// What one component is.
        #[derive(Field, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Scalar {
            $($(#[$doc])* $name,)*
        }

        impl Scalar {
            /// Every scalar.
            pub const ALL: &[Scalar] = &[$(Scalar::$name),*];

            /// How its bits are read.
            pub const fn kind(self) -> ScalarKind {
                match self { $(Scalar::$name => ScalarKind::$kind,)* }
            }

            /// How many bits it takes in memory.
            pub const fn bits(self) -> u32 {
                match self { $(Scalar::$name => $bits,)* }
            }
        }

        /// Each scalar as a type of its own, which an IR can lack. Emitting one gives its `TypeId`.
        pub mod scalar {
            use super::*;
            $(
                $(#[$doc])*
                #[derive(Clone, Copy)]
                pub struct $name;

                impl $name {
                    /// A vector of `lanes` of it.
                    pub fn times(self, lanes: u8) -> Times<Self> {
                        Times(Scalar::$name.times(lanes), PhantomData)
                    }
                }

                impl From<$name> for Scalar {
                    fn from(_: $name) -> Self { Scalar::$name }
                }

                impl Emit for $name {
                    type Form = Numeric;
                    fn into_form(self) -> Numeric { Scalar::$name.times(1) }
                    fn from_form(form: Numeric) -> Option<Self> { (form == Self.into_form()).then_some(Self) }
                }

                impl<Cases: Allows<Self, I>, I: Holds<Numeric>> Fits<Cases, I> for $name {}

                impl cases::Case for $name {
                    const INFO: &'static CaseInfo = &CaseInfo {
                        name: stringify!($name),
                        occurs: |form, _| scalar_of(form) == Some(Scalar::$name),
                    };
                }
            )*
        }
    };
}

scalars! {
    /// True or false.
    Bool: Bool 32,
    /// A signed integer of 32 bits.
    I32: Signed 32,
    /// An unsigned integer of 32 bits.
    U32: Unsigned 32,
    /// A float of 32 bits.
    F32: Float 32,
    /// A float of 64 bits.
    F64: Float 64,
    /// A float of 16 bits.
    F16: Float 16,
    /// A signed integer of 8 bits.
    I8: Signed 8,
    /// An unsigned integer of 8 bits.
    U8: Unsigned 8,
    /// A signed integer of 16 bits.
    I16: Signed 16,
    /// An unsigned integer of 16 bits.
    U16: Unsigned 16,
    /// A signed integer of 64 bits.
    I64: Signed 64,
    /// An unsigned integer of 64 bits.
    U64: Unsigned 64,
    /// A float of 16 bits that is the upper half of an `F32`: `bfloat16`.
    Bf16: Float 16,
}

fn scalar_of(form: &dyn Syntax) -> Option<Scalar> {
    let numeric = form.to::<Numeric>().map(|of| of.scalar);
    numeric
        .or_else(|| form.to::<Matrix>().map(|of| of.scalar))
        .or_else(|| form.to::<StoredMatrix>().map(|of| of.scalar))
        .or_else(|| form.to::<StoredVector>().map(|of| of.scalar))
        .or_else(|| form.to::<CooperativeMatrix>().map(|of| of.scalar))
}

impl Scalar {
    /// Whether it is an integer, signed or not.
    pub fn is_integer(self) -> bool {
        matches!(self.kind(), ScalarKind::Signed | ScalarKind::Unsigned)
    }

    /// Whether it is a float of any size.
    pub fn is_float(self) -> bool {
        self.kind() == ScalarKind::Float
    }

    /// Whether it is `I32` or `U32`, as an index must be.
    pub fn is_index(self) -> bool {
        matches!(self, Scalar::I32 | Scalar::U32)
    }

    /// Whether it is a number that needs no extension: one of 32 bits, or a double.
    pub fn is_portable(self) -> bool {
        matches!(self, Scalar::I32 | Scalar::U32 | Scalar::F32 | Scalar::F64)
    }

    /// Whether an input or an output can hold it.
    pub fn is_varying(self) -> bool {
        self.bits() >= 16 && !matches!(self, Scalar::Bool | Scalar::Bf16)
    }

    /// The scalar of a kind and a size, if there is one. Of the floats of 16 bits it gives `F16`.
    pub fn of(kind: ScalarKind, bits: u32) -> Option<Self> {
        Self::ALL.iter().copied().find(|scalar| (scalar.kind(), scalar.bits()) == (kind, bits))
    }

    /// The unsigned integer of its size.
    pub fn unsigned(self) -> Self {
        [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64][self.bytes().ilog2() as usize]
    }

    /// The signed integer of its size.
    pub fn signed(self) -> Self {
        [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64][self.bytes().ilog2() as usize]
    }

    /// The scalar of its kind that has 32 bits, if it has fewer. That holds all its values.
    pub fn widened(self) -> Self {
        Self::of(self.kind(), self.bits().max(32)).unwrap_or(self)
    }

    /// How many bytes it takes.
    pub const fn bytes(self) -> u32 {
        self.bits() / 8
    }

    /// How many words of 32 bits it takes.
    pub const fn words(self) -> u32 {
        self.bits().div_ceil(32)
    }

    /// A vector of `lanes` of it, or with one lane the scalar itself.
    pub const fn times(self, lanes: u8) -> Numeric {
        Numeric { scalar: self, lanes }
    }
}

/// Emitting a scalar gives its type. That needs an IR with every scalar, but with no vectors.
impl Emit for Scalar {
    type Form = Numeric;

    fn into_form(self) -> Numeric {
        self.times(1)
    }

    fn from_form(form: Numeric) -> Option<Self> {
        (form.lanes == 1).then_some(form.scalar)
    }
}

impl<Cases: AllowsAll<Self, I>, I: Holds<Numeric>> Fits<Cases, I> for Scalar {}

/// A vector of the scalar `S`, of any width.
pub struct Times<S>(Numeric, PhantomData<S>);

impl<S: Emit<Form = Numeric>> Emit for Times<S> {
    type Form = Numeric;

    fn into_form(self) -> Numeric {
        self.0
    }

    fn from_form(form: Numeric) -> Option<Self> {
        S::from_form(form.scalar.times(1)).map(|_| Self(form, PhantomData))
    }
}

impl<S, Cases: Allows<S, I> + AllowsAll<Width, I>, I: Holds<Numeric>> Fits<Cases, I> for Times<S> {}

/// The group of [`Vec2`], [`Vec3`] and [`Vec4`].
pub enum Width {}

impl<Cases: AllowsAll<Self, I>, I> Fits<Cases, I> for Width {}

macro_rules! widths {
    ($($name:ident $lanes:literal,)*) => {$(
        #[doc = concat!("A vector of ", $lanes, " lanes, which an IR can lack. Emitting one gives its `TypeId`.")]
        pub struct $name(pub Scalar);

        impl Emit for $name {
            type Form = Numeric;
            fn into_form(self) -> Numeric { self.0.times($lanes) }
            fn from_form(form: Numeric) -> Option<Self> { (form.lanes == $lanes).then_some(Self(form.scalar)) }
        }

        impl<Cases: Allows<Self, I> + AllowsAll<Scalar, I>, I: Holds<Numeric>> Fits<Cases, I> for $name {}

        impl cases::Case for $name {
            const INFO: &'static CaseInfo = &CaseInfo {
                name: stringify!($name),
                occurs: |form, _| form.to::<Numeric>().is_some_and(|ty| ty.lanes == $lanes),
            };
        }
    )*};
}
widths!(Vec2 2, Vec3 3, Vec4 4,);
