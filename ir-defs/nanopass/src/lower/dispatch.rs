//! How [`pass!`](crate::pass!) picks between a rule and carrying a form over.
//!
//! Rust has no specialisation, but where all types are known, method look-up does the same job:
//! `(&&&&Probe).choose()` takes the first of four traits whose bounds hold.

#![allow(missing_docs)]

use super::{InSource, RuleFn, Running, State, Walk};
use crate::cases::Fits;
use crate::*;
use std::convert::Infallible;
use std::marker::PhantomData;
use std::sync::Arc;

/// The rules of a pass, compiled for the IR `T`, each with the form that it takes.
pub struct Rules<P, T: Ir>(Vec<&'static FormInfo>, Vec<RuleFn<P, T>>);

impl<P, T: Ir> Rules<P, T> {
    /// `probes` never runs: only its type is used, so it costs no code.
    pub fn found_by<Found: Findings<P, T>>(_probes: impl Fn() -> Found) -> Self {
        let mut rules = Self(Vec::new(), Vec::new());
        Found::add_to(&mut rules);
        rules
    }

    #[inline]
    pub fn into_step<From: Ir, To: Ir<Header = From::Header>>(
        self,
        name: &'static str,
        start: impl Fn() -> P + Send + Sync + 'static,
    ) -> Step<From, To>
    where
        P: Pass<T>,
    {
        Step::of(self.into_any_step(name, [From::INFO, To::INFO], start))
    }

    fn into_any_step(
        self,
        name: &'static str,
        [from, to]: [&'static IrInfo; 2],
        start: impl Fn() -> P + Send + Sync + 'static,
    ) -> AnyStep
    where
        P: Pass<T>,
    {
        let lower = move |source: &dyn Program| -> Result<Box<dyn Program>> {
            let mut pass = start();
            pass.prepare(InSource(source))?;
            let mut lowering = Lowering {
                builder: Builder::around(RawBuilder::like(to, source)),
                state: State::new(source, from, &self.0),
                rules: &self.1,
            };
            let entry = Walk(&mut Running(&mut pass, &mut lowering)).program();
            lowering.state.finish(lowering.builder.raw, entry)
        };
        AnyStep::lowering(name, [from, to], P::IS_ON_DEMAND, P::promise, Arc::new(lower))
    }
}

pub struct Probe<P, F, To>(PhantomData<(P, F, To)>);

impl<P, F, To> Probe<P, F, To> {
    pub const NEW: Self = Self(PhantomData);
}

/// Whether a form has nested blocks.
pub struct Nesting<const NESTED: bool>;

macro_rules! choices {
    ($($method:ident: $choice:ident => $outcome:ident for $probe:ty where [$($bounds:tt)*];)*) => {
        pub mod choices {
            use super::*;
            $(
                pub trait $choice<P, F, To> {
                    fn $method(&self) -> $outcome<P, F, To> {
                        $outcome(PhantomData)
                    }
                }
                impl<P, F, To: Ir> $choice<P, F, To> for $probe where $($bounds)* {}
            )*
        }
    };
}

choices! {
    choose: ByRule => UseRule for &&&Probe<P, F, To> where [F: Emit, P: Rule<F, To>];
    // A rule exists, and asks more of the target than it has. Choosing it makes rustc say what.
    choose: ByBrokenRule => UseRule for &&Probe<P, F, To> where [F: Emit, P: Rule<F, AnyIr<To::Header>>];
    choose: ByMissingRule => Refuse for &Probe<P, F, To> where [P: OwnsControlFlow, F: Form<Nesting = Nesting<true>>];
    choose: ByFamilyRule => Ignore for &Probe<P, F, To> where [F: Emit, P: Rule<F::Form, To>];
    choose: ByCarrying => Carry for Probe<P, F, To> where [];
    never_met: ByDeadRule => Dead for &Probe<P, F, To> where [F: Emit, P: Rule<F, To>];
    never_met: ByNoRule => Ignore for Probe<P, F, To> where [];
}

// The bounds are on the methods, not on the impls, so that rustc reports them with our messages.
macro_rules! outcomes {
    ($($outcome:ident => $finding:ty where [$($bounds:tt)*];)*) => {$(
        pub struct $outcome<P, F, To>(PhantomData<(P, F, To)>);
        impl<P, F, To: Ir> $outcome<P, F, To> {
            pub fn checked<X>(self) -> $finding where $($bounds)* {
                Default::default()
            }
        }
    )*};
}

outcomes! {
    UseRule => PhantomData<F> where [F: Emit, P: Rule<F, To>];
    Carry => NoRule where [P: Pass<To>, To: Keeps<F, P, X>];
    Refuse => NoRule where [P: Understands<F>];
    Dead => NoRule where [P: Meets<F, X>];
    Ignore => NoRule where [];
}

/// What some probes found: no rule, the rule for a form, or a pair of findings.
pub trait Findings<P, T: Ir> {
    const HAS_RULES: bool;
    fn add_to(rules: &mut Rules<P, T>);
}

#[derive(Default)]
pub struct NoRule;

impl<P, T: Ir> Findings<P, T> for NoRule {
    const HAS_RULES: bool = false;
    fn add_to(_: &mut Rules<P, T>) {}
}

impl<P, T: Ir, A: Findings<P, T>, B: Findings<P, T>> Findings<P, T> for (A, B) {
    const HAS_RULES: bool = A::HAS_RULES || B::HAS_RULES;
    #[inline]
    fn add_to(rules: &mut Rules<P, T>) {
        if A::HAS_RULES {
            A::add_to(rules);
        }
        if B::HAS_RULES {
            B::add_to(rules);
        }
    }
}

impl<P: Rule<F, T>, F: Emit, T: Ir> Findings<P, T> for PhantomData<F> {
    const HAS_RULES: bool = true;
    fn add_to(rules: &mut Rules<P, T>) {
        rules.0.push(F::Form::INFO);
        rules.1.push(|pass, b, form| {
            let mut form = form.downcast_ref::<F::Form>()?.clone();
            b.state.translation.apply(&mut form);
            let mut position = 0;
            pass.lower(F::from_form(form)?, b).visit(&mut |id| {
                b.state.record(position, id);
                position += 1;
            });
            Some(())
        });
    }
}

#[diagnostic::on_unimplemented(
    message = "the pass `{P}` has no rule for `{F}`, and the IR `{Self}` has no such form",
    label = "`{F}` can be neither lowered nor carried over",
    note = "add `impl Rule<{F}, To> for {P}`, or remove `{F}` in an earlier pass",
    note = "a form that may be a case which `{Self}` lacks needs a rule too"
)]
pub trait Keeps<F, P, Cases>: Ir {}

#[diagnostic::do_not_recommend]
impl<F: Fits<Cases, To>, P, Cases, To: Ir> Keeps<F, P, Cases> for To {}

#[diagnostic::on_unimplemented(
    message = "the pass `{Self}` has a rule for `{F}`, which can never run: no instruction of `{From}` is one",
    note = "delete the rule, or apply the pass to an IR that has `{F}`"
)]
pub trait Meets<F, From> {}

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

#[diagnostic::do_not_recommend]
impl<H, F, P> Removed<F, P> for AnyIr<H>
where
    Self: Ir,
{
    fn proof() -> Infallible {
        const { panic!("this is only for asking whether a rule exists") }
    }
}

pub const fn removes<P: Removes<Gone>, Gone: Pattern>() {}
