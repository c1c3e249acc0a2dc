//! The preprocessor's tokens as text.

use nanoshade_diagnostics::Span;

use super::Stream;
use crate::ast::{Behavior, Directive};
use crate::lex::first_token;
use crate::{Language, Profile, Symbols, Version};

impl Stream {
    pub(crate) fn into_text(self, language: Language) -> String {
        let mut text = version_line(self.version);
        let mut directives = self.directives.iter().peekable();
        // Where the last token starts.
        let mut previous = text.len();
        for (index, token) in self.tokens.iter().enumerate() {
            while let Some((_, directive)) = directives.next_if(|(before, _)| *before <= index) {
                end_line(&mut text);
                text += &directive_line(directive, &self.symbols);
                previous = text.len();
            }
            let spelling = &self.symbols[token.text];
            if token.starts_line || spelling.is_empty() {
                end_line(&mut text);
                previous = text.len();
            }
            let start = text.len();
            text += spelling;
            let joined = &text[previous..];
            let merges = first_token(joined, language).1 != start - previous
                || joined.starts_with("//")
                || joined.starts_with("/*");
            if previous < start && (token.spaced || merges) {
                text.insert(start, ' ');
            }
            previous = text.len() - spelling.len();
        }
        text
    }
}

fn end_line(text: &mut String) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
}

fn version_line(Version { number, profile, span }: Version) -> String {
    let profile = match profile {
        Profile::Es if number > 100 => " es",
        Profile::Compatibility => " compatibility",
        _ => "",
    };
    if span == Span::NONE { String::new() } else { format!("#version {number}{profile}\n") }
}

fn directive_line(directive: &Directive, symbols: &Symbols) -> String {
    match directive {
        Directive::Pragma { name, tokens } => {
            let words: Vec<_> =
                [name].into_iter().chain(tokens).map(|x| &symbols[x.symbol]).collect();
            format!("#pragma {}\n", words.join(" "))
        }
        Directive::Extension { name, behavior } => {
            let behavior = match behavior {
                Behavior::Require => "require",
                Behavior::Enable => "enable",
                Behavior::Warn => "warn",
                Behavior::Disable => "disable",
            };
            format!("#extension {} : {behavior}\n", &symbols[name.symbol])
        }
    }
}
