//! Interned spellings.

use std::borrow::Cow;
use std::ops::Index;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// A spelling, as a small dense number. `symbols[symbol]` is its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);

impl Symbol {
    /// A number below [`Symbols::count`], for tables kept in a `Vec`.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The spellings of one compilation.
#[derive(Clone, Debug)]
pub struct Symbols(IndexSet<Cow<'static, str>, FxBuildHasher>);

impl Default for Symbols {
    fn default() -> Self {
        let mut set = IndexSet::with_capacity_and_hasher(2 * KNOWN.len(), FxBuildHasher);
        set.extend(KNOWN.iter().copied().map(Cow::Borrowed));
        Self(set)
    }
}

impl Symbols {
    pub(crate) fn with(names: impl IntoIterator<Item = &'static str>) -> Self {
        let mut symbols = Self::default();
        symbols.0.extend(names.into_iter().map(Cow::Borrowed));
        symbols
    }

    /// The symbol for `text`, made if it is new.
    #[inline]
    pub fn intern(&mut self, text: &str) -> Symbol {
        if let &[byte] = text.as_bytes()
            && let Some(&Some(mark)) = MARKS.get(usize::from(byte))
        {
            return mark;
        }
        self.get(text)
            .unwrap_or_else(|| Symbol(self.0.insert_full(text.to_owned().into()).0 as u32))
    }

    /// The symbols of names that need no copy.
    pub(crate) fn intern_all(&mut self, names: &[&'static str]) -> impl Iterator<Item = Symbol> {
        self.0.reserve(names.len());
        names.iter().map(|&name| Symbol(self.0.insert_full(name.into()).0 as u32))
    }

    /// The symbol for `text`, if there is one.
    pub fn get(&self, text: &str) -> Option<Symbol> {
        self.0.get_index_of(text).map(|index| Symbol(index as u32))
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|text| &**text)
    }

    /// How many symbols there are.
    pub fn count(&self) -> usize {
        self.0.len()
    }
}

impl Index<Symbol> for Symbols {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        &self.0[symbol.index()]
    }
}

/// The known symbols of one byte. Half of all tokens are these, and they need no hashing.
const MARKS: [Option<Symbol>; 128] = {
    let (mut marks, mut position) = ([None; 128], 0);
    while position < KNOWN.len() {
        if let &[byte] = KNOWN[position].as_bytes() {
            marks[byte as usize] = Some(Symbol(position as u32));
        }
        position += 1;
    }
    marks
};

macro_rules! known_symbols {
    ($($name:ident $text:literal)*) => {
        const KNOWN: &[&str] = &[$($text),*];

        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name),* }

        /// The symbols that are the same in every compilation, and so can be matched on.
        pub(crate) mod sym {
            use super::{Position, Symbol};
            $(pub const $name: Symbol = Symbol(Position::$name as u32);)*
        }
    };
}

known_symbols! {
    EMPTY ""

    OPEN_PAREN "(" CLOSE_PAREN ")" OPEN_BRACKET "[" CLOSE_BRACKET "]" OPEN_BRACE "{" CLOSE_BRACE "}"
    DOT "." ELLIPSIS "..." COMMA "," SEMICOLON ";" COLON ":" SCOPE "::" QUESTION "?" HASH "#"
    PASTE "##" PLUS "+" MINUS "-" STAR "*" SLASH "/" PERCENT "%" AMPERSAND "&" BAR "|" CARET "^"
    TILDE "~" BANG "!" SHIFT_LEFT "<<" SHIFT_RIGHT ">>" AND "&&" OR "||" XOR "^^" INCREMENT "++"
    DECREMENT "--" LESS "<" GREATER ">" LESS_EQUAL "<=" GREATER_EQUAL ">=" EQUAL "==" NOT_EQUAL "!="
    ASSIGN "=" PLUS_ASSIGN "+=" MINUS_ASSIGN "-=" STAR_ASSIGN "*=" SLASH_ASSIGN "/="
    PERCENT_ASSIGN "%=" AMPERSAND_ASSIGN "&=" BAR_ASSIGN "|=" CARET_ASSIGN "^="
    SHIFT_LEFT_ASSIGN "<<=" SHIFT_RIGHT_ASSIGN ">>="

    DEFINE "define" UNDEF "undef" IFDEF "ifdef" IFNDEF "ifndef" ELIF "elif" ENDIF "endif"
    INCLUDE "include" LINE "line" ERROR "error" WARNING "warning" PRAGMA "pragma" ONCE "once"
    VERSION "version" EXTENSION "extension" DEFINED "defined" VA_ARGS "__VA_ARGS__"
    LINE_MACRO "__LINE__" FILE_MACRO "__FILE__" VERSION_MACRO "__VERSION__"

    IF "if" ELSE "else" FOR "for" WHILE "while" DO "do" SWITCH "switch" CASE "case"
    DEFAULT "default" BREAK "break" CONTINUE "continue" RETURN "return" DISCARD "discard"
    TRUE "true" FALSE "false" STRUCT "struct" VOID "void"

    LAYOUT "layout" PRECISION "precision" SUBROUTINE "subroutine"

    CLASS "class" INTERFACE "interface" TYPEDEF "typedef" NAMESPACE "namespace" CBUFFER "cbuffer"
    TBUFFER "tbuffer" REGISTER "register" PACKOFFSET "packoffset" UNSIGNED "unsigned"
    COMPILE "compile" SAMPLER_STATE "sampler_state" STATEBLOCK_STATE "stateblock_state"
    TEMPLATE "template" OPERATOR "operator" ENUM "enum" USING "using" ASM "asm"
    FXGROUP "fxgroup" TYPENAME "typename" CONST "const"
}
