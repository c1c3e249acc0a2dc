//! A recursive-descent parser for both languages. It never backtracks.

mod declaration;
mod effect;
mod expression;
mod glsl;
mod hlsl;
mod recover;
mod statement;
mod templates;
mod types;
mod words;

use std::iter::Peekable;
use std::vec::IntoIter;

use nanoshade_diagnostics::{Diagnostics, Span};
use rustc_hash::FxHashMap;

use self::words::Words;
use crate::ast::{Arenas, Directive, ExprId, Item, Name, Occurrence, Unit};
use crate::lex::{Kind, Token, describe};
use crate::limits::MAX_STATEMENT_DEPTH;
use crate::preprocess::Stream;
use crate::symbol::sym;
use crate::{Language, Symbol, Symbols};

/// A syntax error that is already reported.
struct Failed;

type Parsed<T> = Result<T, Failed>;

struct Parser<'a> {
    language: Language,
    diagnostics: &'a mut Diagnostics,
    symbols: Symbols,
    words: Words,
    /// The signed integer type that each HLSL typedef names, if it names one.
    integer_typedefs: FxHashMap<Symbol, Option<Symbol>>,
    tokens: Vec<Token>,
    /// The index of the next token, which never passes the [`Kind::End`].
    position: usize,
    directives: Peekable<IntoIter<(usize, Directive)>>,
    arenas: Arenas,
    /// The operands of the lists being parsed.
    operands: Vec<ExprId>,
    /// How deep a walk of each expression recurses.
    heights: Vec<u16>,
    type_heights: Vec<u16>,
    /// The greatest height within the type being parsed.
    tallest: u16,
    expression_depth: usize,
    statement_depth: usize,
    in_function: bool,
    /// The depth of the expression that a `>` would end.
    angle_depth: Option<usize>,
    /// How deep a walk of the arguments in a path recurses, by its last name.
    argument_heights: FxHashMap<Occurrence, u16>,
    /// Whether the next name that is declared is that of a template.
    declares_template: bool,
    /// The value parameters of the templates that are open.
    value_parameters: Vec<Symbol>,
    /// The position of the last error. A second one there would be its echo.
    last_error: Option<usize>,
    errors: usize,
    /// Whether a missing `}` has been reported.
    unbalanced: bool,
    /// Whether parsing has given up.
    stopped: bool,
}

pub(crate) fn run(language: Language, stream: Stream, diagnostics: &mut Diagnostics) -> Unit {
    let Stream { mut tokens, mut directives, mut symbols, version, complete } = stream;
    if !complete {
        (tokens, directives, symbols) =
            (vec![Token::end(Span::NONE)], Vec::new(), Symbols::default());
    }
    let expected = tokens.len() / 3;
    let mut parser = Parser {
        language,
        diagnostics,
        words: Words::new(language, version, &symbols),
        symbols,
        tokens,
        integer_typedefs: FxHashMap::default(),
        position: 0,
        directives: directives.into_iter().peekable(),
        arenas: Arenas { exprs: Vec::with_capacity(expected), ..Arenas::default() },
        operands: Vec::new(),
        heights: Vec::with_capacity(expected),
        type_heights: Vec::new(),
        tallest: 0,
        expression_depth: 0,
        statement_depth: 0,
        in_function: false,
        angle_depth: None,
        argument_heights: FxHashMap::default(),
        declares_template: false,
        value_parameters: Vec::new(),
        last_error: None,
        errors: 0,
        unbalanced: false,
        stopped: !complete,
    };
    let items = parser.top_level();
    let Parser { symbols, arenas, stopped, unbalanced, tokens, .. } = parser;
    let symbols = symbols.into();
    Unit {
        language,
        version,
        items,
        symbols,
        complete: !stopped && !unbalanced,
        arenas,
        tokens: tokens.len(),
    }
}

impl Parser<'_> {
    fn hlsl(&self) -> bool {
        self.language == Language::Hlsl
    }

    fn peek(&self) -> Token {
        self.tokens[self.position]
    }

    fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    fn next(&mut self) -> Token {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    fn name_at(&self, position: usize) -> Name {
        Name { at: Occurrence(position as u32 + 1), ..self.tokens[position].name() }
    }

    fn next_name(&mut self) -> Name {
        let name = self.name_at(self.position);
        self.next();
        name
    }

    fn at(&self, text: Symbol) -> bool {
        self.peek().text == text
    }

    fn at_end(&self) -> bool {
        self.peek().kind == Kind::End
    }

    fn eat(&mut self, text: Symbol) -> bool {
        let found = self.at(text);
        // Adding `usize::from(found)` instead is miscompiled by rustc 1.95 (rust-lang/rust#158206).
        if found {
            self.position += 1;
        }
        found
    }

    fn expect(&mut self, text: Symbol) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{}`", &self.symbols[text])) }
    }

    fn text(&self, token: Token) -> &str {
        &self.symbols[token.text]
    }

    /// An identifier.
    fn name(&mut self, what: &str) -> Parsed<Name> {
        if self.words.is_name(self.peek()) { Ok(self.next_name()) } else { self.expected(what) }
    }

    /// An identifier or a keyword.
    fn word(&mut self, what: &str) -> Parsed<Name> {
        if self.peek().kind == Kind::Word { Ok(self.next_name()) } else { self.expected(what) }
    }

    /// One or more of `element`, with commas between.
    fn separated<T>(&mut self, mut element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut elements = vec![element(self)?];
        while self.eat(sym::COMMA) {
            elements.push(element(self)?);
        }
        Ok(elements)
    }

    /// The next directive that stands before the next token.
    fn directive(&mut self) -> Option<Item> {
        let (_, directive) = self.directives.next_if(|(before, _)| *before <= self.position)?;
        Some(Item::Directive(directive))
    }

    /// Parses one level of statements or declarations.
    fn deeper_statement<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.statement_depth == MAX_STATEMENT_DEPTH {
            return self.stop(format!(
                "statements and declarations nest deeper than the limit of {MAX_STATEMENT_DEPTH}"
            ));
        }
        self.statement_depth += 1;
        let result = parse(self);
        self.statement_depth -= 1;
        result
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.words.open_scope();
        let result = parse(self);
        self.words.close_scope(scope);
        result
    }

    #[cold]
    fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        let token = self.peek();
        let reserved = token.kind == Kind::Word && !self.words.is_name(token);
        let keyword = if reserved { "the reserved word " } else { "" };
        let found = describe(token, &self.symbols, "file");
        // The end of the file is often an empty line, which shows nothing.
        let place = self.position.saturating_sub(usize::from(self.at_end()));
        self.fail(self.tokens[place].span, format!("expected {what}, found {keyword}{found}"))
    }

    #[cold]
    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Parsed<T> {
        self.report(span, message);
        Err(Failed)
    }
}
