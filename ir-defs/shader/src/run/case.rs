//! The comments in which a shader states its own inputs and results.

use super::{Input, Word};
use crate::Literal;
use nanopass::{Diagnostic, Span};
use std::collections::BTreeMap;
use std::fmt;

/// A shader's inputs and results, from comment lines that may repeat:
///
/// ```text
/// // buffer: 3 1 2.5        the storage buffer before
/// // uniform: 1.0 2.0       the uniform buffer
/// // expect: 3 _ 2.5 0x7    the storage buffer after; _ is not compared
/// // seed: 7                makes up stage inputs and images
/// // fill: 7                makes up the words of all buffers, where the lines above give none
/// // given: constant(0)=5   any other [`Input`], by its name
/// ```
///
/// A word with a `.` is a float, and any other is an integer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Case {
    /// The storage buffer's words before the run.
    pub buffer: Vec<u32>,
    /// The uniform buffer's words.
    pub uniform: Vec<u32>,
    /// The storage buffer's words after the run, with none where any will do.
    pub expect: Vec<Option<Literal>>,
    /// What the other inputs are generated from.
    pub seed: Option<u64>,
    /// What the words of buffers are generated from. Without it they are zeros.
    pub fill: Option<u64>,
    /// Any other inputs.
    pub given: BTreeMap<Input, u64>,
}

impl Case {
    /// Reads the comments of a text whose first byte is at `start`.
    pub fn parse(text: &str, start: Span) -> nanopass::Result<Self> {
        let mut case = Self::default();
        let lines =
            text.split(['\n', '\r']).filter_map(|line| line.strip_prefix("// ")?.split_once(':'));
        for (key, word) in
            lines.flat_map(|(key, words)| words.split_whitespace().map(move |word| (key, word)))
        {
            let span = Span(start.0 + (word.as_ptr() as usize - text.as_ptr() as usize) as u32);
            let invalid = || Diagnostic::error(span, format!("`{word:.40}` is not a 32-bit word"));
            match key {
                "buffer" => case.buffer.push(Self::word(word).ok_or_else(invalid)?.bits()),
                "uniform" => case.uniform.push(Self::word(word).ok_or_else(invalid)?.bits()),
                "expect" if word == "_" => case.expect.push(None),
                "expect" => case.expect.push(Some(Self::word(word).ok_or_else(invalid)?)),
                "given" => {
                    let unknown = || {
                        Diagnostic::error(
                            span,
                            format!("`{word:.40}` is not an input and its value"),
                        )
                    };
                    case.given.extend([Self::given(word).ok_or_else(unknown)?]);
                }
                "seed" | "fill" => {
                    let seed = word
                        .parse()
                        .map_err(|_| Diagnostic::error(span, "a seed is a whole number"))?;
                    *if key == "seed" { &mut case.seed } else { &mut case.fill } = Some(seed);
                }
                _ => {}
            }
        }
        Ok(case)
    }

    fn given(text: &str) -> Option<(Input, u64)> {
        let (input, value) = text.split_once('=')?;
        let long = || u64::from_str_radix(value.strip_prefix("0x")?, 16).ok();
        Some((Input::from_text(input)?, Self::word(value).map(Literal::cell).or_else(long)?))
    }

    /// One word: `2.5`, `-3` or `0x7`.
    pub fn word(text: &str) -> Option<Literal> {
        if text.contains('.') {
            return text.parse::<f32>().ok().map(Literal::from);
        }
        let number = text
            .strip_prefix("0x")
            .map_or(text.parse(), |hex| i64::from_str_radix(hex, 16))
            .ok()?;
        u32::try_from(number).map(Literal::U32).or(i32::try_from(number).map(Literal::I32)).ok()
    }

    /// The first expected word that is not in `actual`. Floats may differ by one part in 100,000.
    pub fn mismatch(&self, actual: &[Word]) -> Option<String> {
        self.expect.iter().enumerate().find_map(|(index, &expected)| {
            let expected = expected?;
            let Some(found) = actual
                .get(index)
                .copied()
                .flatten()
                .map(|bits| Literal::new(expected.scalar(), bits))
            else {
                return Some(format!("word {index}: expected {expected}, and it is undefined"));
            };
            let [a, b] = [expected, found].map(|word| f32::from_bits(word.bits()));
            let is_close =
                matches!(expected, Literal::F32(_)) && (a - b).abs() <= (1e-5 * a.abs()).max(1e-6);
            (expected != found && !is_close)
                .then(|| format!("word {index}: expected {expected}, found {found}"))
        })
    }
}

/// The comment lines. Every word is written as an integer, so that it is exact.
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let long =
            |bits: u64| if bits < 0x1_0000 { bits.to_string() } else { format!("{bits:#x}") };
        let number = |bits: u32| long(bits.into());
        let given = |words: &[u32]| {
            let used = words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
            words[..used].iter().copied().map(number).collect::<Vec<_>>()
        };
        let expect = self
            .expect
            .iter()
            .map(|word| word.map_or("_".into(), |word| number(word.bits())))
            .collect();
        let [seed, fill] =
            [self.seed, self.fill].map(|seed| seed.iter().map(u64::to_string).collect());
        for (key, words) in [
            ("seed", seed),
            ("fill", fill),
            ("buffer", given(&self.buffer)),
            ("uniform", given(&self.uniform)),
            ("expect", expect),
        ] {
            words.chunks(32).try_for_each(|line| writeln!(f, "// {key}: {}", line.join(" ")))?;
        }
        let given: Vec<_> =
            self.given.iter().map(|(input, &bits)| format!("{input}={}", long(bits))).collect();
        given.chunks(4).try_for_each(|line| writeln!(f, "// given: {}", line.join(" ")))
    }
}
