//! An IR is three sets of forms (instructions, types and variables), less some cases and patterns.

use crate::cases::Fits;
use crate::module::AnyHeader;
use crate::{AllCases, CaseInfo, Field, FormInfo, PatternInfo, Program, Result, Span};
use std::marker::PhantomData;
use std::sync::OnceLock;

/// An intermediate representation. It is only a marker: programs of all IRs are stored alike.
/// Declare one with [`ir!`](crate::ir!).
#[diagnostic::on_unimplemented(message = "`{Self}` is not an IR", note = "declare one with `ir!`")]
pub trait Ir: Sized + 'static {
    /// What the language says about a whole module.
    type Header: Field + Clone + Default + Send + Sync + 'static;
    /// The cases that it has: [`AllCases`], unless it lacks some.
    type Cases;

    /// The name that IR text gives.
    const NAME: &'static str;
    /// The IR as a value.
    const INFO: &'static IrInfo;
}

/// `F` can be written in the IR. It is a form, a case of one, or a whole group of cases.
#[diagnostic::on_unimplemented(
    message = "the IR `{Self}` has no form `{F}`",
    label = "`{F}` cannot be written in `{Self}`",
    note = "a rule that is generic over its target asks for a form with the bound `Has<{F}>`"
)]
pub trait Has<F>: Ir {}

impl<I: Ir, F: Fits<I::Cases, I>> Has<F> for I {}

/// The IR has the form `F`, though perhaps not all its cases.
#[diagnostic::on_unimplemented(
    message = "the IR `{Self}` has no form `{F}`",
    label = "`{F}` cannot be written in `{Self}`",
    note = "a rule that is generic over its target asks for a form with the bound `Has<{F}>`"
)]
pub trait Holds<F>: Ir {}

/// Stands for every IR with the header `H`. Code that is generic over its IR, and has been checked
/// against the real one, is compiled for this instead, and so only once.
pub struct AnyIr<H>(PhantomData<H>);

impl<H: Field + Clone + Default + Send + Sync + 'static> Ir for AnyIr<H> {
    type Header = H;
    type Cases = AllCases;

    const NAME: &'static str = "AnyIr";
    const INFO: &'static IrInfo = panic!("code for any IR must ask its program which that is");
}

#[diagnostic::do_not_recommend]
impl<H, F> Holds<F> for AnyIr<H> where Self: Ir {}

#[diagnostic::do_not_recommend]
impl<H, P> crate::Forbids<P> for AnyIr<H> where Self: Ir {}

/// A ladder's members by position. Naming the IR that asks makes the bound local to its crate, and only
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
    /// The cases that it lacks.
    pub lacks: &'static [&'static CaseInfo],
    /// The patterns that it forbids.
    pub forbids: &'static [&'static PatternInfo],
    unrestricted: OnceLock<Box<IrInfo>>,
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
        lacks: &'static [&'static CaseInfo],
        forbids: &'static [&'static PatternInfo],
    ) -> Self {
        Self {
            lacks,
            forbids,
            unrestricted: OnceLock::new(),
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

    /// Whether it has all the forms of `other`.
    pub fn includes(&self, other: &IrInfo) -> bool {
        other.forms().all(|form| self.has(form))
    }

    /// Whether it differs from `other` at most in the patterns that it forbids.
    pub fn is_like(&self, other: &IrInfo) -> bool {
        let covers =
            |one: &IrInfo, other| one.includes(other) && one.lacks_beyond(other).next().is_none();
        self == other || covers(self, other) && covers(other, self)
    }

    /// The names of the forms, cases and patterns that it allows and `other` does not.
    pub fn members_not_in(&self, other: &IrInfo) -> Vec<&'static str> {
        let forms = self.forms().filter(|form| !other.has(form)).map(|form| form.name);
        let cases = other.lacks_beyond(self).map(|case| case.name);
        forms.chain(cases).chain(other.forbids_beyond(self).map(|pattern| pattern.name)).collect()
    }

    /// The cases that it lacks and `other` has.
    pub(crate) fn lacks_beyond(&self, other: &IrInfo) -> impl Iterator<Item = &'static CaseInfo> {
        self.lacks
            .iter()
            .copied()
            .filter(|case| other.lacks.iter().all(|known| known.name != case.name))
    }

    /// The patterns that it forbids and `other` allows.
    pub(crate) fn forbids_beyond(
        &self,
        other: &IrInfo,
    ) -> impl Iterator<Item = &'static PatternInfo> {
        let is_new =
            |pattern: &&PatternInfo| other.forbids.iter().all(|known| known.name != pattern.name);
        self.forbids.iter().copied().filter(is_new)
    }

    /// An IR of the same name and forms, that lacks no case and forbids no pattern.
    pub fn unrestricted(&'static self) -> &'static IrInfo {
        if self.lacks.is_empty() && self.forbids.is_empty() {
            return self;
        }
        self.unrestricted.get_or_init(|| {
            let (unrestricted, positions) = Default::default();
            Box::new(Self { lacks: &[], forbids: &[], unrestricted, positions, ..*self })
        })
    }

    /// Whether a program of another IR could be in this one as it is.
    pub fn admits(&self, program: &dyn Program) -> bool {
        self.has_all(&program.forms())
            && crate::check::exclusion(program, self, program.ir()).is_none()
    }

    /// Parses and checks IR text that starts at a span.
    pub fn parse(&'static self, text: &str, start: Span) -> Result<Box<dyn Program>> {
        Ok(Box::new(crate::text::parse_any(self, text, start)?))
    }

    /// The same program in this IR, which takes no copy. What the IR lacks or forbids is an error.
    pub fn adopt(&'static self, program: Box<dyn Program>) -> Result<Box<dyn Program>> {
        Ok(Box::new(program.into_any().relabelled(self)?))
    }
}

/// Two IRs are equal if they come from one declaration.
impl PartialEq for IrInfo {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

fn default_header<H: AnyHeader + Default>() -> Box<dyn AnyHeader> {
    Box::new(H::default())
}

/// Names what a pass's target must have: `needs!(Target: Ir { Load, Store })`. Forms after `holds`
/// may lack some of their cases.
#[macro_export]
macro_rules! needs {
    ($(#[$doc:meta])* $visibility:vis $name:ident: $base:path { $($form:ty),* $(,)? } $(holds { $($held:ty),* $(,)? })?) => {
        $(#[$doc])*
        $visibility trait $name: $base $(+ $crate::Has<$form>)* $($(+ $crate::Holds<$held>)*)? {}
        impl<I: $base $(+ $crate::Has<$form>)* $($(+ $crate::Holds<$held>)*)?> $name for I {}
    };
}
