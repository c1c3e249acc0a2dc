//! `#if` and its relatives.

use nanoshade_diagnostics::Span;

use super::Preprocessor;
use crate::lex::{Kind, Token};
use crate::symbol::sym;

/// An `#if` whose `#endif` is still to come.
pub(super) struct Conditional {
    span: Span,
    /// Whether one of its groups has been chosen.
    taken: bool,
    after_else: bool,
}

impl Preprocessor<'_> {
    pub(super) fn open_conditional(&mut self, hash: Token, directive: Token) {
        let mut guard = None;
        let taken = if directive.text == sym::IF {
            self.condition()
        } else if let Some(name) = self.macro_name() {
            self.end_directive();
            if directive.text == sym::IFNDEF && hash.span == self.source.first {
                guard = Some(name.text);
            }
            self.macros.get(name.text).is_some() == (directive.text == sym::IFDEF)
        } else {
            self.skip_line();
            false
        };
        self.source.conditionals.push(Conditional {
            span: directive.span,
            taken,
            after_else: false,
        });
        if taken {
            return;
        }
        let Some(next) = self.skip_group() else { return };
        self.end_group(next);
        if let Some(guard) = guard
            && next.text == sym::ENDIF
            && self.source.lexer.peek(&mut self.out.symbols).kind == Kind::End
        {
            self.record_guard(guard);
        }
    }

    /// Carries out an `#elif`, `#else` or `#endif`, and skips to the next text that counts.
    pub(super) fn end_group(&mut self, mut directive: Token) {
        loop {
            let Some(mut conditional) = self.source.conditionals.pop() else {
                self.error(directive.span, format!("`#{}` has no `#if`", self.text(directive)));
                return self.skip_line();
            };
            if directive.text == sym::ENDIF {
                return self.end_directive();
            }
            if conditional.after_else {
                self.error(directive.span, format!("`#{}` follows `#else`", self.text(directive)));
            }
            let chosen = if directive.text == sym::ELSE {
                conditional.after_else = true;
                self.end_directive();
                !conditional.taken
            } else {
                !conditional.taken && self.condition()
            };
            conditional.taken |= chosen;
            self.source.conditionals.push(conditional);
            if chosen {
                return;
            }
            let Some(next) = self.skip_group() else { return };
            directive = next;
        }
    }

    /// Skips to the directive that ends this group, and gives its name.
    fn skip_group(&mut self) -> Option<Token> {
        let mut nesting = 0_usize;
        // glslang reads `##else` as `#else` here, and real shaders have that slip.
        let introducers: &[_] =
            if self.language == crate::Language::Glsl { &["#", "##"] } else { &["#"] };
        while self.out.complete && self.source.lexer.skip_to_directive(introducers) {
            let name = self.next_in_line();
            match name.text {
                sym::IF | sym::IFDEF | sym::IFNDEF => nesting += 1,
                sym::ELIF | sym::ELSE | sym::ENDIF if nesting == 0 => return Some(name),
                sym::ENDIF => nesting -= 1,
                sym::INCLUDE => _ = self.source.lexer.header_name(),
                _ => {}
            }
        }
        None
    }

    pub(super) fn check_conditionals_closed(&mut self) {
        if let Some(conditional) = self.source.conditionals.pop() {
            self.stop(conditional.span, "this conditional has no `#endif`");
        }
    }

    fn condition(&mut self) -> bool {
        let line = self.expand_line(true);
        let mut rest = &line[..];
        let Some(value) = self.evaluate(&mut rest) else { return false };
        if rest[0].kind != Kind::End {
            self.expected("an operator or the end of the line", rest[0]);
        }
        value != 0
    }
}
