//! Reading numbers and strings without going past the end.

use crate::Result;

/// No compiler writes a longer name, and many records may share one.
const LONGEST_NAME: usize = 4096;

/// Bytes to read at an offset, or from the front.
#[derive(Clone, Copy)]
pub struct Bytes<'a>(pub &'a [u8]);

fn cut_short() -> String {
    "it is cut short, or has an offset past its end".into()
}

impl<'a> Bytes<'a> {
    /// All from an offset on.
    pub fn at(self, offset: u32) -> Result<Self> {
        self.0.get(offset as usize..).map(Self).ok_or_else(cut_short)
    }

    /// Takes some bytes off the front.
    pub fn take(&mut self, count: usize) -> Result<Self> {
        let (front, rest) = self.0.split_at_checked(count).ok_or_else(cut_short)?;
        self.0 = rest;
        Ok(Self(front))
    }

    pub fn words<const N: usize>(&mut self) -> Result<[u32; N]> {
        let (words, _) = self.take(4 * N)?.0.as_chunks();
        Ok(std::array::from_fn(|at| u32::from_le_bytes(words[at])))
    }

    pub fn halves<const N: usize>(&mut self) -> Result<[u32; N]> {
        let (halves, _) = self.take(2 * N)?.0.as_chunks();
        Ok(std::array::from_fn(|at| u16::from_le_bytes(halves[at]).into()))
    }

    pub fn word(&mut self) -> Result<u32> {
        self.words().map(|[word]| word)
    }

    /// Takes all the words that are left.
    pub fn rest(&mut self) -> Vec<u32> {
        std::iter::from_fn(|| self.word().ok()).collect()
    }

    /// The records of a table, each of `size` bytes.
    pub fn table(self, offset: u32, count: u32, size: usize) -> Result<Vec<Self>> {
        let all = self.at(offset)?.take((count as usize).saturating_mul(size))?;
        Ok(all.0.chunks(size).map(Self).collect())
    }

    /// The text from an offset up to a zero, with nothing that could end a line.
    pub fn string(self, offset: u32) -> Result<String> {
        let rest = self.at(offset)?.0;
        let end = rest.iter().take(LONGEST_NAME).position(|&byte| byte == 0);
        let text = String::from_utf8_lossy(&rest[..end.unwrap_or(rest.len().min(LONGEST_NAME))]);
        Ok(text.replace(char::is_control, "?"))
    }
}

/// `count` bits of a token, from bit `first` up.
pub fn bits(token: u32, first: u32, count: u32) -> u32 {
    token >> first & ((1 << count) - 1)
}

/// The name that a number has in a list of names with spaces between. A `-` there is no name.
pub fn nth(names: &'static str, number: u32, what: &str) -> Result<&'static str> {
    let name = names.split_whitespace().nth(number as usize).filter(|&name| name != "-");
    name.ok_or_else(|| format!("{number} is no {what}"))
}

/// The names of the bits that are set.
pub fn flags(names: &'static str, set: u32) -> Vec<&'static str> {
    let named = names.split_whitespace().zip(0..32);
    named.filter(|(_, bit)| set >> bit & 1 == 1).map(|(name, _)| name).collect()
}

/// The letters of a swizzle of two bits a lane.
pub fn swizzle(lanes: u32) -> String {
    (0..4).map(|at| crate::text::letter(bits(lanes, 2 * at, 2) as u8)).collect()
}
