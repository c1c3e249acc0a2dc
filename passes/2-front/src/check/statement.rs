//! Statements.

use super::hints::Hints;
use crate::internal::*;
use ast::{Stmt, StmtKind};

impl<'u> Checker<'u> {
    pub(super) fn statements(&mut self, statements: &'u [Stmt]) {
        for statement in statements {
            if self.must_stop() {
                return;
            }
            // An error is reported by now, and the next statement does not depend on it.
            let _ = self.statement(statement);
        }
    }

    /// A statement, with no scope of its own even if it is in braces.
    fn unscoped(&mut self, statement: &'u Stmt) {
        match &statement.kind {
            StmtKind::Block(statements) => self.statements(statements),
            _ => self.statements(std::slice::from_ref(statement)),
        }
    }

    fn branch(&mut self, statement: Option<&'u Stmt>) -> Block {
        self.block(|this| statement.map(|statement| this.scoped(|this| this.unscoped(statement)))).0
    }

    fn loop_body(&mut self, body: &'u Stmt, has_scope: bool) -> Block {
        self.body.loops += 1;
        let was_in_switch = std::mem::take(&mut self.body.is_in_switch);
        let block = if has_scope {
            self.branch(Some(body))
        } else {
            self.block(|this| this.unscoped(body)).0
        };
        self.body.loops -= 1;
        self.body.is_in_switch = was_in_switch;
        block
    }

    fn statement(&mut self, statement: &'u Stmt) -> Checked {
        self.allow_attributes(&statement.attributes)?;
        let (span, hints) = (statement.span, self.hints(&statement.attributes)?);
        let hint = hints.hint;
        self.b.span = span;

        match &statement.kind {
            StmtKind::Empty => {}
            StmtKind::Expr(expr)
                if let ExprKind::Name(path) = self.unit[*expr].kind
                    && self.names.meaning(path.at).is_none()
                    && let Some(outcome) =
                        self.dialect.word_statement(self, self.text(path.name), span) =>
            {
                outcome?
            }
            StmtKind::Expr(expr) => drop(self.expression(*expr)?),
            StmtKind::Item(item) => self.local_item(item)?,
            StmtKind::Block(statements) => self.scoped(|this| this.statements(statements)),
            StmtKind::If { condition, then, otherwise } => {
                let condition = self.decision(*condition);
                let known = condition.ok().and_then(|condition| {
                    if self.policy.propagates_constants {
                        self.known_scalar(condition)
                    } else {
                        self.b.literal(condition)
                    }
                });
                self.body.branches += 1;
                let [then, otherwise] = [(Some(&**then), false), (otherwise.as_deref(), true)].map(
                    |(side, dead_if)| {
                        let (calls, runs) = (
                            self.needs().calls.len(),
                            !self.policy.propagates_constants || known != Some(dead_if.into()),
                        );
                        let block = self.side_of_branch(runs, |this| this.branch(side));
                        if known == Some(dead_if.into()) {
                            self.excuse_undefined(calls);
                        }
                        block
                    },
                );
                self.body.branches -= 1;
                self.b.span = span;
                self.b.emit(If { condition: condition?, hint, then, otherwise });
            }
            StmtKind::While { condition, body } => {
                self.scoped(|this| this.for_loop(Some(condition), None, body, hints, span))?
            }
            StmtKind::For { init, condition, step, body } => self.scoped(|this| {
                this.unscoped(init);
                this.for_loop(condition.as_ref(), *step, body, hints, span)
            })?,
            StmtKind::DoWhile { body, condition } => {
                self.enter_loop();
                let (body, condition) = (self.loop_body(body, true), self.test(*condition)?);
                self.b.span = span;
                let condition = self.bounded(condition, 1, hints.most_rounds);
                self.b.emit(DoWhile { hint, body, condition });
            }
            StmtKind::Switch { selector, body } => {
                self.scoped(|this| this.switch(*selector, body, span))?
            }
            StmtKind::Case(_) | StmtKind::Default => {
                return fail!(self, span, "a label must stand directly in a `switch`");
            }
            StmtKind::Break => {
                require!(
                    self,
                    self.body.loops + self.body.switches > 0,
                    span,
                    "`break` must be in a loop or a `switch`"
                );
                self.b.emit(Break);
            }
            StmtKind::Continue => {
                require!(self, self.body.loops > 0, span, "`continue` must be in a loop");
                self.for_fxc(
                    !self.body.is_in_switch,
                    span,
                    "`continue` cannot stand in a `switch`",
                )?;
                self.b.emit(Continue);
            }
            StmtKind::Discard => {
                if self.is_in_stage(&[Stage::Fragment], "discard", span)? {
                    self.b.emit(Discard);
                }
            }
            StmtKind::Return(value) => self.return_statement(*value, span)?,
        }
        Ok(())
    }

    /// The condition of an `if`. It is worth folding while some function is only declared.
    fn decision(&mut self, condition: ExprId) -> Checked<Value> {
        let check = |this: &mut Self| this.expression(condition);
        let term = if self.prototypes > 0 { self.folded(check) } else { check(self) };
        self.condition(term?)
    }

