//! The forms. Scheme is untyped, so they share one type and one typing rule.

use crate::Object;
use nanopass::interpret::{Eval, Left, Machine, Next, Trap};
use nanopass::*;

/// The type of every value.
#[derive(Form, Clone, PartialEq, Eq, Hash)]
#[form(TypeId)]
pub struct Any;

impl TypeForm for Any {
    fn bytes(&self, _: &dyn Program) -> u64 {
        8
    }
}

/// Declares a form with its effects, its meaning, and what it does once a block has ended.
macro_rules! form {
    ($(#[$doc:meta])* $form:ident $fields:tt, $effects:ident, |$this:ident, $m:pat_param| $eval:expr
        $(, |$left:ident| $resume:expr)?) => {
        $(#[$doc])*
        #[derive(Form, Clone, PartialEq, Eq, Hash)]
        #[form(Value)]
        pub struct $form $fields;

        impl Operation for $form {
            fn typing(&self, _: &dyn Program) -> Typing {
                Ok(Typed::new(Any))
            }
            fn effects(&self) -> Effects {
                Effects::$effects
            }
            fn eval(&self, $m: &mut Machine) -> Eval {
                let $this = self;
                Ok($eval)
            }
            $(fn resume(&self, _: &mut Machine, $left: Left) -> Eval {
                let $this = self;
                Ok($resume)
            })?
        }
    };
}

fn object(m: &Machine, value: Value) -> Object {
    Object::of(m.get(value))
}

fn give(object: Object) -> Next {
    object.datum().into()
}

fn enter(block: Block) -> Next {
    Next::Enter(block, Vec::new())
}

form! {
    /// A constant.
    Quote(pub Object), PURE, |this, _| give(this.0)
}
form! {
    /// Whether a value is false.
    Not(pub Value), PURE, |this, m| give(Object::truth(object(m, this.0) == Object::False))
}
form! {
    /// Runs the first block unless the test is false, and the second if it is.
    If(pub Value, pub Block, pub Block), PURE,
    |this, m| enter(if object(m, this.0) == Object::False { this.2 } else { this.1 })
}
form! {
    /// Runs a block unless the test is false, and is false otherwise.
    When(pub Value, pub Block), PURE,
    |this, m| if object(m, this.0) == Object::False { give(Object::False) } else { enter(this.1) }
}
form! {
    /// Runs blocks until one settles the answer.
    Connect(pub Connective, pub Vec<Block>), PURE,
    |this, _| this.1.first().map_or(give(this.0.identity()), |&first| enter(first)),
    |left| {
        let is_open = (Object::of(&left.values[0]) == Object::False) == (this.0 == Connective::Or);
        match this.1.iter().skip_while(|&&block| block != left.block).nth(1) {
            Some(&next) if is_open => enter(next),
            _ => left.into(),
        }
    }
}
form! {
    /// Calls a function.
    Apply(pub Func, pub Values), STEERS, |this, m| Next::Call(this.0, m.all(&this.1), Vec::new())
}
form! {
    /// Applies a primitive to two numbers.
    Binary(pub Primitive, pub Value, pub Value), STEERS,
    |this, m| give(this.0.apply(object(m, this.1), object(m, this.2))?)
}
form! {
    /// Applies a primitive from the left, to a number and any more.
    Fold(pub Primitive, pub Value, pub Values), STEERS,
    |this, m| give(this.2.iter().try_fold(object(m, this.1), |all, &next| this.0.apply(all, object(m, next)))?)
}

/// `and` or `or`.
#[derive(Field, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Connective {
    /// Stops at the first false value.
    And,
    /// Stops at the first other value.
    Or,
}

impl Connective {
    /// Its value with no operands.
    pub fn identity(self) -> Object {
        Object::truth(self == Self::And)
    }
}

/// An operation on two numbers.
#[derive(Field, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Primitive {
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`
    Multiply,
    /// `<`
    Less,
    /// `=`
    Equal,
}

impl Primitive {
    fn apply(self, left: Object, right: Object) -> std::result::Result<Object, Trap> {
        let (Object::Integer(left), Object::Integer(right)) = (left, right) else {
            return Err(Trap::undefined("arithmetic on a boolean"));
        };
        Ok(match self {
            Self::Add => Object::Integer(left.wrapping_add(right)),
            Self::Subtract => Object::Integer(left.wrapping_sub(right)),
            Self::Multiply => Object::Integer(left.wrapping_mul(right)),
            Self::Less => Object::truth(left < right),
            Self::Equal => Object::truth(left == right),
        })
    }
}
