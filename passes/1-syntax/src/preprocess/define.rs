//! `#define`, `#undef` and the predefined macros.

use std::rc::Rc;

use indexmap::IndexSet;
use nanoshade_diagnostics::{Diagnostic, Span};
use rustc_hash::FxBuildHasher;

use super::{Preprocessor, Source};
use crate::lex::{Kind, Token};
use crate::symbol::sym;
use crate::{Language, Options, Symbol};

type Parameters = IndexSet<Symbol, FxBuildHasher>;

#[derive(Default)]
pub(super) struct Macro {
    /// [`Span::NONE`] if it is predefined.
    pub span: Span,
    /// `None` for an object-like macro.
    pub parameters: Option<Parameters>,
    pub variadic: bool,
    pub body: Vec<Token>,
}

impl Macro {
    pub fn parameter(&self, token: Token) -> Option<usize> {
        self.parameters.as_ref()?.get_index_of(&token.text)
    }

    fn same_as(&self, other: &Self) -> bool {
        let spelling = |token: &Token| (token.text, token.spaced);
        self.parameters.as_ref().map(Parameters::as_slice)
            == other.parameters.as_ref().map(Parameters::as_slice)
            && self.variadic == other.variadic
            && self.body.iter().map(spelling).eq(other.body.iter().map(spelling))
    }
}

#[derive(Clone, Default)]
struct Slot {
    definition: Option<Rc<Macro>>,
    expanding: bool,
}

/// The macros, indexed by name.
#[derive(Default)]
pub(super) struct Macros {
    slots: Vec<Slot>,
    /// How many tokens directives have held.
    pub stored: usize,
}

impl Macros {
    pub fn get(&self, name: Symbol) -> Option<&Rc<Macro>> {
        self.slots.get(name.index())?.definition.as_ref()
    }

    pub fn set(&mut self, name: Symbol, definition: Option<Rc<Macro>>) {
        if self.slots.len() <= name.index() {
            self.slots.resize(name.index() + 1, Slot::default());
        }
        self.slots[name.index()].definition = definition;
    }

    pub fn is_expanding(&self, name: Symbol) -> bool {
        self.slots.get(name.index()).is_some_and(|slot| slot.expanding)
    }

    pub fn set_expanding(&mut self, name: Symbol, expanding: bool) {
        self.slots[name.index()].expanding = expanding;
    }
}

impl Preprocessor<'_> {
    pub(super) fn predefine(&mut self, options: &Options) {
        // These have empty bodies: their values are worked out at each use.
        for name in [sym::LINE_MACRO, sym::FILE_MACRO] {
            self.macros.set(name, Some(Rc::default()));
        }
        if self.language == Language::Glsl {
            self.start_glsl(options);
        }
        for (name, value) in options.defines {
            let line = format!("{name} {value}").replace(['\r', '\n'], " ");
            let file = self.sources.add("<command line>", line);
            let source = Source::open(file, self.language, self.sources, &mut self.out.symbols);
            let main = std::mem::replace(&mut self.source, source);
            self.define();
            self.source = main;
        }
        if !options.preamble.is_empty() {
            let file = self.sources.add("<command line>", options.preamble);
            let source = Source::open(file, self.language, self.sources, &mut self.out.symbols);
            self.includers.push(std::mem::replace(&mut self.source, source));
        }
    }

    pub(super) fn predefine_numbers(&mut self, names: &[&'static str], value: u32) {
        let text = self.out.symbols.intern(&value.to_string());
        let body = vec![Token::new(Kind::Number, text, Span::NONE)];
        let definition = Rc::new(Macro { body, ..Macro::default() });
        for name in self.out.symbols.intern_all(names) {
            self.macros.set(name, Some(definition.clone()));
        }
    }

    pub(super) fn define(&mut self) -> Option<()> {
        let name = self.changeable_name()?;
        let mut definition = Macro { span: name.span, ..Macro::default() };
        let cursor = self.source.lexer.cursor;
        match self.next_in_line() {
            Token { text: sym::OPEN_PAREN, spaced: false, .. } => {
                self.parameters(&mut definition)?
            }
            _ => self.source.lexer.cursor = cursor,
        }
        definition.body = self.rest_of_line();
        if let Some(first) = definition.body.first_mut() {
            first.spaced = false;
        }
        self.check_operators(&definition)?;
        if let Some(earlier) = self.macros.get(name.text).filter(|old| !old.same_as(&definition)) {
            let message = format!("the macro `{}` is redefined differently", self.text(name));
            let diagnostic = match self.language {
                Language::Glsl => Diagnostic::error(name.span, message),
                Language::Hlsl => Diagnostic::warning(name.span, message),
            };
            self.diagnostics.push(diagnostic.note(earlier.span, "it was defined here"));
        }
        self.macros.set(name.text, Some(Rc::new(definition)));
        Some(())
    }

    pub(super) fn undefine(&mut self) -> Option<()> {
        let name = self.changeable_name()?;
        self.macros.set(name.text, None);
        self.end_directive();
        Some(())
    }

    pub(super) fn macro_name(&mut self) -> Option<Token> {
        let name = self.next_in_line();
        if name.kind != Kind::Word {
            self.expected("the name of a macro", name);
            return None;
        }
        Some(name)
    }

    fn changeable_name(&mut self) -> Option<Token> {
        let name = self.macro_name()?;
        let glsl = self.language == Language::Glsl;
        if matches!(name.text, sym::DEFINED | sym::LINE_MACRO | sym::FILE_MACRO)
            || (glsl && (name.text == sym::VERSION_MACRO || self.text(name).starts_with("GL_")))
        {
            self.error(name.span, format!("the macro name `{}` is reserved", self.text(name)));
            return None;
        }
        Some(name)
    }

    fn parameters(&mut self, definition: &mut Macro) -> Option<()> {
        let parameters = definition.parameters.insert(Parameters::default());
        loop {
            let token = self.next_in_line();
            let name = match token.text {
                sym::CLOSE_PAREN if parameters.is_empty() => return Some(()),
                sym::ELLIPSIS => sym::VA_ARGS,
                name if token.kind == Kind::Word => name,
                _ => {
                    self.expected("the name of a parameter", token);
                    return None;
                }
            };
            if !parameters.insert(name) {
                self.error(token.span, format!("two parameters are named `{}`", self.text(token)));
                return None;
            }
            definition.variadic = token.text == sym::ELLIPSIS;
            let mut next = self.next_in_line();
            if next.text == sym::ELLIPSIS && !definition.variadic {
                definition.variadic = true;
                next = self.next_in_line();
            }
            match next.text {
                sym::CLOSE_PAREN => return Some(()),
                sym::COMMA if !definition.variadic => {}
                _ => {
                    self.expected(if definition.variadic { "`)`" } else { "`,` or `)`" }, next);
                    return None;
                }
            }
        }
    }

    fn check_operators(&mut self, definition: &Macro) -> Option<()> {
        let body = &definition.body;
        for (index, token) in body.iter().enumerate() {
            let next = body.get(index + 1);
            let message = match token.text {
                sym::PASTE if index == 0 || next.is_none() => "`##` needs a token on each side",
                sym::HASH
                    if definition.parameters.is_some()
                        && next.and_then(|&next| definition.parameter(next)).is_none() =>
                {
                    "`#` must be followed by a parameter of the macro"
                }
                _ => continue,
            };
            self.error(token.span, message);
            return None;
        }
        Some(())
    }
}
