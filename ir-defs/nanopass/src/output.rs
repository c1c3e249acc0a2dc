//! What a form makes, and how a builder adds each kind.

use crate::erased::AnyForm;
use crate::ids::dangling;
use crate::*;

/// What a form makes: [`Value`], [`Place`], [`Values`], `()`, [`TypeId`] or [`Var`].
#[diagnostic::on_unimplemented(
    message = "a form cannot make `{Self}`",
    label = "expected `Value`, `Place`, `Values`, `()`, `TypeId` or `Var`"
)]
pub trait Output: Field {
    #[doc(hidden)]
    fn dangling(_: Sealed) -> Self;
}

/// Only a builder that has failed can make one.
pub struct Sealed(pub(crate) ());

/// An [`Output`] of the form `F`, which has the meaning that goes with it.
#[doc(hidden)]
#[diagnostic::on_unimplemented(message = "a form cannot make `{Self}`")]
pub trait MadeBy<F> {
    fn add(form: F, builder: &mut RawBuilder) -> Self;
    fn erase(form: F) -> AnyForm;
}

macro_rules! outputs {
    ($($output:ty = $dangling:expr, $meaning:ident $variant:ident |$form:ident, $b:ident| $add:expr;)*) => {$(
        impl Output for $output {
            fn dangling(_: Sealed) -> Self {
                $dangling
            }
        }

        impl<F: Form + $meaning> MadeBy<F> for $output {
            #[inline]
            fn add($form: F, $b: &mut RawBuilder) -> Self {
                $add
            }
            fn erase(form: F) -> AnyForm {
                AnyForm::$variant(Box::new(form))
            }
        }
    )*};
}

outputs! {
    Value = dangling(), Operation Op |op, b| b.add_form(op, |b, node| b.add_single(node, false).value());
    Place = dangling(), Operation Op |op, b| b.add_form(op, |b, node| b.add_single(node, true).place());
    () = (), Operation Op |op, b| b.add_form(op, |b, node| { b.add_op(node, false); });
    Values = Values::new(), Operation Op |op, b| b.add_form(op, RawBuilder::add_several);
    TypeId = dangling(), TypeForm Type |ty, b| b.add_type(&ty);
    Var = dangling(), Declaration Variable |variable, b| b.add_variable(Box::new(variable));
}
