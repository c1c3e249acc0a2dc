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
        let qualifiers = self.qualifiers()?;
        self.type_after(qualifiers)
    }

    pub(super) fn type_after(&mut self, mut qualifiers: Vec<Qualifier>) -> Parsed<QualifiedType> {
        let ty = self.ty()?;
        // As in C++, `const` may follow the type.
        if self.hlsl() && self.qualifier_word(0) == Some(Word::Const) {
            qualifiers.extend(self.qualifiers()?);
        }
        Ok(QualifiedType { qualifiers, ty })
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
            sym::ENUM => self.enumeration()?,
            _ => self.hlsl_type()?,
        };
        let arrays = if self.hlsl() { Vec::new() } else { self.array_sizes()? };
        Ok(Type { kind, span, arrays })
    }

    fn structure(&mut self) -> Parsed<TypeKind> {
        let interface = self.next().text == sym::INTERFACE;
        // `[raypayload]` and its kin say nothing that Vulkan needs.
        if self.hlsl() {
            self.attributes()?;
        }
        let name = if self.at(sym::OPEN_BRACE) { None } else { Some(self.name("a name or `{`")?) };
        let mut bases = Vec::new();
        if let Some(name) = name {
            self.words.declare(name.symbol, Meaning::Type);
            self.template_name(name, Meaning::Type)?;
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
        let mut name = match self.peek() {
            root if root.text == sym::SCOPE => Name::implied(sym::EMPTY, root.span),
            _ => self.step_of_path(what)?,
        };
        let (mut scopes, mut height) = (Vec::new(), None);
        while self.eat(sym::SCOPE) {
            height = height.max(self.argument_heights.get(&name.at).copied());
            scopes.push(name);
            self.eat(sym::TEMPLATE);
            name = self.step_of_path("a name")?;
        }
        self.argument_heights.extend(height.map(|height| (name.at, height)));
        Ok(Path {
            scopes: List::append(&mut self.arenas.scopes, scopes),
            name: name.symbol,
            at: name.at,
        })
    }

    /// A name, with its arguments if it is a scope.
    #[inline]
    fn step_of_path(&mut self, what: &str) -> Parsed<Name> {
        if self.hlsl() && self.at(sym::OPERATOR) {
            return self.operator_name();
        }
        let (has_arguments, name) = (self.scope_after_arguments(0).is_some(), self.name(what)?);
        if has_arguments {
            self.arguments_of(name)?;
        }
        Ok(name)
    }

    /// How far ahead the token after the path at `distance` is, if a path is there.
    pub(super) fn after_path(&self, mut distance: usize) -> Option<usize> {
        let first = distance;
        distance += usize::from(self.ahead(distance).text == sym::SCOPE);
        while self.words.is_name(self.ahead(distance)) {
            let end = self.scope_after_arguments(distance).unwrap_or(distance + 1);
            if self.ahead(end).text != sym::SCOPE {
                return Some(end);
            }
            distance = end + 1 + usize::from(self.ahead(end + 1).text == sym::TEMPLATE);
        }
        (distance > first && self.ahead(distance).text == sym::OPERATOR).then_some(distance + 1)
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
