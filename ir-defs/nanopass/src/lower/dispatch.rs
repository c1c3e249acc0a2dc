//! How [`pass!`](crate::pass!) picks between a rule and carrying a form over.
//!
//! Rust has no specialisation, but where all types are known, method look-up does the same job:
//! `(&&&&Probe).choose()` takes the first of four traits whose bounds hold.

#![allow(missing_docs)]

use super::{RuleFn, Running, State, Walk};
use crate::*;

use std::convert::Infallible;
use std::marker::PhantomData;
use std::sync::Arc;

/// The rule for each form of the source, in that IR's order.
pub struct Rules<P, From, To: Ir>(Vec<Option<RuleFn<P, To>>>, PhantomData<fn(From)>);

impl<P, From: Ir, To: Ir<Header = From::Header>> Rules<P, From, To> {
    pub fn new(rules: &[Option<RuleFn<P, To>>]) -> Self {
        Self(rules.to_vec(), PhantomData)
    }

    pub fn into_step(self, name: &'static str) -> Step<From, To>
    where
        P: Pass<To>,
    {
        self.into_step_from(name, P::default)
    }

    pub fn into_step_from(
        self,
        name: &'static str,
        start: impl Fn() -> P + Send + Sync + 'static,
    ) -> Step<From, To>
    where
        P: Pass<To>,
    {
        let lower = move |source: &dyn Program| -> Result<Box<dyn Program>> {
            let mut pass = start();
            pass.prepare(source)?;
            let has_rule: Vec<_> = self.0.iter().map(Option::is_some).collect();
            let mut lowering = Lowering {
                builder: Builder::around(RawBuilder::like(To::INFO, source)),
                state: State::new(source, From::INFO, &has_rule),
                rules: &self.0,
            };
            let entry = Walk(&mut Running(&mut pass, &mut lowering)).program();
            Ok(Box::new(lowering.builder.raw.finish(entry)?))
        };
        Step::lowering(name, P::ALWAYS_RUNS, Arc::new(lower))
    }
}

pub struct Probe<P, F, To>(pub PhantomData<(P, F, To)>);

/// Whether a form has nested blocks.
pub struct Nesting<const NESTED: bool>;

macro_rules! choices {
    ($($choice:ident => $outcome:ident for $probe:ty where [$($bounds:tt)*];)*) => {$(
        pub trait $choice<P, F, To> {
            fn choose(&self) -> $outcome<P, F, To> {
                $outcome(PhantomData)
            }
        }
        impl<P, F: Form, To: Ir> $choice<P, F, To> for $probe where $($bounds)* {}
    )*};
}

choices! {
    ByRule => UseRule for &&&Probe<P, F, To> where [P: Rule<F, To>];
    // A rule exists, and asks more of the target than it has. Choosing it makes rustc say what.
    ByBrokenRule => UseRule for &&Probe<P, F, To> where [P: Rule<F, Everything<To::Header>>];
    ByMissingRule => Refuse for &Probe<P, F, To> where [P: OwnsControlFlow, F: Form<Nesting = Nesting<true>>];
    ByCarrying => Carry for Probe<P, F, To> where [];
}

pub struct UseRule<P, F, To>(PhantomData<(P, F, To)>);
pub struct Carry<P, F, To>(PhantomData<(P, F, To)>);
pub struct Refuse<P, F, To>(PhantomData<(P, F, To)>);

// The bounds are on the methods, not on the impls, so that rustc reports them with our messages.

impl<P, F: Form, To: Ir> UseRule<P, F, To> {
    pub fn checked(self) -> Applies<F>
    where
        P: Rule<F, To>,
    {
        Applies(PhantomData)
    }
}

impl<P, F: Form, To: Ir> Carry<P, F, To> {
    pub fn checked(self) -> Carries
    where
        P: Pass<To>,
        To: Keeps<F, P>,
    {
        Carries
    }
}

impl<P, F, To: Ir> Refuse<P, F, To> {
    pub fn checked(self) -> Carries
    where
        P: Understands<F>,
    {
        Carries
    }
}

/// What a probe found. A probe never runs: only its type is used, so it costs no code.
pub trait Finding<P, To: Ir> {
    const RULE: Option<RuleFn<P, To>>;
}

pub struct Applies<F>(PhantomData<F>);
pub struct Carries;

impl<P: Rule<F, To>, F: Form, To: Ir> Finding<P, To> for Applies<F> {
    const RULE: Option<RuleFn<P, To>> = Some(|pass, b, form| {
        let mut form = form.downcast_ref::<F>().expect("a rule is chosen by its form").clone();
        b.state.translation.apply(&mut form);
        let mut position = 0;
        pass.lower(form, b).visit(&mut |id| {
            b.state.record(position, id);
            position += 1;
        });
    });
}

impl<P, To: Ir> Finding<P, To> for Carries {
    const RULE: Option<RuleFn<P, To>> = None;
}

#[inline(always)]
pub fn rule<P, To: Ir, Found: Finding<P, To>>(_: Option<Found>) -> Option<RuleFn<P, To>> {
    Found::RULE
}

#[diagnostic::on_unimplemented(
    message = "the pass `{P}` has no rule for `{F}`, and the IR `{Self}` has no such form",
    label = "`{F}` can be neither lowered nor carried over",
    note = "add `impl Rule<{F}, To> for {P}`, or remove `{F}` in an earlier pass"
)]
pub trait Keeps<F: Form, P>: Ir {}

#[diagnostic::do_not_recommend]
impl<F: Form, P, To: Has<F>> Keeps<F, P> for To {}

#[diagnostic::on_unimplemented(
    message = "the pass `{Self}` rewrites control flow, and has no rule for `{F}`, which has nested blocks",
    note = "add a rule for `{F}`, or remove `{F}` in an earlier pass"
)]
pub trait Understands<F> {}

#[diagnostic::on_unimplemented(
    message = "the pass `{P}` must run after `{F}` is removed",
    label = "its source IR still has `{F}`"
)]
pub trait Removed<F, P>: Ir {
    fn proof() -> Infallible;
}

/// An IR with every form, which any rule fits. Code that used it would not compile.
pub struct Everything<H>(PhantomData<H>);

impl<H: Field + Clone + Default + Send + Sync + 'static> Ir for Everything<H> {
    type Header = H;
    const NAME: &'static str = "Everything";
    const INFO: &'static IrInfo = panic!("`Everything` is only for asking whether a rule exists");
}

#[diagnostic::do_not_recommend]
impl<H, F: Form> Has<F> for Everything<H> where Self: Ir {}

#[diagnostic::do_not_recommend]
impl<H, F, P> Removed<F, P> for Everything<H>
where
    Self: Ir,
{
    fn proof() -> Infallible {
        const { panic!("`Everything` is only for asking whether a rule exists") }
    }
}
