//! The ways to make a text smaller.

use crate::tokens::{Tokens, is_word_letter};
use std::ops::Range;

/// Runs of tokens that go together, each with what takes its place.
pub struct Cut(Vec<(Range<usize>, &'static str)>);

impl Cut {
    fn of(tokens: Range<usize>) -> Self {
        Self(vec![(tokens, "")])
    }

    /// Leaves only `kept` of `whole`.
    fn around(kept: Range<usize>, whole: Range<usize>) -> Self {
        Self(vec![(whole.start..kept.start, ""), (kept.end..whole.end, "")])
    }
}

/// Each kind of cut, from the coarsest.
pub const KINDS: [fn(&Tokens) -> Vec<Cut>; 8] = [
    comments,
    statements,
    lines,
    wrappers,
    operands,
    |tokens| runs(tokens, 3),
    |tokens| runs(tokens, 2),
    |tokens| runs(tokens, 1),
];

/// The text after some cuts, which may overlap. What was on two lines stays so.
pub fn apply(Tokens(tokens): &Tokens, cuts: &[Cut]) -> String {
    let mut ends = vec![(0, ""); tokens.len()];
    for (run, replacement) in cuts.iter().flat_map(|cut| &cut.0) {
        ends[run.start] = ends[run.start].max((run.end, replacement));
    }
    let (mut text, mut cut_until, mut space) = (String::new(), 0, None::<&str>);
    for (at, token) in tokens.iter().enumerate() {
        let (end, replacement) = ends[at];
        let kept = match at {
            _ if at < cut_until => "",
            _ if at < end => replacement,
            _ => &token.text,
        };
        cut_until = cut_until.max(end);
        space = space.filter(|_| !token.starts_line()).or(Some(&token.space));
        if !kept.is_empty() {
            let space = space.take().filter(|_| !text.is_empty()).unwrap_or_default();
            let would_join = text.ends_with(is_word_letter) && kept.starts_with(is_word_letter);
            let last_break = space.rfind(['\n', '\r']).map(|end| &space[end + 1..]);
            text.extend(last_break.map(|_| '\n'));
            text += if space.is_empty() && would_join { " " } else { last_break.unwrap_or(space) };
            text += kept;
        }
    }
    text + "\n"
}

fn comments(tokens: &Tokens) -> Vec<Cut> {
    let comments = (0..tokens.0.len()).filter(|&at| tokens.0[at].is_comment());
    comments.map(|at| Cut::of(at..at + 1)).collect()
}

/// Each declaration, statement or directive, at any depth.
fn each_statement(tokens: &Tokens) -> Vec<Range<usize>> {
    let mut statements = Vec::new();
    for block in pairs(tokens, "{")
        .map(|pair| pair.start + 1..pair.end)
        .chain(std::iter::once(0..tokens.0.len()))
    {
        let (mut start, mut at) = (block.start, block.start);
        while at < block.end {
            let next = tokens.skip(at);
            let is_end = match tokens.text(at) {
                _ if tokens.text(start) == "#" => {
                    tokens.0.get(next).is_none_or(|next| next.starts_line())
                }
                "{" => !matches!(tokens.text(next), "else" | ";") && tokens.text(next + 1) != ";",
                last => last == ";" && tokens.text(next) != "else",
            };
            if is_end {
                statements.push(std::mem::replace(&mut start, next)..next);
            }
            at = next;
        }
    }
    statements.sort_by_key(|statement| statement.end);
    statements
}

fn statements(tokens: &Tokens) -> Vec<Cut> {
    each_statement(tokens).into_iter().map(Cut::of).collect()
}

/// Each line, with the rest of any bracket that it opens. That is an instruction of IR text.
fn lines(tokens: &Tokens) -> Vec<Cut> {
    let is_inside = |at: usize| tokens.0.get(at).is_some_and(|token| !token.starts_line());
    let starts =
        (0..tokens.0.len()).filter(|&at| (at == 0 || !is_inside(at)) && tokens.text(at) != "}");
    let line = |start| {
        let ends = std::iter::successors(Some(tokens.skip(start)), |&at| {
            is_inside(at).then(|| tokens.skip(at))
        });
        Cut::of(start..ends.last().unwrap_or(start))
    };
    starts.map(line).collect()
}

/// The positions of both brackets of each pair.
fn pairs(tokens: &Tokens, opener: &str) -> impl Iterator<Item = Range<usize>> {
    let openers = (0..tokens.0.len()).filter(move |&at| tokens.text(at) == opener);
    openers.filter_map(|at| Some(at..tokens.0[at].partner?))
}

/// Leaves one block of an `if` or a loop, or one argument of a call.
fn wrappers(tokens: &Tokens) -> Vec<Cut> {
    let mut cuts = Vec::new();
    let parts = |range: Range<usize>| {
        std::iter::successors(Some(range.start), |&at| {
            Some(tokens.skip(at)).filter(|&at| at < range.end)
        })
        .collect::<Vec<_>>()
    };
    for statement in each_statement(tokens) {
        for at in parts(statement.clone()).into_iter().filter(|&at| tokens.text(at) == "{") {
            cuts.extend(
                tokens.0[at].partner.map(|end| Cut::around(at + 1..end, statement.clone())),
            );
        }
    }
    for pair in pairs(tokens, "(") {
        let name = pair.start.checked_sub(1).filter(|&name| tokens.0[name].is_word());
        let commas =
            parts(pair.start + 1..pair.end).into_iter().filter(|&at| tokens.text(at) == ",");
        let bounds: Vec<_> = [pair.start].into_iter().chain(commas).chain([pair.end]).collect();
        let call = name.unwrap_or(pair.start)..pair.end + 1;
        cuts.extend(bounds.windows(2).map(|ends| Cut::around(ends[0] + 1..ends[1], call.clone())));
    }
    cuts
}

/// Puts a constant in place of a name, with its calls, indices and fields.
fn operands(tokens: &Tokens) -> Vec<Cut> {
    let is_name = |at: usize| tokens.text(at).starts_with(|letter: char| letter.is_alphabetic());
    let after_suffix = |&at: &usize| match tokens.text(at) {
        "(" | "[" => Some(tokens.skip(at)),
        "." if is_name(at + 1) => Some(at + 2),
        _ => None,
    };
    let is_operand = |&at: &usize| is_name(at) && "=+-*/%<>&|^!?:,([".contains(tokens.text(at - 1));
    let whole = |start: usize| {
        start..std::iter::successors(Some(start + 1), after_suffix).last().unwrap_or(start)
    };
    (1..tokens.0.len()).filter(is_operand).map(|start| Cut(vec![(whole(start), "1")])).collect()
}

/// Each run of `count` tokens in which a pair of brackets counts as one, and is never split.
fn runs(tokens: &Tokens, count: usize) -> Vec<Cut> {
    let skip = |at: usize| {
        let is_closer = tokens.0.get(at)?.partner.is_some_and(|partner| partner < at);
        (!is_closer).then(|| tokens.skip(at))
    };
    let run = |start| Some(Cut::of(start..(0..count).try_fold(start, |at, _| skip(at))?));
    (0..tokens.0.len()).filter_map(run).collect()
}
