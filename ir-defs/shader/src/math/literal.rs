//! Scalar constants.

use super::bits;
use crate::internal::*;

/// A scalar constant, written `true`, `-3`, `3u`, `3.0` or `3.0lf`, or with the name of any other
/// scalar after it, as in `3u8`. A float is held as its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, derive_more::From)]
#[allow(missing_docs)]
pub enum Literal {
    #[from]
    Bool(bool),
    #[from]
    I32(i32),
    #[from]
    U32(u32),
    F32(u32),
    F64(u64),
    F16(u16),
    I8(i8),
    U8(u8),
    I16(i16),
    U16(u16),
    I64(i64),
    U64(u64),
    Bf16(u16),
}

impl From<f32> for Literal {
    fn from(value: f32) -> Self {
        Literal::F32(value.to_bits())
    }
}

macro_rules! literals {
    ($($name:ident $unsigned:ty,)*) => {
        impl Literal {
            /// The constant that the low bits of a cell mean.
            pub fn from_cell(scalar: Scalar, bits: u64) -> Self {
                match scalar {
                    Scalar::Bool => Literal::Bool(bits != 0),
                    $(Scalar::$name => Literal::$name(bits as _),)*
                }
            }

            /// Its bits, with zeros above them.
            pub fn cell(self) -> u64 {
                match self {
                    Literal::Bool(value) => value.into(),
                    $(Literal::$name(value) => (value as $unsigned).into(),)*
                }
            }

            /// Its type.
            pub fn scalar(self) -> Scalar {
                match self {
                    Literal::Bool(_) => Scalar::Bool,
                    $(Literal::$name(_) => Scalar::$name,)*
                }
            }
        }
    };
}
literals!(I32 u32, U32 u32, F32 u32, F64 u64, F16 u16, I8 u8, U8 u8, I16 u16, U16 u16, I64 u64, U64 u64, Bf16 u16,);

impl Literal {
    /// A constant of type `F64`.
    pub fn double(value: f64) -> Self {
        Literal::F64(value.to_bits())
    }

    /// The constant that a word means.
    pub fn new(scalar: Scalar, bits: u32) -> Self {
        Self::from_cell(scalar, bits.into())
    }

    /// One, or `true`.
    pub fn one(scalar: Scalar) -> Self {
        Self::from_cell(scalar, if scalar.is_float() { bits::of_float(scalar, 1.0) } else { 1 })
    }

    /// The constant in the first words of a buffer, if they are defined.
    pub fn read(scalar: Scalar, words: &[Option<u32>]) -> Option<Self> {
        let mut words = words.get(..scalar.words() as usize)?.iter().rev();
        Some(Self::from_cell(
            scalar,
            words.try_fold(0, |bits, &word| Some(bits << 32 | u64::from(word?)))?,
        ))
    }

    /// Each constant of a value.
    pub fn each(scalar: Scalar, datum: &Datum) -> impl Iterator<Item = Option<Self>> {
        datum.iter().map(move |cell| Some(Self::from_cell(scalar, cell?)))
    }

    /// Its words, from the low one up.
    pub fn words(self) -> List<u32> {
        (0..self.scalar().words()).map(|word| (self.cell() >> (32 * word)) as u32).collect()
    }

    /// It as the interpreter holds it.
    pub fn datum(self) -> Datum {
        Datum::of(Some(self.cell()))
    }

    /// Its low 32 bits.
    pub fn bits(self) -> u32 {
        self.cell() as u32
    }

    /// The number that it is. Only an integer of 64 bits may be rounded.
    pub fn number(self) -> f64 {
        match self.scalar() {
            scalar if scalar.is_float() => bits::float(scalar, self.cell()),
            scalar => bits::integer(scalar, self.cell()) as f64,
        }
    }

    /// The same number as another scalar. A float that is out of an integer's range has none.
    pub fn convert(self, to: Scalar) -> Option<Self> {
        Some(Self::from_cell(to, bits::convert(self.scalar(), to, self.cell())?))
    }

    /// Reads what `Display` writes.
    pub fn from_text(word: &str) -> Option<Self> {
        if let Ok(truth) = word.parse() {
            return Some(Literal::Bool(truth));
        }
        let mut marked = Scalar::ALL.iter().rev().filter(|&&scalar| !suffix(scalar).is_empty());
        let is_whole = word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
        let (scalar, number) = marked
            .find_map(|&scalar| Some((scalar, word.strip_suffix(&*suffix(scalar))?)))
            .unwrap_or((if is_whole { Scalar::I32 } else { Scalar::F32 }, word));
        let cell = match number.strip_prefix("nan.") {
            Some(hex) if scalar.is_float() => u64::from_str_radix(hex, 16)
                .ok()
                .filter(|&cell| bits::of_integer(scalar, cell.into()) == cell)?,
            None if scalar == Scalar::F32 => number.parse::<f32>().ok()?.to_bits().into(),
            None if scalar.is_float() => bits::of_float(scalar, number.parse().ok()?),
            _ => bits::exactly(scalar, number.parse().ok()?)?,
        };
        Some(Self::from_cell(scalar, cell))
    }
}

fn suffix(scalar: Scalar) -> std::borrow::Cow<'static, str> {
    match scalar {
        Scalar::Bool | Scalar::I32 | Scalar::F32 => "".into(),
        Scalar::U32 => "u".into(),
        Scalar::F64 => "lf".into(),
        // `f16` could be the end of a NaN's bits.
        Scalar::F16 => "hf".into(),
        Scalar::Bf16 => "bhf".into(),
        _ => scalar.keyword(),
    }
}

impl std::fmt::Display for Literal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (scalar, number) = (self.scalar(), self.number());
        match *self {
            Literal::Bool(value) => write!(f, "{value}"),
            _ if number.is_nan() => write!(f, "nan.{:x}", self.cell()),
            Literal::F32(bits) => write!(f, "{:?}", f32::from_bits(bits)),
            _ if scalar.is_float() => write!(f, "{number:?}"),
            _ => write!(f, "{}", bits::integer(scalar, self.cell())),
        }?;
        f.write_str(&suffix(scalar))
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
