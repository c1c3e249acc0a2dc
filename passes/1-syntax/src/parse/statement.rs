//! Statements.

use super::words::Meaning;
use super::{Parsed, Parser};
use crate::ast::{Attribute, Condition, ExprId, Item, Name, Stmt, StmtKind, Variables};
use crate::lex::Kind;
use crate::symbol::sym;

impl Parser<'_> {
    pub(super) fn function_body(&mut self, name: Name) -> Parsed<Vec<Stmt>> {
        if self.in_function {
            if !std::mem::replace(&mut self.unbalanced, true) {
                self.report(
                    name.span,
                    "a function cannot be defined inside another; is a `}` missing?",
                );
            }
            return self.deeper_statement(Self::block);
        }
        self.in_function = true;
        let body = self.block();
        self.in_function = false;
        body
    }

    /// `{ statements }`
    pub(super) fn block(&mut self) -> Parsed<Vec<Stmt>> {
        let open = self.peek().span;
        self.expect(sym::OPEN_BRACE)?;
        let scope = self.words.open_scope();
        let mut statements = Vec::new();
        loop {
            statements.extend(std::iter::from_fn(|| self.directive().map(item_statement)));
            if self.at(sym::CLOSE_BRACE) || self.at_end() {
                break;
            }
            let statement = self.recovering(Self::statement);
            // Most bodies are short, and a vector would start with room for four.
            statements.reserve_exact(usize::from(statements.is_empty()));
            statements.push(statement);
        }
        self.words.close_scope(scope);
        self.close_brace(open);
        Ok(statements)
    }

    fn recovering(&mut self, parse: fn(&mut Self) -> Parsed<Stmt>) -> Stmt {
        let start = self.position;
        parse(self).unwrap_or_else(|_| item_statement(self.recover(start)))
    }

    fn statement(&mut self) -> Parsed<Stmt> {
        let mut attributes = self.attributes()?;
        let token = self.peek();
        let kind = match token.text {
            sym::OPEN_BRACE => StmtKind::Block(self.deeper_statement(Self::block)?),
            sym::IF => self.compound(Self::if_statement)?,
            sym::FOR => self.compound(Self::for_statement)?,
            sym::WHILE => self.compound(Self::while_statement)?,
            sym::DO => self.compound(Self::do_statement)?,
            sym::SWITCH => self.compound(Self::switch_statement)?,
            sym::CASE | sym::DEFAULT => {
                self.next();
                let value = if token.text == sym::CASE { Some(self.expression()?) } else { None };
                self.expect(sym::COLON)?;
                value.map_or(StmtKind::Default, StmtKind::Case)
            }
            sym::BREAK | sym::CONTINUE | sym::DISCARD | sym::RETURN => self.jump()?,
            _ => self.simple_statement(&mut attributes)?,
        };
        Ok(Stmt { kind, span: token.span, attributes: attributes.into() })
    }

    /// A statement that starts with a keyword and holds others.
    fn compound(&mut self, parse: fn(&mut Self) -> Parsed<StmtKind>) -> Parsed<StmtKind> {
        self.deeper_statement(|this| {
            this.next();
            this.scoped(parse)
        })
    }

    /// The body of an `if` or a loop.
    pub(super) fn body(&mut self) -> Box<Stmt> {
        Box::new(self.recovering(|this| {
            let span = this.peek().span;
            if !this.at(sym::OPEN_BRACE) {
                return this.scoped(Self::statement);
            }
            Ok(Stmt { kind: StmtKind::Block(this.block()?), span, attributes: Box::default() })
        }))
    }

    fn parenthesised(&mut self) -> Parsed<ExprId> {
        self.expect(sym::OPEN_PAREN)?;
        let value = self.expression()?;
        self.expect(sym::CLOSE_PAREN).map(|()| value)
    }

    fn if_statement(&mut self) -> Parsed<StmtKind> {
        let condition = self.parenthesised()?;
        let then = self.body();
        Ok(StmtKind::If { condition, then, otherwise: self.eat(sym::ELSE).then(|| self.body()) })
    }

    fn while_statement(&mut self) -> Parsed<StmtKind> {
        self.expect(sym::OPEN_PAREN)?;
        let condition = self.condition()?;
        self.expect(sym::CLOSE_PAREN)?;
        Ok(StmtKind::While { condition, body: self.body() })
    }

    fn do_statement(&mut self) -> Parsed<StmtKind> {
        let body = self.body();
        self.expect(sym::WHILE)?;
        let condition = self.parenthesised()?;
        self.semicolon()?;
        Ok(StmtKind::DoWhile { body, condition })
    }

    fn for_statement(&mut self) -> Parsed<StmtKind> {
        self.expect(sym::OPEN_PAREN)?;
        let span = self.peek().span;
        let kind = self.simple_statement(&mut Vec::new())?;
        let init = Box::new(Stmt { kind, span, attributes: Box::default() });
        let condition = if self.at(sym::SEMICOLON) { None } else { Some(self.condition()?) };
        self.expect(sym::SEMICOLON)?;
        let step = if self.at(sym::CLOSE_PAREN) { None } else { Some(self.expression()?) };
        self.expect(sym::CLOSE_PAREN)?;
        Ok(StmtKind::For { init, condition, step, body: self.body() })
    }

    fn switch_statement(&mut self) -> Parsed<StmtKind> {
        Ok(StmtKind::Switch { selector: self.parenthesised()?, body: self.block()? })
    }

    fn condition(&mut self) -> Parsed<Condition> {
        if !self.at_declaration() {
            return self.expression().map(Condition::Expr);
        }
        let ty = self.qualified_type()?;
        let declarator = self.declarator(Meaning::Value)?;
        if declarator.initializer.is_none() {
            return self.expected("`=`");
        }
        let variables = Variables { attributes: Vec::new(), ty, declarators: vec![declarator] };
        Ok(Condition::Variable(Box::new(variables)))
    }

    fn jump(&mut self) -> Parsed<StmtKind> {
        let kind = match self.next().text {
            sym::BREAK => StmtKind::Break,
            sym::CONTINUE => StmtKind::Continue,
            sym::DISCARD => StmtKind::Discard,
            _ if self.at(sym::SEMICOLON) || self.at(sym::CLOSE_BRACE) => StmtKind::Return(None),
            _ => StmtKind::Return(Some(self.expression()?)),
        };
        self.semicolon().map(|()| kind)
    }

    /// An empty statement, an expression, or a declaration, which takes the attributes.
    fn simple_statement(&mut self, attributes: &mut Vec<Attribute>) -> Parsed<StmtKind> {
        if self.eat(sym::SEMICOLON) {
            return Ok(StmtKind::Empty);
        }
        if self.at_declaration() {
            return Ok(StmtKind::Item(Box::new(self.item(std::mem::take(attributes))?)));
        }
        let value = self.expression()?;
        self.semicolon().map(|()| StmtKind::Expr(value))
    }

    /// No expression has two words in a row, so few declarations need a name to be known as a type.
    fn at_declaration(&self) -> bool {
        if self.at_glsl_type() || (self.hlsl() && (self.at(sym::TYPENAME) || self.at_assertion())) {
            return true;
        }
        let Some(mut distance) = self.after_path(0) else {
            return match self.peek().text {
                sym::STRUCT => true,
                sym::TYPEDEF | sym::ENUM | sym::CLASS | sym::CBUFFER | sym::TBUFFER => self.hlsl(),
                sym::UNSIGNED => self.hlsl() && self.ahead(2).text != sym::OPEN_PAREN,
                sym::PRECISION | sym::LAYOUT | sym::SUBROUTINE => true,
                _ => self.qualifier_word(0).is_some() || (self.hlsl() && self.at_hlsl_item()),
            };
        };
        let meaning = self.words.get(self.ahead(distance - 1)).meaning;
        match self.ahead(distance).text {
            sym::SEMICOLON => return meaning == Meaning::Type,
            sym::LESS if self.hlsl() => {
                let end = self.after_type_arguments(distance);
                return end.is_some_and(|end| {
                    !matches!(meaning, Meaning::Value | Meaning::Template)
                        && self.ahead(end).kind == Kind::Word
                });
            }
            sym::OPEN_BRACKET if meaning != Meaning::Value => {
                distance = self.after_brackets(distance)
            }
            sym::OPEN_PAREN => return self.at_glsl_keyword(sym::LAYOUT),
            _ => {}
        }
        let next = self.ahead(distance);
        // A variable at the end of one line and a word on the next is a missing `;`.
        next.kind == Kind::Word && !(next.starts_line && meaning == Meaning::Value)
    }

    /// How far ahead the token after the run of `[...]` at `distance` is.
    fn after_brackets(&self, mut distance: usize) -> usize {
        let mut open = 0_usize;
        loop {
            match self.ahead(distance).text {
                sym::OPEN_BRACKET => open += 1,
                sym::SEMICOLON | sym::EMPTY => return distance,
                _ if open == 0 => return distance,
                sym::CLOSE_BRACKET => open -= 1,
                _ => {}
            }
            distance += 1;
        }
    }
}

fn item_statement(item: Item) -> Stmt {
    Stmt { span: item.span(), kind: StmtKind::Item(Box::new(item)), attributes: Box::default() }
}
