//! What a form makes, and how a builder adds each kind.

use crate::*;

/// What a form makes: [`Value`], [`Place`], [`Values`], `()`, [`TypeId`] or [`Var`].
#[diagnostic::on_unimplemented(
    message = "a form cannot make `{Self}`",
    label = "expected `Value`, `Place`, `Values`, `()`, `TypeId` or `Var`"
)]
pub trait Output: Sized {
    /// The set of an IR that holds such forms.
    type Set<I: Ir>;
    /// Adds a form. `known` is the type of a value whose typing rule need not run again.
    #[doc(hidden)]
    fn add<I: Ir>(form: Self::Set<I>, known: Option<TypeId>, builder: &mut Builder<I>) -> Self;
    #[doc(hidden)]
    fn syntax<I: Ir>(form: &mut Self::Set<I>) -> &mut dyn Syntax;
    /// Each id that was made.
    #[doc(hidden)]
    fn ids(&self, visitor: impl FnMut(Id));
}

macro_rules! outputs {
    ($($output:ty: $set:ident |$form:ident, $known:pat_param, $b:ident| $add:expr;)*) => {$(
        impl Output for $output {
            type Set<I: Ir> = I::$set;
            #[inline]
            fn add<I: Ir>($form: I::$set, $known: Option<TypeId>, $b: &mut Builder<I>) -> Self {
                $add
            }
            #[inline]
            fn syntax<I: Ir>(form: &mut I::$set) -> &mut dyn Syntax {
                form.as_dyn_mut()
            }
            #[inline]
            fn ids(&self, mut visitor: impl FnMut(Id)) {
                Field::visit(self, &mut visitor);
            }
        }
    )*};
}

outputs! {
    Value: Op |op, known, b| match known {
        Some(ty) => b.add_typed(op, ty),
        None => b.add_single(op, false).value(),
    };
    Place: Op |op, _, b| b.add_single(op, true).place();
    (): Op |op, _, b| { b.add_op(op, false); };
    Values: Op |op, _, b| match b.add_op(op, false) {
        Some(inst) => crate::field::list(b.module.shape.results(inst).map(Def::value)),
        None => Values::new(),
    };
    TypeId: Type |ty, _, b| b.add_type(ty);
    Var: Variable |variable, _, b| b.add_variable(variable);
}
