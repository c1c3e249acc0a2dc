//! Scalar constants.

use crate::internal::*;

/// A scalar constant, written `true`, `-3`, `3u`, `3.0` or `3.0lf`. A float is held as its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, derive_more::From)]
pub enum Literal {
    /// A `bool`.
    Bool(bool),
    /// A signed integer.
    I32(i32),
    /// An unsigned integer.
    U32(u32),
    /// The bits of a float.
    #[from(skip)]
    F32(u32),
    /// The bits of a double.
    #[from(skip)]
    F64(u64),
}

impl From<f32> for Literal {
    fn from(value: f32) -> Self {
        Literal::F32(value.to_bits())
    }
}

impl Literal {
    /// A constant of type `F64`.
    pub fn double(value: f64) -> Self {
        Literal::F64(value.to_bits())
    }

    /// The constant that the first of `words` mean, if they are defined.
    pub fn read(scalar: Scalar, words: &[Word]) -> Option<Self> {
        let low = (*words.first()?)?;
        Some(match scalar {
            Scalar::F64 => Literal::F64(u64::from((*words.get(1)?)?) << 32 | u64::from(low)),
            _ => Self::new(scalar, low),
        })
    }

    /// Each constant of a row of them.
    pub fn each(scalar: Scalar, words: &[Word]) -> impl Iterator<Item = Option<Self>> {
        words.chunks(scalar.words() as usize).map(move |words| Self::read(scalar, words))
    }

    /// The words of a constant of type `scalar` that may be undefined.
    pub fn words_or_undefined(scalar: Scalar, literal: Option<Self>) -> impl Iterator<Item = Word> {
        let words = literal.map(Self::words);
        (0..scalar.words() as usize).map(move |at| words.as_ref().map(|words| words[at]))
    }

    /// Its words.
    pub fn words(self) -> List<u32> {
        match self {
            Literal::F64(bits) => List::from_slice(&[bits as u32, (bits >> 32) as u32]),
            _ => List::from_slice(&[self.bits()]),
        }
    }

    /// Its words, as the interpreter holds them.
    pub fn datum(self) -> Datum {
        self.words().into_iter().map(Some).collect()
    }

    /// The number that it is. Every scalar fits exactly.
    pub fn number(self) -> f64 {
        match self {
            Literal::I32(value) => value.into(),
            Literal::F32(bits) => f32::from_bits(bits).into(),
            Literal::F64(bits) => f64::from_bits(bits),
            Literal::Bool(_) | Literal::U32(_) => self.bits().into(),
        }
    }

    /// The constant that a word means. Of an `F64` it is the low word, and the high one is zero.
    pub fn new(scalar: Scalar, bits: u32) -> Self {
        match scalar {
            Scalar::Bool => Literal::Bool(bits != 0),
            Scalar::I32 => Literal::I32(bits as i32),
            Scalar::U32 => Literal::U32(bits),
            Scalar::F32 => Literal::F32(bits),
            Scalar::F64 => Literal::F64(bits.into()),
        }
    }

    /// One, or `true`.
    pub fn one(scalar: Scalar) -> Self {
        match scalar {
            Scalar::F32 => 1f32.into(),
            Scalar::F64 => Self::double(1.0),
            _ => Self::new(scalar, 1),
        }
    }

    /// Its type.
    pub fn scalar(self) -> Scalar {
        match self {
            Literal::Bool(_) => Scalar::Bool,
            Literal::I32(_) => Scalar::I32,
            Literal::U32(_) => Scalar::U32,
            Literal::F32(_) => Scalar::F32,
            Literal::F64(_) => Scalar::F64,
        }
    }

    /// Its word, or the low one of an `F64`.
    pub fn bits(self) -> u32 {
        match self {
            Literal::Bool(value) => value.into(),
            Literal::I32(value) => value as u32,
            Literal::U32(bits) | Literal::F32(bits) => bits,
            Literal::F64(bits) => bits as u32,
        }
    }

    /// The same number as another scalar. A float that is out of an integer's range has none.
    pub fn convert(self, to: Scalar) -> Option<Self> {
        let (from, number) = (self.scalar(), self.number());
        Some(match to {
            _ if from == to => self,
            Scalar::Bool => Literal::Bool(number != 0.0),
            Scalar::F32 => Literal::from(number as f32),
            Scalar::F64 => Literal::double(number),
            _ if !from.is_float() => Self::new(to, self.bits()),
            Scalar::I32 => (number > -2147483649.0 && number < 2147483648.0)
                .then_some(Literal::I32(number as i32))?,
            Scalar::U32 => {
                (number > -1.0 && number < 4294967296.0).then_some(Literal::U32(number as u32))?
            }
        })
    }

    /// Reads what `Display` writes.
    pub fn from_text(word: &str) -> Option<Self> {
        if let Some(double) = word.strip_suffix("lf") {
            let nan =
                double.strip_prefix("nan.").and_then(|bits| u64::from_str_radix(bits, 16).ok());
            nan.map(Literal::F64).or_else(|| double.parse().ok().map(Literal::double))
        } else if let Some(bits) = word.strip_prefix("nan.") {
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
            Literal::F64(bits) if f64::from_bits(bits).is_nan() => write!(f, "nan.{bits:x}lf"),
            Literal::F64(bits) => write!(f, "{:?}lf", f64::from_bits(bits)),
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
