//! What the interpreter computes with.

use crate::List;
use derive_more::{Deref, DerefMut, From};

/// The bits of one scalar, with zeros above them, or `None` where a program has left them undefined.
pub type Cell = Option<u64>;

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
    pub fn of(cell: Cell) -> Self {
        Self(List::from_slice(&[cell]))
    }

    /// One defined scalar of 32 bits.
    #[inline]
    pub fn word(bits: u32) -> Self {
        Self::of(Some(bits.into()))
    }

    /// `count` undefined scalars.
    pub fn undefined(count: usize) -> Self {
        Self(List::from_elem(None, count))
    }

    /// Its scalars, each as a `T`.
    pub fn iter<T: Bits>(&self) -> impl Iterator<Item = Option<T>> + Clone {
        self.0.iter().map(|cell| cell.map(T::low))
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

impl<T: Into<u64>> FromIterator<Option<T>> for Datum {
    fn from_iter<I: IntoIterator<Item = Option<T>>>(cells: I) -> Self {
        Self(cells.into_iter().map(|cell| cell.map(T::into)).collect())
    }
}
