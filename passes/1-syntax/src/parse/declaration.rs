//! Variables, functions, and the bodies that hold declarations.

use super::words::Meaning;
use super::{Parsed, Parser};
use crate::ast::{
    Attribute, Declarator, Function, Item, List, Name, Parameter, Path, QualifiedType, Qualifier,
    QualifierKind, TypeKind, Variables,
};
use crate::lex::Kind;
use crate::symbol::sym;

impl Parser<'_> {
    pub(super) fn top_level(&mut self) -> Vec<Item> {
        let mut items = self.items();
        while !self.at_end() {
            self.report(self.peek().span, "this `}` has no `{`");
            self.next();
            items.extend(self.items());
        }
        items
    }

    /// Items, up to a `}` or the end.
    fn items(&mut self) -> Vec<Item> {
        let mut items = Vec::new();
        loop {
            items.extend(std::iter::from_fn(|| self.directive()));
            if self.at(sym::CLOSE_BRACE) || self.at_end() {
                return items;
            }
            if self.eat(sym::SEMICOLON) {
                continue;
            }
            let start = self.position;
            match self.attributes().and_then(|attributes| self.item(attributes)) {
                Ok(item) => items.push(item),
                Err(_) => items.push(self.recover_item(start)),
            }
        }
    }

    /// `{ items }` whose names belong to the scope around it.
    pub(super) fn braced_items(&mut self) -> Parsed<Vec<Item>> {
        let open = self.peek().span;
        self.expect(sym::OPEN_BRACE)?;
        let items = self.deeper_statement(|this| Ok(this.items()))?;
        self.close_brace(open);
        Ok(items)
    }

    /// The body of a struct, a block or a namespace.
    pub(super) fn scoped_items(&mut self) -> Parsed<Vec<Item>> {
        self.scoped(|this| {
            let scope = this.words.open_scope();
            let items = this.braced_items();
            if this.hlsl() {
                this.words.keep_new_names(scope);
            }
            items
        })
    }

    pub(super) fn item(&mut self, attributes: Vec<Attribute>) -> Parsed<Item> {
        if self.hlsl() && self.at_hlsl_item() {
            return self.hlsl_item(attributes);
        }
        let qualifiers = self.qualifiers()?;
        if self.hlsl() {
            self.skip_single();
            match self.peek().text {
                sym::CBUFFER | sym::TBUFFER => return self.buffer(attributes, qualifiers),
                sym::TYPEDEF => return self.typedef(attributes, qualifiers),
                sym::OPERATOR => return self.conversion(attributes, qualifiers),
                _ => {}
            }
        } else if self.at_glsl_item(&qualifiers) {
            self.refuse_attributes(&attributes);
            return self.glsl_item(qualifiers);
        }
        self.declaration(attributes, qualifiers)
    }

    pub(super) fn refuse_attributes(&mut self, attributes: &[Attribute]) {
        if let Some(first) = attributes.first() {
            self.report(first.span, "this declaration takes no attributes");
        }
    }

    fn declaration(
        &mut self,
        attributes: Vec<Attribute>,
        qualifiers: Vec<Qualifier>,
    ) -> Parsed<Item> {
        let ty = self.type_after(qualifiers)?;
        let defines_type = matches!(ty.ty.kind, TypeKind::Struct(_) | TypeKind::Enum(_));
        let bare = self.at(sym::SEMICOLON) || (defines_type && self.at_next_declaration());
        if !bare && self.at_function_name() {
            return self.scoped(|this| this.function(attributes, ty));
        }
        // `subroutines[i](x)` is parsed as a constructor is, which a value's name never starts.
        let callable = ty.qualifiers.iter().any(|x| matches!(x.kind, QualifierKind::Subroutine(_)));
        let meaning = if callable { Meaning::Unknown } else { Meaning::Value };
        let declarators = if bare { Vec::new() } else { self.declarators(meaning)? };
        self.semicolon()?;
        Ok(Item::Variables(Variables { attributes, ty, declarators }))
    }

    fn at_function_name(&self) -> bool {
        let Some(mut end) = self.after_path(0) else {
            return self.hlsl() && self.at(sym::OPERATOR);
        };
        if self.declares_template && self.ahead(end).text == sym::LESS {
            end = self.after_type_arguments(end).unwrap_or(end);
        }
        self.ahead(end).text == sym::OPEN_PAREN || self.ahead(end - 1).text == sym::OPERATOR
    }

    /// After a `}`: whether a new declaration starts, so that a `;` is missing.
    pub(super) fn at_next_declaration(&self) -> bool {
        let second = self.ahead(1);
        !self.words.is_name(self.peek()) || (self.peek().starts_line && second.kind == Kind::Word)
    }

    pub(super) fn declarators(&mut self, meaning: Meaning) -> Parsed<Vec<Declarator>> {
        self.separated(|this| this.declarator(meaning))
    }

    pub(super) fn declarator(&mut self, meaning: Meaning) -> Parsed<Declarator> {
        let (scopes, name) = match self.hlsl() && self.at(sym::COLON) {
            // A bit-field that only takes room.
            true => (List::EMPTY, Name::implied(sym::EMPTY, self.peek().span)),
            false => self.declared_path()?,
        };
        let arrays = self.array_sizes()?;
        let mut bindings = self.bindings()?;
        let annotations = self.annotations()?;
        bindings.extend(self.bindings()?);
        let states =
            (self.hlsl() && self.at(sym::OPEN_BRACE)).then(|| self.state_blocks()).transpose()?;
        let initializer =
            (states.is_none() && self.eat(sym::ASSIGN)).then(|| self.initializer()).transpose()?;
        if name.symbol != sym::EMPTY {
            self.words.declare(name.symbol, meaning);
        }
        Ok(Declarator { scopes, name, arrays, bindings, annotations, states, initializer })
    }

    fn declared_path(&mut self) -> Parsed<(List<Name>, Name)> {
        let Path { scopes, name, at } = self.path("a name")?;
        let name = Name { symbol: name, at, span: self.tokens[at.index() - 1].span };
        self.template_name(name, Meaning::Template).map(|()| (scopes, name))
    }

    fn function(&mut self, attributes: Vec<Attribute>, result: QualifiedType) -> Parsed<Item> {
        let (scopes, name) = self.declared_path()?;
        self.rest_of_function(attributes, result, scopes, name)
    }

    pub(super) fn rest_of_function(
        &mut self,
        mut attributes: Vec<Attribute>,
        result: QualifiedType,
        scopes: List<Name>,
        name: Name,
    ) -> Parsed<Item> {
        self.expect(sym::OPEN_PAREN)?;
        if self.at(sym::VOID) && self.ahead(1).text == sym::CLOSE_PAREN {
            self.next();
        }
        let parameters =
            if self.at(sym::CLOSE_PAREN) { Vec::new() } else { self.separated(Self::parameter)? };
        if !self.eat(sym::CLOSE_PAREN) {
            return self.expected("`,` or `)`");
        }
        if self.hlsl() {
            // A method that promises to leave its object alone is called like any other.
            self.eat(sym::CONST);
        } else {
            attributes.extend(self.attributes()?);
        }
        let bindings = self.bindings()?;
        let body = if self.at(sym::OPEN_BRACE) {
            Some(self.function_body(name)?)
        } else if self.eat(sym::SEMICOLON) {
            None
        } else {
            return self.expected("`{` or `;`");
        };
        let function = Function { attributes, result, scopes, name, parameters, bindings, body };
        Ok(Item::Function(Box::new(function)))
    }

    fn parameter(&mut self) -> Parsed<Parameter> {
        let attributes = self.attributes()?;
        let ty = self.qualified_type()?;
        let name = if self.peek().kind == Kind::Word { Some(self.name("a name")?) } else { None };
        let arrays = self.array_sizes()?;
        let bindings = self.bindings()?;
        let default =
            if self.hlsl() && self.eat(sym::ASSIGN) { Some(self.initializer()?) } else { None };
        if let Some(name) = name {
            self.words.declare(name.symbol, Meaning::Value);
        }
        Ok(Parameter { attributes, ty, name, arrays, bindings, default })
    }
}
