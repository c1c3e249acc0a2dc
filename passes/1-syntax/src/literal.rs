//! The values of number and character tokens.

use crate::Language;
use crate::ast::{FloatLiteral, FloatSuffix, IntLiteral, IntSize};

pub(crate) enum Number {
    Int(IntLiteral),
    Float(FloatLiteral),
}

/// The value of a number token, or what is wrong with it.
pub(crate) fn number(text: &str, language: Language) -> Result<Number, &'static str> {
    if let Some(hex) = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        return integer(hex, 16, language).map(Number::Int);
    }
    if let (Some(binary), Language::Hlsl) =
        (text.strip_prefix("0b").or_else(|| text.strip_prefix("0B")), language)
    {
        return integer(binary, 2, language).map(Number::Int);
    }
    let whole = text.bytes().take_while(u8::is_ascii_digit).count();
    match text.as_bytes().get(whole) {
        Some(b'.' | b'e' | b'E') => float(text, language).map(Number::Float),
        Some(b'f' | b'F' | b'h' | b'H') => match language {
            Language::Glsl => Err("needs a decimal point or an exponent"),
            Language::Hlsl => float(text, language).map(Number::Float),
        },
        _ if whole > 1 && text.starts_with('0') => integer(text, 8, language).map(Number::Int),
        _ => integer(text, 10, language).map(Number::Int),
    }
}

const BAD_SUFFIX: &str = "has an unknown suffix";

fn integer(text: &str, radix: u32, language: Language) -> Result<IntLiteral, &'static str> {
    let end = text.find(|c: char| !c.is_digit(radix.max(10))).unwrap_or(text.len());
    let (digits, suffix) = text.split_at(end);
    let size = suffix.strip_prefix(['u', 'U']).or_else(|| suffix.strip_suffix(['u', 'U']));
    let unsigned = size.is_some();
    let size = match (size.unwrap_or(suffix), language) {
        ("", _) => IntSize::Plain,
        ("l" | "L", _) => IntSize::Long,
        ("s" | "S", Language::Glsl) => IntSize::Short,
        ("ll" | "LL", Language::Hlsl) => IntSize::LongLong,
        _ => return Err(BAD_SUFFIX),
    };
    let value = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        std::num::IntErrorKind::Empty => "has no digits",
        std::num::IntErrorKind::InvalidDigit if radix == 2 => "has a digit that is not binary",
        std::num::IntErrorKind::InvalidDigit => "has a digit that is not octal",
        _ => "does not fit in 64 bits",
    })?;
    Ok(IntLiteral { value, decimal: radix == 10, unsigned, size })
}

fn float(text: &str, language: Language) -> Result<FloatLiteral, &'static str> {
    let (digits, suffix) = match text.strip_prefix("1.#INF") {
        Some(suffix) => ("inf", suffix),
        None => text.split_at(text.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len()),
    };
    let suffix = match (suffix, language) {
        ("", _) => FloatSuffix::Plain,
        ("f" | "F", _) => FloatSuffix::Float,
        ("hf" | "HF", Language::Glsl) | ("h" | "H", Language::Hlsl) => FloatSuffix::Half,
        ("lf" | "LF", Language::Glsl) | ("l" | "L", Language::Hlsl) => FloatSuffix::Double,
        _ => return Err(BAD_SUFFIX),
    };
    match (digits.parse(), digits.parse()) {
        (Ok(value), Ok(single)) => Ok(FloatLiteral { value, single, suffix }),
        _ => Err(BAD_SUFFIX),
    }
}

/// The value of `'a'` or `'\n'`.
pub(crate) fn character(text: &str) -> IntLiteral {
    let value = match text.as_bytes()[1..text.len() - 1] {
        [b'\\', digit @ b'0'..=b'7'] => digit - b'0',
        [b'\\', escape] => {
            b"abtnvfr".iter().zip(7..).find(|x| *x.0 == escape).map_or(escape, |x| x.1)
        }
        _ => text.as_bytes()[1],
    };
    IntLiteral { value: value.into(), decimal: true, unsigned: false, size: IntSize::Plain }
}
