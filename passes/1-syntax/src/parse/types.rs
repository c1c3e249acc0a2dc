//! Types, qualifiers and attributes.

use super::words::Meaning;
use super::{Parsed, Parser};
use crate::ast::{
    ArraySize, Attribute, List, Name, Path, QualifiedType, Qualifier, QualifierKind, Struct, Type,
    TypeKind, Word,
};
use crate::lex::Kind;
use crate::symbol::sym;

impl Parser<'_> {
    pub(super) fn qualified_type(&mut self) -> Parsed<QualifiedType> {
        Ok(QualifiedType { qualifiers: self.qualifiers()?, ty: self.ty()? })
    }

    /// The qualifier that the token at `distance` is, where it stands.
    pub(super) fn qualifier_word(&self, distance: usize) -> Option<Word> {
        let entry = self.words.get(self.ahead(distance));
        entry.qualifier.filter(|_| {
            entry.reserved
                || (entry.meaning != Meaning::Type && self.ahead(distance + 1).kind == Kind::Word)
        })
    }

    pub(super) fn qualifiers(&mut self) -> Parsed<Vec<Qualifier>> {
        let mut qualifiers = Vec::new();
        loop {
            let span = self.peek().span;
            let kind = if let Some(word) = self.qualifier_word(0) {
                self.next();
                QualifierKind::Word(word)
            } else if !qualifiers.is_empty() && self.at_buffer_default() {
                self.next();
                QualifierKind::Word(Word::Buffer)
            } else if self.at_glsl_keyword(sym::LAYOUT) {
                self.layout()?
            } else if self.at_glsl_keyword(sym::SUBROUTINE) {
                self.subroutine()?
            } else if self.at_spirv_qualifier() {
                QualifierKind::Spirv(self.spirv()?)
            } else {
                return Ok(qualifiers);
            };
            qualifiers.push(Qualifier { kind, span });
        }
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let span = self.peek().span;
        let kind = match self.peek().text {
            sym::STRUCT => self.structure()?,
            _ if !self.hlsl() => self.glsl_type()?,
            _ if self.at_class() => self.structure()?,
            _ => self.hlsl_type()?,
        };
        let arrays = if self.hlsl() { Vec::new() } else { self.array_sizes()? };
        Ok(Type { kind, span, arrays })
    }

    fn structure(&mut self) -> Parsed<TypeKind> {
        let interface = self.next().text == sym::INTERFACE;
        let name = if self.at(sym::OPEN_BRACE) { None } else { Some(self.name("a name or `{`")?) };
        let mut bases = Vec::new();
        if let Some(name) = name {
            self.words.declare(name.symbol, Meaning::Type);
            if self.hlsl() && self.eat(sym::COLON) {
                bases = self.separated(|this| this.deeper(Self::ty))?;
            } else if self.hlsl() && !self.at(sym::OPEN_BRACE) {
                return Ok(TypeKind::StructName(name));
            }
        }
        Ok(TypeKind::Struct(Box::new(Struct {
            interface,
            name,
            bases,
            members: self.scoped_items()?,
        })))
    }

    pub(super) fn array_sizes(&mut self) -> Parsed<Vec<ArraySize>> {
        let mut sizes = Vec::new();
        // In GLSL, `[[` after a declarator starts an attribute.
        while self.at(sym::OPEN_BRACKET) && self.ahead(1).text != sym::OPEN_BRACKET {
            let span = self.next().span;
            let parse = if self.hlsl() { Self::expression } else { Self::assignment };
            let size = if self.at(sym::CLOSE_BRACKET) { None } else { Some(parse(self)?) };
            self.expect(sym::CLOSE_BRACKET)?;
            sizes.push(ArraySize { size, span });
        }
        Ok(sizes)
    }

    /// `name` or `a::b::name`.
    #[inline]
    pub(super) fn path(&mut self, what: &str) -> Parsed<Path> {
        let start = self.arenas.scopes.len();
        let mut name = match self.peek() {
            root if root.text == sym::SCOPE => Name::implied(sym::EMPTY, root.span),
            _ => self.name(what)?,
        };
        while self.eat(sym::SCOPE) {
            self.arenas.scopes.push(name);
            name = self.name("a name")?;
        }
        Ok(Path { scopes: List::since(start, &self.arenas.scopes), name: name.symbol, at: name.at })
    }

    /// How far ahead the token after the path at `distance` is, if a path is there.
    pub(super) fn after_path(&self, mut distance: usize) -> Option<usize> {
        distance += usize::from(self.ahead(distance).text == sym::SCOPE);
        while self.words.is_name(self.ahead(distance)) {
            if self.ahead(distance + 1).text != sym::SCOPE {
                return Some(distance + 1);
            }
            distance += 2;
        }
        None
    }

    /// Any number of `[[a, b(1)]]`, and in HLSL of `[a]`.
    pub(super) fn attributes(&mut self) -> Parsed<Vec<Attribute>> {
        let mut attributes = Vec::new();
        while self.at(sym::OPEN_BRACKET) && (self.hlsl() || self.ahead(1).text == sym::OPEN_BRACKET)
        {
            self.next();
            let doubled = self.eat(sym::OPEN_BRACKET);
            attributes.extend(self.separated(Self::attribute)?);
            self.expect(sym::CLOSE_BRACKET)?;
            if doubled {
                self.expect(sym::CLOSE_BRACKET)?;
            }
        }
        Ok(attributes)
    }

    fn attribute(&mut self) -> Parsed<Attribute> {
        let span = self.peek().span;
        let path = self.path("an attribute")?;
        let arguments = if self.at(sym::OPEN_PAREN) { self.arguments()? } else { List::EMPTY };
        Ok(Attribute { path, span, arguments })
    }
}
