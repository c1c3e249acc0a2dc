//! Made-up data that is the same whenever it is asked for in the same way.

use crate::Scalar;
use std::hash::{Hash, Hasher};

/// A word for `question`. Integers are small, so that they can be indices and loop bounds.
pub fn noise(seed: u64, scalar: Scalar, question: impl Hash) -> u32 {
    let mut hasher = rustc_hash::FxHasher::default();
    (seed, question).hash(&mut hasher);
    let mixed = (hasher.finish() ^ hasher.finish() >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (mixed >> 40) as u32;
    match scalar {
        Scalar::Bool => bits & 1,
        Scalar::I32 | Scalar::U32 => bits % 3,
        Scalar::F32 => ((bits % 1024) as f32 / 512.0 - 0.5).to_bits(),
    }
}
