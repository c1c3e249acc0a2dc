//! Text to preprocessing tokens.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::Arc;

use nanoshade_diagnostics::Span;

use crate::ast::Name;
use crate::symbol::sym;
use crate::{Language, Symbol, Symbols};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    Number,
    String,
    Character,
    /// An operator, or any other single character.
    Mark,
    UnclosedString,
    UnclosedComment,
    /// The end of a file, a directive or a macro argument.
    End,
    /// The end of the expansion of the macro that the token names.
    MacroEnd,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    /// The whole spelling, quotes included, so comparing it is enough to recognise a token.
    pub text: Symbol,
    pub span: Span,
    pub kind: Kind,
    pub spaced: bool,
    pub starts_line: bool,
    /// A macro's name that was met inside its own expansion, and so is never expanded.
    pub hidden: bool,
}

impl Token {
    pub fn new(kind: Kind, text: Symbol, span: Span) -> Self {
        Self { text, span, kind, spaced: false, starts_line: false, hidden: false }
    }

    pub fn end(span: Span) -> Self {
        Self::new(Kind::End, sym::EMPTY, span)
    }

    pub fn name(self) -> Name {
        Name::implied(self.text, self.span)
    }
}

/// Where a [`Lexer`] stands. Restoring a copy undoes a look ahead.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    offset: usize,
    starts_line: bool,
}

pub(crate) struct Lexer {
    /// The text without its line continuations.
    text: Arc<str>,
    /// Where each continuation was, and how many bytes are removed up to there.
    splices: Vec<(u32, u32)>,
    start: Span,
    language: Language,
    pub cursor: Cursor,
}

impl Lexer {
    pub fn new(text: &Arc<str>, start: Span, language: Language) -> Self {
        let (mut spliced, mut splices, mut copied) = (String::new(), Vec::new(), 0);
        let is_legacy = LazyCell::new(|| text.contains(char::REPLACEMENT_CHARACTER));
        for (at, _) in text.match_indices('\\') {
            // In Shift-JIS and its kin this byte also ends many characters, as in a comment's last.
            if text.as_bytes()[..at].last().is_some_and(|byte| !byte.is_ascii()) && *is_legacy {
                continue;
            }
            let length = match text.as_bytes()[at + 1..] {
                [b'\r', b'\n', ..] => 3,
                [b'\r' | b'\n', ..] => 2,
                _ => continue,
            };
            spliced.push_str(&text[copied..at]);
            copied = at + length;
            splices.push((spliced.len() as u32, (copied - spliced.len()) as u32));
        }
        let text = if copied == 0 { text.clone() } else { (spliced + &text[copied..]).into() };
        let offset = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        Self { text, splices, start, language, cursor: Cursor { offset, starts_line: true } }
    }

    /// The next token, on whatever line.
    #[inline]
    pub fn next(&mut self, symbols: &mut Symbols) -> Token {
        self.token(true, symbols)
    }

    /// The next token of this line.
    pub fn next_in_line(&mut self, symbols: &mut Symbols) -> Token {
        self.token(false, symbols)
    }

    pub fn peek(&mut self, symbols: &mut Symbols) -> Token {
        let cursor = self.cursor;
        let token = self.next(symbols);
        self.cursor = cursor;
        token
    }

    /// Skips past the `#` of the next directive, and says whether there is one.
    pub fn skip_to_directive(&mut self, introducers: &[&str]) -> bool {
        loop {
            let (kind, range) = self.scan(true);
            let starts_line = std::mem::take(&mut self.cursor.starts_line);
            if kind == Kind::End || (starts_line && introducers.contains(&&self.text[range])) {
                return kind != Kind::End;
            }
        }
    }

    /// A file name in quotes or angle brackets, with them. It has no escapes and no comments.
    pub fn header_name(&mut self) -> Option<(String, Span)> {
        self.skip_blanks(false);
        let rest = &self.text[self.cursor.offset..];
        let close = match rest.bytes().next()? {
            b'"' => '"',
            b'<' => '>',
            _ => return None,
        };
        let name = &rest[..rest[1..].find([close, '\r', '\n'])? + 2];
        let found = name.ends_with(close).then(|| (name.to_owned(), self.span()))?;
        self.cursor.offset += name.len();
        Some(found)
    }

    pub fn span(&self) -> Span {
        self.span_at(self.cursor.offset)
    }

    fn span_at(&self, offset: usize) -> Span {
        let earlier = self.splices.partition_point(|&(at, _)| at as usize <= offset);
        let removed = self.splices[..earlier].last().map_or(0, |&(_, removed)| removed);
        Span(self.start.0.saturating_add(offset as u32 + removed))
    }

