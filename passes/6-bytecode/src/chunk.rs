//! Building a table of words and strings.

/// The bytes of a chunk, in which offsets count from its start.
#[derive(Default)]
pub struct Chunk(pub Vec<u8>);

impl Chunk {
    /// The offset of what is added next.
    pub fn end(&self) -> u32 {
        self.0.len() as u32
    }

    /// Adds words, and gives their offset.
    pub fn words(&mut self, words: &[u32]) -> u32 {
        let start = self.end();
        self.0.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        start
    }

    /// Adds a string, padded to a whole word, and gives its offset.
    pub fn string(&mut self, text: &str) -> u32 {
        let start = self.end();
        self.0.extend(text.bytes().chain([0]));
        self.0.resize(self.0.len().next_multiple_of(4), 0xab);
        start
    }

    /// Replaces words that were added before.
    pub fn patch(&mut self, offset: u32, words: &[u32]) {
        let bytes = self.0[offset as usize..].iter_mut();
        bytes
            .zip(words.iter().flat_map(|word| word.to_le_bytes()))
            .for_each(|(byte, new)| *byte = new);
    }
}
