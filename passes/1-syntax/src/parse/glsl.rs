//! What only GLSL has: layouts, subroutines, precision statements and interface blocks.

use super::words::Meaning;
use super::{Parsed, Parser};
use crate::Symbol;
use crate::ast::{Block, Item, LayoutId, QualifiedType, Qualifier, QualifierKind, Word};
use crate::lex::Kind;
use crate::symbol::sym;

impl Parser<'_> {
    /// Whether `keyword` is next. Before the version that reserves it, an extension may bring it
    /// in, so it counts unless the shader uses it as a name.
    pub(super) fn at_glsl_keyword(&self, keyword: Symbol) -> bool {
        if self.hlsl() || !self.at(keyword) {
            return false;
        }
        let (entry, next) = (self.words.get(self.peek()), self.ahead(1));
        let fits = next.kind == Kind::Word || next.text == sym::OPEN_PAREN;
        entry.reserved || (entry.meaning == Meaning::Unknown && fits)
    }

    /// The end of `layout(std430) buffer;`, in a version that has `buffer` by extension.
    pub(super) fn at_buffer_default(&self) -> bool {
        let entry = self.words.get(self.peek());
        entry.qualifier == Some(Word::Buffer)
            && entry.meaning == Meaning::Unknown
            && self.ahead(1).text == sym::SEMICOLON
    }

    pub(super) fn layout(&mut self) -> Parsed<QualifierKind> {
        self.next();
        self.expect(sym::OPEN_PAREN)?;
        let ids = self.separated(|this| {
            let name = this.word("a layout qualifier")?;
            let value = if this.eat(sym::ASSIGN) { Some(this.assignment()?) } else { None };
            Ok(LayoutId { name, value })
        })?;
        self.expect(sym::CLOSE_PAREN).map(|()| QualifierKind::Layout(ids))
    }

    pub(super) fn subroutine(&mut self) -> Parsed<QualifierKind> {
        self.next();
        let mut types = Vec::new();
        if self.eat(sym::OPEN_PAREN) {
            types = self.separated(|this| this.name("a subroutine type"))?;
            self.expect(sym::CLOSE_PAREN)?;
        }
        Ok(QualifierKind::Subroutine(types))
    }

    /// After `qualifiers`: whether what follows is not a type and its declarators.
    pub(super) fn at_glsl_item(&self, qualifiers: &[Qualifier]) -> bool {
        if qualifiers.is_empty() {
            return self.at_glsl_keyword(sym::PRECISION);
        }
        let first = self.peek();
        match self.ahead(1).text {
            _ if first.text == sym::SEMICOLON => true,
            sym::OPEN_BRACE => first.text != sym::STRUCT,
            sym::COMMA | sym::SEMICOLON => self.words.get(first).meaning != Meaning::Type,
            _ => false,
        }
    }

    pub(super) fn glsl_item(&mut self, qualifiers: Vec<Qualifier>) -> Parsed<Item> {
        let item = if qualifiers.is_empty() {
            self.precision()?
        } else if self.at(sym::SEMICOLON) {
            Item::Qualify(qualifiers, Vec::new())
        } else if self.ahead(1).text == sym::OPEN_BRACE {
            self.interface_block(qualifiers)?
        } else {
            Item::Qualify(qualifiers, self.separated(|this| this.name("a name"))?)
        };
        self.semicolon().map(|()| item)
    }

    fn precision(&mut self) -> Parsed<Item> {
        self.next();
        let Some(word @ (Word::HighP | Word::MediumP | Word::LowP)) = self.qualifier_word(0) else {
            return self.expected("`highp`, `mediump` or `lowp`");
        };
        let qualifiers =
            vec![Qualifier { kind: QualifierKind::Word(word), span: self.next().span }];
        Ok(Item::Precision(QualifiedType { qualifiers, ty: self.ty()? }))
    }

    fn interface_block(&mut self, qualifiers: Vec<Qualifier>) -> Parsed<Item> {
        let name = self.name("the name of the block")?;
        let members = self.scoped_items()?;
        let (mut instance, mut arrays) = (None, Vec::new());
        if !self.at_next_declaration() {
            let name = self.next_name();
            self.words.declare(name.symbol, Meaning::Value);
            (instance, arrays) = (Some(name), self.array_sizes()?);
        }
        Ok(Item::Block(Box::new(Block { qualifiers, name, members, instance, arrays })))
    }
}
