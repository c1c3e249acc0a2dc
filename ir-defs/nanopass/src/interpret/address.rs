//! Where a place is.

use super::Cell;
use std::ops::Range;

/// Where a place's bytes are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Address {
    /// The region of memory.
    pub region: u32,
    /// The first byte.
    pub offset: u32,
    /// Each byte's distance from `offset`, if they are not in a row. Those of one scalar always are.
    pub scatter: Vec<u32>,
    /// How much further on it is, where a prover does not know an index.
    pub displacement: Option<Displacement>,
}

/// The part of an address that depends on a prover's inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Displacement {
    /// A `u32`.
    pub bytes: Cell,
    /// Whether every index on the way was in range.
    pub is_valid: Cell,
}

impl Address {
    /// Where an index that is out of bounds points. Any access to it traps.
    pub fn nowhere() -> Self {
        Self { region: u32::MAX, ..Self::default() }
    }

    /// The position in the region of one of its bytes.
    #[inline]
    pub fn position(&self, byte: u32) -> u32 {
        self.offset.saturating_add(self.scatter.get(byte as usize).copied().unwrap_or(byte))
    }

    /// The bytes from `byte` on.
    pub fn at(&self, byte: u32) -> Self {
        match self.scatter.get(byte as usize..) {
            Some(rest @ [_, ..]) => Self { scatter: rest.into(), ..*self },
            _ => Self { offset: self.position(byte), scatter: Vec::new(), ..*self },
        }
    }

    /// Some of the bytes, in any order.
    pub fn pick(&self, bytes: impl IntoIterator<Item = u32>) -> Self {
        let scatter = bytes.into_iter().map(|byte| self.position(byte) - self.offset).collect();
        Self { scatter, ..*self }
    }

    pub(super) fn span(&self, bytes: Range<u32>) -> Range<usize> {
        let start = self.position(bytes.start) as usize;
        start..start + bytes.len()
    }
}
