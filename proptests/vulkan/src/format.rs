//! Formats of texels and vertex attributes, and their conversion to and from numbers.

use crate::{Device, Error};
use ash::vk;

/// What the bits of a channel mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Numbers {
    Unorm,
    Snorm,
    Uint,
    Sint,
    Float,
    /// A depth: normalised in 16 bits, or a float in 32.
    Depth,
}

/// A format whose channels are red, green, blue and alpha, from the lowest bit up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    /// The width of each channel, or zero if it is absent.
    pub bits: [u8; 4],
    /// What the channels hold.
    pub numbers: Numbers,
}

impl Format {
    /// A 32-bit depth buffer.
    pub const DEPTH: Format = Format::new(1, 32, Numbers::Depth);

    /// A format with `channels` channels of one width.
    pub const fn new(channels: usize, width: u8, numbers: Numbers) -> Format {
        let (mut bits, mut channel) = ([0; 4], 0);
        while channel < channels && channel < 4 {
            bits[channel] = width;
            channel += 1;
        }
        Format { bits, numbers }
    }

    /// How many channels it has.
    pub fn channels(self) -> usize {
        self.bits.iter().take_while(|&&width| width > 0).count()
    }

    /// The bytes of one texel.
    pub fn size(self) -> usize {
        self.bits.iter().map(|&width| usize::from(width)).sum::<usize>() / 8
    }

    /// Whether shaders read it as integers.
    pub fn is_integer(self) -> bool {
        matches!(self.numbers, Numbers::Uint | Numbers::Sint)
    }

    /// The values of a texel of up to 128 bits. Absent channels are 0, and an absent alpha is 1.
    pub fn decode(self, texel: &[u8]) -> [f64; 4] {
        let mut rest = texel.iter().rev().fold(0u128, |all, &byte| all << 8 | u128::from(byte));
        let mut values = [0.0, 0.0, 0.0, 1.0];
        for (value, &width) in values.iter_mut().zip(&self.bits[..self.channels()]) {
            let most = u64::MAX >> (64 - width);
            let bits = rest as u64 & most;
            let signed = (bits << (64 - width)) as i64 >> (64 - width);
            rest >>= width;
            *value = match (self.numbers, width) {
                (Numbers::Unorm, _) | (Numbers::Depth, 16) => bits as f64 / most as f64,
                (Numbers::Snorm, _) => (signed as f64 / (most / 2) as f64).max(-1.0),
                (Numbers::Uint, _) => bits as f64,
                (Numbers::Sint, _) => signed as f64,
                (_, 64) => f64::from_bits(bits),
                (_, 32) => f32::from_bits(bits as u32).into(),
                // The floats of 10 and 11 bits are the top of a half, without its sign.
                _ => half::f16::from_bits((bits << 15u8.saturating_sub(width)) as u16).into(),
            };
        }
        values
    }

    /// The texel that is nearest to `values`.
    pub fn encode(self, values: [f64; 4]) -> Vec<u8> {
        let (mut bytes, mut pending, mut count) = (Vec::new(), 0u128, 0);
        for (value, &width) in values.into_iter().zip(&self.bits[..self.channels()]) {
            let most = u64::MAX >> (64 - width);
            let half = (most / 2) as f64;
            let bits = match (self.numbers, width) {
                (Numbers::Unorm, _) | (Numbers::Depth, 16) => {
                    (value.clamp(0.0, 1.0) * most as f64).round() as u64
                }
                (Numbers::Snorm, _) => (value.clamp(-1.0, 1.0) * half).round() as i64 as u64,
                (Numbers::Uint, _) => (value as u64).min(most),
                (Numbers::Sint, _) => value.clamp(-half - 1.0, half) as i64 as u64,
                (_, 64) => value.to_bits(),
                (_, 32) => (value as f32).to_bits().into(),
                (_, 16) => half::f16::from_f64(value).to_bits().into(),
                _ => u64::from(half::f16::from_f64(value.max(0.0)).to_bits()) >> (15 - width),
            };
            pending |= u128::from(bits & most) << count;
            count += width;
            while count >= 8 {
                bytes.push(pending as u8);
                (pending, count) = (pending >> 8, count - 8);
            }
        }
        bytes
    }

