//! Matching on all the forms of an IR, as a back end does.

use crate::{Declaration, Inst, Ir, Module, Operation, Program, Syntax, TypeForm, TypeId, Var};
use std::any::Any;

/// Handles the form `F`. A back end is a set of these, so it accepts just the IRs that it knows.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot handle the form `{F}`",
    label = "this IR has the form `{F}`",
    note = "run a pass that removes `{F}` first, or add `impl Visit<{F}> for {Self}`"
)]
pub trait Visit<F> {
    /// What handling any form of the set gives.
    type Output;
    /// Handles it.
    fn visit(&mut self, form: &F) -> Self::Output;
}

/// The visitor `V` handles each form of this IR that is a `Kind`, and gives an `R`. `Kind` is
/// `dyn Operation`, `dyn TypeForm` or `dyn Declaration`.
pub trait Accept<Kind: ?Sized, V, R>: Ir {
    /// The handler of the form at a position in its set.
    #[doc(hidden)]
    fn handler(position: usize) -> fn(&dyn Any, &mut V) -> R;
}

#[doc(hidden)]
pub fn handle<F: Any, V: Visit<F>>(form: &dyn Any, visitor: &mut V) -> V::Output {
    visitor.visit(form.downcast_ref().expect("a handler is chosen by its form"))
}

impl<I: Ir> Module<I> {
    /// Hands an instruction's form to `visitor`.
    pub fn visit_op<V, R>(&self, inst: Inst, visitor: &mut V) -> R
    where
        I: Accept<dyn Operation, V, R>,
    {
        let position = position(I::INFO.position(self.shape().insts[inst].node.form));
        I::handler(position)(self.op(inst), visitor)
    }

    /// Hands a type's form to `visitor`.
    pub fn visit_type<V, R>(&self, ty: TypeId, visitor: &mut V) -> R
    where
        I: Accept<dyn TypeForm, V, R>,
    {
        let form = self.shape().type_form(ty);
        I::handler(position_of::<I>(form) - I::INFO.ops.len())(form, visitor)
    }

    /// Hands a variable's form to `visitor`.
    pub fn visit_variable<V, R>(&self, var: Var, visitor: &mut V) -> R
    where
        I: Accept<dyn Declaration, V, R>,
    {
        let form = &*self.shape().variables[var].form;
        I::handler(position_of::<I>(form) - I::INFO.ops.len() - I::INFO.types.len())(form, visitor)
    }
}

fn position_of<I: Ir>(form: &dyn Syntax) -> usize {
    position(I::INFO.position(form.info().number()))
}

#[inline]
fn position(found: Option<usize>) -> usize {
    found.expect("a module has only the forms of its IR")
}
