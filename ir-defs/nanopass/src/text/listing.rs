//! IR text line by line, with each line tied to the one that it was before a pass.

use super::labels::Labels;
use super::printer::{Part, Role, print_parts};
use super::succession::{Inventory, Succession};
use crate::{Item, Program, Provenance, Span};
use rustc_hash::FxHashMap;

/// A program's IR text. Values, types and variables keep their labels from one listing to the next,
/// so that one new instruction does not change every line after it.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// Its lines.
    pub lines: Vec<Line>,
    positions: FxHashMap<Part, usize>,
    inventory: Inventory,
    labels: Labels,
    differs: bool,
}

/// One line of a [`Listing`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// The text, with its indentation.
    pub text: String,
    /// Where it came from.
    pub span: Span,
    /// The instruction, variable or function that it starts.
    pub item: Option<Item>,
    /// The name of that instruction's or variable's form, or else nothing.
    pub form: &'static str,
    /// The line of the listing before whose place it takes. No two lines have the same.
    pub predecessor: Option<usize>,
    /// The line of the listing before that the pass was working on when it wrote this one.
    pub source: Option<usize>,
    /// Whether it says something that its predecessor did not. It is not new for being nested
    /// otherwise, or for naming what now stands for an operand.
    pub is_new: bool,
}

impl Listing {
    /// The listing of what a pass made of this one's program. Start from `Listing::default()`.
    ///
    /// Lines are tied by the program's [`Provenance`], whose baseline must be this listing's program.
    /// A watcher gets such programs. In any other, all lines are new.
    #[must_use]
    pub fn next(&self, program: &dyn Program) -> Self {
        let (inventory, family) = (Inventory::of(program), self.inventory.family);
        let provenance = match program.provenance().filter(|record| record.family == family) {
            Some(record) => record,
            None if inventory.family == family => &Provenance::of(program.shape()),
            None => &Provenance::default(),
        };
        let succession = Succession::new(&self.inventory, &inventory, provenance);
        let (text, mut parts, labels) =
            print_parts(program, succession.labels(&self.labels, program));
        count_blocks(&mut parts);
        let renumbering = succession.renumbering(&self.labels, &labels);
        let position = |part| self.positions.get(&part).copied();
        let line = |(text, &(part, span)): (&str, &(Part, Span))| {
            let (predecessor, source) = match part {
                Part::Of(item, role) => (
                    succession.predecessor(item).and_then(|item| position(Part::Of(item, role))),
                    provenance
                        .source_of(item)
                        .and_then(|item| position(Part::Of(item, Role::Head))),
                ),
                _ => (position(part), None),
            };
            let is_same = |old: usize| {
                let (old, new) = (self.lines[old].text.trim_start(), text.trim_start());
                old == new
                    || part == Part::Header && header(old) == header(new)
                    || renumbered(old, &renumbering) == new
            };
            let item = if let Part::Of(item, Role::Head) = part { Some(item) } else { None };
            let form = item.map_or("", |item| inventory.forms.get(&item).unwrap_or(&""));
            Line {
                text: text.into(),
                span,
                item,
                form,
                predecessor,
                source,
                is_new: !predecessor.is_some_and(is_same),
            }
        };
        let lines: Vec<_> = text.split_terminator('\n').zip(&parts).map(line).collect();
        let [before, after] =
            [&self.lines, &lines].map(|all| all.iter().skip(1).map(|at| &at.text));
        let positions = parts.iter().map(|&(part, _)| part).zip(0..).collect();
        Self { differs: before.ne(after), lines, positions, inventory, labels }
    }

    /// Whether anything but its first line, which names its IR, differs from the listing before.
    pub fn differs(&self) -> bool {
        self.differs
    }

    /// What its first line says after the name of its IR.
    pub fn header(&self) -> &str {
        self.lines.first().map_or("", |first| header(&first.text))
    }
}

fn header(first_line: &str) -> &str {
    first_line.splitn(4, ' ').nth(3).unwrap_or_default()
}

/// Numbers the blocks of each item, from its last.
fn count_blocks(parts: &mut [(Part, Span)]) {
    let mut counts = FxHashMap::<Item, u32>::default();
    for (part, _) in parts.iter_mut().rev() {
        match part {
            Part::Of(item, Role::End(block)) => {
                *block = *counts.entry(*item).and_modify(|count| *count += 1).or_default()
            }
            Part::Of(item, Role::Yield(block)) => *block = counts[item],
            _ => {}
        }
    }
}

/// A line with other numbers for some of its values and places.
fn renumbered(line: &str, renumbering: &FxHashMap<usize, usize>) -> String {
    let (mut text, mut start, mut is_quoted) = (String::new(), 0, false);
    for (at, letter) in line.bytes().enumerate() {
        is_quoted ^= letter == b'"';
        if !is_quoted && matches!(letter, b'%' | b'&') {
            let digits = line[at + 1..].bytes().take_while(u8::is_ascii_digit).count();
            if let Some(number) =
                line[at + 1..][..digits].parse().ok().and_then(|old| renumbering.get(&old))
            {
                text.extend([&line[start..=at], &number.to_string()]);
                start = at + 1 + digits;
            }
        }
    }
    text + &line[start..]
}
