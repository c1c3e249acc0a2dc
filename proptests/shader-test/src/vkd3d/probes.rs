//! Checking the contents of resources, to the bit or within some ULPs.

use super::Test;
use super::resources::{Class, Stored, slot};
use crate::executor::{mismatch, probe};
use crate::words::Words;
use crate::{Outcome, fail};
use nanoshade_vulkan::{Format, Numbers};

const fn of(width: u8, numbers: Numbers) -> Format {
    Format::new(1, width, numbers)
}

/// The names of the types of a probe's values and a uniform's, with the uniform's lanes.
#[rustfmt::skip]
pub const TYPES: [(&str, (Format, usize)); 21] = {
    use Numbers::*;
    [
        ("f32", (of(32, Float), 4)), ("rgba", (of(32, Float), 4)), ("r", (of(32, Float), 1)),
        ("i32", (of(32, Sint), 4)), ("rgbai", (of(32, Sint), 4)), ("ri", (of(32, Sint), 1)),
        ("u32", (of(32, Uint), 4)), ("rgbaui", (of(32, Uint), 4)), ("rui", (of(32, Uint), 1)),
        ("f64", (of(64, Float), 2)), ("i64", (of(64, Sint), 2)), ("u64", (of(64, Uint), 2)),
        ("float", (of(32, Float), 1)), ("int", (of(32, Sint), 1)), ("uint", (of(32, Uint), 1)),
        ("float4", (of(32, Float), 4)), ("int4", (of(32, Sint), 4)), ("uint4", (of(32, Uint), 4)),
        ("double2", (of(64, Float), 2)), ("int64_t2", (of(64, Sint), 2)), ("uint64_t2", (of(64, Uint), 2)),
    ]
};

/// The bytes of the next number.
pub fn encode(words: &mut Words, format: Format) -> Outcome<Vec<u8>> {
    if format.is_integer() {
        return Ok(words.integer::<i128>()?.to_le_bytes()[..format.size()].into());
    }
    // Unlike piglit's, a float in hexadecimal is a number and not bits.
    if words.peek().is_some_and(|word| word.starts_with("0x")) {
        return Ok(format.encode([words.integer::<i128>()? as f64; 4]));
    }
    // Rounding through a double could give the next float.
    let single =
        words.peek().and_then(|word| word.parse::<f32>().ok()).filter(|_| format.size() == 4);
    let double = words.float()?;
    Ok(format.encode([single.map_or(double, f64::from); 4]))
}

/// A number's place among all those of its format, in which both zeros of a float are one.
fn rank(bytes: &[u8], format: Format) -> i128 {
    let bits = bytes.iter().rev().fold(0, |all, &byte| all << 8 | i128::from(byte));
    let sign = 1 << (format.bits[0] - 1);
    if !format.is_integer() && bits >= sign { sign - bits } else { bits }
}

impl Test<'_> {
    pub fn probe(&mut self, words: &mut Words) -> Outcome {
        let key = slot(words)?.unwrap_or((Class::Target, 0));
        let (is_all, mut place) = (words.eat("all"), Vec::<u32>::new());
        let (format, _) = loop {
            match words.eat_one_of(&TYPES) {
                Some(ty) => break ty,
                None => place.push(words.integer()?),
            }
        };
        let (mut values, mut rest) = words.split_at(')');
        let expected = values.remaining(|words| encode(words, format))?;
        let tolerance = rest.peek().map_or(Ok(0), |_| rest.integer::<i128>())?;
        if !self.is_drawn {
            return Ok(());
        }
        let judge = |texel: &[u8]| {
            let actual: Vec<_> = texel.chunks_exact(format.size()).take(expected.len()).collect();
            let value = |bytes: &[u8]| format.decode(bytes)[0];
            let is_close = |(expected, actual): (&Vec<u8>, &&[u8])| {
                (rank(expected, format) - rank(actual, format)).abs() <= tolerance
                    || (value(expected).is_nan() && value(actual).is_nan())
            };
            let show = |bytes: &[u8]| {
                if format == of(32, Numbers::Float) {
                    (value(bytes) as f32).to_string()
                } else {
                    value(bytes).to_string()
                }
            };
            (actual.len() < expected.len() || !expected.iter().zip(&actual).all(is_close)).then(
                || {
                    mismatch(
                        &expected.iter().map(|bytes| show(bytes)).collect::<Vec<_>>(),
                        &actual.into_iter().map(show).collect::<Vec<_>>(),
                    )
                },
            )
        };
        match (self.resources.get(&mut self.executor, key)?, &place[..]) {
            (Stored::Image(view), place) => {
                let [width, height, _] = self.executor.session.info(view.image).size;
                let (origin, size) = match *place {
                    [] if is_all => ([0; 3], [width, height]),
                    [x] => ([x, 0, 0], [1, 1]),
                    [x, y] => ([x, y, 0], [1, 1]),
                    [x, y, layer] => ([x, y, layer], [1, 1]),
                    [left, top, right, bottom] => {
                        ([left, top, 0], [right.saturating_sub(left), bottom.saturating_sub(top)])
                    }
                    _ => return fail("expected a place"),
                };
                probe(&mut self.executor.session, &view, origin, size, judge)
            }
            (Stored::Buffer { buffer, stride, .. }, place) => {
                let mut indices = match *place {
                    [index] | [index, 0] => index..index.saturating_add(1),
                    [first, 0, end, 1] => first..end,
                    _ => return fail("expected an index"),
                };
                let bytes = self.executor.session.bytes(buffer)?;
                indices.try_for_each(|index| {
                    let element = bytes
                        .get(index as usize * stride..)
                        .ok_or("the index is past the end of the buffer")?;
                    judge(element).map_or(Ok(()), |fault| fail(format!("at ({index}): {fault}")))
                })
            }
        }
    }
}
