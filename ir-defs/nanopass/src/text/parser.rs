//! Parses the fields of forms.

use super::lexer::{Kind, Token, unquote};
use crate::erased::AnyForm;
use crate::*;
use rustc_hash::FxHashMap;

/// Reads IR text. A hand-written [`Field`] uses it.
pub struct Parser<'a> {
    pub(super) tokens: &'a [Token<'a>],
    pub(super) at: usize,
    pub(super) target: &'a mut crate::RawBuilder,
    /// What each name, with its sigil, stands for.
    pub(super) names: FxHashMap<&'a str, Id>,
    pub(super) depth: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn new(
        tokens: &'a [Token<'a>],
        at: usize,
        target: &'a mut crate::RawBuilder,
    ) -> Self {
        Self { tokens, at, target, names: FxHashMap::default(), depth: 0 }
    }

    pub(super) fn peek(&self) -> Token<'a> {
        self.tokens[self.at.min(self.tokens.len() - 1)]
    }

    pub(super) fn next(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += 1;
        token
    }

    pub(super) fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat_word(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// An error that says what should have come next.
    pub fn expected(&self, what: &str) -> Diagnostic {
        let token = self.peek();
        let found = match token.kind {
            Kind::End => "the end of the text".to_owned(),
            _ => format!("`{:.40}`", token.text),
        };
        Diagnostic::error(token.span, format!("expected {what}, found {found}"))
    }

    /// Takes the next token if it is `word`.
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.peek().text == word;
        if found {
            self.at += 1;
        }
        found
    }

    /// Takes `word` if it is next on this line.
    pub fn eat_flag(&mut self, word: &str) -> bool {
        !self.peek().starts_line && self.eat_word(word)
    }

    /// Takes `label=` if it is next on this line.
    pub fn eat_label(&mut self, label: &str) -> Result<bool> {
        if self.eat_flag(label) { self.expect("=").map(|()| true) } else { Ok(false) }
    }

    /// Takes a word that `read` understands.
    pub fn word_as<T>(&mut self, what: &str, read: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        let token = self.peek();
        let meaning = if token.kind == Kind::Word { read(token.text) } else { None };
        let meaning = meaning.ok_or_else(|| self.expected(what))?;
        self.at += 1;
        Ok(meaning)
    }

    /// The word that started the form being parsed.
    pub fn mnemonic<K: Keyword>(&mut self) -> Result<K> {
        let word = self.tokens[..self.at].iter().rfind(|token| token.kind == Kind::Word);
        word.and_then(|word| K::from_keyword(word.text)).ok_or_else(|| self.expected("a form"))
    }

    /// Takes a string in quotes.
    pub fn string(&mut self) -> Result<Name> {
        let text = unquote(self.peek().text).ok_or_else(|| self.expected("a string"))?;
        self.at += 1;
        Ok(text.into())
    }

    /// Takes `(...)`, with what `fields` parses inside.
    pub fn group<T>(&mut self, fields: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.enclosed("(", ")", fields)
    }

    /// Takes a list in brackets.
    pub fn list<T: Field>(&mut self) -> Result<Vec<T>> {
        self.enclosed("[", "]", |parser| {
            std::iter::from_fn(|| (parser.peek().text != "]").then(|| T::parse(parser))).collect()
        })
    }

    pub(super) fn enclosed<T>(
        &mut self,
        open: &str,
        close: &str,
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.descend(open)?;
        let inside = inside(self)?;
        self.depth -= 1;
        self.expect(close)?;
        Ok(inside)
    }

    fn descend(&mut self, open: &str) -> Result<()> {
        // A form may put a list and a group around each of its blocks.
        if self.depth > 3 * limits::NESTING {
            let message =
                format!("the text is nested too deeply: the limit is {}", limits::NESTING);
            return Err(Diagnostic::error(self.peek().span, message));
        }
        self.expect(open)?;
        self.depth += 1;
        Ok(())
    }

    fn named<T>(&mut self, what: &str, pick: impl FnOnce(Id) -> Option<T>) -> Result<T> {
        let token = self.peek();
        match self.names.get(token.text) {
            None if token.kind == Kind::Name => {
                Err(Diagnostic::error(token.span, format!("`{:.40}` is not defined", token.text)))
            }
            id => {
                let picked = id.copied().and_then(pick).ok_or_else(|| self.expected(what))?;
                self.at += 1;
                Ok(picked)
            }
        }
    }

    pub(crate) fn value(&mut self) -> Result<Value> {
        self.named("a value", |id| if let Id::Value(value) = id { Some(value) } else { None })
    }

    pub(crate) fn place(&mut self) -> Result<Place> {
        self.named("a place", |id| {
            if let Id::Place(place) = id { Some(place) } else { id.var().map(Place::from) }
        })
    }

    pub(crate) fn var(&mut self) -> Result<Var> {
        self.named("a variable", Id::var)
    }

    pub(crate) fn func(&mut self) -> Result<Func> {
        self.named("a function", |id| if let Id::Func(func) = id { Some(func) } else { None })
    }

    pub(crate) fn ty(&mut self) -> Result<TypeId> {
        if self.peek().kind == Kind::Name {
            return self.named("a type", |id| if let Id::Type(ty) = id { Some(ty) } else { None });
        }
        let Token { span, text: word, .. } = self.peek();
        let info = self.form_among(self.target.ir().types, "type")?;
        // After a space, a parenthesis starts the next field of the enclosing form.
        let has_fields =
            self.peek().text == "(" && self.peek().span.0 == span.0 + word.len() as u32;
        let form = if has_fields { self.group(info.parse)? } else { self.bare(info)? };
        self.target.attempt(span, |b| {
            if let AnyForm::Type(form) = form { Some(b.add_type(&*form)) } else { None }
        })
    }

    /// A type with no parentheses, which must take nothing from what follows it.
    fn bare(&mut self, info: &FormInfo) -> Result<AnyForm> {
        let (at, missing) = (self.at, self.expected("`(`"));
        if self.depth > 3 * limits::NESTING {
            return Err(missing);
        }
        self.depth += 1;
        let form = (info.parse)(self).ok().filter(|_| self.at == at);
        self.depth -= 1;
        form.ok_or(missing)
    }

    /// Takes the word that starts one of `forms`.
    pub(super) fn form_among(
        &mut self,
        forms: &'static [&'static FormInfo],
        kind: &str,
    ) -> Result<&'static FormInfo> {
        let token = self.peek();
        if token.kind != Kind::Word {
            return Err(self.expected(&format!("a {kind}")));
        }
        self.at += 1;
        forms.iter().copied().find(|form| (form.recognises)(token.text)).ok_or_else(|| {
            let message =
                format!("the IR `{}` has no {kind} `{:.40}`", self.target.ir().name, token.text);
            Diagnostic::error(token.span, message)
        })
    }
}