    fn local_item(&mut self, item: &'u ast::Item) -> Checked {
        match item {
            ast::Item::Variables(variables) => self.locals(variables),
            ast::Item::Typedef(names) => self.typedef(names),
            ast::Item::Directive(directive) => self.directive(directive),
            // It may have been a `return`.
            ast::Item::Broken(..) => self.body.returns = true,
            _ => self.dialect.other_local(self, item)?,
        }
        Ok(())
    }

    fn for_loop(
        &mut self,
        condition: Option<&ast::Condition>,
        step: Option<ExprId>,
        body: &'u Stmt,
        Hints { hint, most_rounds }: Hints,
        span: Span,
    ) -> Checked {
        self.enter_loop();
        let condition = match condition {
            None => Ok(self.b.nested(|_| {})),
            Some(ast::Condition::Expr(expr)) => self.test(*expr),
            Some(ast::Condition::Variable(variables)) => {
                let (block, ()) = self.block(|this| this.locals(variables));
                let name = variables.declarators[0].name;
                self.yielding(block, |this| {
                    this.entity_term(this.look_up(name.at).cloned(), name.symbol, name.span)
                        .and_then(|term| this.condition(term))
                })
            }
        };
        let (step, stepped) = self.block(|this| step.map(|step| this.expression(step)).transpose());
        if let (Ok(test), None) = (condition, most_rounds) {
            self.allow_loop(test, body, span);
        }
        let body = self.loop_body(body, self.policy.scopes.loop_bodies_are_scopes);
        self.b.span = span;
        let condition = self.bounded(condition?, 0, most_rounds);
        self.b.emit(For { hint, condition, body, step });
        stepped.map(drop)
    }

    fn switch(&mut self, selector: ExprId, body: &'u [Stmt], span: Span) -> Checked {
        self.need(Feature::Switch, span)?;
        let selector = self.expression(selector).and_then(|term| {
            let scalar = self.integer_scalar(term, "the value of a `switch`")?;
            Ok((scalar, self.convert(term, scalar.into())?))
        });
        let is_label =
            |statement: &Stmt| matches!(statement.kind, StmtKind::Case(_) | StmtKind::Default);
        let mut seen = FxHashMap::default();
        self.body.switches += 1;
        let was_in_switch = std::mem::replace(&mut self.body.is_in_switch, true);
        let cases =
            self.all(body.chunk_by(|one, next| is_label(one) || !is_label(next)), |this, arm| {
                let (labels, statements) =
                    arm.split_at(arm.iter().take_while(|&statement| is_label(statement)).count());
                require!(
                    this,
                    !labels.is_empty(),
                    arm[0].span,
                    "a `switch` must start with a label"
                );
                require!(
                    this,
                    this.policy.has_empty_cases || !statements.is_empty(),
                    arm[0].span,
                    "the last label of a `switch` needs a statement after it"
                );
                let labels =
                    this.all(labels, |this, label| this.label(label, selector?.0, &mut seen));
                let (body, ()) = this.block(|this| this.statements(statements));
                let labels = labels?;
                this.allow_case(statements, arm[0].span)?;
                Ok(Case {
                    default: labels.contains(&None),
                    labels: labels.into_iter().flatten().collect(),
                    body,
                })
            });
        self.body.switches -= 1;
        self.body.is_in_switch = was_in_switch;
        self.b.span = span;
        self.b.emit(Switch { selector: selector?.1, cases: cases? });
        Ok(())
    }

    /// The value of a `case`, or nothing for `default`.
    fn label(
        &mut self,
        label: &Stmt,
        scalar: Scalar,
        seen: &mut FxHashMap<Option<Literal>, Span>,
    ) -> Checked<Option<Literal>> {
        let mut value = None;
        if let StmtKind::Case(expr) = label.kind {
            let literal = self.constant_integer(expr, "a label")?;
            let fits = self.common_type(literal.scalar().into(), scalar.into()).is_some();
            require!(self, fits, label.span, "the label must be of type `{}`", self.show(scalar));
            value = Some(Literal::new(scalar, literal.bits()));
        }
        match seen.insert(value, label.span) {
            Some(first) => Err(self.report(
                Diagnostic::error(label.span, "this label is repeated")
                    .note(first, "it is first here"),
            )),
            None => Ok(value),
        }
    }

    fn return_statement(&mut self, value: Option<ExprId>, span: Span) -> Checked {
        self.body.returns = true;
        let (result, term) =
            (self.body.result, value.map(|value| self.expression(value)).transpose()?);
        let values = match term {
            None if result == Type::Void => Values::new(),
            Some(Term { held: Held::Nowhere, .. })
                if result == Type::Void && self.policy.returns_void =>
            {
                Values::new()
            }
            None => {
                return fail!(self, span, "this function must return a `{}`", self.show(result));
            }
            Some(_) if result == Type::Void => {
                return fail!(self, span, "a `void` function cannot return a value");
            }
            Some(term) => {
                let value = self.convert(term, result)?;
                if term.ty != result {
                    self.need(Feature::ConvertedResults, term.span)?;
                }
                Values::from_slice(&[value])
            }
        };
        self.b.span = span;
        self.b.emit(Return { values });
        Ok(())
    }
}
