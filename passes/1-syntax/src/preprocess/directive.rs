//! Which directive does what, and the small ones.

use super::Preprocessor;
use crate::ast::Directive;
use crate::lex::{Kind, Token};
use crate::limits::MAX_PASSED_DIRECTIVES;
use crate::symbol::sym;
use crate::{Language, Profile};

impl Preprocessor<'_> {
    /// Carries out the directive that `hash` starts.
    pub(super) fn directive(&mut self, hash: Token) {
        let name = self.next_in_line();
        let glsl = self.language == Language::Glsl;
        match name.text {
            sym::EMPTY => {}
            sym::DEFINE => _ = self.define(),
            sym::UNDEF => _ = self.undefine(),
            sym::IF | sym::IFDEF | sym::IFNDEF => return self.open_conditional(hash, name),
            sym::ELIF | sym::ELSE | sym::ENDIF => return self.end_group(name),
            sym::INCLUDE => return self.include(),
            sym::LINE => _ = self.line(),
            sym::PRAGMA => self.pragma(),
            sym::ERROR | sym::WARNING => {
                let line = self.rest_of_line();
                let message = format!("#{} {}", self.text(name), self.spell(&line));
                match name.text {
                    sym::ERROR => self.error(name.span, message.trim_end()),
                    _ => self.diagnostics.warning(name.span, message.trim_end()),
                }
            }
            sym::EXTENSION if glsl => _ = self.extension(),
            sym::VERSION if glsl => {
                self.error(name.span, "`#version` must come before anything else")
            }
            _ => self.expected("a preprocessor directive", name),
        }
        self.skip_line();
    }

    pub(super) fn skip_line(&mut self) {
        while self.next_in_line().kind != Kind::End {}
    }

    /// Complains if the directive goes on.
    pub(super) fn end_directive(&mut self) {
        let token = self.next_in_line();
        if token.kind == Kind::End {
            return;
        }
        if self.is_es() {
            self.expected("the end of the line", token);
        } else {
            self.diagnostics.warning(token.span, "the rest of this directive is ignored");
        }
        self.skip_line();
    }

    pub(super) fn is_es(&self) -> bool {
        self.language == Language::Glsl && self.out.version.profile == Profile::Es
    }

    pub(super) fn hand_on(&mut self, directive: Directive) {
        self.out.directives.push((self.out.tokens.len(), directive));
        if self.out.directives.len() > MAX_PASSED_DIRECTIVES {
            let message = format!(
                "there are more `#pragma` and `#extension` lines than the limit of {MAX_PASSED_DIRECTIVES}"
            );
            self.stop(self.source.lexer.span(), message);
        }
    }

    fn pragma(&mut self) {
        match self.rest_of_line()[..] {
            [] => {}
            [Token { text: sym::ONCE, .. }, ..] => self.pragma_once(),
            [name, ref rest @ ..] => {
                let tokens = rest.iter().map(|token| token.name()).collect();
                self.hand_on(Directive::Pragma { name: name.name(), tokens });
            }
        }
    }

    /// `#line number`, then perhaps a file's name or GLSL's number of a source string.
    fn line(&mut self) -> Option<()> {
        let line = self.expand_line(false);
        let mut rest = &line[..];
        let mut number = self.line_operand(&mut rest)?;
        let mut name = None;
        match rest[0].kind {
            Kind::End => {}
            Kind::String => {
                let quoted = self.text(rest[0]);
                name = Some(quoted[1..quoted.len() - 1].replace("\\\\", "\\"));
                self.charge(quoted.len(), rest[0].span)?;
                rest = &rest[1..];
            }
            _ => self.source_number = self.line_operand(&mut rest)?,
        }
        if rest[0].kind != Kind::End {
            self.expected("the end of the line", rest[0]);
        }
        // Before GLSL 3.30 the number is that of the directive's own line.
        if self.language == Language::Glsl && !self.out.version.at_least(330, 100) {
            number += 1;
        }
        self.sources.renumber(self.source.lexer.span(), number, name.as_deref());
        Some(())
    }

    fn line_operand(&mut self, tokens: &mut &[Token]) -> Option<u32> {
        let first = tokens[0];
        if first.kind == Kind::Word {
            self.expected("a number", first);
            return None;
        }
        let value = self.evaluate(tokens)?;
        if value > i32::MAX as u64 {
            self.error(first.span, format!("`#line` takes numbers from 0 to {}", i32::MAX));
            return None;
        }
        Some(value as u32)
    }
}
