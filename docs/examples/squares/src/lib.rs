//! A form, an IR and a pass, in a crate of their own.

use nanopass::interpret::{Eval, Machine};
use nanopass::{Effects, Form, Operation, Step, Typing, ensure, ir, pass};
use nanoshade_ir::{irs::Source, prelude::*};

/// A float times itself.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Square(pub Value);

impl Operation for Square {
    fn typing(&self, p: &dyn Program) -> Typing {
        ensure(p.numeric_of(self.0) == Some(Scalar::F32.times(1)), "expected a float")?;
        Ok(p.type_of(self.0).into())
    }
    fn effects(&self) -> Effects {
        Effects::PURE
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(Op::Mul.eval(Scalar::F32.times(1), &[m.get(self.0); 2]).into())
    }
}

ir! {
    /// `Source`, and squares.
    pub WithSquares: Source, forms + { Square }
}

#[derive(Default, Pass)]
struct ExpandSquares;
impl<To: Core> Rule<Square, To> for ExpandSquares {
    fn lower(&mut self, Square(x): Square, b: &mut Lowering<Self, To>) -> Value {
        b.math(Op::Mul, &[x, x])
    }
}

/// The pass, between its two IRs.
pub fn expand_squares() -> Step<WithSquares, Source> {
    pass!(ExpandSquares: WithSquares => Source)
}
