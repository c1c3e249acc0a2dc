//! HLSL's templates: their declarations, and arguments in angle brackets.

use super::words::Meaning;
use super::{Parsed, Parser};
use crate::ast::{
    Attribute, ExprId, ExprKind, Item, Name, Template, TemplateParameter, TypeArgument, TypeKind,
};
use crate::lex::{Kind, Token};
use crate::symbol::sym;

/// How many tokens a look ahead for the end of type arguments reads.
const TYPE_ARGUMENTS_REACH: usize = 256;

impl Parser<'_> {
    /// `template<parameters> item`. The item has `attributes` besides its own.
    pub(super) fn template(&mut self, mut attributes: Vec<Attribute>) -> Parsed<Item> {
        let keyword = self.next();
        if !self.at(sym::LESS) {
            return self.fail(
                keyword.span,
                "explicit instantiations are not supported; a use instantiates a template",
            );
        }
        let outer = self.value_parameters.len();
        let parsed = self.scoped(|this| {
            let parameters = this.in_angles(Self::template_parameter)?;
            if this.at(sym::TEMPLATE) {
                return this.fail(
                    this.peek().span,
                    "a member template of a template must be defined inside its struct",
                );
            }
            attributes.extend(this.attributes()?);
            this.declares_template = true;
            Ok((parameters, this.item(attributes)?))
        });
        self.declares_template = false;
        self.value_parameters.truncate(outer);
        let (parameters, item) = parsed?;
        let declared = match &item {
            Item::Function(function) => Some((function.name, Meaning::Template)),
            Item::Typedef(alias) => {
                alias.declarators.first().map(|only| (only.name, Meaning::Type))
            }
            Item::Variables(variables) => match (&variables.ty.ty.kind, &variables.declarators[..])
            {
                (TypeKind::Struct(definition), []) => {
                    definition.name.map(|name| (name, Meaning::Type))
                }
                (&TypeKind::StructName(name), []) => Some((name, Meaning::Type)),
                (TypeKind::Named(..), [only]) => Some((only.name, Meaning::Template)),
                _ => None,
            },
            _ => None,
        };
        let Some((name, meaning)) = declared else {
            return self
                .fail(keyword.span, "a template declares one function, struct, alias or constant");
        };
        self.words.declare(name.symbol, meaning);
        Ok(Item::Template(Box::new(Template { name, parameters, item })))
    }

    /// Lets the rest of a template use its own name, and takes the arguments of a specialisation.
    pub(super) fn template_name(&mut self, name: Name, meaning: Meaning) -> Parsed<()> {
        if !std::mem::take(&mut self.declares_template) {
            return Ok(());
        }
        self.words.declare(name.symbol, meaning);
        if self.at(sym::LESS) { self.arguments_of(name) } else { Ok(()) }
    }

    fn template_parameter(&mut self) -> Parsed<TemplateParameter> {
        let is_type = self.at(sym::CLASS)
            || (self.at(sym::TYPENAME) && self.after_path(1).is_none_or(|end| end == 2));
        let ty = if is_type {
            self.next();
            None
        } else {
            Some(self.qualified_type()?)
        };
        if self.at(sym::ELLIPSIS) {
            return self.fail(self.peek().span, "variadic templates are not supported");
        }
        let name = self.words.is_name(self.peek()).then(|| self.next_name());
        let default = self.eat(sym::ASSIGN).then(|| self.type_argument()).transpose()?;
        if let Some(name) = name {
            self.words.declare(name.symbol, if is_type { Meaning::Type } else { Meaning::Value });
            self.value_parameters.extend((!is_type).then_some(name.symbol));
        }
        Ok(TemplateParameter { name, ty, default })
    }

    /// `<a, b>`
    fn in_angles<T>(&mut self, element: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect(sym::LESS)?;
        let is_empty = matches!(self.peek().text, sym::GREATER | sym::SHIFT_RIGHT);
        let elements =
            if is_empty { Vec::new() } else { self.separated(|this| this.deeper(element))? };
        self.close_angle().map(|()| elements)
    }

    pub(super) fn type_arguments(&mut self) -> Parsed<Vec<TypeArgument>> {
        self.in_angles(Self::type_argument)
    }

    /// Takes the arguments that follow a name, and keeps them beside the tree.
    pub(super) fn arguments_of(&mut self, name: Name) -> Parsed<()> {
        let (arguments, height) = self.measured(Self::type_arguments)?;
        let tallest = self.argument_heights.entry(name.at).or_default();
        *tallest = height.max(*tallest);
        self.arenas.arguments.insert(name.at, arguments);
        Ok(())
    }

    /// Whether the `<` here starts the arguments of the function or the value whose name is just before it.
    pub(super) fn at_template_arguments(&self, is_member: bool) -> bool {
        if !self.hlsl() || !self.at(sym::LESS) {
            return false;
        }
        let (meaning, end) =
            (self.words.get(self.tokens[self.position - 1]).meaning, self.after_type_arguments(0));
        let is_called = end.is_some_and(|end| self.ahead(end).text == sym::OPEN_PAREN);
        let starts_with_type = self.after_path(1).is_some_and(|end| {
            self.words.get(self.ahead(end - 1)).meaning == Meaning::Type
                && self.ahead(end).text != sym::OPEN_PAREN
        });
        let follows_keyword =
            self.position > 1 && self.tokens[self.position - 2].text == sym::TEMPLATE;
        match meaning {
            _ if follows_keyword => true,
            Meaning::Template if !is_member => end.is_some(),
            Meaning::Template | Meaning::Type => is_called,
            Meaning::Unknown | Meaning::Value => {
                is_called && (starts_with_type || self.ahead(1).text == sym::TYPENAME)
            }
        }
    }

    /// How far ahead the `::` is, if the name at `distance` has arguments and then that.
    pub(super) fn scope_after_arguments(&self, distance: usize) -> Option<usize> {
        if !self.hlsl()
            || self.ahead(distance + 1).text != sym::LESS
            || self.words.get(self.ahead(distance)).meaning == Meaning::Value
        {
            return None;
        }
        self.after_type_arguments(distance + 1).filter(|&end| self.ahead(end).text == sym::SCOPE)
    }

    fn type_argument(&mut self) -> Parsed<TypeArgument> {
        let is_type = match self.after_path(0) {
            Some(end) => {
                let ends = matches!(
                    self.ahead(end).text,
                    sym::COMMA
                        | sym::LESS
                        | sym::OPEN_BRACKET
                        | sym::GREATER
                        | sym::SHIFT_RIGHT
                        | sym::GREATER_EQUAL
                );
                self.at(sym::TYPENAME)
                    || self.qualifier_word(0).is_some()
                    || (ends
                        && matches!(
                            self.words.get(self.ahead(end - 1)).meaning,
                            Meaning::Type | Meaning::Unknown
                        ))
            }
            None => self.peek().kind == Kind::Word && !self.at(sym::TRUE) && !self.at(sym::FALSE),
        };
        if !is_type {
            return self.inside_angles().map(TypeArgument::Value);
        }
        let mut ty = self.qualified_type()?;
        ty.ty.arrays = self.array_sizes()?;
        Ok(TypeArgument::Type(ty))
    }

    /// An expression that a `>` or `>>` ends.
    pub(super) fn inside_angles(&mut self) -> Parsed<ExprId> {
        let outer = self.angle_depth.replace(self.expression_depth);
        let condition = self.binary(1);
        self.angle_depth = outer;
        let (condition, span) = (condition?, self.peek().span);
        if !self.eat(sym::QUESTION) {
            return Ok(condition);
        }
        let then = self.deeper(Self::expression)?;
        self.expect(sym::COLON)?;
        let otherwise = self.deeper(Self::inside_angles)?;
        self.add(ExprKind::Ternary(condition, then, otherwise), span)
    }

    pub(super) fn at_closing_angle(&self) -> bool {
        self.angle_depth == Some(self.expression_depth)
            && matches!(self.peek().text, sym::GREATER | sym::SHIFT_RIGHT | sym::GREATER_EQUAL)
    }

    /// Takes a `>`, even from the front of a longer token.
    pub(super) fn close_angle(&mut self) -> Parsed<()> {
        let token = self.peek();
        let text = match token.text {
            sym::SHIFT_RIGHT => sym::GREATER,
            sym::GREATER_EQUAL => sym::ASSIGN,
            _ => return self.expect(sym::GREATER),
        };
        self.tokens[self.position] = Token { text, ..token };
        Ok(())
    }

    /// How far ahead the token after the `<...>` at `distance` is, if that could be type arguments.
    /// Inside others they may end in the middle of a `>>`, and then it is that token.
    pub(super) fn after_type_arguments(&self, distance: usize) -> Option<usize> {
        let before =
            self.tokens[(self.position + distance).saturating_sub(1).min(self.tokens.len() - 1)];
        let is_template =
            matches!(self.words.get(before).meaning, Meaning::Type | Meaning::Template);
        let (mut angles, mut parentheses) = (0_usize, 0_usize);
        for distance in distance..distance + TYPE_ARGUMENTS_REACH {
            match self.ahead(distance).text {
                sym::OPEN_PAREN => parentheses += 1,
                sym::CLOSE_PAREN => parentheses = parentheses.checked_sub(1)?,
                sym::SEMICOLON => return None,
                _ if parentheses > 0 => {}
                sym::AND | sym::OR | sym::QUESTION if !is_template => return None,
                // After a number or a value it compares.
                sym::LESS if angles > 0 && self.is_value(self.ahead(distance - 1)) => {}
                sym::LESS => angles += 1,
                sym::GREATER => angles -= 1,
                sym::SHIFT_RIGHT if angles == 1 => return is_template.then_some(distance),
                sym::SHIFT_RIGHT => angles -= 2,
                _ => {}
            }
            if angles == 0 {
                return Some(distance + 1);
            }
        }
        None
    }

    fn is_value(&self, token: Token) -> bool {
        token.kind != Kind::Word || self.words.get(token).meaning == Meaning::Value
    }
}
