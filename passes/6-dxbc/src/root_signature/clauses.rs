//! The syntax of a root signature: a list of `Name(argument, key = value, Inner(...))`, in any letter case.

use super::OPEN;
use super::words::{Flags, bit};

pub type Parsed<T> = Result<T, String>;

/// Each argument is taken out as it is read, so what is left at the end is an error.
pub struct Clause<'a> {
    pub name: &'a str,
    /// Each with its key, which may be empty.
    arguments: Vec<(&'a str, &'a str)>,
    pub inner: Vec<Clause<'a>>,
}

pub fn parse(mut text: &str) -> Parsed<Vec<Clause<'_>>> {
    let all = list("", &mut text, 0)?;
    match all.arguments.first() {
        Some((_, stray)) => Err(format!("`{stray}` needs arguments in brackets")),
        None => Ok(all.inner),
    }
}

/// Reads up to the bracket that closes a clause, or to the end of the text.
fn list<'a>(name: &'a str, text: &mut &'a str, depth: u32) -> Parsed<Clause<'a>> {
    let mut clause = Clause { name, arguments: Vec::new(), inner: Vec::new() };
    loop {
        let (item, mut rest) = text.split_at(text.find(['(', ')', ',']).unwrap_or(text.len()));
        if let Some(inside) = rest.strip_prefix('(').filter(|_| depth < 2) {
            rest = inside;
            clause.inner.push(list(item.trim(), &mut rest, depth + 1)?);
            rest = rest.trim_start();
        } else if !item.trim().is_empty() {
            let (key, value) = item.split_once('=').unwrap_or(("", item));
            clause.arguments.push((key.trim(), value.trim()));
        }
        let mut letters = rest.chars();
        let next = letters.next();
        *text = letters.as_str();
        match (next, depth) {
            (Some(','), _) => {}
            (Some(')'), 1..) | (None, 0) => return Ok(clause),
            (Some(other), _) => return Err(format!("`{other}` cannot follow `{}`", item.trim())),
            (None, _) => return Err(format!("`{name}` has no closing bracket")),
        }
    }
}

fn integer(text: &str) -> Option<u32> {
    text.strip_prefix("0X").map_or(text.parse(), |digits| u32::from_str_radix(digits, 16)).ok()
}

impl Clause<'_> {
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// What `meaning` makes of an argument in capitals, if it is given.
    pub fn read(
        &mut self,
        key: &str,
        meaning: impl Fn(&str) -> Option<u32>,
    ) -> Parsed<Option<u32>> {
        let Some(at) = self.arguments.iter().position(|given| given.0.eq_ignore_ascii_case(key))
        else {
            return Ok(None);
        };
        let (_, value) = self.arguments.remove(at);
        let refusal = || format!("`{}` cannot have `{}{value}`", self.name, spelled(key));
        meaning(&value.to_ascii_uppercase()).map(Some).ok_or_else(refusal)
    }

    pub fn number(&mut self, key: &str, default: Option<u32>) -> Parsed<u32> {
        self.read(key, integer)?.or(default).ok_or_else(|| format!("`{}` needs `{key}`", self.name))
    }

    /// A number, or a word that stands for [`OPEN`].
    pub fn number_or(&mut self, key: &str, word: &str, default: u32) -> Parsed<u32> {
        let meaning =
            |text: &str| if text.eq_ignore_ascii_case(word) { Some(OPEN) } else { integer(text) };
        Ok(self.read(key, meaning)?.unwrap_or(default))
    }

    pub fn float(&mut self, key: &str, default: f32) -> Parsed<u32> {
        let number = |text: &str| text.strip_suffix('F').unwrap_or(text).parse::<f32>().ok();
        let bits = self
            .read(key, |text| number(text).filter(|float| float.is_finite()).map(f32::to_bits))?;
        Ok(bits.unwrap_or(default.to_bits()))
    }

    pub fn register(&mut self, letter: char) -> Parsed<u32> {
        let number =
            self.read("", |text| text.strip_prefix(letter.to_ascii_uppercase())?.parse().ok())?;
        number.ok_or_else(|| format!("`{}` needs a `{letter}` register", self.name))
    }

    pub fn choice(&mut self, key: &str, prefix: &str, names: &[&str], default: u32) -> Parsed<u32> {
        let position = |text: &str| {
            let name = text.strip_prefix(prefix).filter(|name| !name.is_empty())?;
            names.iter().position(|&known| known == name).map(|at| at as u32)
        };
        Ok(self.read(key, position)?.unwrap_or(default))
    }

    pub fn flags(&mut self, key: &str, table: &Flags) -> Parsed<u32> {
        let one = |name: &str| if name == "0" { Some(0) } else { bit(table, name) };
        let all =
            |text: &str| text.split('|').try_fold(0, |all, name| Some(all | one(name.trim())?));
        Ok(self.read(key, all)?.unwrap_or(0))
    }

    pub fn finish(self) -> Parsed<()> {
        let argument = self.arguments.first().map(|(key, value)| spelled(key) + value);
        match argument.or(self.inner.first().map(|inner| inner.name.into())) {
            Some(left) => Err(format!("`{}` cannot have `{left}`", self.name)),
            None => Ok(()),
        }
    }
}

/// What comes before the value of an argument.
fn spelled(key: &str) -> String {
    if key.is_empty() { String::new() } else { format!("{key} = ") }
}
