//! Expressions of the source languages that hide control flow or memory.

use super::{access, composites, expect};
use crate::internal::*;

/// The `catches` of a form whose blocks are expressions.
macro_rules! no_jumps {
    () => {
        fn catches(&self, _: Jump, _: Block, _: &dyn Program) -> Catch {
            Catch::Forbids
        }
    };
}

/// `?:`, which runs only the block that the condition chooses.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Conditional {
    /// A `bool`.
    pub condition: Value,
    /// Yields the result if the condition holds.
    pub then: Block,
    /// Yields it if not.
    pub otherwise: Block,
}

impl Operation for Conditional {
    pure!();
    no_jumps!();
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::condition(p, self.condition)?;
        let ty = p.type_of(expect::expression(p, self.then)?);
        ensure(
            ty == p.type_of(expect::expression(p, self.otherwise)?),
            "the blocks yield different types",
        )?;
        Ok(ty.into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        Ok(Next::Enter(
            if m.decider(self.condition)? != 0 { self.then } else { self.otherwise },
            Vec::new(),
        ))
    }
}

/// Which short-circuit operator.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Logic {
    /// `&&`.
    AndThen,
    /// `||`.
    OrElse,
}

/// `&&` or `||`, written `and_then` and `or_else`. `right` runs only if `left` leaves it open.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct ShortCircuit {
    /// Which operator.
    #[form(mnemonic)]
    pub logic: Logic,
    /// A `bool`.
    pub left: Value,
    /// Yields a `bool`.
    pub right: Block,
}

impl Operation for ShortCircuit {
    pure!();
    no_jumps!();
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::condition(p, self.left)?;
        expect::condition(p, expect::expression(p, self.right)?)?;
        Ok(p.type_of(self.left).into())
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let is_open = (m.decider(self.left)? != 0) == (self.logic == Logic::AndThen);
        Ok(if is_open {
            Next::Enter(self.right, Vec::new())
        } else {
            m.get(self.left).clone().into()
        })
    }
}

/// A compound assignment, `++` or `--`. `change` takes what the place holds and yields what to
/// store. The result is the new value, or the old one if it is postfix.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Update {
    /// What is changed.
    pub place: Place,
    /// Whether the result is the old value.
    pub postfix: bool,
    /// Takes the old value and yields the new.
    pub change: Block,
}

impl Operation for Update {
    no_jumps!();
    fn typing(&self, p: &dyn Program) -> Typing {
        let ty =
            p.type_of(*p.block(self.change).params.first().ok_or("the block needs a parameter")?);
        expect::block(p, self.change, &[ty], &[ty])?;
        access::can_hold(p, p.type_at(self.place), ty).map(|()| ty.into())
    }
    fn effects(&self) -> Effects {
        Effects::updates(self.place)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let ty = m.program.type_of(m.program.block(self.change).params[0]);
        Ok(Next::Enter(self.change, vec![access::read(m, self.place, ty)?]))
    }
    fn resume(&self, m: &mut Machine, left: Left) -> Eval {
        access::write(m, self.place, &left.values[0])?;
        Ok(if self.postfix {
            m.get(m.program.block(self.change).params[0]).clone().into()
        } else {
            left.into()
        })
    }
}

/// An element, column or lane of a value, at a run-time index.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value)]
pub struct Subscript {
    /// The array, matrix or vector.
    pub value: Value,
    /// An integer.
    pub index: Value,
}

impl Operation for Subscript {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        expect::index(p, self.index)?;
        Ok(composites::element(p, p.type_of(self.value))?.0)
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let (index, count) = (
            m.get(self.index)[0],
            composites::element_count(m.program, m.program.type_of(self.value))?,
        );
        match Cells::holds(Op::Lt, index, count)? {
            true => composites::element_of(m, self.value, index),
            false => Err(Trap::undefined("an index is out of bounds")),
        }
    }
}

/// Whether all components of two values of one type are equal.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(Value, needs(scalar::Bool))]
pub struct Equal {
    /// One value.
    pub left: Value,
    /// The other.
    pub right: Value,
}

impl Operation for Equal {
    pure!();
    fn typing(&self, p: &dyn Program) -> Typing {
        fn has_opaque(p: &dyn Program, ty: TypeId) -> bool {
            let ty = p.innermost(ty);
            p.is_opaque(ty)
                || p.fields(ty)
                    .is_some_and(|fields| fields.iter().any(|&field| has_opaque(p, field)))
        }
        ensure(p.type_of(self.left) == p.type_of(self.right), "the types differ")?;
        ensure(!has_opaque(p, p.type_of(self.left)), "images and samplers cannot be compared")?;
        Ok(Typed::new(Scalar::Bool.times(1)))
    }
    fn eval(&self, m: &mut Machine) -> Eval {
        let pairs = m.get(self.left).cells().zip(m.get(self.right).cells());
        let typed = m.program.components(m.program.type_of(self.left)).into_iter().zip(pairs);
        let all = typed.fold(1.into(), |all, ((scalar, _), (left, right))| {
            let is_equal = Cells.primitive(Op::Eq, scalar, &[left, right]);
            Cells.primitive(Op::And, Scalar::Bool, &[all, is_equal])
        });
        Ok(Datum::of(all).into())
    }
}