    pub(crate) fn aspect(self) -> vk::ImageAspectFlags {
        match self.numbers {
            Numbers::Depth => vk::ImageAspectFlags::DEPTH,
            _ => vk::ImageAspectFlags::COLOR,
        }
    }

    pub(crate) fn raw(self) -> Result<vk::Format, Error> {
        use {Numbers::*, vk::Format as F};
        // Vulkan numbers each family in a row, by channels and then by what they hold.
        let family = |first: F, kinds: &[Option<Numbers>], row: i32| {
            let kind = kinds.iter().position(|&kind| kind == Some(self.numbers))?;
            Some(F::from_raw(first.as_raw() + row * kinds.len() as i32 + kind as i32))
        };
        let narrow = |last| [Some(Unorm), Some(Snorm), None, None, Some(Uint), Some(Sint), last];
        let (wide, row) = ([Some(Uint), Some(Sint), Some(Float)], self.channels() as i32 - 1);
        let is_even = row >= 0 && self == Format::new(self.channels(), self.bits[0], self.numbers);
        let found = match self.bits {
            _ if self == Format::DEPTH => Some(F::D32_SFLOAT),
            [16, 0, 0, 0] if self.numbers == Depth => Some(F::D16_UNORM),
            [11, 11, 10, 0] if self.numbers == Float => Some(F::B10G11R11_UFLOAT_PACK32),
            [10, 10, 10, 2] => family(F::A2B10G10R10_UNORM_PACK32, &narrow(None), 0),
            _ if !is_even => None,
            [8, 8, 8, 8] => family(F::R8G8B8A8_UNORM, &narrow(None), 0),
            [8, ..] => family(F::R8_UNORM, &narrow(None), row),
            [16, ..] => family(F::R16_UNORM, &narrow(Some(Float)), row),
            [32, ..] => family(F::R32_UINT, &wide, row),
            [64, ..] => family(F::R64_UINT, &wide, row),
            _ => None,
        };
        found.ok_or_else(|| Error::Unsupported(format!("the format {self}")))
    }
}

impl std::fmt::Display for Format {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for (name, width) in "rgba".chars().zip(&self.bits[..self.channels()]) {
            write!(f, "{name}{width}")?;
        }
        write!(f, "-{}", format!("{:?}", self.numbers).to_lowercase())
    }
}

impl Device {
    pub(crate) fn properties_of(&self, format: Format) -> Result<vk::FormatProperties, Error> {
        // SAFETY: the format is one of Vulkan 1.0.
        Ok(unsafe {
            self.instance.get_physical_device_format_properties(self.physical, format.raw()?)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Numbers::*, *};

    #[test]
    fn formats_have_vulkans_numbers() {
        for (format, raw) in [
            (Format::new(2, 8, Sint), vk::Format::R8G8_SINT),
            (Format::new(4, 8, Snorm), vk::Format::R8G8B8A8_SNORM),
            (Format::new(4, 16, Float), vk::Format::R16G16B16A16_SFLOAT),
            (Format::new(3, 32, Sint), vk::Format::R32G32B32_SINT),
            (Format::new(2, 64, Float), vk::Format::R64G64_SFLOAT),
            (Format { bits: [10, 10, 10, 2], numbers: Uint }, vk::Format::A2B10G10R10_UINT_PACK32),
        ] {
            assert_eq!(format.raw(), Ok(raw));
        }
        assert!(Format::new(1, 8, Float).raw().is_err());
    }

    #[test]
    fn texels_convert_both_ways() {
        let packed = Format { bits: [11, 11, 10, 0], numbers: Float };
        for (format, bytes, values) in [
            (Format::new(2, 8, Unorm), &[255, 51][..], [1.0, 0.2, 0.0, 1.0]),
            (Format::new(1, 16, Snorm), &[1, 128], [-1.0, 0.0, 0.0, 1.0]),
            (Format::new(2, 8, Sint), &[254, 3], [-2.0, 3.0, 0.0, 1.0]),
            (Format::new(1, 16, Float), &[0, 0xc0], [-2.0, 0.0, 0.0, 1.0]),
            (packed, &[0xc0, 0x03, 0x20, 0x70], [1.0, 2.0, 0.5, 1.0]),
        ] {
            assert_eq!((format.decode(bytes), &*format.encode(values)), (values, bytes));
        }
    }
}
