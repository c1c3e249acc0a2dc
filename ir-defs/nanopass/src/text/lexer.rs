//! The tokens of IR text. Commas count as white space.

use crate::{Diagnostic, Result, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword or a number.
    Word,
    /// A word or a string after `%`, `&`, `$`, `@` or `!`.
    Name,
    String,
    Punctuation,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
    pub starts_line: bool,
}

pub(super) fn is_word_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_.-+".contains(letter)
}

fn word_length(text: &str) -> usize {
    text.find(|letter| !is_word_letter(letter)).unwrap_or(text.len())
}

/// A string holds no quote: the printer escapes those by number.
fn string_length(text: &str) -> Option<usize> {
    let end = text[1..].find(['"', '\n'])? + 1;
    text[end..].starts_with('"').then_some(end + 1)
}

/// A name may end in `#2`, which sets it apart from others that are the same.
fn name_length(text: &str) -> Option<usize> {
    let name = &text[1..];
    let length = 1 + if name.starts_with('"') { string_length(name)? } else { word_length(name) };
    Some(length + text[length..].strip_prefix('#').map_or(0, |number| 1 + word_length(number)))
}

/// All tokens, and then one of kind `End`.
pub(super) fn tokens(text: &str, start: Span) -> Result<Vec<Token<'_>>> {
    let (mut tokens, mut rest, mut starts_line) = (Vec::new(), text, true);
    loop {
        let span = Span(start.0 + (text.len() - rest.len()) as u32);
        let unclosed = || Diagnostic::error(span, "the string is not closed");
        let (kind, length) = match rest.chars().next() {
            None => (Some(Kind::End), 0),
            Some(letter) if letter.is_whitespace() || letter == ',' => (None, letter.len_utf8()),
            Some('/') if rest.starts_with("//") => {
                (None, rest.find(['\n', '\r']).unwrap_or(rest.len()))
            }
            Some('-') if rest.starts_with("->") => (Some(Kind::Punctuation), 2),
            Some('(' | ')' | '[' | ']' | '{' | '}' | '=' | ':') => (Some(Kind::Punctuation), 1),
            Some('"') => (Some(Kind::String), string_length(rest).ok_or_else(unclosed)?),
            Some('%' | '&' | '$' | '@' | '!') => {
                (Some(Kind::Name), name_length(rest).ok_or_else(unclosed)?)
            }
            Some(letter) if is_word_letter(letter) => (Some(Kind::Word), word_length(rest)),
            Some(letter) => {
                return Err(Diagnostic::error(span, format!("unexpected character {letter:?}")));
            }
        };
        let text = &rest[..length];
        rest = &rest[length..];
        if let Some(kind) = kind {
            tokens.push(Token { kind, text, span, starts_line });
            if kind == Kind::End {
                return Ok(tokens);
            }
        }
        starts_line = matches!(text, "\n" | "\r") || (starts_line && kind.is_none());
    }
}

/// A string in quotes, with anything but plain ASCII as `\{hex}`.
pub(super) fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            ' '..='~' if letter != '"' && letter != '\\' => quoted.push(letter),
            _ => quoted += &format!("\\{{{:x}}}", u32::from(letter)),
        }
    }
    quoted + "\""
}

/// Undoes [`quote`].
pub(super) fn unquote(quoted: &str) -> Option<String> {
    let mut pieces = quoted.strip_prefix('"')?.strip_suffix('"')?.split('\\');
    let mut text = pieces.next()?.to_owned();
    for piece in pieces {
        let (hex, rest) = piece.strip_prefix('{')?.split_once('}')?;
        text.push(char::from_u32(u32::from_str_radix(hex, 16).ok()?)?);
        text += rest;
    }
    Some(text)
}