    #[inline]
    fn token(&mut self, across_lines: bool, symbols: &mut Symbols) -> Token {
        let before = self.cursor.offset;
        let (kind, range) = self.scan(across_lines);
        Token {
            span: self.span_at(range.start),
            kind,
            spaced: range.start > before,
            starts_line: std::mem::take(&mut self.cursor.starts_line),
            hidden: false,
            text: symbols.intern(&self.text[range]),
        }
    }

    #[inline]
    fn scan(&mut self, across_lines: bool) -> (Kind, Range<usize>) {
        let closed = self.skip_blanks(across_lines);
        let start = self.cursor.offset;
        if !closed {
            self.cursor.offset = self.text.len();
            return (Kind::UnclosedComment, start..start + 2);
        }
        let (kind, length) = first_token(&self.text[start..], self.language);
        self.cursor.offset += length;
        (kind, start..start + length)
    }

    /// Skips white space and comments. Gives false at a comment that never ends.
    #[inline]
    fn skip_blanks(&mut self, across_lines: bool) -> bool {
        let Self { text, cursor, .. } = self;
        loop {
            let rest = &text.as_bytes()[cursor.offset..];
            cursor.offset += match rest {
                [b' ' | b'\t' | 0x0b | 0x0c, ..] => 1,
                [b'\r' | b'\n', ..] if across_lines => {
                    cursor.starts_line = true;
                    1
                }
                [b'/', b'/', ..] => run(rest, 2, |byte| byte != b'\r' && byte != b'\n'),
                [b'/', b'*', ..] => match text[cursor.offset + 2..].find("*/") {
                    Some(length) => length + 4,
                    None => return false,
                },
                _ => return true,
            };
        }
    }
}

/// The kind and length of the token that `text` starts with.
#[inline]
pub(crate) fn first_token(text: &str, language: Language) -> (Kind, usize) {
    let hlsl = language == Language::Hlsl;
    let bytes = text.as_bytes();
    let length = match *bytes {
        [] | [b'\r' | b'\n', ..] => return (Kind::End, 0),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => return (Kind::Word, run(bytes, 1, in_word)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => return (Kind::Number, number(bytes, hlsl)),
        [b'"', ..] => return string(bytes),
        [b'\'', b'\\', b' '..=b'~', b'\'', ..] if hlsl => return (Kind::Character, 4),
        [b'\'', b' '..=b'~', b'\'', ..] if hlsl => return (Kind::Character, 3),
        [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'.', b'.', b'.', ..] => 3,
        [first, b'=', ..] if b"+-*/%&|^<>=!".contains(&first) => 2,
        [first @ (b'+' | b'-' | b'&' | b'|' | b'<' | b'>' | b'#'), next, ..] if next == first => 2,
        [b'^', b'^', ..] if !hlsl => 2,
        [b':', b':', ..] if hlsl => 2,
        _ => text.ceil_char_boundary(1),
    };
    (Kind::Mark, length)
}

fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Where the bytes from `start` on stop belonging.
fn run(bytes: &[u8], start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    start + bytes[start..].iter().take_while(|&&byte| belongs(byte)).count()
}

/// Unlike C's, a number ends before a second dot and before the sign in `0xe+1`.
fn number(bytes: &[u8], hlsl: bool) -> usize {
    let digits = |start| run(bytes, start, |byte| byte.is_ascii_digit());
    let mut end = digits(0);
    match &bytes[end..] {
        [b'.', next, ..] if hlsl && b"xyzwrgba".contains(next) => return end,
        [b'.', b'#', b'I', b'N', b'F', ..] if hlsl => end += 5,
        [b'.', ..] => end = digits(end + 1),
        _ => {}
    }
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = bytes[end..] {
        end += 2;
    }
    run(bytes, end, in_word)
}

fn string(bytes: &[u8]) -> (Kind, usize) {
    let mut end = 1;
    loop {
        end += match bytes[end..] {
            [] | [b'\r' | b'\n', ..] => return (Kind::UnclosedString, end),
            [b'"', ..] => return (Kind::String, end + 1),
            [b'\\', b'"' | b'\\', ..] => 2,
            _ => 1,
        };
    }
}

/// A token as an error message names it. `end` is the name for [`Kind::End`].
pub(crate) fn describe(token: Token, symbols: &Symbols, end: &str) -> String {
    let text = &symbols[token.text];
    match (token.kind, text.chars().next()) {
        (Kind::UnclosedString, _) => "a string with no closing quote".to_owned(),
        (_, None) => format!("the end of the {end}"),
        (_, Some(odd)) if !odd.is_ascii_graphic() => format!("the character U+{:04X}", odd as u32),
        _ if text.len() > 60 => format!("`{}...`", &text[..text.floor_char_boundary(60)]),
        _ => format!("`{text}`"),
    }
}
