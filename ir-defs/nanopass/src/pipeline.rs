//! Passes in order, each starting in the IR where the last one ended.

use crate::module::{AnyModule, wrong_ir};
use crate::{AnyIr, Builder, Diagnostic, FormInfo, Ir, IrInfo, Module, Program, Refines, Result};
use std::marker::PhantomData;
use std::sync::Arc;

pub(crate) type Boxed = Box<dyn Program>;

/// One pass between two IRs that are known only at run time.
#[derive(Clone)]
pub struct AnyStep {
    /// The pass's name.
    pub name: &'static str,
    /// The IR that it reads.
    pub from: &'static IrInfo,
    /// The IR that it writes.
    pub to: &'static IrInfo,
    /// How far it may move a float, as a share of its size. Zero for an exact pass.
    pub tolerance: f32,
    /// Whether it may refuse a program that its target cannot express.
    pub is_partial: bool,
    /// Whether all that it does is to refuse some programs.
    pub is_refusal: bool,
    /// Checks what it promises besides keeping the meaning, given the program before and after.
    pub promise: Promise,
    /// The form that it is meant for.
    pub subject: Option<&'static FormInfo>,
    /// What the user should know of what it does to a program.
    pub warnings: fn(&dyn Program) -> Vec<Diagnostic>,
    /// Whether it has work in a program that its target already admits.
    is_wanted: fn(&dyn Program) -> bool,
    work: Work,
}

type Promise = fn(&dyn Program, &dyn Program) -> std::result::Result<(), String>;
type Lower = dyn Fn(&dyn Program) -> Result<Boxed> + Send + Sync;

#[derive(Clone)]
enum Work {
    /// It takes over a module of its own IR.
    Consumes(Arc<dyn Fn(Boxed) -> Result<Boxed> + Send + Sync>),
    /// It reads a program in any IR, as long as its own has the forms that are used.
    Lowers { lower: Arc<Lower>, is_on_demand: bool },
}

impl Work {
    fn for_any_ir<I: Ir>(
        run: impl Fn(Module<I>) -> Result<Module<I>> + Send + Sync + 'static,
    ) -> Self {
        Work::Consumes(Arc::new(move |program| {
            Ok(Box::new(run(Module::around(program.into_any())?)?.erased()))
        }))
    }

    fn in_place(edit: fn(&mut dyn Program)) -> Self {
        Work::Consumes(Arc::new(move |mut program| {
            edit(&mut *program);
            Ok(program)
        }))
    }
}

/// A program that is only copied if a pass must own it.
enum Latest<'a> {
    Borrowed(&'a dyn Program),
    Owned(Boxed),
}

impl Latest<'_> {
    fn program(&self) -> &dyn Program {
        match self {
            Latest::Borrowed(program) => *program,
            Latest::Owned(program) => &**program,
        }
    }

    fn owned(self) -> Boxed {
        match self {
            Latest::Borrowed(program) => program.boxed(),
            Latest::Owned(program) => program,
        }
    }
}

