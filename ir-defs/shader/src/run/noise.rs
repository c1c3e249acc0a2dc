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
        Scalar::F16 => half::f16::from_f32((bits % 1024) as f32 / 512.0 - 0.5).to_bits().into(),
        Scalar::F32 => ((bits % 1024) as f32 / 512.0 - 0.5).to_bits(),
        // It serves as the high word, and is as good as any for the low one.
        Scalar::F64 => ((f64::from(bits % 1024) / 512.0 - 0.5).to_bits() >> 32) as u32,
        Scalar::Bf16 => half::bf16::from_f32((bits % 1024) as f32 / 512.0 - 0.5).to_bits().into(),
        _ => bits % 3,
    }
}

/// A float for `question` that moves a little with each of `floats`, and by its own weight.
pub fn smooth_noise(seed: u64, question: impl Hash + Copy, floats: &[f32]) -> f32 {
    let float = |part: usize| f32::from_bits(noise(seed, Scalar::F32, (question, part)));
    let squash =
        |x: f32| if x.is_nan() { 1.5 } else { x.clamp(-1e9, 1e9) / (1.0 + x.abs().min(1e9)) };
    (1..)
        .zip(floats)
        .fold(float(0), |sum, (part, &x)| sum + 0.125 * (1.0 + float(part)) * squash(x))
}

#[cfg(test)]
mod tests {
    use super::smooth_noise;

    #[test]
    fn smooth_noise_tells_operands_apart_and_keeps_rounding_small() {
        let at = |x, y| smooth_noise(7, 0, &[x, y]);
        assert_ne!(at(0.25, 0.5), at(0.5, 0.25));
        assert_ne!(at(0.25, 0.5), at(0.25, 0.51));
        assert!((at(0.25, 0.5) - at(0.25, 0.500_001)).abs() < 1e-6);
        assert_eq!(at(f32::NAN, f32::INFINITY), at(-f32::NAN, f32::INFINITY));
    }
}
