//! Scalar constants.

use crate::internal::*;

/// A scalar constant, written `true`, `-3`, `3u` or `3.0`. A float is held as its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, derive_more::From)]
#[allow(missing_docs)]
pub enum Literal {
    Bool(bool),
    I32(i32),
    U32(u32),
    #[from(skip)]
    F32(u32),
}

impl From<f32> for Literal {
    fn from(value: f32) -> Self {
        Literal::F32(value.to_bits())
    }
}

impl Literal {
    /// The constant that a word means.
    pub fn new(scalar: Scalar, bits: u32) -> Self {
        match scalar {
            Scalar::Bool => Literal::Bool(bits != 0),
            Scalar::I32 => Literal::I32(bits as i32),
            Scalar::U32 => Literal::U32(bits),
            Scalar::F32 => Literal::F32(bits),
        }
    }

    /// One, or `true`.
    pub fn one(scalar: Scalar) -> Self {
        Self::new(scalar, if scalar == Scalar::F32 { 1f32.to_bits() } else { 1 })
    }

    /// Its type.
    pub fn scalar(self) -> Scalar {
        match self {
            Literal::Bool(_) => Scalar::Bool,
            Literal::I32(_) => Scalar::I32,
            Literal::U32(_) => Scalar::U32,
            Literal::F32(_) => Scalar::F32,
        }
    }

    /// Its word.
    pub fn bits(self) -> u32 {
        match self {
            Literal::Bool(value) => value.into(),
            Literal::I32(value) => value as u32,
            Literal::U32(bits) | Literal::F32(bits) => bits,
        }
    }

    /// The same number as another scalar, if it has one.
    pub fn convert(self, to: Scalar) -> Option<Self> {
        self.scalar().convert(self.bits(), to).map(|bits| Self::new(to, bits))
    }

    /// Reads what `Display` writes.
    pub fn from_text(word: &str) -> Option<Self> {
        if let Some(bits) = word.strip_prefix("nan.") {
            u32::from_str_radix(bits, 16).ok().map(Literal::F32)
        } else if let Some(digits) = word.strip_suffix('u') {
            digits.parse().ok().map(Literal::U32)
        } else if word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') {
            word.parse().ok().map(Literal::I32)
        } else {
            word.parse()
                .ok()
                .map(Literal::Bool)
                .or_else(|| word.parse::<f32>().ok().map(Literal::from))
        }
    }
}

impl std::fmt::Display for Literal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Literal::Bool(value) => write!(f, "{value}"),
            Literal::I32(value) => write!(f, "{value}"),
            Literal::U32(value) => write!(f, "{value}u"),
            Literal::F32(bits) if f32::from_bits(bits).is_nan() => write!(f, "nan.{bits:x}"),
            Literal::F32(bits) => write!(f, "{:?}", f32::from_bits(bits)),
        }
    }
}

impl Field for Literal {
    fn print(&self, printer: &mut text::Printer<'_>) {
        printer.write(self);
    }
    fn parse(parser: &mut text::Parser<'_>) -> nanopass::Result<Self> {
        parser.word_as("a constant", Self::from_text)
    }
}
