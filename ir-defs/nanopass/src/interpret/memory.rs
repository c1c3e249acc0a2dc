//! What the interpreter computes with: words, flat runs of them, and memory.

use super::Trap;
use crate::List;
use derive_more::{Deref, DerefMut, From};

/// Thirty-two bits, or `None` where a program has left them undefined.
pub type Word = Option<u32>;

/// Any value, as its words in a row. Its type says what they mean.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deref, DerefMut, From)]
pub struct Datum(pub List<Word>);

impl Datum {
    /// One defined word.
    pub fn word(bits: u32) -> Self {
        Self(List::from_slice(&[Some(bits)]))
    }

    /// Words `start..start + count`.
    pub fn slice(&self, start: usize, count: usize) -> Self {
        Self(List::from_slice(&self[start..start + count]))
    }
}

impl FromIterator<Word> for Datum {
    fn from_iter<T: IntoIterator<Item = Word>>(words: T) -> Self {
        Self(words.into_iter().collect())
    }
}

/// Where a place's words are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Address {
    /// The region of memory.
    pub region: u32,
    /// The first word.
    pub offset: u32,
    /// Each word's distance from `offset`, if they are not in a row.
    pub scatter: List<u32>,
}

impl Address {
    /// Where an index that is out of bounds points. Any access to it traps.
    pub fn nowhere() -> Self {
        Self { region: u32::MAX, ..Self::default() }
    }

    /// The position in the region of word `index`.
    pub fn position(&self, index: u32) -> u32 {
        self.offset.saturating_add(self.scatter.get(index as usize).copied().unwrap_or(index))
    }

    /// The words in a row that start at word `index`.
    pub fn at(&self, index: u32) -> Self {
        Self { region: self.region, offset: self.position(index), scatter: List::new() }
    }

    /// Some of the words, in any order.
    pub fn pick(&self, indices: impl IntoIterator<Item = u32>) -> Self {
        let scatter = indices.into_iter().map(|index| self.position(index) - self.offset).collect();
        Self { scatter, ..*self }
    }
}

/// Regions of words, which threads may share.
#[derive(Default)]
pub struct Memory {
    regions: Vec<Vec<Word>>,
    free: Vec<u32>,
    words: u64,
}

impl Memory {
    /// The most words that one run may allocate.
    pub const LIMIT: u64 = 1 << 26;

    /// A new region of undefined words.
    pub fn allocate(&mut self, words: u64) -> Result<Address, Trap> {
        self.words += words + 1;
        if self.words > Self::LIMIT {
            return Err(Trap::Limit(format!("{} words of memory", Self::LIMIT)));
        }
        let region = self.free.pop().unwrap_or_else(|| {
            self.regions.push(Vec::new());
            self.regions.len() as u32 - 1
        });
        self.regions[region as usize].resize(words as usize, None);
        Ok(Address { region, ..Address::default() })
    }

    /// Gives a region back.
    pub fn release(&mut self, region: u32) {
        let words = &mut self.regions[region as usize];
        self.words -= words.len() as u64 + 1;
        *words = Vec::new();
        self.free.push(region);
    }

    /// All of a region.
    pub fn region(&self, region: u32) -> &[Word] {
        self.regions.get(region as usize).map_or(&[], Vec::as_slice)
    }

    /// All of a region, open to change.
    pub fn region_mut(&mut self, region: u32) -> &mut [Word] {
        &mut self.regions[region as usize]
    }

    /// The first `count` words at an address.
    pub fn read(&mut self, address: &Address, count: u64) -> Result<Datum, Trap> {
        (0..count as u32).map(|index| Ok(*self.word(address, index)?)).collect()
    }

    /// Writes words at an address.
    pub fn write(&mut self, address: &Address, words: &[Word]) -> Result<(), Trap> {
        (0..)
            .zip(words)
            .try_for_each(|(index, &word)| self.word(address, index).map(|slot| *slot = word))
    }

    fn word(&mut self, address: &Address, index: u32) -> Result<&mut Word, Trap> {
        let region = self.regions.get_mut(address.region as usize);
        let word = region.and_then(|region| region.get_mut(address.position(index) as usize));
        word.ok_or_else(|| Trap::undefined("an access is out of bounds"))
    }
}
