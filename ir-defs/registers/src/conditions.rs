//! What the flow control of shader models 2 and 3 can depend on. None of these conditions is ever in
//! a register: each stands just before the branch or the end of the loop's body that it decides.

use crate::Modified;
use crate::internal::*;
use nanoshade_ir::Discard;

/// How two numbers may stand to each other.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// `<`
    Lt,
    /// `>=`
    Ge,
    /// `==`
    Eq,
    /// `!=`
    Ne,
}

impl Relation {
    /// The one that holds where this does not.
    #[must_use]
    pub fn opposite(self) -> Self {
        [Self::Ge, Self::Lt, Self::Ne, Self::Eq][self as usize]
    }

    fn eval(self, m: &Machine, left: Modified, right: Modified) -> Eval {
        let numbers = left.numbers(m)?[0].zip(right.numbers(m)?[0]);
        let holds = |(left, right): (f32, f32)| {
            [left < right, left >= right, left == right, left != right][self as usize]
        };
        Ok(Datum::from_iter([numbers.map(holds)]).into())
    }
}

fn condition_on(p: &dyn Program, scalars: &[Value]) -> Typing {
    ensure(scalars.iter().all(|&scalar| p.lanes(scalar) == 1), "expected scalars")?;
    Ok(Typed::new(Scalar::Bool.times(1)))
}

/// A comparison of any two scalars, which shader model 3 can branch on.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Test {
    /// What must hold.
    pub relation: Relation,
    /// The first scalar.
    pub left: Modified,
    /// The second.
    pub right: Modified,
}

impl Operation for Test {
    fn typing(&self, p: &dyn Program) -> Typing {
        condition_on(p, &[self.left.value, self.right.value])
    }
    fn effects(&self) -> Effects {
        Effects::PURE
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        self.relation.eval(m, self.left, self.right)
    }
}

/// Whether a uniform in a `b` register is set.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Flag {
    /// The uniform's word.
    pub value: Value,
}

impl Operation for Flag {
    fn typing(&self, p: &dyn Program) -> Typing {
        condition_on(p, &[self.value])
    }
    fn effects(&self) -> Effects {
        Effects::PURE
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(Datum::of(storage::as_held(Scalar::Bool, m.get(self.value)[0])).into())
    }
}

/// Whether a loop has done its rounds. The machine counts them itself, against an `i` register.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Exhausted {
    /// How many it has done.
    pub counter: Value,
    /// A constant, or a uniform.
    pub count: Value,
}

impl Operation for Exhausted {
    fn typing(&self, p: &dyn Program) -> Typing {
        condition_on(p, &[self.counter, self.count])
    }
    fn effects(&self) -> Effects {
        Effects::PURE
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Relation::Ge.eval(m, self.counter.into(), self.count.into())
    }
}

/// Drops the fragment if any of four floats is negative.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(())]
pub struct Kill {
    /// The floats.
    pub value: Value,
}

impl Operation for Kill {
    fn typing(&self, p: &dyn Program) -> Typing {
        ensure(p.numeric_of(self.value) == Some(Scalar::F32.times(4)), "expected four floats")?;
        Discard.typing(p)
    }
    fn effects(&self) -> Effects {
        Effects::STEERS
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let numbers = Modified::from(self.value).numbers(m)?;
        if numbers.iter().flatten().any(|&number| number < 0.0) {
            Discard.eval(m)
        } else if numbers.contains(&None) {
            Err(Trap::undefined("a condition or an index is undefined"))
        } else {
            Ok(Next::Done)
        }
    }
}
