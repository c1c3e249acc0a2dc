//! An IR is three sets of forms: instructions, types and variables.

use crate::adopt::positions;
use crate::pipeline::Boxed;
use crate::{
    Declaration, Field, Form, FormInfo, Module, Operation, Output, Program, Result, Span, TypeForm,
};
use std::any::Any;
use std::hash::Hash;

/// An intermediate representation. Declare one with [`ir!`](crate::ir!).
#[diagnostic::on_unimplemented(message = "`{Self}` is not an IR", note = "declare one with `ir!`")]
pub trait Ir: Sized + 'static {
    /// What the language says about a whole module.
    type Header: Field + Clone + Default + Send + Sync + 'static;
    /// The enum of its instructions.
    type Op: Set<dyn Operation> + Eq + Hash;
    /// The enum of its types.
    type Type: Set<dyn TypeForm> + Eq + Hash;
    /// The enum of its variables.
    type Variable: Set<dyn Declaration>;
    /// The name that IR text gives.
    const NAME: &'static str;
    /// The first paragraph of its documentation.
    const SUMMARY: &'static str;
}

/// The IR has the form `F`.
#[diagnostic::on_unimplemented(
    message = "the IR `{Self}` has no form `{F}`",
    label = "`{F}` cannot be written in `{Self}`",
    note = "a rule that is generic over its target asks for a form with the bound `Has<{F}>`"
)]
pub trait Has<F: Form>: Ir {
    /// The form as a member of its set.
    fn wrap(form: F) -> <F::Output as Output>::Set<Self>;
}

/// One of an IR's generated enums, whose members all implement `D`.
pub trait Set<D: ?Sized>: Clone + Send + Sync + 'static {
    /// The members.
    const FORMS: &'static [FormInfo];
    /// The members' Rust types, in the same order.
    const IDS: &'static [FormId];
    /// The position of the form inside, among the members.
    fn position(&self) -> usize;
    /// The form inside.
    fn as_dyn(&self) -> &D;
    /// The form inside, open to change.
    fn as_dyn_mut(&mut self) -> &mut D;
    /// A copy of `form`, if it is the member at `position`.
    fn at(position: usize, form: &dyn Any) -> Option<Self>;

    /// A copy of `form`, if it is a member.
    fn from_any(form: &dyn Any) -> Option<Self> {
        let id = form.type_id();
        Self::at(Self::IDS.iter().position(|member| *member == id)?, form)
    }
}

/// A form's Rust type, which is the same in every IR.
pub type FormId = std::any::TypeId;

/// An IR's forms by position. Naming the IR that asks makes the bound local to its crate, and only
/// then does rustc's coherence check tell the answers apart.
#[doc(hidden)]
pub trait FormAt<const POSITION: usize, Heir> {
    type Form;
}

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

/// A set whose every member the visitor `V` handles.
pub trait Accept<V, R> {
    /// Hands the form inside to `visitor`.
    fn accept(&self, visitor: &mut V) -> R;
}

/// An IR as a value, for tools that work on any.
#[derive(Clone, Copy)]
pub struct IrInfo {
    /// Its name.
    pub name: &'static str,
    /// The first paragraph of its documentation.
    pub summary: &'static str,
    /// Its instructions.
    pub ops: &'static [FormInfo],
    /// Its types.
    pub types: &'static [FormInfo],
    /// Its variables.
    pub variables: &'static [FormInfo],
    /// Parses and checks IR text that starts at a span.
    pub parse: fn(&str, Span) -> Result<Box<dyn Program>>,
    /// The same program in this IR. A form that it lacks is an error.
    pub adopt: fn(Boxed) -> Result<Boxed>,
    ids: [&'static [FormId]; 3],
}

impl IrInfo {
    /// Describes `I`.
    pub fn of<I: Ir>() -> Self {
        Self {
            name: I::NAME,
            summary: I::SUMMARY,
            ops: I::Op::FORMS,
            types: I::Type::FORMS,
            variables: I::Variable::FORMS,
            parse: |text, start| Ok(Box::new(crate::text::parse::<I>(text, start)?)),
            adopt: |program| Ok(Box::new(Module::<I>::adopt(program)?)),
            ids: [I::Op::IDS, I::Type::IDS, I::Variable::IDS],
        }
    }

    /// Whether it has all of `forms`.
    pub fn has_all(&self, forms: &[FormId]) -> bool {
        forms.iter().all(|form| self.ids.iter().any(|set| set.contains(form)))
    }

    /// All its forms: instructions, then types, then variables.
    pub fn forms(&self) -> impl Iterator<Item = &'static FormInfo> + use<> {
        self.ops.iter().chain(self.types).chain(self.variables)
    }

    /// The forms that it has and `other` lacks.
    pub(crate) fn ids_not_in(
        &self,
        other: &IrInfo,
    ) -> impl Iterator<Item = &'static FormId> + use<> {
        self.ids.into_iter().zip(other.ids).flat_map(|(ours, theirs)| {
            ours.iter()
                .zip(positions(ours, theirs))
                .filter_map(|(id, found)| found.is_none().then_some(id))
        })
    }

    /// The names of the forms that it has and `other` lacks.
    pub fn forms_not_in(&self, other: &IrInfo) -> Vec<&'static str> {
        let names = self.forms().map(|form| form.name);
        names.filter(|name| other.forms().all(|form| form.name != *name)).collect()
    }
}

/// Names a set of forms that a pass's target must have: `needs!(Target: Ir { Load, Store })`.
#[macro_export]
macro_rules! needs {
    ($(#[$doc:meta])* $visibility:vis $name:ident: $base:path { $($form:ty),* $(,)? }) => {
        $(#[$doc])*
        $visibility trait $name: $base $(+ $crate::Has<$form>)* {}
        impl<I: $base $(+ $crate::Has<$form>)*> $name for I {}
    };
}
