//! What an IR can lack besides whole forms.
//!
//! A **case** is a part of a form, such as one operation of `Math` or one scalar of a numeric type.
//! Where an IR lacks a case, rustc refuses every form that might be it. A **pattern** spans several
//! instructions, so only the checker can look for it; rustc still demands the pass that removes it.

use crate::{Form, Inst, Ir, Program, Syntax};

/// A part of a form that an IR can lack.
pub trait Case: 'static {
    /// The case as a value.
    const INFO: &'static CaseInfo;
}

/// A case as a value.
pub struct CaseInfo {
    /// The name of its type.
    pub name: &'static str,
    /// Whether an instruction, a type or a variable is this case.
    pub occurs: fn(&dyn Syntax, &dyn Program) -> bool,
}

/// Something in a program that an IR can forbid, and that no one form shows.
pub trait Pattern: 'static {
    /// The pattern as a value.
    const INFO: &'static PatternInfo;
}

/// A pattern as a value.
pub struct PatternInfo {
    /// The name of its type.
    pub name: &'static str,
    /// What it is.
    pub summary: &'static str,
    /// The first instruction where it occurs.
    pub find: fn(&dyn Program) -> Option<Inst>,
}

/// Declares patterns: `patterns! { /** What it is. */ Name: |program| first_instruction; }`.
#[macro_export]
macro_rules! patterns {
    ($($(#[doc = $doc:literal])+ $name:ident: $find:expr;)*) => {$(
        $(#[doc = $doc])+
        pub struct $name;
        impl $crate::Pattern for $name {
            const INFO: &'static $crate::PatternInfo = &$crate::PatternInfo {
                name: stringify!($name),
                summary: concat!($($doc),+),
                find: $find,
            };
        }
    )*};
}

/// The IR forbids the pattern `P`.
#[diagnostic::on_unimplemented(
    message = "the IR `{Self}` may still have the pattern `{P}`",
    note = "first run the pass that removes `{P}`"
)]
pub trait Forbids<P>: Ir {}

/// The IR has just the forms and cases of `Base`, and differs only in the patterns that it forbids.
#[diagnostic::on_unimplemented(
    message = "the IR `{Self}` does not have the same forms as `{Base}`",
    note = "a pass that removes or adds a form is made of rules, with `pass!`"
)]
pub trait Refines<Base: Ir>: Ir<Header = Base::Header> {}

/// What a builder takes and a rule can get: a form, or one row of a form.
pub trait Emit: Sized {
    /// The form that it is stored as.
    type Form: Form;
    /// Itself, as that form.
    fn into_form(self) -> Self::Form;
    /// A stored form as itself, if it is one.
    fn from_form(form: Self::Form) -> Option<Self>;
}

#[diagnostic::do_not_recommend]
impl<F: Form> Emit for F {
    type Form = F;
    fn into_form(self) -> F {
        self
    }
    fn from_form(form: F) -> Option<F> {
        Some(form)
    }
}

/// What emitting an `F` gives.
pub type Made<F> = <<F as Emit>::Form as Form>::Output;

/// `Self` can be written in the IR `I`, if that has the set of cases `Cases`. `derive(Form)` implements it.
pub trait Fits<Cases, I> {}

/// The set of an IR that lacks no case.
pub enum AllCases {}

/// A set of cases has the case `C`.
#[diagnostic::on_unimplemented(
    message = "the IR `{I}` has no `{C}`",
    label = "this is, or may be, a `{C}`",
    note = "`try_emit` takes a form that only may be one"
)]
pub trait Allows<C, I> {}

#[diagnostic::do_not_recommend]
impl<Cases: Contains<C::Number>, C: Numbered, I> Allows<C, I> for Cases {}

/// A set of cases has all of the group `G`.
#[diagnostic::on_unimplemented(
    message = "the IR `{I}` lacks some of `{G}`, and this may be any `{G}`",
    label = "which `{G}` this is, is only known when the pass runs",
    note = "name one by its type, or use `try_emit`"
)]
pub trait AllowsAll<G, I> {}

#[diagnostic::do_not_recommend]
impl<Cases: Contains<G::Number>, G: Numbered, I> AllowsAll<G, I> for Cases {}

// `ir!` numbers the cases, since rustc tells numbers apart much faster than inherited types.

#[doc(hidden)]
pub struct Number<const N: usize>;

#[doc(hidden)]
pub trait Numbered {
    type Number;
}

#[doc(hidden)]
pub trait Contains<N> {}

impl<N> Contains<N> for AllCases {}
