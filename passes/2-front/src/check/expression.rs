//! Expressions: literals, names, chains of operators and `?:`.

use crate::internal::*;
use ast::BinaryOp;

impl Checker<'_> {
    /// Checks an expression and writes its code. What is in memory is not read yet.
    pub fn expression(&mut self, id: ExprId) -> Checked<Term> {
        let ast::Expr { kind, span } = self.unit[id];
        if self.must_stop() {
            return Err(Reported);
        }
        self.b.span = span;
        match kind {
            ExprKind::Error => Err(Reported),
            ExprKind::Name(path) => {
                let entity = self.look_up_path(path, span)?;
                let entity = self.instantiated(entity, self.unit.arguments_at(path.at), span)?;
                self.note_use(path.at);
                if entity.is_none() && self.is_of_vulkan(path) {
                    return self.vulkan_constant(self.text(path.name), span);
                }
                self.entity_term(entity, path.name, span)
            }
            ExprKind::Bool(value) => Ok(self.literal_term(value.into(), span)),
            ExprKind::Int(literal) => self.dialect.integer(self, literal, span),
            ExprKind::Float(literal) => self.dialect.float(self, literal, span),
            ExprKind::Unary(operator, operand) => {
                let operand = self.expression(operand)?;
                self.unary(operator, operand, span)
            }
            ExprKind::Binary(..) => self.chain(id),
            ExprKind::Assign(None, target, source)
                if matches!(self.unit[target].kind, ExprKind::Cast(..)) =>
            {
                self.assign_to_cast(target, source)
            }
            ExprKind::Assign(operator, target, source) => {
                let (target, source) = (self.expression(target), self.rvalue(source));
                self.b.span = span;
                match operator {
                    Some(operator) => self.update(operator, target?, source?, false, span),
                    None => self
                        .allow_array_value(target?.ty, span)
                        .and_then(|()| self.assign(target?, source?)),
                }
            }
            ExprKind::Ternary(condition, then, otherwise) => {
                self.ternary(condition, then, otherwise, span)
            }
            ExprKind::Sequence(list) => {
                self.constants.spoilers += u32::from(!self.dialect.has_constant_sequences(self));
                let last = self
                    .all(&self.unit[list], |this, &one| this.expression(one))?
                    .pop()
                    .ok_or(Reported)?;
                if last.ty == Type::Void { Ok(last) } else { self.settled(last) }
            }
            ExprKind::Member(base, name) => {
                let base = self.expression(base)?;
                self.member(base, name, span)
            }
            ExprKind::Index(base, index) => self.index(base, index, span),
            ExprKind::Call(path, arguments) => self.call(path, &self.unit[arguments], span),
            ExprKind::Method { object, name, at, arguments } => self.dialect.method(
                self,
                object,
                name,
                self.unit.arguments_at(at),
                &self.unit[arguments],
                span,
            ),
            ExprKind::SizeOfType(ty) => self.type_operand(ty).and_then(|ty| self.size_of(ty, span)),
            ExprKind::SizeOfValue(value) => self
                .block(|this| this.expression(value))
                .1
                .and_then(|term| self.size_of(term.ty, span)),
            ExprKind::Construct(ty, arguments) => {
                let ty = self.type_operand(ty)?;
                self.allow_array_value(ty, span)?;
                self.construct(ty, &self.unit[arguments], span)
            }
            ExprKind::Cast(ty, operand) => {
                let (ty, operand) = (self.type_operand(ty), self.expression(operand));
                self.cast(operand?, ty?, span)
            }

            ExprKind::String(_) => fail!(self, span, "a string is not a value"),
            ExprKind::List(_) => fail!(self, span, "a list in braces can only be an initialiser"),
            ExprKind::States(_) | ExprKind::Compile(..) => {
                fail!(self, span, "effect states are not supported as values")
            }
        }
    }

    /// An expression, read at once.
    pub fn rvalue(&mut self, id: ExprId) -> Checked<Term> {
        self.expression(id).and_then(|term| self.settled(term))
    }

    pub fn literal_term(&mut self, literal: Literal, span: Span) -> Term {
        Term::value(literal.scalar(), self.b.constant(literal), span)
    }

    pub fn entity_term(
        &mut self,
        entity: Option<Entity>,
        symbol: Symbol,
        span: Span,
    ) -> Checked<Term> {
        let name = self.text(symbol);
        match entity.as_ref() {
            Some(&Entity::Term(term)) => Ok(Term { span, ..term }),
            Some(Entity::Specialized(ty, specs)) => {
                Ok(Term::value(*ty, self.write_specialized(*ty, &mut specs.iter()), span))
            }
            Some(part @ (Entity::This | Entity::Field)) => match self.body.object {
                Some(object) if matches!(part, Entity::This) => Ok(Term { span, ..object }),
                Some(object) => self.member(object, symbol, span),
                None => fail!(self, span, "`{name}` needs an object"),
            },
            Some(&Entity::Member { buffer, member, ty, rights }) => {
                Ok(Term::place(ty, self.part_of(buffer.into(), member), rights, span))
            }
            Some(Entity::Template(_)) => {
                fail!(self, span, "`{name}` is a template, and needs arguments")
            }
            Some(Entity::Type(..) | Entity::Incomplete(_)) => {
                fail!(self, span, "`{name}` is a type, not a value")
            }
            Some(Entity::Functions(_)) => fail!(self, span, "`{name}` is a function, not a value"),
            Some(Entity::Namespace) => fail!(self, span, "`{name}` is a namespace, not a value"),
            Some(&Entity::Effect(ty)) => self.effect_variable(ty, name, span),
            Some(Entity::Broken) => Err(Reported),
            None => self
                .dialect
                .implied_name(self, symbol, span)
                .unwrap_or_else(|| self.undeclared(symbol, span)),
        }
    }

    /// Reports a name that means nothing, once in a scope.
    pub fn undeclared<T>(&mut self, symbol: Symbol, span: Span) -> Checked<T> {
        self.silence(symbol);
        fail!(self, span, "`{}` is not declared", self.text(symbol))
    }

    /// The bits of an integer literal, whose suffix must be for a word.
    pub fn word_of(&mut self, literal: ast::IntLiteral, is_word: bool, span: Span) -> Checked<u32> {
        require!(self, is_word, span, "an integer of this size needs shader model 6.0");
        if literal.unsigned {
            self.need(Feature::Unsigned, span)?;
        }
        literal
            .value
            .try_into()
            .or_else(|_| fail!(self, span, "this integer does not fit in 32 bits"))
    }

    /// An operand is read at once, unless an overloaded operator may want its place.
    fn operator_argument(&mut self, id: ExprId) -> Checked<Term> {
        self.expression(id).and_then(|term| {
            if self.has_operators(term.ty) { Ok(term) } else { self.settled(term) }
        })
    }

    /// `a + b + ...`, with a loop in place of recursion on the left.
    fn chain(&mut self, mut first: ExprId) -> Checked<Term> {
        let mut links = List::new();
        while let ast::Expr { kind: ExprKind::Binary(operator, left, right), span } =
            self.unit[first]
        {
            links.push((operator, right, span));
            first = left;
        }
        let mut left = self.operator_argument(first);
        for (operator, right, span) in links.into_iter().rev() {
            left = match operator {
                BinaryOp::LogicalAnd if self.policy.short_circuits => {
                    self.short_circuit(Logic::AndThen, left, right, span)
                }
                BinaryOp::LogicalOr if self.policy.short_circuits => {
                    self.short_circuit(Logic::OrElse, left, right, span)
                }
                _ => self
                    .operator_argument(right)
                    .and_then(|right| self.binary(operator, left?, right, span)),
            };
        }
        left
    }

    fn short_circuit(
        &mut self,
        logic: Logic,
        left: Checked<Term>,
        right: ExprId,
        span: Span,
    ) -> Checked<Term> {
        let left = left.and_then(|left| self.condition(left));
        let right = self.test(right);
        self.b.span = span;
        Ok(Term::value(Bool, self.b.emit(ShortCircuit { logic, left: left?, right: right? }), span))
    }

    /// A block that yields a condition.
    pub fn test(&mut self, condition: ExprId) -> Checked<Block> {
        let (block, term) = self.block(|this| this.expression(condition));
        self.yielding(block, |this| this.condition(term?))
    }

    fn ternary(
        &mut self,
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
        span: Span,
    ) -> Checked<Term> {
        if !self.policy.short_circuits {
            let [condition, then, otherwise] =
                [condition, then, otherwise].map(|one| self.rvalue(one));
            return self.select(condition?, then?, otherwise?, span);
        }
        let condition = self.expression(condition).and_then(|condition| self.condition(condition));
        let [(then, first), (otherwise, second)] =
            [then, otherwise].map(|side| self.block(|this| this.expression(side)));
        let (condition, first, second) = (condition?, first?, second?);
        self.b.span = span;
        if matches!((first.held, second.held), (Held::Nowhere, Held::Nowhere)) {
            self.b.emit(If { condition, hint: None, then, otherwise });
            return Ok(Term::void(span));
        }
        if let Some(chosen) =
            self.choose_untyped_sides(condition, [(then, first), (otherwise, second)], span)
        {
            return Ok(chosen);
        }
        let mut sides = [first, second];
        self.adapt_literals(&mut sides);
        let [first, second] = sides;
        let ty = self.chosen_type(first, second, span)?;
        self.allow_array_value(ty, span)?;
        self.yielding(then, |this| this.convert(first, ty))?;
        self.yielding(otherwise, |this| this.convert(second, ty))?;
        Ok(Term::value(ty, self.b.emit(Conditional { condition, then, otherwise }), span))
    }

    fn chosen_type(&mut self, then: Term, otherwise: Term, span: Span) -> Checked<Type> {
        let Some(ty) = self.common_type(then.ty, otherwise.ty) else {
            return fail!(
                self,
                span,
                "cannot choose between `{}` and `{}`",
                self.show(then.ty),
                self.show(otherwise.ty)
            );
        };
        require!(
            self,
            self.policy.has_resource_variables || !self.types.facts(ty).has_objects,
            span,
            "`?:` cannot choose between samplers, images or counters"
        );
        Ok(ty)
    }

    /// HLSL's choice by component, between two sides that are both evaluated.
    pub fn select(
        &mut self,
        condition: Term,
        then: Term,
        otherwise: Term,
        span: Span,
    ) -> Checked<Term> {
        self.b.span = span;
        let mut sides = [then, otherwise];
        self.adapt_literals(&mut sides);
        let [then, otherwise] = sides;
        let mut ty = self.chosen_type(then, otherwise, span)?;
        let tests = condition.ty.number().filter(|tests| tests.shape.count() > 1);
        if let (Some(tests), Type::Number(sides)) = (tests, ty) {
            let Some(number) = self.dialect.common_number(sides, tests.of(Bool)) else {
                return fail!(
                    self,
                    span,
                    "a `{}` cannot choose between two `{}`",
                    self.show(tests),
                    self.show(sides)
                );
            };
            let condition = self.convert(condition, number.of(Bool).into())?;
            ty = number.into();
            let operands = [condition, self.convert(then, ty)?, self.convert(otherwise, ty)?];
            return Ok(self.by_column(number.shape, &operands, span, |this, x| {
                this.b.select(x[0], x[1], x[2])
            }));
        }
        let condition = self.condition(condition)?;
        if let Some(chosen) = self.choose_untyped(condition, [then, otherwise], span) {
            return Ok(chosen);
        }
        let (then, otherwise) = (self.convert(then, ty)?, self.convert(otherwise, ty)?);
        if let Some(Literal::Bool(holds)) = self.known_scalar(condition) {
            return Ok(Term::value(ty, if holds { then } else { otherwise }, span));
        }
        if self.b.lanes(then) > 0 {
            return Ok(Term::value(ty, self.b.select(condition, then, otherwise), span));
        }
        let [then, otherwise] = [then, otherwise].map(|side| {
            self.b.open(&[]);
            self.b.close(&[side])
        });
        Ok(Term::value(ty, self.b.emit(Conditional { condition, then, otherwise }), span))
    }
}
