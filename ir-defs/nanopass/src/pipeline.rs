//! Passes in order, each starting in the IR where the last one ended.

use crate::{Diagnostic, Ir, IrInfo, Module, Program, Result, Span};
use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

type Boxed = Box<dyn Program>;

/// One pass between two IRs that are known only at run time.
#[derive(Clone)]
pub struct AnyStep {
    /// The pass's name.
    pub name: &'static str,
    /// The IR that it reads.
    pub from: IrInfo,
    /// The IR that it writes.
    pub to: IrInfo,
    run: Arc<dyn Fn(Boxed) -> Result<Boxed> + Send + Sync>,
}

impl AnyStep {
    /// Runs the pass. A program in any IR but [`from`](Self::from) is an error.
    pub fn run(&self, program: Boxed) -> Result<Boxed> {
        (self.run)(program)
    }
}

fn unbox<I: Ir>(program: Boxed) -> Result<Module<I>> {
    let found = program.ir_name();
    let wrong = |_| {
        Diagnostic::error(Span::NONE, format!("expected the IR `{}`, found `{found}`", I::NAME))
    };
    (program as Box<dyn Any>).downcast().map(|module| *module).map_err(wrong)
}

/// One pass from the IR `From` to the IR `To`. [`pass!`](crate::pass!) makes one from rules.
pub struct Step<From, To>(AnyStep, PhantomData<fn(From) -> To>);

impl<From: Ir, To: Ir> Step<From, To> {
    /// A step that runs any function.
    pub fn new(
        name: &'static str,
        run: impl Fn(Module<From>) -> Result<Module<To>> + Send + Sync + 'static,
    ) -> Self {
        let run = Arc::new(move |program| Ok(Box::new(run(unbox(program)?)?) as Boxed));
        Self(AnyStep { name, from: IrInfo::of::<From>(), to: IrInfo::of::<To>(), run }, PhantomData)
    }

    /// Runs the pass.
    pub fn run(&self, module: Module<From>) -> Result<Module<To>> {
        unbox(self.0.run(Box::new(module))?)
    }
}

impl<I: Ir> Step<I, I> {
    /// A step that edits a program of any IR in place.
    pub fn in_place(name: &'static str, edit: fn(&mut dyn Program)) -> Self {
        Self::new(name, move |mut module| {
            edit(&mut module);
            Ok(module)
        })
    }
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

impl<From: Ir, To: Ir> Pipeline<From, To> {
    /// Adds a pass that starts where the pipeline ends.
    #[must_use]
    pub fn then<Next: Ir>(mut self, step: Step<To, Next>) -> Pipeline<From, Next> {
        self.steps.push(step.0);
        Pipeline { steps: self.steps, irs: PhantomData }
    }

    /// The passes, for tools that run them one at a time.
    pub fn steps(&self) -> &[AnyStep] {
        &self.steps
    }

    /// Runs every pass.
    pub fn run(&self, module: Module<From>) -> Result<Module<To>> {
        unbox(
            self.steps
                .iter()
                .try_fold(Box::new(module) as Boxed, |program, step| step.run(program))?,
        )
    }
}
