//! How [`pass!`](crate::pass!) picks between a rule and carrying a form over.
//!
//! Rust has no specialisation, but where all types are known, method look-up does the same job:
//! `(&&&&Probe).choose()` takes the first of four traits whose bounds hold.

#![allow(missing_docs)]

use super::{Origin, Translation};
use crate::adopt::{Adopter, wrong_ir};
use crate::ids::{VIRTUAL, raw};
use crate::*;
use std::any::Any;
use std::convert::Infallible;
use std::marker::PhantomData;
use std::sync::Arc;

/// One match for each of the source's sets.
#[allow(clippy::type_complexity)]
pub struct Rules<P, From: Ir, To: Ir>(
    pub fn(&mut P, &mut Lowering<P, To>, &From::Op),
    pub fn(&mut P, &mut Lowering<P, To>, &From::Type),
    pub fn(&mut P, &mut Lowering<P, To>, &From::Variable),
);

impl<P, From: Ir, To: Ir<Header = From::Header>> Rules<P, From, To> {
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
            let wrong_ir = || wrong_ir(From::NAME, source.ir_name());
            let module = (source as &dyn Any).downcast_ref::<Module<From>>();
            let adopter = Adopter::<From>::new(source);
            let dispatch = |pass: &mut P, b: &mut Lowering<P, To>, origin| {
                let done = match (origin, module) {
                    (Origin::Inst(inst), Some(module)) => {
                        return self.0(pass, b, module.op_form(inst));
                    }
                    (Origin::Inst(inst), None) => adopter.op(inst).map(|op| self.0(pass, b, &op)),
                    (Origin::Type(ty), _) => adopter.ty(ty).map(|ty| self.1(pass, b, &ty)),
                    (Origin::Var(var), _) => adopter.variable(var).map(|var| self.2(pass, b, &var)),
                };
                done.unwrap_or_else(|| b.fail(wrong_ir().message));
            };
            let header = source.header_as::<To::Header>().ok_or_else(wrong_ir)?;
            let mut pass = start();
            pass.prepare(source)?;
            let lowering = Lowering {
                builder: Builder::with_room_for(header.clone(), source),
                source,
                shape: source.shape(),
                dispatch: &dispatch,
                translation: Translation::new(source),
                bundles: Vec::new(),
                undefined: Vec::new(),
                origin: Origin::Type(TypeId::INVALID),
                depth: 0,
            };
            Ok(Box::new(lowering.run(&mut pass)?))
        };
        Step::lowering(name, P::ALWAYS_RUNS, Arc::new(lower))
    }
}

pub struct Probe<P, F, To>(PhantomData<(P, F, To)>);

impl<P, F, To> Probe<P, F, To> {
    pub fn of(_: &F) -> Self {
        Self(PhantomData)
    }
}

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
    pub fn apply(self, pass: &mut P, b: &mut Lowering<P, To>, form: &F)
    where
        P: Rule<F, To>,
    {
        let mut form = form.clone();
        b.translation.apply(&mut form);
        let output = pass.lower(form, b);
        b.record(&output);
    }
}

impl<P, F: Form, To: Ir> Carry<P, F, To> {
    pub fn apply(self, pass: &mut P, b: &mut Lowering<P, To>, form: &F)
    where
        P: Pass<To>,
        To: Keeps<F, P>,
    {
        b.carry::<F::Output>(pass, To::keep(form.clone()));
    }
}

impl<P, F, To: Ir> Refuse<P, F, To> {
    pub fn apply(self, _: &mut P, _: &mut Lowering<P, To>, _: &F)
    where
        P: Understands<F>,
    {
    }
}

impl<P: Pass<To>, To: Ir> Lowering<'_, P, To> {
    fn record<O: Output>(&mut self, output: &O) {
        let mut position = 0;
        output.ids(|id| {
            self.translation.record(self.shape, self.origin, position, id);
            position += 1;
        });
    }

    /// Out of line, so that a pass costs one copy of this for each kind of form, not for each form.
    #[inline(never)]
    fn carry<O: Output>(&mut self, pass: &mut P, mut form: O::Set<To>) {
        let known = self.prepare_to_carry(pass, O::syntax(&mut form));
        let output = O::add(form, known, &mut self.builder);
        self.record(&output);
    }

    /// Translates a form, and gives its result's type where its typing rule need not run again.
    fn prepare_to_carry(&mut self, pass: &mut P, form: &mut dyn Syntax) -> Option<TypeId> {
        if !self.translation.apply(form) {
            self.lower_nested(pass, form);
            return None;
        }
        let result = self.shape.results(self.source_inst()?).next()?;
        Some(self.translation.ty(self.shape.defs[result].ty)).filter(|&ty| raw(ty) & VIRTUAL == 0)
    }
}

#[diagnostic::on_unimplemented(
    message = "the pass `{P}` has no rule for `{F}`, and the IR `{Self}` has no such form",
    label = "`{F}` can be neither lowered nor carried over",
    note = "add `impl Rule<{F}, To> for {P}`, or remove `{F}` in an earlier pass"
)]
pub trait Keeps<F: Form, P>: Ir {
    fn keep(form: F) -> <F::Output as Output>::Set<Self>;
}

#[diagnostic::do_not_recommend]
impl<F: Form, P, To: Has<F>> Keeps<F, P> for To {
    #[inline]
    fn keep(form: F) -> <F::Output as Output>::Set<Self> {
        To::wrap(form)
    }
}

#[diagnostic::on_unimplemented(
    message = "the form `{Self}` must derive `Clone`, `PartialEq`, `Eq` and `Hash`",
    label = "passes copy forms, and look for equal ones"
)]
pub trait Comparable {}

#[diagnostic::do_not_recommend]
impl<F: Clone + Eq + std::hash::Hash> Comparable for F {}

#[inline]
pub fn copy_of<F: Any + Clone>(form: &dyn Any) -> Option<F> {
    form.downcast_ref().cloned()
}

pub const fn is_comparable<F: Comparable>() {}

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

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum NoForm {}

impl<D: ?Sized> Set<D> for NoForm {
    const FORMS: &'static [FormInfo] = &[];
    const IDS: &'static [FormId] = &[];
    fn position(&self) -> usize {
        match *self {}
    }
    fn as_dyn(&self) -> &D {
        match *self {}
    }
    fn as_dyn_mut(&mut self) -> &mut D {
        match *self {}
    }
    fn at(_: usize, _: &dyn Any) -> Option<Self> {
        None
    }
}

impl<H: Field + Clone + Default + Send + Sync + 'static> Ir for Everything<H> {
    type Header = H;
    type Op = NoForm;
    type Type = NoForm;
    type Variable = NoForm;
    const NAME: &'static str = "Everything";
    const SUMMARY: &'static str = "";
}

#[diagnostic::do_not_recommend]
impl<H, F: Form> Has<F> for Everything<H>
where
    Self: Ir,
{
    fn wrap(_: F) -> <F::Output as Output>::Set<Self> {
        const { panic!("`Everything` is only for asking whether a rule exists") }
    }
}

#[diagnostic::do_not_recommend]
impl<H, F, P> Removed<F, P> for Everything<H>
where
    Self: Ir,
{
    fn proof() -> Infallible {
        const { panic!("`Everything` is only for asking whether a rule exists") }
    }
}
