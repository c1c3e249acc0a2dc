//! What only HLSL has: casts, type arguments, bindings, buffers, typedefs and namespaces.

use nanoshade_diagnostics::Span;

use super::words::{Meaning, is_hlsl_number_type};
use super::{Parsed, Parser};
use crate::Symbol;
use crate::ast::{
    Attribute, Binding, Buffer, Declarator, Enum, ExprId, ExprKind, Item, List, Name, Path,
    QualifiedType, Qualifier, Register, TypeKind, Variables,
};
use crate::lex::{Kind, Token};
use crate::symbol::sym;

impl Parser<'_> {
    /// At a `(`: whether a type follows.
    pub(super) fn at_cast(&self) -> bool {
        let first = self.ahead(1);
        if first.text == sym::UNSIGNED {
            return self.ahead(3).text != sym::OPEN_PAREN || self.ahead(2).text == sym::CLOSE_PAREN;
        }
        if matches!(first.text, sym::STRUCT | sym::ENUM | sym::TYPENAME)
            || self.qualifier_word(1).is_some()
        {
            return true;
        }
        let Some(end) = self.after_path(1) else { return false };
        let meaning = self.words.get(self.ahead(end - 1)).meaning;
        match self.ahead(end).text {
            sym::OPEN_BRACKET => meaning == Meaning::Type,
            sym::LESS => {
                self.after_type_arguments(end).is_some_and(|end| {
                    matches!(self.ahead(end).text, sym::CLOSE_PAREN | sym::OPEN_BRACKET)
                }) && !matches!(meaning, Meaning::Value | Meaning::Template)
            }
            sym::CLOSE_PAREN if meaning == Meaning::Unknown => {
                let next = self.ahead(end + 1);
                matches!(next.kind, Kind::Word | Kind::Number) || next.text == sym::OPEN_PAREN
            }
            sym::CLOSE_PAREN => meaning == Meaning::Type,
            _ => false,
        }
    }

    pub(super) fn cast(&mut self) -> Parsed<ExprId> {
        let span = self.next().span;
        let ty = self.type_operand()?;
        self.expect(sym::CLOSE_PAREN)?;
        let operand = self.unary()?;
        self.add(ExprKind::Cast(ty, operand), span)
    }

    /// `sizeof(type)` or `sizeof(value)`, if that starts here.
    pub(super) fn size_of(&mut self) -> Option<Parsed<ExprKind>> {
        if self.text(self.peek()) != "sizeof" || self.ahead(1).text != sym::OPEN_PAREN {
            return None;
        }
        self.next();
        let is_type = self.at_cast();
        self.next();
        let operand = match is_type {
            true => self.type_operand().map(ExprKind::SizeOfType),
            false => self.deeper(Self::expression).map(ExprKind::SizeOfValue),
        };
        Some(operand.and_then(|operand| self.expect(sym::CLOSE_PAREN).map(|()| operand)))
    }

    /// Whether a constructor such as `vector<float, 2>(` or `unsigned int(` starts here.
    pub(super) fn at_spelled_out_type(&self) -> bool {
        self.at(sym::UNSIGNED)
            || (self.ahead(1).text == sym::LESS
                && self.words.get(self.peek()).meaning == Meaning::Type
                && self.scope_after_arguments(0).is_none())
            || self.at(sym::TYPENAME)
    }

    pub(super) fn at_class(&self) -> bool {
        self.at(sym::CLASS) || (self.at(sym::INTERFACE) && self.ahead(2).text == sym::OPEN_BRACE)
    }

    pub(super) fn hlsl_type(&mut self) -> Parsed<TypeKind> {
        if self.eat(sym::UNSIGNED) {
            let signed = self.signed_integer(self.peek().text);
            let name = format!("u{}", signed.map_or("int", |signed| &self.symbols[signed]));
            self.position += usize::from(signed.is_some());
            let path = Path {
                scopes: List::EMPTY,
                name: self.symbols.intern(&name),
                at: Default::default(),
            };
            return Ok(TypeKind::Named(path, Vec::new()));
        }
        if self.at(sym::TYPENAME) && self.after_path(1).is_some() {
            self.next();
        }
        let path = self.path("a type")?;
        let arguments = if self.at(sym::LESS) { self.type_arguments()? } else { Vec::new() };
        Ok(TypeKind::Named(path, arguments))
    }

    /// The built-in type, such as `int2`, that `name` is or stands for. `unsigned` takes either.
    fn signed_integer(&self, name: Symbol) -> Option<Symbol> {
        let text = &self.symbols[name];
        let built_in = (text.starts_with("int") && is_hlsl_number_type(text)).then_some(name);
        let found = self.integer_typedefs.get(&name).copied().unwrap_or(built_in);
        found.filter(|_| self.words.meaning(name) == Meaning::Type)
    }

    fn record_integer_typedefs(&mut self, ty: &QualifiedType, declarators: &[Declarator]) {
        let base = match ty.ty.kind {
            TypeKind::Named(path, _) if ty.qualifiers.is_empty() => self.signed_integer(path.name),
            _ => None,
        };
        for declarator in declarators {
            let integer = base.filter(|_| declarator.arrays.is_empty());
            let known = self.integer_typedefs.entry(declarator.name.symbol).or_insert(integer);
            // The table has no scopes, so a name with two meanings gets none.
            *known = integer.filter(|_| *known == integer);
        }
    }

    pub(super) fn bindings(&mut self) -> Parsed<Vec<Binding>> {
        let mut bindings = Vec::new();
        while self.hlsl() && self.eat(sym::COLON) {
            let span = self.peek().span;
            bindings.push(if self.eat(sym::REGISTER) {
                Binding::Register(self.register(span)?)
            } else if self.eat(sym::PACKOFFSET) {
                self.pack_offset(span)?
            } else if matches!(self.text(self.peek()), "read" | "write")
                && self.ahead(1).text == sym::OPEN_PAREN
            {
                // Which stages use a field of a ray's payload is a hint that Vulkan has no use for.
                self.next();
                self.arguments()?;
                continue;
            } else if self.at_bit_width() {
                Binding::Bits(self.binary(1)?)
            } else {
                Binding::Semantic(self.word("a semantic")?)
            });
        }
        Ok(bindings)
    }

    /// After a colon: whether a number follows, and no semantic.
    fn at_bit_width(&self) -> bool {
        let is_constant = self.value_parameters.contains(&self.peek().text);
        is_constant
            || self.peek().kind == Kind::Number
            || self.at(sym::OPEN_PAREN)
            || self.ahead(1).text == sym::SCOPE
    }

    fn register(&mut self, span: Span) -> Parsed<Register> {
        let mut register = Register { span, profile: None, slot: None, offset: None, space: None };
        self.expect(sym::OPEN_PAREN)?;
        loop {
            let token = self.peek();
            let (text, last) = (self.text(token), self.ahead(1).text != sym::COMMA);
            let open = register.slot.is_none() && register.space.is_none();
            let is_word = token.kind == Kind::Word;
            let is_profile = open
                && register.profile.is_none()
                && text.split('_').next().is_some_and(|stage| {
                    stage.len() == 2 && !stage.ends_with(|c: char| c.is_ascii_digit())
                });
            match letters_and_number(text).filter(|_| is_word) {
                Some(("space", Some(space))) if register.space.is_none() => {
                    register.space = Some(space)
                }
                _ if is_word
                    && is_profile
                    && (!last || self.ahead(1).text == sym::OPEN_BRACKET) =>
                {
                    register.profile = Some(token.name())
                }
                _ if is_word && open && !is_profile => register.slot = Some(slot(text)),
                _ if open => return self.expected("a register such as `t0`"),
                _ => return self.expected("a space such as `space1`"),
            }
            self.next();
            if register.space.is_none() && self.eat(sym::OPEN_BRACKET) {
                register.offset = Some(self.expression()?).filter(|_| register.slot.is_some());
                self.expect(sym::CLOSE_BRACKET)?;
            }
            if register.space.is_some() || !self.eat(sym::COMMA) {
                return self.expect(sym::CLOSE_PAREN).map(|()| register);
            }
        }
    }

    fn pack_offset(&mut self, span: Span) -> Parsed<Binding> {
        self.expect(sym::OPEN_PAREN)?;
        let Some(("c" | "C", register)) = letters_and_number(self.text(self.peek())) else {
            return self.expected("a register such as `c0`");
        };
        self.next();
        let mut component = 0;
        if self.eat(sym::DOT) {
            component = match self.text(self.peek()) {
                "x" | "r" => 0,
                "y" | "g" => 1,
                "z" | "b" => 2,
                "w" | "a" => 3,
                _ => return self.expected("`x`, `y`, `z` or `w`"),
            };
            self.next();
        }
        self.expect(sym::CLOSE_PAREN)?;
        Ok(Binding::PackOffset { span, register: register.unwrap_or(0), component })
    }

    /// `single` before a buffer is for the effect framework alone.
    pub(super) fn skip_single(&mut self) {
        let is_single = self.text(self.peek()) == "single"
            && self.words.get(self.peek()).meaning != Meaning::Type;
        if is_single && matches!(self.ahead(1).text, sym::CBUFFER | sym::TBUFFER) {
            self.next();
        }
    }

    pub(super) fn buffer(
        &mut self,
        attributes: Vec<Attribute>,
        qualifiers: Vec<Qualifier>,
    ) -> Parsed<Item> {
        let keyword = self.next();
        let name = if self.at(sym::OPEN_BRACE) || self.at(sym::COLON) {
            Token::end(keyword.span).name()
        } else {
            self.name("the name of the buffer")?
        };
        Ok(Item::Buffer(Box::new(Buffer {
            attributes,
            qualifiers,
            texture: keyword.text == sym::TBUFFER,
            name,
            bindings: self.bindings()?,
            annotations: self.annotations()?,
            members: self.braced_items()?,
        })))
    }

    pub(super) fn typedef(
        &mut self,
        attributes: Vec<Attribute>,
        mut qualifiers: Vec<Qualifier>,
    ) -> Parsed<Item> {
        self.next();
        qualifiers.extend(self.qualifiers()?);
        let ty = self.type_after(qualifiers)?;
        let declarators = self.declarators(Meaning::Type)?;
        self.record_integer_typedefs(&ty, &declarators);
        self.semicolon().map(|()| Item::Typedef(Variables { attributes, ty, declarators }))
    }

    pub(super) fn at_hlsl_item(&self) -> bool {
        matches!(self.peek().text, sym::NAMESPACE | sym::TEMPLATE | sym::USING | sym::FXGROUP)
            || self.technique_version().is_some()
            || self.at_assertion()
    }

    pub(super) fn at_assertion(&self) -> bool {
        self.ahead(1).text == sym::OPEN_PAREN
            && matches!(self.text(self.peek()), "static_assert" | "_Static_assert")
    }

    pub(super) fn hlsl_item(&mut self, attributes: Vec<Attribute>) -> Parsed<Item> {
        match self.peek().text {
            sym::TEMPLATE => return self.template(attributes),
            sym::USING => return self.using(attributes),
            _ => self.refuse_attributes(&attributes),
        }
        if let Some(version) = self.technique_version() {
            return self.technique(version);
        }
        let keyword = self.next();
        if !matches!(keyword.text, sym::NAMESPACE | sym::FXGROUP) {
            let arguments = self.arguments()?;
            return self.semicolon().map(|()| Item::Assertion(arguments, keyword.span));
        }
        let path = self.path("a name")?;
        let name = self.name_at(self.position - 1);
        if keyword.text == sym::FXGROUP {
            self.annotations()?;
        }
        let items = self.scoped_items()?;
        let is_old =
            |item: &&Item| matches!(item, Item::Technique(technique) if technique.version < 10);
        if let Some(old) = items.iter().find(is_old).filter(|_| keyword.text == sym::FXGROUP) {
            self.report(
                old.span(),
                "a technique in a group must be a `technique10` or a `technique11`",
            );
        }
        if !path.scopes.is_empty() {
            return self.fail(name.span, "the name of a namespace has no `::`");
        }
        Ok(Item::Namespace(name, items))
    }

    fn using(&mut self, mut attributes: Vec<Attribute>) -> Parsed<Item> {
        let span = self.next().span;
        if !matches!(self.ahead(1).text, sym::ASSIGN | sym::OPEN_BRACKET) {
            let is_namespace = self.eat(sym::NAMESPACE);
            let path = self.path("a name")?;
            return self.semicolon().map(|()| Item::Using(path, is_namespace, span));
        }
        let name = self.name("a name")?;
        self.declares_template = false;
        attributes.extend(self.attributes()?);
        self.expect(sym::ASSIGN)?;
        let ty = self.qualified_type()?;
        let declarators = vec![Declarator::plain(name, self.array_sizes()?)];
        self.words.declare(name.symbol, Meaning::Type);
        self.semicolon().map(|()| Item::Typedef(Variables { attributes, ty, declarators }))
    }

    /// `enum Name`, or the definition of an enum.
    pub(super) fn enumeration(&mut self) -> Parsed<TypeKind> {
        self.next();
        let is_scoped = self.eat(sym::CLASS) || self.eat(sym::STRUCT);
        if self.after_path(0).is_some_and(|end| {
            !matches!(self.ahead(end).text, sym::OPEN_BRACE | sym::COLON | sym::SEMICOLON)
        }) {
            return self.hlsl_type();
        }
        let name = self.words.is_name(self.peek()).then(|| self.next_name());
        name.iter().for_each(|name| self.words.declare(name.symbol, Meaning::Type));
        let base = self.eat(sym::COLON).then(|| self.deeper(Self::ty)).transpose()?;
        self.expect(sym::OPEN_BRACE)?;
        let mut enumerators = Vec::new();
        while !self.eat(sym::CLOSE_BRACE) {
            let name = self.name("an enumerator")?;
            enumerators.push((
                name,
                self.eat(sym::ASSIGN).then(|| self.deeper(Self::assignment)).transpose()?,
            ));
            if !is_scoped || self.words.meaning(name.symbol) == Meaning::Unknown {
                self.words.declare(name.symbol, Meaning::Value);
            }
            if !self.eat(sym::COMMA) && !self.at(sym::CLOSE_BRACE) {
                return self.expected("`,` or `}`");
            }
        }
        Ok(TypeKind::Enum(Box::new(Enum { is_scoped, name, base, enumerators })))
    }

    /// `operator+`, `operator[]` or `operator()`, as one name.
    pub(super) fn operator_name(&mut self) -> Parsed<Name> {
        let (keyword, first) = (self.next_name(), self.peek());
        if first.kind != Kind::Mark {
            return self.expected("an operator");
        }
        self.next();
        let closing = match first.text {
            sym::OPEN_PAREN => self.expect(sym::CLOSE_PAREN).map(|()| ")")?,
            sym::OPEN_BRACKET => self.expect(sym::CLOSE_BRACKET).map(|()| "]")?,
            _ => "",
        };
        let text = format!("operator{}{closing}", self.text(first));
        Ok(Name { symbol: self.symbols.intern(&text), ..keyword })
    }

    /// `operator type() { ... }`. Its name is `operator`, a space, and a number that no other has.
    pub(super) fn conversion(
        &mut self,
        attributes: Vec<Attribute>,
        qualifiers: Vec<Qualifier>,
    ) -> Parsed<Item> {
        let keyword = self.next_name();
        let name =
            Name { symbol: self.symbols.intern(&format!("operator {}", self.position)), ..keyword };
        let result = self.type_after(qualifiers)?;
        self.scoped(|this| this.rest_of_function(attributes, result, List::EMPTY, name))
    }
}

/// The class and number of a register. fxc ignores what follows the number, except for a `b`.
fn slot(text: &str) -> (char, u32) {
    let (class, rest) = text.split_at(1);
    let (digits, junk) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    let class = char::from(class.as_bytes()[0].to_ascii_lowercase());
    let number = if rest.is_empty() {
        Some(0)
    } else {
        digits.parse().ok().filter(|_| junk.is_empty() || class != 'b')
    };
    (class, number.unwrap_or(u32::MAX))
}

/// Splits `t12` into `t` and 12.
fn letters_and_number(text: &str) -> Option<(&str, Option<u32>)> {
    let (letters, digits) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    Some((letters, if digits.is_empty() { None } else { Some(digits.parse().ok()?) }))
}
