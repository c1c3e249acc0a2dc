//! What only GLSL has: layouts, subroutines, precision statements, interface blocks, cooperative matrices
//! and SPIR-V by number.

use super::words::Meaning;
use super::{Parsed, Parser};
use crate::Symbol;
use crate::ast::{
    Block, Item, LayoutId, QualifiedType, Qualifier, QualifierKind, Spirv, TypeArgument, TypeKind,
    Word,
};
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

    /// Whether `coopmat<` or `spirv_type(` is next: a type that is more than a name.
    pub(super) fn at_glsl_type(&self) -> bool {
        let word = match self.ahead(1).text {
            sym::LESS => "coopmat",
            sym::OPEN_PAREN => "spirv_type",
            _ => return false,
        };
        !self.hlsl()
            && self.text(self.peek()) == word
            && self.words.get(self.peek()).meaning == Meaning::Unknown
    }

    pub(super) fn glsl_type(&mut self) -> Parsed<TypeKind> {
        if !self.at_glsl_type() {
            return Ok(TypeKind::Named(self.path("a type")?, Vec::new()));
        } else if self.ahead(1).text == sym::OPEN_PAREN {
            return self.spirv().map(TypeKind::Spirv);
        }
        let path = self.path("a type")?;
        self.next();
        let mut arguments = vec![TypeArgument::Type(self.deeper(Self::qualified_type)?)];
        while self.eat(sym::COMMA) {
            arguments.push(TypeArgument::Value(self.deeper(Self::inside_angles)?));
        }
        self.close_angle().map(|()| TypeKind::Named(path, arguments))
    }

    /// Whether a qualifier such as `spirv_decorate(` is next.
    pub(super) fn at_spirv_qualifier(&self) -> bool {
        let is_known = |rest| {
            matches!(
                rest,
                "instruction"
                    | "storage_class"
                    | "decorate"
                    | "decorate_id"
                    | "decorate_string"
                    | "execution_mode"
                    | "execution_mode_id"
            )
        };
        !self.hlsl()
            && self.ahead(1).text == sym::OPEN_PAREN
            && self.text(self.peek()).strip_prefix("spirv_").is_some_and(is_known)
    }

    pub(super) fn spirv(&mut self) -> Parsed<Box<Spirv>> {
        let mut spirv =
            Spirv { keyword: self.next_name(), named: Vec::new(), operands: Vec::new() };
        self.expect(sym::OPEN_PAREN)?;
        self.separated(|this| this.deeper(|this| this.spirv_argument(&mut spirv)))?;
        self.expect(sym::CLOSE_PAREN).map(|()| Box::new(spirv))
    }

    fn spirv_argument(&mut self, spirv: &mut Spirv) -> Parsed<()> {
        if self.ahead(1).text == sym::ASSIGN {
            let name = self.name("a name")?;
            self.next();
            let is_list = self.eat(sym::OPEN_BRACKET);
            spirv.named.push((
                name,
                if is_list { self.separated(Self::assignment)? } else { vec![self.assignment()?] },
            ));
            return if is_list { self.expect(sym::CLOSE_BRACKET) } else { Ok(()) };
        }
        let is_id = self.text(self.peek()) == "spirv_id";
        if is_id {
            self.next();
        }
        let (first, is_alone) =
            (self.peek(), matches!(self.ahead(1).text, sym::COMMA | sym::CLOSE_PAREN));
        let is_type = self.words.is_name(first)
            && is_alone
            && self.words.get(first).meaning != Meaning::Value
            && !self.text(first).starts_with("gl_");
        let operand = match is_type || self.at_glsl_type() {
            true => TypeArgument::Type(self.qualified_type()?),
            false => TypeArgument::Value(self.assignment()?),
        };
        spirv.operands.push((is_id, operand));
        Ok(())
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
