//! The syntax of HLSL's effect files: annotations, state blocks and techniques.

use nanoshade_diagnostics::Span;

use super::words::Meaning;
use super::{Parsed, Parser};
use crate::ast::{ExprId, ExprKind, Item, List, Name, Pass, State, Technique, Variables};
use crate::lex::Kind;
use crate::symbol::sym;

impl Parser<'_> {
    /// `< string name = "value"; >`, if it is there.
    pub(super) fn annotations(&mut self) -> Parsed<Vec<Item>> {
        if !self.hlsl() || !self.eat(sym::LESS) {
            return Ok(Vec::new());
        }
        self.deeper_statement(|this| {
            this.scoped(|this| {
                let mut items = Vec::new();
                while this.peek().kind == Kind::Word {
                    let ty = this.qualified_type()?;
                    let declarators = this.declarators(Meaning::Value)?;
                    this.expect(sym::SEMICOLON)?;
                    items.push(Item::Variables(Variables {
                        attributes: Vec::new(),
                        ty,
                        declarators,
                    }));
                }
                this.close_angle().map(|()| items)
            })
        })
    }

    pub(super) fn at_effect_expression(&self) -> bool {
        match self.peek().text {
            sym::SAMPLER_STATE | sym::STATEBLOCK_STATE => self.ahead(1).text == sym::OPEN_BRACE,
            sym::COMPILE => self.ahead(1).kind == Kind::Word,
            sym::ASM => true,
            _ => false,
        }
    }

    pub(super) fn effect_expression(&mut self) -> Parsed<ExprId> {
        let keyword = self.next();
        let kind = match keyword.text {
            sym::ASM => return self.fail(keyword.span, "`asm` blocks are not supported"),
            sym::COMPILE => ExprKind::Compile(self.next().text, self.deeper(Self::unary)?),
            _ => ExprKind::States(self.states()?),
        };
        self.add(kind, keyword.span)
    }

    /// The state block after a declarator, or the list of them after an array's.
    pub(super) fn state_blocks(&mut self) -> Parsed<ExprId> {
        if self.at(sym::OPEN_BRACE) && self.ahead(1).text == sym::OPEN_BRACE {
            let blocks = self.braced_list(Self::state_block)?;
            let comma = self.tokens[self.position - 2];
            return if comma.text == sym::COMMA {
                self.fail(comma.span, "expected a state block after this")
            } else {
                Ok(blocks)
            };
        }
        self.state_block()
    }

    fn state_block(&mut self) -> Parsed<ExprId> {
        let span = self.peek().span;
        let states = self.states()?;
        self.add(ExprKind::States(states), span)
    }

    fn states(&mut self) -> Parsed<List<State>> {
        self.expect(sym::OPEN_BRACE)?;
        let mut states = Vec::new();
        while !self.eat(sym::CLOSE_BRACE) {
            if !self.eat(sym::SEMICOLON) {
                states.push(self.deeper(Self::state)?);
                self.semicolon()?;
            }
        }
        Ok(List::append(&mut self.arenas.states, states))
    }

    fn state(&mut self) -> Parsed<State> {
        if self.peek().kind == Kind::Word && self.ahead(1).text == sym::OPEN_PAREN {
            return Ok(State { name: self.peek().name(), index: None, value: self.assignment()? });
        }
        let name = self.word("the name of a state")?;
        let mut index = None;
        if self.eat(sym::OPEN_BRACKET) {
            index = Some(self.expression()?);
            self.expect(sym::CLOSE_BRACKET)?;
        }
        self.expect(sym::ASSIGN)?;
        if !self.eat(sym::LESS) {
            return Ok(State { name, index, value: self.initializer()? });
        }
        let value = self.inside_angles()?;
        self.close_angle().map(|()| State { name, index, value })
    }

    /// The version of the technique that starts here. fxc takes the keyword in any case.
    pub(super) fn technique_version(&self) -> Option<u32> {
        let token = self.peek();
        let (word, number) = self.text(token).split_at_checked("technique".len())?;
        if !word.eq_ignore_ascii_case("technique")
            || self.words.get(token).meaning != Meaning::Unknown
        {
            return None;
        }
        match number {
            "" => Some(9),
            "10" => Some(10),
            "11" => Some(11),
            _ => None,
        }
    }

    pub(super) fn technique(&mut self, version: u32) -> Parsed<Item> {
        let (span, name, annotations) = self.heading()?;
        self.expect(sym::OPEN_BRACE)?;
        let mut passes = Vec::new();
        while !self.eat(sym::CLOSE_BRACE) {
            if self.eat(sym::SEMICOLON) {
                continue;
            }
            if !self.text(self.peek()).eq_ignore_ascii_case("pass") {
                return self.expected("`pass` or `}`");
            }
            let (span, name, annotations) = self.heading()?;
            passes.push(Pass { span, name, annotations, states: self.states()? });
        }
        Ok(Item::Technique(Box::new(Technique { span, version, name, annotations, passes })))
    }

    /// The keyword, name and annotations of a technique or a pass.
    fn heading(&mut self) -> Parsed<(Span, Option<Name>, Vec<Item>)> {
        let span = self.next().span;
        let name = (self.peek().kind == Kind::Word).then(|| self.next().name());
        Ok((span, name, self.annotations()?))
    }
}
