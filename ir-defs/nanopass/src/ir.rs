//! An IR is three sets of forms: instructions, types and variables.

use crate::module::AnyHeader;
use crate::{Field, Form, FormInfo, Program, Result, Span};
use std::sync::OnceLock;

/// An intermediate representation. It is only a marker: programs of all IRs are stored alike.
/// Declare one with [`ir!`](crate::ir!).
#[diagnostic::on_unimplemented(message = "`{Self}` is not an IR", note = "declare one with `ir!`")]
pub trait Ir: Sized + 'static {
    /// What the language says about a whole module.
    type Header: Field + Clone + Default + Send + Sync + 'static;
    /// The name that IR text gives.
    const NAME: &'static str;
    /// The IR as a value.
    const INFO: &'static IrInfo;
}

/// The IR has the form `F`.
#[diagnostic::on_unimplemented(
    message = "the IR `{Self}` has no form `{F}`",
    label = "`{F}` cannot be written in `{Self}`",
    note = "a rule that is generic over its target asks for a form with the bound `Has<{F}>`"
)]
pub trait Has<F: Form>: Ir {}

/// An IR's forms by position. Naming the IR that asks makes the bound local to its crate, and only
/// then does rustc's coherence check tell the answers apart.
#[doc(hidden)]
pub trait FormAt<const POSITION: usize, Heir> {
    type Form;
}

/// An IR as a value, for tools that work on any.
pub struct IrInfo {
    /// Its name.
    pub name: &'static str,
    /// The first paragraph of its documentation.
    pub summary: &'static str,
    /// Its instructions.
    pub ops: &'static [&'static FormInfo],
    /// Its types.
    pub types: &'static [&'static FormInfo],
    /// Its variables.
    pub variables: &'static [&'static FormInfo],
    pub(crate) default_header: fn() -> Box<dyn AnyHeader>,
    /// For each form's number, its position among [`forms`](Self::forms).
    positions: OnceLock<Box<[Option<u16>]>>,
}

impl IrInfo {
    #[doc(hidden)]
    pub const fn new<H: AnyHeader + Default>(
        name: &'static str,
        summary: &'static str,
        [ops, types, variables]: [&'static [&'static FormInfo]; 3],
    ) -> Self {
        Self {
            name,
            summary,
            ops,
            types,
            variables,
            default_header: default_header::<H>,
            positions: OnceLock::new(),
        }
    }

    /// Describes `I`.
    pub fn of<I: Ir>() -> &'static Self {
        I::INFO
    }

    /// All its forms: instructions, then types, then variables.
    pub fn forms(&self) -> impl Iterator<Item = &'static FormInfo> + use<> {
        self.ops.iter().chain(self.types).chain(self.variables).copied()
    }

    /// The position among its forms of the one with a number.
    #[inline]
    pub(crate) fn position(&self, number: u32) -> Option<usize> {
        self.positions
            .get_or_init(|| self.find_positions())
            .get(number as usize)
            .copied()?
            .map(usize::from)
    }

    #[cold]
    fn find_positions(&self) -> Box<[Option<u16>]> {
        let last = self.forms().map(FormInfo::number).max();
        let mut positions = vec![None; last.map_or(0, |last| last as usize + 1)];
        (0..)
            .zip(self.forms())
            .for_each(|(position, form)| positions[form.number() as usize] = Some(position));
        positions.into()
    }

    /// Whether it has a form.
    pub fn has(&self, form: &FormInfo) -> bool {
        self.position(form.number()).is_some()
    }

    /// Whether it has all of `forms`.
    pub fn has_all(&self, forms: &[&FormInfo]) -> bool {
        forms.iter().all(|form| self.has(form))
    }

    /// The names of the forms that it has and `other` lacks.
    pub fn forms_not_in(&self, other: &IrInfo) -> Vec<&'static str> {
        self.forms().filter(|form| !other.has(form)).map(|form| form.name).collect()
    }

    /// Parses and checks IR text that starts at a span.
    pub fn parse(&'static self, text: &str, start: Span) -> Result<Box<dyn Program>> {
        Ok(Box::new(crate::text::parse_any(self, text, start)?))
    }

    /// The same program in this IR, which takes no copy. A form that it lacks is an error.
    pub fn adopt(&'static self, program: Box<dyn Program>) -> Result<Box<dyn Program>> {
        Ok(Box::new(program.into_any().relabelled(self)?))
    }
}

fn default_header<H: AnyHeader + Default>() -> Box<dyn AnyHeader> {
    Box::new(H::default())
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
