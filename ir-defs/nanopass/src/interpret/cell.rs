//! One scalar, which a prover may leave unknown.

use std::sync::OnceLock;

/// One scalar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cell {
    /// A program has left it undefined.
    #[default]
    Undefined,
    /// Its bits, with zeros above them.
    Known(u64),
    /// It depends on the inputs. Only a prover makes these.
    Symbolic(Symbol),
}

/// The number of one of a prover's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub u32);

static ORACLE: OnceLock<fn(Symbol) -> Option<u64>> = OnceLock::new();

impl Symbol {
    /// Says who answers [`Cell::bits`] for symbols.
    pub fn set_oracle(oracle: fn(Symbol) -> Option<u64>) {
        ORACLE.get_or_init(|| oracle);
    }
}

impl Cell {
    /// Its bits, if it is defined.
    ///
    /// A prover runs an `eval` that asks this once for each answer, if there are few, as for a `bool`.
    /// If there are many it can only take the form as an unknown function of its operands.
    #[inline]
    pub fn bits(self) -> Option<u64> {
        match self {
            Cell::Undefined => None,
            Cell::Known(bits) => Some(bits),
            Cell::Symbolic(symbol) => ORACLE.get()?(symbol),
        }
    }

    /// Its low 32 [bits](Self::bits).
    #[inline]
    pub fn word(self) -> Option<u32> {
        self.bits().map(|bits| bits as u32)
    }

    /// Whether it depends on a prover's inputs.
    #[inline]
    pub fn is_symbolic(self) -> bool {
        matches!(self, Cell::Symbolic(_))
    }
}

impl<T: Into<u64>> From<Option<T>> for Cell {
    #[inline]
    fn from(bits: Option<T>) -> Self {
        bits.map_or(Cell::Undefined, |bits| Cell::Known(bits.into()))
    }
}

impl From<u32> for Cell {
    #[inline]
    fn from(word: u32) -> Self {
        Cell::Known(word.into())
    }
}
