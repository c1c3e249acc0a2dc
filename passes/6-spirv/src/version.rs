//! The versions of SPIR-V.

use std::fmt;
use std::str::FromStr;

/// A version of SPIR-V. It parses from `1.0` to `1.6`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    minor: u8,
}

impl Version {
    pub(crate) const FIRST: Self = Self { minor: 0 };
    pub(crate) const SUBGROUPS: Self = Self { minor: 3 };
    /// From here an entry point lists all its globals, and storage buffers have a class of their own.
    pub(crate) const WHOLE_INTERFACES: Self = Self { minor: 4 };
    /// From here any stage before the rasteriser may choose a layer or a viewport with no extension.
    pub(crate) const CORE_LAYERS: Self = Self { minor: 5 };
    /// From here a texel buffer cannot be a sampled image.
    pub(crate) const BARE_TEXEL_BUFFERS: Self = Self { minor: 6 };

    /// From here a discard demotes with no extension, and `OpKill` is deprecated.
    pub(crate) const CORE_DEMOTION: Self = Self { minor: 6 };

    pub(crate) fn minor(self) -> u8 {
        self.minor
    }

    pub(crate) fn word(self) -> u32 {
        u32::from_be_bytes([0, 1, self.minor, 0])
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match *text.as_bytes() {
            [b'1', b'.', digit @ b'0'..=b'6'] => Ok(Self { minor: digit - b'0' }),
            _ => Err(format!("there is no SPIR-V `{text}`; expected 1.0 to 1.6")),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.minor)
    }
}
