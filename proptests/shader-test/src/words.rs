//! Reading the words and numbers of a command.

use crate::{Outcome, fail};

/// What is left of a command. Brackets, commas and semicolons only separate words.
#[derive(Clone, Copy)]
pub struct Words<'a>(&'a str);

fn separates(character: char) -> bool {
    character.is_whitespace() || matches!(character, '(' | ')' | ',' | ';')
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = self.0.trim_start_matches(separates);
        let (word, rest) = text.split_at(text.find(separates).unwrap_or(text.len()));
        self.0 = rest;
        (!word.is_empty()).then_some(word)
    }
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Words(text)
    }

    pub fn peek(mut self) -> Option<&'a str> {
        self.next()
    }

    /// The words before the first `character`, and those after it.
    pub fn split_at(self, character: char) -> (Self, Self) {
        let (before, after) = self.0.split_once(character).unwrap_or((self.0, ""));
        (Words(before), Words(after))
    }

    pub fn word(&mut self) -> Outcome<&'a str> {
        Ok(self.next().ok_or("the line ends too soon")?)
    }

    /// Skips the words of `phrase`, if they come next.
    pub fn eat(&mut self, phrase: &str) -> bool {
        let mut after = *self;
        let matches = phrase.split(' ').all(|word| after.next() == Some(word));
        if matches {
            *self = after;
        }
        matches
    }

    /// The value of the first phrase in `table` that comes next, if one does.
    pub fn eat_one_of<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(phrase, _)| self.eat(phrase)).map(|&(_, value)| value)
    }

    pub fn one_of<T: Copy>(&mut self, table: &[(&str, T)]) -> Outcome<T> {
        self.eat_one_of(table).map_or_else(
            || {
                let phrases: Vec<_> = table.iter().map(|&(phrase, _)| phrase).collect();
                fail(format!("expected one of: {}", phrases.join(", ")))
            },
            Ok,
        )
    }

    /// An integer as C writes it.
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Outcome<T> {
        let word = self.word()?;
        let value = integer(word).ok_or_else(|| format!("expected an integer, found `{word}`"))?;
        T::try_from(value).or_else(|_| fail(format!("{word} is out of range")))
    }

    /// A number. In hexadecimal it is the bits of a float: of a double, if it has more than 32.
    pub fn float(&mut self) -> Outcome<f64> {
        let word = self.word()?;
        let value = match word.strip_prefix("0x") {
            Some(digits) if digits.len() <= 8 => {
                integer(word).map(|bits| f32::from_bits(bits as u32).into())
            }
            Some(_) => integer(word).map(|bits| f64::from_bits(bits as u64)),
            None => {
                word.parse().or_else(|_| word.trim_end_matches(['f', 'F', 'l', 'L']).parse()).ok()
            }
        };
        Ok(value.ok_or_else(|| format!("expected a number, found `{word}`"))?)
    }

    pub fn integers<const N: usize>(&mut self) -> Outcome<[u32; N]> {
        self.several(Self::integer)
    }

    pub fn floats<const N: usize>(&mut self) -> Outcome<[f64; N]> {
        self.several(Self::float)
    }

    pub fn several<T: Default + Copy, const N: usize>(
        &mut self,
        mut one: impl FnMut(&mut Self) -> Outcome<T>,
    ) -> Outcome<[T; N]> {
        let mut all = [T::default(); N];
        for value in &mut all {
            *value = one(self)?;
        }
        Ok(all)
    }

    /// As many as are left.
    pub fn remaining<T>(
        &mut self,
        mut one: impl FnMut(&mut Self) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        std::iter::from_fn(|| self.peek().map(|_| one(self))).collect()
    }

    /// Reads an operator such as `>=`, and gives what it says of two numbers.
    pub fn comparison(&mut self) -> Outcome<fn(f64, f64) -> bool> {
        self.one_of::<fn(f64, f64) -> bool>(&[
            ("==", |a, b| a == b),
            ("!=", |a, b| a != b),
            ("<", |a, b| a < b),
            ("<=", |a, b| a <= b),
            (">", |a, b| a > b),
            (">=", |a, b| a >= b),
        ])
    }
}

fn integer(word: &str) -> Option<i128> {
    let word = word.strip_prefix('+').unwrap_or(word).trim_end_matches(['u', 'U']);
    let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
    let magnitude = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16),
        None if digits.starts_with('0') => u64::from_str_radix(digits, 8),
        None => digits.parse(),
    };
    Some(sign * i128::from(magnitude.ok()?))
}
