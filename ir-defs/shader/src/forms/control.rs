//! Structured control flow before SSA: blocks take and yield no variables' values.

use super::expect;
use crate::internal::*;

/// What the source asks of a loop or a branch.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hint {
    /// Unroll the loop, or run both sides of the branch.
    Flatten,
    /// Keep it as real control flow.
    Keep,
}

fn enter(block: Block) -> Eval {
    Ok(Next::Enter(block, Vec::new()))
}

/// A loop takes `break` and `continue` from its body. Nothing may jump out of its other blocks.
macro_rules! loops {
    () => {
        fn effects(&self) -> Effects {
            Effects::STEERS
        }
        fn catches(&self, jump: Jump, from: Block, _: &dyn Program) -> Catch {
            match jump {
                _ if from != self.body => Catch::Forbids,
                Jump::Return => Catch::Passes,
                Jump::Break | Jump::Continue => Catch::Takes(List::new()),
            }
        }
    };
}

/// What a loop does once its body has ended: go on to `next`, unless the body left the loop.
pub(super) fn after_body(left: Left, next: Block) -> Eval {
    Ok(match left.jump {
        None | Some(Jump::Continue) => Next::Enter(next, left.values),
        Some(Jump::Break) => left.values.into(),
        Some(Jump::Return) => left.into(),
    })
}

/// Runs one of two blocks.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct If {
    /// A `bool`.
    pub condition: Value,
    /// What the source asks of the driver.
    pub hint: Option<Hint>,
    /// Runs if the condition holds.
    pub then: Block,
    /// Runs if it does not.
    pub otherwise: Block,
}

impl Operation for If {
    fn flow(&self) -> Flow {
        Flow::OneOf
    }
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::condition(p, self.condition)?;
        expect::statements(p, &[self.then, self.otherwise]).map(|()| Typed::Nothing)
    }
    fn diverges(&self, p: &dyn Program) -> bool {
        p.block(self.then).diverges && p.block(self.otherwise).diverges
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        enter(if m.decider(self.condition)? != 0 { self.then } else { self.otherwise })
    }
}

/// A `for` or `while` loop. An empty condition is true.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct For {
    /// What the source asks of the driver.
    pub hint: Option<Hint>,
    /// Yields whether to run the body.
    pub condition: Block,
    /// One iteration.
    pub body: Block,
    /// Runs after the body, or after a `continue`.
    pub step: Block,
}

impl Operation for For {
    fn flow(&self) -> Flow {
        Flow::Cycle { exit_after: Some(self.condition) }
    }
    fn typing(&self, p: &dyn Program) -> Typing {
        if expect::statements(p, &[self.condition]).is_err() {
            expect::condition(p, expect::expression(p, self.condition)?)?;
        }
        expect::statements(p, &[self.body, self.step]).map(|()| Typed::Nothing)
    }
    loops!();
    fn eval(&self, _: &mut Machine) -> Eval {
        enter(self.condition)
    }
    fn resume(&self, _: &mut Machine, left: Left) -> Eval {
        match left.block {
            block if block == self.body => after_body(left, self.step),
            block if block == self.step => enter(self.condition),
            _ if left.values.is_empty() || expect::decision(&left)? => enter(self.body),
            _ => Ok(Next::Done),
        }
    }
}

/// A `do` loop.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct DoWhile {
    /// What the source asks of the driver.
    pub hint: Option<Hint>,
    /// One iteration.
    pub body: Block,
    /// Yields whether to run the body again.
    pub condition: Block,
}

impl Operation for DoWhile {
    fn flow(&self) -> Flow {
        Flow::Cycle { exit_after: Some(self.condition) }
    }
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::condition(p, expect::expression(p, self.condition)?)?;
        expect::statements(p, &[self.body]).map(|()| Typed::Nothing)
    }
    loops!();
    fn eval(&self, _: &mut Machine) -> Eval {
        enter(self.body)
    }
    fn resume(&self, _: &mut Machine, left: Left) -> Eval {
        match left.block {
            block if block == self.body => after_body(left, self.condition),
            _ if expect::decision(&left)? => enter(self.body),
            _ => Ok(Next::Done),
        }
    }
}

/// Runs `body` and `continuing` in turn until a `break`. A `continue` goes to `continuing`.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct Loop {
    /// What the source asks of the driver.
    pub hint: Option<Hint>,
    /// One iteration.
    pub body: Block,
    /// Runs between iterations.
    pub continuing: Block,
}

impl Operation for Loop {
    fn flow(&self) -> Flow {
        Flow::Cycle { exit_after: None }
    }
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::statements(p, &[self.body, self.continuing]).map(|()| Typed::Nothing)
    }
    loops!();
    fn eval(&self, _: &mut Machine) -> Eval {
        enter(self.body)
    }
    fn resume(&self, _: &mut Machine, left: Left) -> Eval {
        if left.block == self.body { after_body(left, self.continuing) } else { enter(self.body) }
    }
}

/// A loop whose only exit is at the end of its body, which yields whether to take it. If not,
/// `continuing` runs, and then the body again.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct Until {
    /// What the source asks of the driver.
    pub hint: Option<Hint>,
    /// One iteration, which yields whether it is the last.
    pub body: Block,
    /// Runs between iterations.
    pub continuing: Block,
}

