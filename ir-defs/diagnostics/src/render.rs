//! Diagnostics as text for a terminal.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Diagnostic, Severity, SourceMap, Span};

/// How many characters of a source line are shown on each side of a span.
const CONTEXT: usize = 80;

/// How many characters of a message are shown.
const MESSAGE_LENGTH: usize = 1000;

/// How many of the macros and includes behind a message are shown: the first and the last.
const ORIGINS: usize = 8;

impl SourceMap {
    /// The diagnostic and its notes, each as `file:line:column: severity: message` above the
    /// source line. The text ends with a newline; `colour` adds ANSI styles.
    pub fn render(&self, diagnostic: &Diagnostic, colour: bool) -> String {
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let renderer = renderer.term_width(usize::from(u16::MAX));
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let severity = diagnostic.severity.to_string();
        let first = self.group(level, &severity, diagnostic.span, &diagnostic.message);
        let mut origins = self.origins(diagnostic.span);
        if origins.len() > ORIGINS {
            origins.drain(ORIGINS / 2..origins.len() - ORIGINS / 2);
        }
        let notes = origins
            .into_iter()
            .chain(diagnostic.notes.iter().map(|(span, message)| (*span, &**message)));
        let notes = notes.map(|(span, message)| self.group(Level::NOTE, "note", span, message));
        [first].into_iter().chain(notes).map(|group| renderer.render(&[group]) + "\n").collect()
    }

    fn group<'a>(&self, level: Level<'a>, label: &str, span: Span, message: &str) -> Group<'a> {
        let message = clip_end(message, MESSAGE_LENGTH);
        let Some((place, (before, after))) = self.location(span).zip(self.split_line(span)) else {
            return Group::with_title(level.primary_title(message));
        };
        let (before, after) = (clip_start(before, CONTEXT), clip_end(after, CONTEXT));
        let token = before.len()..before.len() + token_length(&after);
        let snippet = Snippet::source(before + &after)
            .line_start(place.line as usize)
            .annotation(AnnotationKind::Primary.span(token));
        let heading = harmless(&format!("{place}: {label}"));
        level.with_name(heading).primary_title(message).element(snippet)
    }
}

fn clip_start(text: &str, length: usize) -> String {
    match text.char_indices().nth_back(length) {
        Some((cut, dropped)) => format!("...{}", harmless(&text[cut + dropped.len_utf8()..])),
        None => harmless(text),
    }
}

fn clip_end(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((cut, _)) => harmless(&text[..cut]) + "...",
        None => harmless(text),
    }
}

/// Replaces the characters that a terminal would obey.
fn harmless(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\t', "\u{fffd}")
}

/// The length of the word, number, string or operator that `text` starts with.
fn token_length(text: &str) -> usize {
    let run = |belongs: fn(char) -> bool| text.find(|c| !belongs(c)).unwrap_or(text.len());
    let Some(first) = text.chars().next() else { return 0 };
    match first {
        '0'..='9' => run(|c| c.is_alphanumeric() || c == '.'),
        'a'..='z' | 'A'..='Z' | '_' => run(|c| c.is_alphanumeric() || c == '_'),
        '"' => text[1..].find('"').map_or(text.len(), |end| end + 2),
        '+' | '-' | '&' | '|' | '^' | '<' | '>' | '=' | '!' | '*' | '/' | '%' => {
            let doubled = 1 + usize::from(text[1..].starts_with(first));
            doubled + usize::from(text[doubled..].starts_with('='))
        }
        _ => first.len_utf8(),
    }
}
