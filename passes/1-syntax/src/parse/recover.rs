//! Reporting a syntax error, and finding a place to go on from.

use nanoshade_diagnostics::{MAX_ERRORS, Span};

use super::{Failed, Parsed, Parser};
use crate::ast::{Item, Name};
use crate::lex::{Kind, Token, describe};
use crate::symbol::sym;

/// The brackets that a run of tokens leaves open.
#[derive(Default)]
struct Open {
    braces: usize,
    parentheses: usize,
}

impl Open {
    fn pass(&mut self, token: Token) {
        match token.text {
            sym::OPEN_BRACE => self.braces += 1,
            sym::CLOSE_BRACE => self.braces = self.braces.saturating_sub(1),
            sym::OPEN_PAREN => self.parentheses += 1,
            sym::CLOSE_PAREN => self.parentheses = self.parentheses.saturating_sub(1),
            _ => {}
        }
    }
}

impl Parser<'_> {
    pub(super) fn report(&mut self, span: Span, message: impl Into<String>) {
        if self.stopped || self.last_error.replace(self.position) == Some(self.position) {
            return;
        }
        self.diagnostics.error(span, message);
        // The sink drops the repeats that one macro can give without end, so count them here.
        self.errors += 1;
        if self.diagnostics.is_full() || self.errors == 2 * MAX_ERRORS {
            self.give_up();
        }
    }

    /// Reports an error at the next token, and parses no more.
    #[cold]
    pub(super) fn stop<T>(&mut self, message: String) -> Parsed<T> {
        self.last_error = None;
        self.report(self.peek().span, message);
        self.give_up();
        Err(Failed)
    }

    fn give_up(&mut self) {
        self.stopped = true;
        self.position = self.tokens.len() - 1;
    }

    /// Takes a `;`. If it is only missing from the end of a line, parsing goes on without it.
    pub(super) fn semicolon(&mut self) -> Parsed<()> {
        if self.eat(sym::SEMICOLON) {
            return Ok(());
        }
        let (last, next) = (self.tokens[self.position.saturating_sub(1)], self.peek());
        let starts_statement = next.kind == Kind::Word || next.text == sym::OPEN_BRACKET;
        if !(self.at(sym::CLOSE_BRACE) || self.at_end() || (next.starts_line && starts_statement)) {
            return self.expected("`;`");
        }
        self.report(
            last.span,
            format!("expected `;` after {}", describe(last, &self.symbols, "file")),
        );
        Ok(())
    }

    pub(super) fn close_brace(&mut self, open: Span) {
        if !self.eat(sym::CLOSE_BRACE) && !std::mem::replace(&mut self.unbalanced, true) {
            self.report(open, "this `{` has no `}`");
        }
    }

    /// Skips the rest of the statement or item that starts at the token `start`.
    pub(super) fn recover(&mut self, start: usize) -> Item {
        let mut names = Vec::new();
        if !self.stopped {
            self.skip_rest(start);
            names = self.declared_names(start);
        }
        Item::Broken(self.tokens[start].span, names)
    }

    /// As [`Self::recover`], but also skips the statements that a stray `}` left outside a function.
    pub(super) fn recover_item(&mut self, start: usize) -> Item {
        let after_body = start > 0 && self.tokens[start - 1].text == sym::CLOSE_BRACE;
        if !(after_body && self.statement_depth == 0) {
            return self.recover(start);
        }
        let Some(stray) = self.stray_brace(start) else { return self.recover(start) };
        self.position = self.position.max(stray + 1);
        self.unbalanced = true;
        Item::Broken(self.tokens[start].span, Vec::new())
    }

    /// The index of a `}` with no `{` between the token `start` and the next function.
    fn stray_brace(&self, start: usize) -> Option<usize> {
        let mut open = Open::default();
        for (index, &token) in self.tokens.iter().enumerate().skip(start) {
            let is_name = |back: usize| {
                index >= start + back && self.words.is_name(self.tokens[index - back])
            };
            match token.text {
                sym::CLOSE_BRACE if open.braces == 0 => return Some(index),
                sym::OPEN_PAREN if open.braces == 0 && is_name(1) && is_name(2) => return None,
                _ => open.pass(token),
            }
        }
        None
    }

    fn skip_rest(&mut self, start: usize) {
        let read = &self.tokens[start..self.position];
        let in_for = read.iter().any(|token| token.text == sym::FOR);
        // A `{` after a `)` opens statements, unless it belongs to `= ...` or `layout(...) uniform`.
        let mut has_body = self.tokens[start].text != sym::LAYOUT;
        let mut open = Open::default();
        let mut called = false;
        let mut look = |open: &mut Open, token: Token| {
            let outside = open.braces == 0 && open.parentheses == 0;
            called |= open.braces == 0 && token.text == sym::OPEN_PAREN;
            has_body &= !(outside
                && matches!(token.text, sym::ASSIGN | sym::CBUFFER | sym::TBUFFER | sym::STRUCT));
            open.pass(token);
            called && has_body
        };
        let mut body_follows = read.iter().fold(false, |_, &token| look(&mut open, token));
        // An initialiser list holds no `;`, so one shows that its `}` is missing.
        let in_list =
            read.windows(2).any(|x| x[0].text == sym::ASSIGN && x[1].text == sym::OPEN_BRACE)
                && !self.list_closes_first();
        loop {
            match self.peek().text {
                sym::EMPTY => return,
                sym::CLOSE_BRACE if open.braces == 0 => return,
                sym::OPEN_BRACE if open.braces == 0 && body_follows => {
                    let outer = std::mem::replace(&mut self.in_function, true);
                    _ = self.deeper_statement(Self::block);
                    self.in_function = outer;
                    break;
                }
                _ => {}
            }
            let token = self.next();
            body_follows = look(&mut open, token);
            let ended = match token.text {
                sym::SEMICOLON => {
                    in_list || (open.braces == 0 && !(in_for && open.parentheses > 0))
                }
                sym::CLOSE_BRACE => open.braces == 0 && self.peek().starts_line,
                _ => false,
            };
            if ended {
                break;
            }
        }
        if self.tokens[start..self.position].iter().any(|x| x.text == sym::IF)
            && self.eat(sym::ELSE)
        {
            _ = self.deeper_statement(|this| Ok(this.body()));
        }
    }

    fn list_closes_first(&self) -> bool {
        let mut rest = self.tokens[self.position..].iter().map(|token| token.text);
        rest.find(|text| matches!(*text, sym::SEMICOLON | sym::CLOSE_BRACE))
            == Some(sym::CLOSE_BRACE)
    }

    /// The names from the token `start` to here that stand where a declarator's might.
    fn declared_names(&self, start: usize) -> Vec<Name> {
        let pairs =
            self.tokens[start..self.position].windows(2).zip(start + 1..).filter(|(pair, _)| {
                let after_type = pair[0].kind == Kind::Word
                    || matches!(
                        pair[0].text,
                        sym::COMMA | sym::GREATER | sym::CLOSE_BRACKET | sym::CLOSE_BRACE
                    );
                after_type && self.words.is_name(pair[1])
            });
        pairs.map(|(_, position)| self.name_at(position)).collect()
    }
}
