//! Macro expansion.
//!
//! A replacement goes on the stack of pending tokens above a [`Kind::MacroEnd`], and is read again
//! with whatever follows. Until that marker is popped the macro is expanding, and its name is
//! hidden for good wherever it is read.

use std::ops::Range;

use nanoshade_diagnostics::Span;

use super::Preprocessor;
use super::define::Macro;
use crate::Language;
use crate::lex::{Kind, Token, first_token};
use crate::limits::{MAX_EXPANSION_DEPTH, MAX_EXPANSION_TOKENS};
use crate::symbol::sym;

/// The arguments of one invocation, as ranges of one buffer.
#[derive(Default)]
struct Arguments {
    tokens: Vec<Token>,
    written: Vec<Range<usize>>,
    expanded: Vec<Option<Range<usize>>>,
}

impl Preprocessor<'_> {
    #[inline]
    fn next_unexpanded(&mut self) -> Token {
        while let Some(mut token) = self.pending.pop() {
            if token.kind != Kind::MacroEnd {
                token.hidden |= self.macros.is_expanding(token.text);
                return token;
            }
            self.macros.set_expanding(token.text, false);
            self.depth -= 1;
        }
        self.next_from_file()
    }

    #[inline]
    pub(super) fn next_expanded(&mut self) -> Token {
        loop {
            let token = self.next_unexpanded();
            match self.macros.get(token.text) {
                Some(definition) if !token.hidden => {
                    if !self.invoke(token, &definition.clone()) {
                        return token;
                    }
                }
                _ => return token,
            }
        }
    }

    /// Expands the rest of a directive. In a `condition`, the operand of `defined` is left alone.
    /// The result ends with a [`Kind::End`].
    pub(super) fn expand_line(&mut self, condition: bool) -> Vec<Token> {
        let line = self.rest_of_line();
        self.isolate(&line, self.source.lexer.span());
        let mut tokens: Vec<Token> = Vec::with_capacity(line.len() + 1);
        loop {
            let operand = condition
                && matches!(
                    tokens[..],
                    [.., Token { text: sym::DEFINED, .. }]
                        | [
                            ..,
                            Token { text: sym::DEFINED, .. },
                            Token { text: sym::OPEN_PAREN, .. }
                        ]
                );
            let token = if operand { self.next_unexpanded() } else { self.next_expanded() };
            tokens.push(token);
            if token.kind == Kind::End {
                return tokens;
            }
        }
    }

    /// Makes `tokens` the next to be read, as if nothing followed them.
    fn isolate(&mut self, tokens: &[Token], end: Span) {
        if self.out.complete {
            self.pending.push(Token::end(end));
            self.pending.extend(tokens.iter().rev());
        }
    }

    /// Replaces an invocation. Gives false for the name of a function-like macro with no `(`.
    fn invoke(&mut self, name: Token, definition: &Macro) -> bool {
        let mut arguments = Arguments::default();
        if let Some(parameters) = &definition.parameters {
            let next = self.next_unexpanded();
            if next.text != sym::OPEN_PAREN {
                self.pending.push(next);
                return false;
            }
            if self.arguments(name, parameters.len(), definition.variadic, &mut arguments).is_none()
            {
                return true;
            }
        }
        self.depth += 1;
        if self.depth > MAX_EXPANSION_DEPTH {
            self.stop(
                name.span,
                format!("macros nest deeper than the limit of {MAX_EXPANSION_DEPTH}"),
            );
            return true;
        }
        let replacement = match name.text {
            sym::LINE_MACRO | sym::FILE_MACRO => Some(vec![self.place(name)]),
            _ => self.substitute(name, definition, &mut arguments),
        };
        if let Some(mut replacement) = replacement.filter(|_| self.out.complete) {
            if let Some(first) = replacement.first_mut() {
                (first.spaced, first.starts_line) = (name.spaced, name.starts_line);
            }
            self.macros.set_expanding(name.text, true);
            self.pending.push(Token { kind: Kind::MacroEnd, ..name });
            self.pending.extend(replacement.iter().rev());
        }
        true
    }

    /// The value of `__LINE__` or `__FILE__`.
    fn place(&mut self, name: Token) -> Token {
        let (file, line) = self.sources.line(name.span).unwrap_or_default();
        let (kind, text) = match (name.text, self.language) {
            (sym::LINE_MACRO, _) => (Kind::Number, line.to_string()),
            (_, Language::Glsl) => (Kind::Number, self.source_number.to_string()),
            (_, Language::Hlsl) => (Kind::String, format!("\"{}\"", escape(file))),
        };
        self.charge(text.len(), name.span);
        Token::new(kind, self.out.symbols.intern(&text), name.span)
    }

    fn arguments(
        &mut self,
        name: Token,
        wanted: usize,
        variadic: bool,
        arguments: &mut Arguments,
    ) -> Option<()> {
        let Arguments { tokens, written, expanded } = arguments;
        let (mut start, mut nesting) = (0, 0_usize);
        loop {
            let token = self.next_unexpanded();
            self.charge(1, name.span)?;
            match token.text {
                _ if token.kind == Kind::End => {
                    let name_text = self.text(name);
                    self.stop(
                        name.span,
                        format!("the arguments of `{name_text}` have no closing `)`"),
                    );
                    return None;
                }
                sym::CLOSE_PAREN if nesting == 0 => break,
                sym::COMMA if nesting == 0 && !(variadic && written.len() + 1 == wanted) => {
                    written.push(start..tokens.len());
                    start = tokens.len();
                    continue;
                }
                sym::OPEN_PAREN => nesting += 1,
                sym::CLOSE_PAREN => nesting -= 1,
                _ => {}
            }
            tokens.push(Token { starts_line: false, ..token });
        }
        if wanted > 0 || !tokens.is_empty() || !written.is_empty() {
            written.push(start..tokens.len());
        }
        if variadic && written.len() + 1 == wanted {
            written.push(0..0);
        }
        if written.len() != wanted {
            let (least, wanted) = if variadic { ("at least ", wanted - 1) } else { ("", wanted) };
            let plural = if wanted == 1 { "" } else { "s" };
            let message = format!(
                "the macro `{}` takes {least}{wanted} argument{plural}, but is given {}",
                self.text(name),
                written.len()
            );
            self.stop(name.span, message);
            return None;
        }
        expanded.resize(wanted, None);
        Some(())
    }

    fn substitute(
        &mut self,
        name: Token,
        definition: &Macro,
        arguments: &mut Arguments,
    ) -> Option<Vec<Token>> {
        let mut result: Vec<Token> =
            Vec::with_capacity(definition.body.len() + arguments.tokens.len());
        let mut body = definition.body.iter().copied().peekable();
        // Where the operand on the left of a `##` starts, and whether a space is before it.
        // It may be empty.
        let (mut left, mut spaced) = (0, false);
        let mut pasting = false;
        while let Some(token) = body.next() {
            if token.text == sym::PASTE {
                pasting = true;
                continue;
            }
            let start = result.len();
            if token.text == sym::HASH && definition.parameters.is_some() {
                let range = arguments.written[definition.parameter(body.next()?)?].clone();
                result.push(self.stringify(&arguments.tokens[range], name.span)?);
            } else if let Some(index) = definition.parameter(token) {
                let range = if pasting || body.peek().is_some_and(|next| next.text == sym::PASTE) {
                    arguments.written[index].clone()
                } else {
                    self.expand_argument(arguments, index, name.span)
                };
                // `, ## __VA_ARGS__` drops the comma if there are no more arguments.
                let rest = definition.variadic && index + 1 == arguments.written.len();
                if pasting && rest && result[left..].last().is_some_and(|x| x.text == sym::COMMA) {
                    pasting = false;
                    if range.is_empty() {
                        result.pop();
                        continue;
                    }
                }
                result.extend(&arguments.tokens[range]);
            } else {
                result.push(Token { span: self.sources.expanded(token.span, name.span), ..token });
            }
            let cost: usize = result[start..].iter().map(|&x| 1 + self.text(x).len() / 16).sum();
            self.charge(cost.max(1), name.span)?;
            if !std::mem::take(&mut pasting) {
                (left, spaced) = (start, token.spaced);
            } else if left < start && start < result.len() {
                self.paste(&mut result, start, name.span)?;
            }
            if let Some(first) = result.get_mut(left) {
                first.spaced = spaced;
            }
        }
        Some(result)
    }

    fn expand_argument(
        &mut self,
        arguments: &mut Arguments,
        index: usize,
        span: Span,
    ) -> Range<usize> {
        let Arguments { tokens, written, expanded } = arguments;
        let range = expanded[index].get_or_insert_with(|| {
            let argument = &tokens[written[index].clone()];
            if argument.iter().all(|token| self.macros.get(token.text).is_none()) {
                return written[index].clone();
            }
            self.isolate(argument, span);
            let start = tokens.len();
            let expansion = std::iter::repeat_with(|| self.next_expanded());
            tokens.extend(expansion.take_while(|token| token.kind != Kind::End));
            start..tokens.len()
        });
        range.clone()
    }

    fn stringify(&mut self, tokens: &[Token], span: Span) -> Option<Token> {
        self.charge(tokens.iter().map(|&token| 1 + self.text(token).len()).sum(), span)?;
        let text = format!("\"{}\"", escape(&self.spell(tokens)));
        Some(Token::new(Kind::String, self.out.symbols.intern(&text), span))
    }

    /// Joins `tokens[right]` to the token before it.
    fn paste(&mut self, tokens: &mut Vec<Token>, right: usize, span: Span) -> Option<()> {
        let left = tokens[right - 1];
        tokens[right].spaced = false;
        let text = [self.text(left), self.text(tokens[right])].concat();
        self.charge(text.len(), span)?;
        let (kind, length) = first_token(&text, self.language);
        if length == text.len() {
            tokens[right - 1] =
                Token { kind, text: self.out.symbols.intern(&text), hidden: false, ..left };
            tokens.remove(right);
        } else if self.language == Language::Glsl {
            // fxc leaves such tokens side by side, and shaders rely on it: `a##.x`.
            self.error(span, format!("`##` gives `{text}`, which is not one token"));
        }
        Some(())
    }

    pub(super) fn charge(&mut self, tokens: usize, span: Span) -> Option<()> {
        self.copied += tokens;
        if self.copied > MAX_EXPANSION_TOKENS {
            self.stop(
                span,
                format!("macros expand to more than the limit of {MAX_EXPANSION_TOKENS} tokens"),
            );
        }
        self.out.complete.then_some(())
    }
}

fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}
