//! What the interpreter computes with.

use super::Cell;
use crate::List;
use derive_more::{Deref, DerefMut, From};

/// Any value, as its scalars in a row. Its type says what they mean.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deref, DerefMut, From)]
pub struct Datum(pub List<Cell>);

/// An integer type that a cell can be read as.
pub trait Bits: Into<u64> {
    /// The low bits of a cell.
    fn low(bits: u64) -> Self;
}

macro_rules! bits {
    ($($ty:ty)*) => {$(
        impl Bits for $ty {
            fn low(bits: u64) -> Self {
                bits as Self
            }
        }
    )*};
}
bits!(u8 u16 u32 u64);

impl Datum {
    /// One scalar.
    #[inline]
    pub fn of(cell: impl Into<Cell>) -> Self {
        Self(List::from_slice(&[cell.into()]))
    }

    /// One defined scalar of 32 bits.
    #[inline]
    pub fn word(bits: u32) -> Self {
        Self::of(bits)
    }

    /// `count` undefined scalars.
    pub fn undefined(count: usize) -> Self {
        Self(List::from_elem(Cell::Undefined, count))
    }

    /// Its scalars, for an `eval` that moves them or computes in a domain.
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = Cell> + Clone {
        self.0.iter().copied()
    }

    /// The [bits](Cell::bits) of its scalars, each as a `T`.
    pub fn iter<T: Bits>(&self) -> impl Iterator<Item = Option<T>> + Clone {
        self.0.iter().map(|cell| cell.bits().map(T::low))
    }

    /// The low 32 bits of its first scalar.
    #[inline]
    pub fn first_word(&self) -> Option<u32> {
        self.iter().next().flatten()
    }

    /// Scalars `start..start + count`.
    pub fn slice(&self, start: usize, count: usize) -> Self {
        Self(List::from_slice(&self[start..start + count]))
    }
}

impl<T: Into<Cell>> FromIterator<T> for Datum {
    fn from_iter<I: IntoIterator<Item = T>>(cells: I) -> Self {
        Self(cells.into_iter().map(T::into).collect())
    }
}
