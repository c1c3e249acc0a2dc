//! Builds a module, one form at a time.

use crate::*;
use derive_more::{Deref, DerefMut};
use std::any::Any;
use std::marker::PhantomData;

/// Builds a [`Module`] of the IR `I`. It takes only the forms that `I` has, and dereferences to a
/// [`RawBuilder`] for all that names no form.
///
/// A builder does not panic or return errors as it goes. It keeps its first error for
/// [`finish`](Self::finish), and from then on hands out ids that name nothing.
#[derive(Deref, DerefMut)]
pub struct Builder<I: Ir> {
    #[deref]
    #[deref_mut]
    pub(crate) raw: RawBuilder,
    ir: PhantomData<fn() -> I>,
}

impl<I: Ir> Builder<I> {
    /// A builder of an empty module.
    pub fn new(header: I::Header) -> Self {
        Self::with_room(header, 0)
    }

    /// A builder of an empty module that will have about `insts` instructions.
    pub fn with_room(header: I::Header, insts: usize) -> Self {
        Self::around(RawBuilder::new(I::INFO, Box::new(header), insts))
    }

    /// A builder that goes on with a finished module.
    pub fn resume(module: Module<I>) -> Self {
        Self::around(RawBuilder::resume(module.erased()))
    }

    #[inline]
    pub(crate) fn around(raw: RawBuilder) -> Self {
        Self { raw, ir: PhantomData }
    }

    /// The module's header.
    pub fn header(&mut self) -> &mut I::Header {
        (&mut *self.raw.module.header as &mut dyn Any)
            .downcast_mut()
            .expect("a builder has the header of its IR")
    }

    /// Adds an instruction to the open block, or interns a type.
    ///
    /// An instruction after a jump could never run, so it joins no block.
    #[inline(always)]
    pub fn emit<F: Emit>(&mut self, form: F) -> Made<F>
    where
        I: Has<F>,
    {
        form.into_form().add(&mut self.raw)
    }

    /// Emits a form that may be a case which the IR lacks, unless it is one.
    pub fn try_emit<F: Form>(&mut self, form: F) -> Option<F::Output>
    where
        I: Holds<F>,
    {
        self.lacked_case(&form).is_none().then(|| form.add(&mut self.raw))
    }

    /// Like [`try_emit`](Self::try_emit), for a form that the caller knows the IR to have. If it does
    /// not, the build fails.
    #[inline]
    pub fn expect_emit<F: Form>(&mut self, form: F) -> F::Output
    where
        I: Holds<F>,
    {
        if let Some(case) = self.lacked_case(&form) {
            self.fail_internally(format_args!("the IR has no `{case}`"));
        }
        form.add(&mut self.raw)
    }

    #[inline]
    fn lacked_case(&self, form: &impl Form) -> Option<&'static str> {
        if self.raw.module.ir.lacks.is_empty() {
            None
        } else {
            check::lacked_case(self.program(), &form.erased())
        }
    }

    /// Adds a variable. A local one belongs to the function being defined.
    pub fn declare<F: Form<Output = Var>>(&mut self, name: impl Into<Name>, form: F) -> Var
    where
        I: Has<F>,
    {
        self.raw.name = name.into();
        self.emit(form)
    }

    /// Gives a global another form. Its type may only change while no instruction names it.
    pub fn redeclare<F: Form<Output = Var> + Declaration>(&mut self, var: Var, form: F)
    where
        I: Has<F>,
    {
        self.raw.replace_variable(var, Box::new(form));
    }

    /// A program of another IR, once `redeclare` has replaced the variables that this one lacks.
    pub fn redeclaring(
        program: Box<dyn Program>,
        redeclare: impl FnOnce(&mut Self),
    ) -> Result<Module<I>> {
        let entry = program.entry();
        let mut builder = Self::around(RawBuilder::resume(program.into_any()));
        redeclare(&mut builder);
        Module::from_any(builder.raw.finish(entry)?)
    }

    /// A block with no parameters or results, which `fill` writes.
    pub fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> Block {
        self.open(&[]);
        fill(self);
        self.close(&[])
    }

    /// Credits all that `fill` adds to `cause`.
    pub fn because_of<T>(&mut self, cause: Cause, fill: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.credit(cause);
        let filled = fill(self);
        self.credit(outer);
        filled
    }

    /// Lets `fill` add to the end of a closed block.
    pub fn at_end(&mut self, block: Block, fill: impl FnOnce(&mut Self)) {
        let results = self.reopen(block);
        fill(self);
        self.close(&results);
    }

    /// Lets `fill` add to the start of a closed block.
    pub fn at_start(&mut self, block: Block, fill: impl FnOnce(&mut Self)) {
        let front = self.nested(fill);
        self.prepend(front, block);
    }

    /// The module, with `entry` as the function where it starts, or the first error.
    pub fn finish(self, entry: Func) -> Result<Module<I>> {
        Module::around(self.raw.finish(entry)?)
    }
}
