//! IR text line by line, in a way that can be compared from pass to pass.

use super::printer::print_with_spans;
use crate::{Program, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// A program's IR text. A value keeps its number from one listing to the next, so that one new
/// instruction does not change every line after it.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// Its lines.
    pub lines: Vec<Line>,
    next_number: usize,
    differs: bool,
}

/// One line of a [`Listing`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// The text, with its indentation.
    pub text: String,
    /// Where it came from.
    pub span: Span,
    /// Whether the listing before lacked it.
    pub is_new: bool,
}

/// A line cut at the numbers of its values and places.
struct Pieces<'a> {
    between: Vec<&'a str>,
    numbers: Vec<usize>,
}

impl<'a> Pieces<'a> {
    fn of(line: &'a str) -> Self {
        let (mut between, mut numbers, mut start, mut is_quoted) = (vec![], vec![], 0, false);
        for (at, letter) in line.bytes().enumerate() {
            is_quoted ^= letter == b'"';
            if !is_quoted && matches!(letter, b'%' | b'&') {
                let digits = line[at + 1..].bytes().take_while(u8::is_ascii_digit).count();
                if let Ok(number) = line[at + 1..][..digits].parse() {
                    between.push(&line[start..=at]);
                    numbers.push(number);
                    start = at + 1 + digits;
                }
            }
        }
        between.push(&line[start..]);
        Self { between, numbers }
    }

    /// Only a definition is followed by its type.
    fn defines(&self, position: usize) -> bool {
        self.between[position + 1].starts_with(':')
    }

    fn definitions(&self) -> impl Iterator<Item = usize> {
        (0..self.numbers.len()).filter(|&at| self.defines(at)).map(|at| self.numbers[at])
    }

    /// The line, with each number that `number` gives for a position.
    fn join(&self, number: impl Fn(usize) -> Option<usize>) -> String {
        let mut text = String::from(self.between[0]);
        for (position, after) in self.between[1..].iter().enumerate() {
            text.extend(number(position).map(|number| number.to_string()));
            text += after;
        }
        text
    }

    /// What to know the line by: first with its operands, and then without.
    fn keys(&self, span: Span, renumber: impl Fn(usize) -> Option<usize>) -> [(Span, String); 2] {
        let operand = |at| renumber(self.numbers[at]).filter(|_| !self.defines(at));
        [self.join(operand), self.join(|_| None)].map(|text| (span, text.trim_start().into()))
    }
}

/// The lines of the listing before that no new line has claimed.
struct Unclaimed {
    by_key: [FxHashMap<(Span, String), VecDeque<usize>>; 2],
    claimed: FxHashSet<usize>,
}

impl Unclaimed {
    fn of(lines: &[Line]) -> Self {
        let mut by_key: [FxHashMap<_, VecDeque<_>>; 2] = Default::default();
        for (position, line) in lines.iter().enumerate() {
            for (table, key) in by_key.iter_mut().zip(Pieces::of(&line.text).keys(line.span, Some))
            {
                table.entry(key).or_default().push_back(position);
            }
        }
        Self { by_key, claimed: FxHashSet::default() }
    }

    fn claim(&mut self, keys: [(Span, String); 2]) -> Option<usize> {
        self.by_key.iter_mut().zip(keys).find_map(|(table, key)| {
            let waiting = table.get_mut(&key)?;
            std::iter::from_fn(|| waiting.pop_front()).find(|&line| self.claimed.insert(line))
        })
    }
}

impl Listing {
    /// The listing of what a pass made of this one's program. Start from `Listing::default()`.
    #[must_use]
    pub fn next(&self, program: &dyn Program) -> Self {
        let (text, spans) = print_with_spans(program);
        let mut unclaimed = Unclaimed::of(&self.lines);
        let (mut renumbered, mut fresh) = (FxHashMap::default(), self.next_number..);
        let mut lines = Vec::new();
        for (line, span) in text.lines().zip(spans) {
            let pieces = Pieces::of(line);
            let old = unclaimed.claim(pieces.keys(span, |number| renumbered.get(&number).copied()));
            let old = old.map_or("", |old| &self.lines[old].text);
            let inherited = Pieces::of(old);
            renumbered.extend(pieces.definitions().zip(inherited.definitions().chain(&mut fresh)));
            let text = pieces.join(|at| renumbered.get(&pieces.numbers[at]).copied());
            // The first line names the IR, which changes even where the program does not.
            let is_new = !lines.is_empty() && text.trim_start() != old.trim_start();
            lines.push(Line { text, span, is_new });
        }
        let [before, after] =
            [&self.lines, &lines].map(|all| all.iter().skip(1).map(|at| &at.text));
        Self { differs: before.ne(after), lines, next_number: fresh.start }
    }

    /// Whether anything but the name of its IR differs from the listing before.
    pub fn differs(&self) -> bool {
        self.differs
    }
}
