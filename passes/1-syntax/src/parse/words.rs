//! Which words are reserved, and which names are types.

use crate::ast::Word;
use crate::lex::{Kind, Token};
use crate::{Language, Symbol, Symbols, Version};

/// What the innermost declaration of a name makes it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Meaning {
    #[default]
    Unknown,
    Type,
    Value,
    /// A template of a function or a value. One of a type is a `Type`.
    Template,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub reserved: bool,
    /// A qualifier that is not reserved is one only in front of another word.
    pub qualifier: Option<Word>,
    pub meaning: Meaning,
}

pub(super) struct Words {
    entries: Vec<Entry>,
    /// The meanings that the declarations in open scopes replaced.
    shadowed: Vec<(Symbol, Meaning)>,
}

impl Words {
    pub fn new(language: Language, version: Version, symbols: &Symbols) -> Self {
        let classify = |text: &str| match language {
            _ if !text.starts_with(|c: char| c.is_ascii_alphabetic()) => Entry::default(),
            Language::Glsl => glsl(text, version),
            Language::Hlsl => hlsl(text),
        };
        Self { entries: symbols.texts().map(classify).collect(), shadowed: Vec::new() }
    }

    pub fn get(&self, token: Token) -> Entry {
        self.entries[token.text.index()]
    }

    pub fn meaning(&self, name: Symbol) -> Meaning {
        self.entries.get(name.index()).map_or(Meaning::Unknown, |entry| entry.meaning)
    }

    pub fn is_name(&self, token: Token) -> bool {
        token.kind == Kind::Word && !self.get(token).reserved
    }

    pub fn declare(&mut self, name: Symbol, meaning: Meaning) {
        // The names of operators are made after this table, and need no entry.
        if let Some(entry) = self.entries.get_mut(name.index()) {
            self.shadowed.push((name, std::mem::replace(&mut entry.meaning, meaning)));
        }
    }

    pub fn open_scope(&self) -> usize {
        self.shadowed.len()
    }

    pub fn close_scope(&mut self, scope: usize) {
        for (name, meaning) in self.shadowed.drain(scope..).rev() {
            self.entries[name.index()].meaning = meaning;
        }
    }

    /// Lets the names of a namespace or struct outlive it unless they hide another,
    /// so that `a::name` and an inherited `name` are known.
    pub fn keep_new_names(&mut self, scope: usize) {
        let declared = self.shadowed.split_off(scope);
        self.shadowed.extend(declared.into_iter().filter(|&(_, hid)| hid != Meaning::Unknown));
    }
}

#[rustfmt::skip]
fn is_keyword_of_both(text: &str) -> bool {
    matches!(
        text,
        "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "default" | "break"
        | "continue" | "return" | "discard" | "true" | "false" | "struct" | "const" | "in" | "out"
        | "inout" | "uniform" | "volatile" | "class" | "enum" | "union" | "typedef" | "template"
        | "namespace" | "using" | "goto" | "inline" | "static" | "extern" | "unsigned" | "asm"
    )
}

fn glsl(text: &str, version: Version) -> Entry {
    const NEVER: u32 = u32::MAX;
    // The desktop and ES versions from which the word is reserved.
    let (desktop, es) = match text {
        "case" => (130, 300),
        _ if is_keyword_of_both(text) => (0, 0),
        "packed" if !version.at_least(140, 300) => (0, 0),
        "row_major" if version.number < 140 => (130, NEVER),
        "image1DShadow" | "image2DShadow" | "image1DArrayShadow" | "image2DArrayShadow" => {
            (130, 300)
        }
        "attribute" | "varying" | "this" | "noinline" | "public" | "external" | "interface" => {
            (0, 0)
        }
        "long" | "short" | "half" | "fixed" | "input" | "output" | "sizeof" | "cast" => (0, 0),
        "hvec2" | "hvec3" | "hvec4" | "fvec2" | "fvec3" | "fvec4" | "sampler3DRect" => (0, 0),
        "invariant" | "highp" | "mediump" | "lowp" | "precision" => (120, 100),
        "centroid" => (120, 300),
        "flat" | "superp" => (130, 100),
        "smooth" | "noperspective" | "common" | "partition" | "active" | "filter" => (130, 300),
        "layout" => (140, 300),
        "patch" | "sample" | "subroutine" => (400, 300),
        "precise" => (400, 320),
        "coherent" | "restrict" | "readonly" | "writeonly" | "resource" => (420, 300),
        "buffer" | "shared" => (430, 310),
        _ => (NEVER, NEVER),
    };
    let qualifier = Word::spelled(text, Language::Glsl);
    Entry { reserved: version.at_least(desktop, es), qualifier, meaning: Meaning::Unknown }
}

fn hlsl(text: &str) -> Entry {
    let reserved = is_keyword_of_both(text)
        || matches!(text, "cbuffer" | "tbuffer" | "register" | "packoffset" | "operator")
        || matches!(
            text,
            "groupshared" | "nointerpolation" | "row_major" | "column_major" | "snorm" | "unorm"
        );
    let qualifier = Word::spelled(text, Language::Hlsl);
    let meaning = if is_hlsl_number_type(text) { Meaning::Type } else { Meaning::Unknown };
    Entry { reserved, qualifier, meaning }
}

/// Only numbers matter: `(float)-x` is a cast, and no other built-in type can precede a sign.
pub(super) fn is_hlsl_number_type(text: &str) -> bool {
    let dimensions = match text.as_bytes() {
        [.., b'1'..=b'4', b'x', b'1'..=b'4'] => 3,
        [.., b'1'..=b'4'] => 1,
        _ => 0,
    };
    let scalar = &text[..text.len() - dimensions];
    matches!(scalar, "bool" | "int" | "uint" | "dword" | "half" | "float" | "double")
        || matches!(scalar, "min10float" | "min16float" | "min12int" | "min16int" | "min16uint")
        || matches!(
            scalar,
            "int16_t" | "int32_t" | "int64_t" | "uint16_t" | "uint32_t" | "uint64_t"
        )
        || matches!(scalar, "float16_t" | "float32_t" | "float64_t")
        || matches!(text, "int8_t4_packed" | "uint8_t4_packed")
        || matches!(text, "vector" | "matrix" | "VECTOR" | "MATRIX" | "FLOAT" | "DWORD")
}
