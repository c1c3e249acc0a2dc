//! The IRs, and the passes between them.

use crate::Object;
use crate::forms::*;
use nanopass::*;

ir! {
    /// What the reader writes.
    pub Scheme for (), forms + { Quote, Not, If, When, Connect, Apply, Fold }, types + { Any }
}
ir! {
    /// No `when`.
    pub TwoArmed: Scheme, forms - { When }
}
ir! {
    /// No `and` or `or`.
    pub NoConnectives: TwoArmed, forms - { Connect }
}
ir! {
    /// No `not`.
    pub NoNot: NoConnectives, forms - { Not }
}
ir! {
    /// No primitive with other than two operands.
    pub Binaries: NoNot, forms - { Fold } + { Binary }
}

/// The four passes.
pub fn passes() -> Pipeline<Scheme, Binaries> {
    pass!(RemoveWhen: Scheme => TwoArmed)
        .then(pass!(RemoveConnectives: TwoArmed => NoConnectives))
        .then(pass!(RemoveNot: NoConnectives => NoNot))
        .then(pass!(SplitFolds: NoNot => Binaries))
}

needs!(Branching: Ir { Quote, If });

/// A block that only yields a constant.
fn quoted<I: Branching>(b: &mut Builder<I>, object: Object) -> Block {
    b.open(&[]);
    let value = b.emit(Quote(object));
    b.close(&[value])
}

/// `(when a b)` becomes `(if a b #f)`.
#[derive(Default, Pass)]
struct RemoveWhen;
impl<To: Branching> Rule<When, To> for RemoveWhen {
    fn lower(&mut self, When(test, body): When, b: &mut Lowering<Self, To>) -> Value {
        let (then, otherwise) = (b.lower_block(self, body), quoted(b, Object::False));
        b.emit(If(test, then, otherwise))
    }
}

/// `(and a b)` becomes `(if a b a)`, and `(or a b)` becomes `(if a a b)`, with `a` run once.
#[derive(Default, Pass)]
struct RemoveConnectives;
impl<To: Branching> Rule<Connect, To> for RemoveConnectives {
    fn lower(&mut self, Connect(how, operands): Connect, b: &mut Lowering<Self, To>) -> Value {
        let start = b.emit(Quote(how.identity()));
        operands.into_iter().fold(start, |so_far, operand| {
            b.open(&[]);
            let (settled, open) = (b.close(&[so_far]), b.lower_block(self, operand));
            b.emit(match how {
                Connective::And => If(so_far, open, settled),
                Connective::Or => If(so_far, settled, open),
            })
        })
    }
}

/// `(not a)` becomes `(if a #f #t)`.
#[derive(Default, Pass)]
struct RemoveNot;
impl<To: Branching> Rule<Not, To> for RemoveNot {
    fn lower(&mut self, Not(test): Not, b: &mut Lowering<Self, To>) -> Value {
        let (then, otherwise) = (quoted(b, Object::False), quoted(b, Object::True));
        b.emit(If(test, then, otherwise))
    }
}

/// `(+ a b c)` becomes `(+ (+ a b) c)`.
#[derive(Default, Pass)]
struct SplitFolds;
impl<To: Has<Binary>> Rule<Fold, To> for SplitFolds {
    fn lower(&mut self, Fold(primitive, first, rest): Fold, b: &mut Lowering<Self, To>) -> Value {
        rest.into_iter().fold(first, |so_far, next| b.emit(Binary(primitive, so_far, next)))
    }
}