impl Operation for Until {
    fn flow(&self) -> Flow {
        Flow::Cycle { exit_after: Some(self.body) }
    }
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::condition(p, expect::expression(p, self.body)?)?;
        expect::statements(p, &[self.continuing]).map(|()| Typed::Nothing)
    }
    fn effects(&self) -> Effects {
        Effects::STEERS
    }
    fn catches(&self, _: Jump, _: Block, _: &dyn Program) -> Catch {
        Catch::Forbids
    }
    fn eval(&self, _: &mut Machine) -> Eval {
        enter(self.body)
    }
    fn resume(&self, _: &mut Machine, left: Left) -> Eval {
        match left.block {
            block if block == self.continuing => enter(self.body),
            _ if expect::decision(&left)? => Ok(Next::Done),
            _ => enter(self.continuing),
        }
    }
}

/// One arm of a switch. It falls through to the next unless it jumps.
#[derive(Field, Clone, PartialEq, Eq, Hash)]
pub struct Case {
    /// The values that choose it.
    pub labels: Vec<Literal>,
    /// Whether the values that no arm names choose it too.
    pub default: bool,
    /// What it runs.
    pub body: Block,
}

/// Checks a switch whose arms each take and yield `types`.
pub(super) fn check_cases(
    p: &dyn Program,
    selector: Value,
    cases: &[Case],
    types: &[TypeId],
) -> Checked {
    expect::index(p, selector)?;
    let mut seen = rustc_hash::FxHashSet::default();
    let fits = |label: &Literal| {
        p.numeric_of(selector) == Some(label.scalar().times(1)) && seen.insert(*label)
    };
    ensure(
        cases.iter().flat_map(|case| &case.labels).all(fits),
        "a label is repeated, or has the wrong type",
    )?;
    ensure(cases.iter().filter(|case| case.default).count() <= 1, "there are two defaults")?;
    ensure(
        cases.iter().all(|case| case.default || !case.labels.is_empty()),
        "an arm has no label",
    )?;
    cases.iter().try_for_each(|case| expect::block(p, case.body, types, types))
}

/// Enters the arm that the selector chooses. With none, `arguments` are the results.
pub(super) fn choose_case(selector: Cell, cases: &[Case], arguments: Vec<Datum>) -> Eval {
    // Even with no labels, the selector must be defined.
    Cells::holds(Op::Ge, selector, 0)?;
    let is_chosen = |label: &Literal| Cells::holds(Op::Eq, selector, label.bits()) == Ok(true);
    let labelled = cases.iter().find(|case| case.labels.iter().any(is_chosen));
    Ok(match labelled.or(cases.iter().find(|case| case.default)) {
        Some(case) => Next::Enter(case.body, arguments),
        None => arguments.into(),
    })
}

pub(super) fn through(cases: &[Case]) -> Flow {
    Flow::FallThrough { may_skip: !cases.iter().any(|case| case.default) }
}

pub(super) fn after_case(cases: &[Case], left: Left) -> Eval {
    Ok(match (left.jump, cases.iter().skip_while(|case| case.body != left.block).nth(1)) {
        (None, Some(next)) => Next::Enter(next.body, left.values),
        (None | Some(Jump::Break), _) => left.values.into(),
        _ => left.into(),
    })
}

/// Runs from the arm that an integer chooses, until a `break` or the end.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct Switch {
    /// The integer.
    pub selector: Value,
    /// The arms, in the order that they fall through.
    pub cases: Vec<Case>,
}

impl Operation for Switch {
    fn flow(&self) -> Flow {
        through(&self.cases)
    }
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        check_cases(p, self.selector, &self.cases, &[]).map(|()| Typed::Nothing)
    }
    fn catches(&self, jump: Jump, _: Block, _: &dyn Program) -> Catch {
        if jump == Jump::Break { Catch::Takes(List::new()) } else { Catch::Passes }
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        choose_case(m.get(self.selector)[0], &self.cases, Vec::new())
    }
    fn resume(&self, _: &mut Machine, left: Left) -> Eval {
        after_case(&self.cases, left)
    }
}

/// Makes a form a jump that carries the slice `$values`.
macro_rules! jump {
    ($form:ident, $jump:expr, |$this:pat_param| $values:expr) => {
        impl Operation for $form {
            fn typing(&self, _: &dyn Program) -> Typing {
                Ok(Typed::Nothing)
            }
            fn effects(&self) -> Effects {
                Effects::STEERS
            }
            fn diverges(&self, _: &dyn Program) -> bool {
                true
            }
            fn jump(&self) -> Option<Jump> {
                Some($jump)
            }
            fn check_scope(&self, scope: &Scope) -> Checked {
                let $this = self;
                scope.check_jump($jump, $values)
            }
            fn eval(&self, m: &mut Machine) -> Eval {
                let $this = self;
                Ok(Next::Jump($jump, m.all($values)))
            }
        }
    };
}
pub(super) use jump;

/// Leaves the innermost loop or switch.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct Break;
jump!(Break, Jump::Break, |_| &[]);

/// Ends this run of the innermost loop's body.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct Continue;
jump!(Continue, Jump::Continue, |_| &[]);

/// Leaves the function, with its results.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct Return {
    /// One for each result.
    pub values: Values,
}
jump!(Return, Jump::Return, |this| &this.values);