impl AnyStep {
    /// The end of `steps`, from the first that reads `ir`.
    pub fn starting_in<'a>(steps: &'a [AnyStep], ir: &IrInfo) -> &'a [AnyStep] {
        &steps[steps.iter().take_while(|step| step.from != ir).count()..]
    }

    /// The same pass, followed by the [checker](crate::check), for a pass that nobody has vouched for.
    #[must_use]
    pub fn checked(self) -> Self {
        self.followed_by(|program| crate::check(&*program).map(|()| program))
    }

    /// `after` only runs when the pass does.
    fn followed_by(self, after: fn(Boxed) -> Result<Boxed>) -> Self {
        let work = match self.work {
            Work::Consumes(run) => Work::Consumes(Arc::new(move |program| after(run(program)?))),
            Work::Lowers { lower, is_on_demand } => Work::Lowers {
                lower: Arc::new(move |program| after(lower(program)?)),
                is_on_demand,
            },
        };
        Self { work, ..self }
    }

    /// The same pass between two IRs that differ from its own only in their patterns. It is an error if
    /// it writes one that `to` forbids.
    #[must_use]
    pub fn between(self, [from, to]: [&'static IrInfo; 2]) -> Self {
        let inner = self.clone();
        let run = move |program| to.adopt(inner.run(inner.from.adopt(program)?)?);
        Self { from, to, work: Work::Consumes(Arc::new(run)), ..self }
    }

    /// Runs the pass. A program in any IR but [`from`](Self::from) is an error.
    pub fn run(&self, program: Boxed) -> Result<Boxed> {
        if program.ir() != self.from {
            return Err(wrong_ir(self.from.name, program.ir_name()));
        }
        match &self.work {
            Work::Consumes(run) => run(program),
            _ if self.skips(&*program) => self.to.adopt(program),
            Work::Lowers { lower, .. } => lower(&*program),
        }
    }

    /// Whether the pass is on demand, and has nothing to do in a program.
    pub fn skips(&self, program: &dyn Program) -> bool {
        self.has_nothing_to_do(program, &program.forms())
    }

    /// What [`run`](Self::run) gives for each of `steps` in turn, but a pass with nothing to do
    /// costs nothing: the program stays in an earlier IR until a pass has work.
    pub fn run_all(steps: &[AnyStep], start: &dyn Program) -> Result<Boxed> {
        Self::run_from(steps, Latest::Borrowed(start), None)
    }

    /// Like [`run_all`](Self::run_all), for a program that nothing else needs. It also collects warnings.
    pub fn run_owned(
        steps: &[AnyStep],
        start: Boxed,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Boxed> {
        Self::run_from(steps, Latest::Owned(start), Some(warnings))
    }

    fn run_from(
        steps: &[AnyStep],
        mut latest: Latest,
        mut warnings: Option<&mut Vec<Diagnostic>>,
    ) -> Result<Boxed> {
        let mut forms = None;
        for step in steps {
            let program = latest.program();
            warnings.iter_mut().for_each(|all| all.extend((step.warnings)(program)));
            latest = Latest::Owned(match &step.work {
                Work::Consumes(run) => run(step.from.adopt(latest.owned())?)?,
                _ if step
                    .has_nothing_to_do(program, forms.get_or_insert_with(|| program.forms())) =>
                {
                    continue;
                }
                Work::Lowers { lower, .. } => lower(program)?,
            });
            forms = None;
        }
        match steps.last() {
            Some(last) => last.to.adopt(latest.owned()),
            None => Ok(latest.owned()),
        }
    }

    /// Whether it is on demand, and its target admits a program that has `forms`.
    fn has_nothing_to_do(&self, program: &dyn Program, forms: &[&FormInfo]) -> bool {
        matches!(self.work, Work::Lowers { is_on_demand: true, .. })
            && self.to.has_all(forms)
            && !(self.is_wanted)(program)
            && crate::check::exclusion(program, self.to, program.ir()).is_none()
    }

    pub(crate) fn lowering(
        name: &'static str,
        irs: [&'static IrInfo; 2],
        is_on_demand: bool,
        promise: Promise,
        lower: Arc<Lower>,
    ) -> Self {
        Self { promise, ..Self::doing(name, irs, Work::Lowers { lower, is_on_demand }) }
    }

    fn refusing(
        name: &'static str,
        [from, to]: [&'static IrInfo; 2],
        message: fn(&str) -> String,
    ) -> Self {
        let run = move |program: Boxed| match crate::check::exclusion(&*program, to, from) {
            Some((span, found)) => Err(Diagnostic::error(span, message(found))),
            None if to.has_all(&program.forms()) => Ok(relabelled(program, to)),
            None => Err(wrong_ir(to.name, from.name)),
        };
        Self {
            is_partial: true,
            is_refusal: true,
            ..Self::doing(name, [from, to], Work::Consumes(Arc::new(run)))
        }
    }

    /// The same pass, whose result is taken to be in `to`.
    fn ending_in(self, to: &'static IrInfo) -> Self {
        let inner = self.clone();
        let run = move |program| Ok(relabelled(inner.run(program)?, to));
        Self { to, work: Work::Consumes(Arc::new(run)), ..self }
    }

    fn doing(name: &'static str, [from, to]: [&'static IrInfo; 2], work: Work) -> Self {
        Self {
            name,
            from,
            to,
            tolerance: 0.0,
            is_partial: false,
            is_refusal: false,
            promise: |_, _| Ok(()),
            subject: None,
            warnings: |_| Vec::new(),
            is_wanted: |_| false,
            work,
        }
    }
}

fn relabelled(program: Boxed, ir: &'static IrInfo) -> Boxed {
    Box::new(AnyModule { ir, ..program.into_any() })
}

/// A program as a module of its IR. Any other IR is an error.
pub fn unbox<I: Ir>(program: Boxed) -> Result<Module<I>> {
    if program.ir() != I::INFO {
        return Err(wrong_ir(I::NAME, program.ir_name()));
    }
    Module::adopt(program)
}

/// One pass from the IR `From` to the IR `To`. [`pass!`](crate::pass!) makes one from rules.
pub struct Step<From, To>(AnyStep, PhantomData<fn(From) -> To>);

impl<From: Ir, To: Ir> Step<From, To> {
    /// A step that runs any function.
    pub fn new(
        name: &'static str,
        run: impl Fn(Module<From>) -> Result<Module<To>> + Send + Sync + 'static,
    ) -> Self {
        let run = move |program| Ok(Box::new(run(unbox(program)?)?.erased()) as Boxed);
        Self::doing(name, Work::Consumes(Arc::new(run)))
    }

    /// What [`generic_step!`](crate::generic_step!) makes, once `run` has been checked against the real IRs.
    #[doc(hidden)]
    pub fn for_any_ir(
        name: &'static str,
        run: impl Fn(Module<AnyIr<From::Header>>) -> Result<Module<AnyIr<From::Header>>>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self::doing(name, Work::for_any_ir(run))
    }

    /// A step that only changes the IR. A case or a pattern that `To` excludes is an error with `message`.
    pub fn refusing(name: &'static str, message: fn(&str) -> String) -> Self {
        Self(AnyStep::refusing(name, [From::INFO, To::INFO], message), PhantomData)
    }

    /// A step that only [declares variables anew](Builder::redeclare). It works in place, so its time does
    /// not depend on the code.
    pub fn redeclaring(name: &'static str, redeclare: fn(&mut Builder<To>)) -> Self {
        Self::doing(
            name,
            Work::Consumes(Arc::new(move |program| {
                Ok(Box::new(Builder::redeclaring(program, redeclare)?))
            })),
        )
    }

    pub(crate) fn of(step: AnyStep) -> Self {
        Self(step, PhantomData)
    }

    fn doing(name: &'static str, work: Work) -> Self {
        Self(AnyStep::doing(name, [From::INFO, To::INFO], work), PhantomData)
    }

    /// Declares that the pass may refuse a program that its target cannot express.
    #[must_use]
    pub fn partial(self) -> Self {
        Self(AnyStep { is_partial: true, ..self.0 }, PhantomData)
    }

    /// Declares that the pass does nothing but refuse some programs.
    #[must_use]
    pub fn refusal(self) -> Self {
        Self(AnyStep { is_refusal: true, ..self.partial().0 }, PhantomData)
    }

    /// Declares what the pass promises besides keeping the meaning. Its property checks that.
    #[must_use]
    pub fn promising(self, promise: Promise) -> Self {
        Self(AnyStep { promise, ..self.0 }, PhantomData)
    }

    /// Declares that the pass leaves none of the patterns that `Next` forbids. Its property checks that.
    #[must_use]
    pub fn establishing<Next: Refines<To>>(self) -> Step<From, Next> {
        Step(self.0.ending_in(Next::INFO), PhantomData)
    }

    /// Declares that the pass is meant for programs with the form `F`. A property whose programs
    /// have none does not demand that the pass changed one.
    #[must_use]
    pub fn only_for<F: crate::Form>(self) -> Self {
        Self(AnyStep { subject: Some(F::INFO), ..self.0 }, PhantomData)
    }

    /// Declares that a pass on demand also has work in some programs that its target admits.
    #[must_use]
    pub fn also_if(self, is_wanted: fn(&dyn Program) -> bool) -> Self {
        Self(AnyStep { is_wanted, ..self.0 }, PhantomData)
    }

    /// The same pass, which then [removes](crate::remove_dead_code) what it has left unused.
    #[must_use]
    pub fn tidied(self) -> Self {
        let tidy = |mut program: Boxed| {
            crate::remove_dead_code(&mut *program);
            Ok(program)
        };
        Self(self.0.followed_by(tidy), PhantomData)
    }

    /// Declares what the user should know of what the pass does to a program.
    #[must_use]
    pub fn warning(self, warnings: fn(&dyn Program) -> Vec<Diagnostic>) -> Self {
        Self(AnyStep { warnings, ..self.0 }, PhantomData)
    }

    /// Declares that the pass may move a float by `tolerance` times its size, or times one if it is smaller.
    #[must_use]
    pub fn inexact(self, tolerance: f32) -> Self {
        Self(AnyStep { tolerance, ..self.0 }, PhantomData)
    }

    /// This pass, and then one that starts where it ends.
    #[must_use]
    pub fn then<Next: Ir>(self, next: Step<To, Next>) -> Pipeline<From, Next> {
        Pipeline::from(self).then(next)
    }

    /// This pass, and then some that start where it ends.
    #[must_use]
    pub fn then_all<Next: Ir>(self, passes: Pipeline<To, Next>) -> Pipeline<From, Next> {
        Pipeline::from(self).then_all(passes)
    }

    /// Runs the pass.
    pub fn run(&self, module: Module<From>) -> Result<Module<To>> {
        unbox(self.0.run(Box::new(module))?)
    }
}

impl<I: Ir> Step<I, I> {
    /// A step that edits a program of any IR in place.
    pub fn in_place(name: &'static str, edit: fn(&mut dyn Program)) -> Self {
        Self::doing(name, Work::in_place(edit))
    }
}

/// Like [`Step::new`], for a function that stays in its IR and is generic over it. The function is
/// checked against the step's IR, and compiled once for all.
#[macro_export]
macro_rules! generic_step {
    ($ir:ty, $name:expr, $run:expr) => {
        if false {
            $crate::Step::<$ir, $ir>::new($name, $run)
        } else {
            $crate::Step::<$ir, $ir>::for_any_ir($name, $run)
        }
    };
}

/// Passes that lead from the IR `From` to the IR `To`.
pub struct Pipeline<From, To> {
    steps: Vec<AnyStep>,
    irs: PhantomData<fn(From) -> To>,
}

impl<I: Ir> Default for Pipeline<I, I> {
    fn default() -> Self {
        Self { steps: Vec::new(), irs: PhantomData }
    }
}

impl<A, B> From<Step<A, B>> for Pipeline<A, B> {
    fn from(step: Step<A, B>) -> Self {
        Self { steps: vec![step.0], irs: PhantomData }
    }
}

impl<From: Ir, To: Ir> Pipeline<From, To> {
    /// Adds a pass that starts where the pipeline ends.
    #[must_use]
    pub fn then<Next: Ir>(self, step: Step<To, Next>) -> Pipeline<From, Next> {
        self.then_all(step.into())
    }

    /// Adds passes that start where the pipeline ends.
    #[must_use]
    pub fn then_all<Next: Ir>(mut self, passes: Pipeline<To, Next>) -> Pipeline<From, Next> {
        self.steps.extend(passes.steps);
        Pipeline { steps: self.steps, irs: PhantomData }
    }

    /// If `wanted`, adds passes that leave the program in the IR where the pipeline ends.
    #[must_use]
    pub fn then_if(mut self, wanted: bool, passes: impl FnOnce() -> Pipeline<To, To>) -> Self {
        self.steps.extend(wanted.then(passes).into_iter().flat_map(|passes| passes.steps));
        self
    }

    /// The passes, for tools that run them one at a time.
    pub fn steps(&self) -> &[AnyStep] {
        &self.steps
    }

    /// Like [`steps`](Self::steps), and takes no copy.
    pub fn into_steps(self) -> Vec<AnyStep> {
        self.steps
    }

    /// Runs every pass.
    pub fn run(&self, module: Module<From>) -> Result<Module<To>> {
        self.resume(Box::new(module))
    }

    /// Runs the passes that are left for a program in any of the pipeline's IRs.
    pub fn resume(&self, program: Boxed) -> Result<Module<To>> {
        let rest = AnyStep::starting_in(&self.steps, program.ir());
        unbox(AnyStep::run_all(rest, &*program)?)
    }
}
