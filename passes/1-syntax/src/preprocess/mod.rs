//! The C preprocessor, with the directives that GLSL adds.

mod condition;
mod define;
mod directive;
mod evaluate;
mod expand;
mod glsl;
mod include;
mod text;

use nanoshade_diagnostics::{Diagnostics, FileId, SourceMap, Span};

use self::condition::Conditional;
use self::define::Macros;
use self::include::Files;
use crate::ast::Directive;
use crate::lex::{Kind, Lexer, Token, describe};
use crate::limits::MAX_TOKENS;
use crate::symbol::sym;
use crate::{Includes, Language, Options, Symbols, Version};

/// What the preprocessor makes of a file.
pub(crate) struct Stream {
    /// The last is a [`Kind::End`].
    pub tokens: Vec<Token>,
    /// Each with the index of the token that follows it.
    pub directives: Vec<(usize, Directive)>,
    pub symbols: Symbols,
    pub version: Version,
    pub complete: bool,
}

/// A file that is being read.
struct Source {
    lexer: Lexer,
    file: FileId,
    /// Where its first token is, to recognise an include guard.
    first: Span,
    conditionals: Vec<Conditional>,
}

struct Preprocessor<'a> {
    language: Language,
    includes: &'a mut dyn Includes,
    sources: &'a mut SourceMap,
    diagnostics: &'a mut Diagnostics,
    out: Stream,
    source: Source,
    includers: Vec<Source>,
    files: Files,
    macros: Macros,
    /// Tokens to read before the file's, last first.
    pending: Vec<Token>,
    /// How many expansions are under way.
    depth: usize,
    /// The work of all expansions so far.
    copied: usize,
    /// GLSL's `__FILE__`.
    source_number: u32,
}

pub(crate) fn run(
    language: Language,
    file: FileId,
    mut symbols: Symbols,
    options: &Options,
    includes: &mut dyn Includes,
    sources: &mut SourceMap,
    diagnostics: &mut Diagnostics,
) -> Stream {
    let source = Source::open(file, language, sources, &mut symbols);
    let size = sources.text(file).len();
    let out = Stream {
        tokens: Vec::with_capacity((size / 4).min(MAX_TOKENS)),
        directives: Vec::new(),
        symbols,
        version: options.default_version,
        complete: true,
    };
    let mut preprocessor = Preprocessor {
        language,
        includes,
        sources,
        diagnostics,
        out,
        source,
        includers: Vec::new(),
        files: Files::default(),
        macros: Macros::default(),
        pending: Vec::new(),
        depth: 0,
        copied: 0,
        source_number: 0,
    };
    preprocessor.count_source(size, preprocessor.source.first);
    preprocessor.predefine(options);
    preprocessor.read_all();
    preprocessor.out
}

impl Source {
    fn open(file: FileId, language: Language, sources: &SourceMap, symbols: &mut Symbols) -> Self {
        let mut lexer = Lexer::new(sources.text(file), sources.start(file), language);
        Self { first: lexer.peek(symbols).span, lexer, file, conditionals: Vec::new() }
    }
}

impl Preprocessor<'_> {
    fn read_all(&mut self) {
        loop {
            let token = self.next_expanded();
            self.out.tokens.push(token);
            if token.kind == Kind::End {
                return;
            }
            if self.out.tokens.len() > MAX_TOKENS {
                self.too_many_tokens(token.span);
            }
        }
    }

    /// The next token of the files, after carrying out any directives before it.
    #[inline]
    fn next_from_file(&mut self) -> Token {
        while self.out.complete {
            let token = self.source.lexer.next(&mut self.out.symbols);
            match token.kind {
                Kind::Mark if token.starts_line && token.text == sym::HASH => self.directive(token),
                Kind::UnclosedComment => self.unclosed_comment(token),
                Kind::End => {
                    self.check_conditionals_closed();
                    match self.includers.pop() {
                        Some(includer) => self.source = includer,
                        None => return token,
                    }
                }
                _ => return token,
            }
        }
        Token::end(Span::NONE)
    }

    /// The next token of a directive.
    fn next_in_line(&mut self) -> Token {
        let token = self.source.lexer.next_in_line(&mut self.out.symbols);
        if token.kind == Kind::UnclosedComment {
            self.unclosed_comment(token);
        }
        if self.out.complete { token } else { Token::end(token.span) }
    }

    /// The rest of a directive, without the [`Kind::End`].
    fn rest_of_line(&mut self) -> Vec<Token> {
        let mut tokens = Vec::new();
        loop {
            let token = self.next_in_line();
            if token.kind == Kind::End {
                return tokens;
            }
            tokens.push(token);
            self.macros.stored += 1;
            if self.macros.stored > MAX_TOKENS {
                self.too_many_tokens(token.span);
            }
        }
    }

    fn unclosed_comment(&mut self, token: Token) {
        self.stop(token.span, "this comment has no closing `*/`");
    }

    fn too_many_tokens(&mut self, span: Span) {
        self.stop(span, format!("the shader has more tokens than the limit of {MAX_TOKENS}"));
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        if self.out.complete {
            self.diagnostics.error(span, message);
            self.out.complete = !self.diagnostics.is_full();
        }
    }

    fn expected(&mut self, what: &str, found: Token) {
        let description = describe(found, &self.out.symbols, "line");
        self.error(found.span, format!("expected {what}, found {description}"));
    }

    /// Reports an error after which the rest of the text would only mislead.
    fn stop(&mut self, span: Span, message: impl Into<String>) {
        self.error(span, message);
        self.out.complete = false;
        self.pending.clear();
    }

    fn text(&self, token: Token) -> &str {
        &self.out.symbols[token.text]
    }

    /// Tokens as text, with one space where there was any.
    fn spell(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for &token in tokens {
            if token.spaced && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(self.text(token));
        }
        text
    }
}
