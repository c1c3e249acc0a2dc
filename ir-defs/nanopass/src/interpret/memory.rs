//! What the interpreter computes with: words, flat runs of them, and memory.

use super::Trap;
use super::races::{History, Touch};
use crate::List;
use derive_more::{Deref, DerefMut, From};

/// Thirty-two bits, or `None` where a program has left them undefined.
pub type Word = Option<u32>;

/// Any value, as its words in a row. Its type says what they mean.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deref, DerefMut, From)]
pub struct Datum(pub List<Word>);

impl Datum {
    /// One defined word.
    #[inline]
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

    /// The words from word `index` on.
    pub fn at(&self, index: u32) -> Self {
        match self.scatter.get(index as usize..) {
            Some(rest @ [_, ..]) => Self { scatter: List::from_slice(rest), ..*self },
            _ => Self { region: self.region, offset: self.position(index), scatter: List::new() },
        }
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
    regions: Vec<Region>,
    free: Vec<u32>,
    words: u64,
    /// The thread that is running, for finding races.
    pub thread: u32,
    epoch: u32,
    /// Where a lost write goes.
    sink: Word,
}

#[derive(Default)]
struct Region {
    words: Vec<Word>,
    /// One for each word, if the region is watched for races.
    history: Vec<History>,
    /// The threads whose writes are lost.
    muted: Vec<u32>,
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
            self.regions.push(Region::default());
            self.regions.len() as u32 - 1
        });
        self.regions[region as usize].words.resize(words as usize, None);
        Ok(Address { region, ..Address::default() })
    }

    /// Gives a region back.
    pub fn release(&mut self, region: u32) {
        self.words -= std::mem::take(&mut self.regions[region as usize]).words.len() as u64 + 1;
        self.free.push(region);
    }

    /// From now on, a race on a word of this region is a trap.
    pub fn watch(&mut self, region: u32) {
        let Region { words, history, .. } = &mut self.regions[region as usize];
        history.resize(words.len(), History::default());
    }

    /// From now on, what `thread` writes to this region is lost, and its atomics give no value.
    pub fn mute(&mut self, region: u32, thread: u32) {
        self.regions[region as usize].muted.push(thread);
    }

    /// All threads have met, so no earlier access races with a later one.
    pub fn synchronise(&mut self) {
        self.epoch += 1;
    }

    /// All of a region.
    pub fn region(&self, region: u32) -> &[Word] {
        self.regions.get(region as usize).map_or(&[], |region| &region.words)
    }

    /// All of a region, open to change.
    pub fn region_mut(&mut self, region: u32) -> &mut [Word] {
        &mut self.regions[region as usize].words
    }

    /// The first `count` words at an address.
    pub fn read(&mut self, address: &Address, count: u64) -> Result<Datum, Trap> {
        let mut words = List::with_capacity(count as usize);
        for index in 0..count as u32 {
            words.push(*self.word(address, index, Touch::Read)?);
        }
        Ok(Datum(words))
    }

    /// Writes words at an address.
    pub fn write(&mut self, address: &Address, words: &[Word]) -> Result<(), Trap> {
        (0..).zip(words).try_for_each(|(index, &word)| {
            self.word(address, index, Touch::Write).map(|slot| *slot = word)
        })
    }

    /// One word, for a change that races with no other atomic one.
    pub fn atomic(&mut self, address: &Address) -> Result<&mut Word, Trap> {
        self.word(address, 0, Touch::Atomic)
    }

    fn word(&mut self, address: &Address, index: u32, touch: Touch) -> Result<&mut Word, Trap> {
        let (position, outside) =
            (address.position(index) as usize, || Trap::undefined("an access is out of bounds"));
        let Region { words, history, muted } =
            self.regions.get_mut(address.region as usize).ok_or_else(outside)?;
        if muted.contains(&self.thread) && !matches!(touch, Touch::Read) {
            self.sink = None;
            return Ok(&mut self.sink);
        }
        if history
            .get_mut(position)
            .is_some_and(|history| history.races(touch, self.thread, self.epoch))
        {
            return Err(Trap::Race);
        }
        words.get_mut(position).ok_or_else(outside)
    }
}
