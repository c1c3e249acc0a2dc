//! Structured SSA. A phi is a result of an `if`, a parameter of a loop or a result of a loop.

use super::control::{after_body, after_case, check_cases, choose_case, jump, through};
use super::expect;
use crate::internal::*;

/// An `if` whose results are what the block that ran yields.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Values)]
pub struct IfPhi {
    /// A `bool`.
    pub condition: Value,
    /// The types that both blocks yield.
    #[form(named)]
    pub results: List<TypeId>,
    /// What the source asks of the driver.
    pub hint: Option<Hint>,
    /// Runs if the condition holds.
    pub then: Block,
    /// Runs if it does not.
    pub otherwise: Block,
}

impl Operation for IfPhi {
    fn flow(&self) -> Flow {
        Flow::OneOf
    }
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::condition(p, self.condition)?;
        expect::block(p, self.then, &[], &self.results)?;
        expect::block(p, self.otherwise, &[], &self.results).map(|()| self.results.clone().into())
    }
    fn diverges(&self, p: &dyn Program) -> bool {
        p.block(self.then).diverges && p.block(self.otherwise).diverges
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(Next::Enter(
            if m.decider(self.condition)? != 0 { self.then } else { self.otherwise },
            Vec::new(),
        ))
    }
}

/// A loop whose body takes `initial`, and then what `continuing` yields. `continuing` takes what
/// the body yields, or a `continue_with` carries. The results are what a `break_with` carries.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Values)]
pub struct LoopPhi {
    /// The body's first arguments.
    #[form(named)]
    pub initial: Values,
    /// The types that a `break_with` carries.
    #[form(named)]
    pub results: List<TypeId>,
    /// What the source asks of the driver.
    pub hint: Option<Hint>,
    /// One iteration.
    pub body: Block,
    /// Runs between iterations.
    pub continuing: Block,
}

impl Operation for LoopPhi {
    fn flow(&self) -> Flow {
        Flow::Cycle { exit_after: None }
    }
    fn typing(&self, p: &dyn Program) -> Typing {
        let (carried, continued) =
            (p.types_of(&self.initial), p.types_of(&p.block(self.continuing).params));
        expect::block(p, self.body, &carried, &continued)?;
        expect::block(p, self.continuing, &continued, &carried)
            .map(|()| self.results.clone().into())
    }
    fn effects(&self) -> Effects {
        Effects::STEERS
    }
    fn catches(&self, jump: Jump, from: Block, p: &dyn Program) -> Catch {
        match jump {
            Jump::Break if from == self.body => Catch::Takes(self.results.clone()),
            Jump::Continue if from == self.body => {
                Catch::Takes(p.types_of(&p.block(self.continuing).params))
            }
            Jump::Return if from == self.body => Catch::Passes,
            _ => Catch::Forbids,
        }
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(Next::Enter(self.body, m.all(&self.initial)))
    }
    fn resume(&self, _: &mut Machine, left: Left) -> Eval {
        if left.block == self.body {
            after_body(left, self.continuing)
        } else {
            Ok(Next::Enter(self.body, left.values))
        }
    }
}

/// A loop with one exit. Its body takes `initial`, and then what `continuing` yields. The body
/// yields whether to exit, and values that become the results or go to `continuing`.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Values)]
pub struct UntilPhi {
    /// The body's first arguments.
    #[form(named)]
    pub initial: Values,
    /// What the source asks of the driver.
    pub hint: Option<Hint>,
    /// One iteration, which first yields whether it is the last.
    pub body: Block,
    /// Runs between iterations.
    pub continuing: Block,
}

impl Operation for UntilPhi {
    fn flow(&self) -> Flow {
        Flow::Cycle { exit_after: Some(self.body) }
    }
    fn typing(&self, p: &dyn Program) -> Typing {
        let (carried, body) = (p.types_of(&self.initial), p.block(self.body));
        let (&exit, values) =
            body.results.split_first().ok_or("the body must yield a condition")?;
        expect::condition(p, exit)?;
        ensure(p.types_of(&body.params) == carried, "the body has the wrong parameters")?;
        expect::block(p, self.continuing, &p.types_of(values), &carried)
            .map(|()| p.types_of(values).into())
    }
    fn effects(&self) -> Effects {
        Effects::STEERS
    }
    fn catches(&self, _: Jump, _: Block, _: &dyn Program) -> Catch {
        Catch::Forbids
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(Next::Enter(self.body, m.all(&self.initial)))
    }
    fn resume(&self, _: &mut Machine, mut left: Left) -> Eval {
        if left.block == self.continuing {
            return Ok(Next::Enter(self.body, left.values));
        }
        let (exit, values) = (expect::decision(&left)?, left.values.split_off(1));
        Ok(if exit { values.into() } else { Next::Enter(self.continuing, values) })
    }
}

/// A switch whose arms take `initial`, or what the arm before them yields. The results are what a
/// `break_with` carries or the last arm yields, or `initial` if no arm is chosen.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Values)]
pub struct SwitchPhi {
    /// The integer that chooses an arm.
    pub selector: Value,
    /// The arguments of that arm.
    #[form(named)]
    pub initial: Values,
    /// The arms, in the order that they fall through.
    pub cases: Box<[Case]>,
}

impl Operation for SwitchPhi {
    fn flow(&self) -> Flow {
        through(&self.cases)
    }
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let types = p.types_of(&self.initial);
        check_cases(p, self.selector, &self.cases, &types).map(|()| types.into())
    }
    fn catches(&self, jump: Jump, _: Block, p: &dyn Program) -> Catch {
        if jump == Jump::Break { Catch::Takes(p.types_of(&self.initial)) } else { Catch::Passes }
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        choose_case(m.get(self.selector)[0], &self.cases, m.all(&self.initial))
    }
    fn resume(&self, _: &mut Machine, left: Left) -> Eval {
        after_case(&self.cases, left)
    }
}

/// Leaves the innermost loop or switch, with its results.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct BreakWith {
    /// One for each result.
    pub values: Values,
}
jump!(BreakWith, Jump::Break, |this| &this.values);

/// Goes to the innermost loop's continuing block, with its arguments.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct ContinueWith {
    /// One for each argument.
    pub values: Values,
}
jump!(ContinueWith, Jump::Continue, |this| &this.values);
