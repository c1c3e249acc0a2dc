//! Random choices that depend on the seed alone, whatever the machine or the version of proptest.

/// The SplitMix64 sequence.
pub struct Random(pub u64);

impl Random {
    /// The next 32 bits.
    pub fn word(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed >> 32) as u32
    }

    /// A number that is less than `count`.
    pub fn below(&mut self, count: u32) -> u32 {
        ((u64::from(self.word()) * u64::from(count)) >> 32) as u32
    }

    /// A number from `low` to `high`, both included.
    pub fn between(&mut self, low: u32, high: u32) -> u32 {
        low + self.below(high - low + 1)
    }

    /// True so many times in a hundred.
    pub fn chance(&mut self, percent: u32) -> bool {
        self.below(100) < percent
    }

    /// One of some choices.
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    /// One of some choices, if there are any.
    pub fn among<T>(&mut self, choices: impl Iterator<Item = T>) -> Option<T> {
        choices.zip(1..).filter(|&(_, seen)| self.below(seen) == 0).last().map(|(choice, _)| choice)
    }

    /// One of some choices, each after its weight.
    pub fn weighted<T: Copy>(&mut self, choices: &[(u32, T)]) -> T {
        let mut ticket = self.below(choices.iter().map(|choice| choice.0).sum());
        let mut at = 0;
        while ticket >= choices[at].0 {
            ticket -= choices[at].0;
            at += 1;
        }
        choices[at].1
    }

    /// Four numbers under `count`, of which the first `count` differ.
    pub fn distinct(&mut self, count: u32) -> [u8; 4] {
        let mut all: [u8; 16] = std::array::from_fn(|at| (at as u32 % count) as u8);
        for at in 0..count.min(4) {
            all.swap(at as usize, self.between(at, count - 1) as usize);
        }
        std::array::from_fn(|at| all[at])
    }
}
