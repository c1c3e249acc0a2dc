//! A nanopass compiler framework in which rustc holds the invariants. It knows nothing of shaders.
//!
//! - A **form** is a struct that derives [`Form`](derive@Form), and implements [`Operation`],
//!   [`TypeForm`] or [`Declaration`] to give its typing rule, effects and meaning.
//! - An **IR** is a set of forms, declared with [`ir!`] as a difference from another IR.
//! - A **pass** has a [`Rule`] for each form that it changes. [`pass!`] applies it to two IRs.
//!
//! The [printer and parser](text), the [interpreter](interpret), the [checker](check()) and
//! [dead-code removal](remove_dead_code) serve every IR.
//!
//! ```
//! use nanopass::{interpret::*, *};
//!
//! #[derive(Form, Clone, PartialEq, Eq, Hash)]
//! #[form(TypeId)]
//! struct Int;
//! impl TypeForm for Int {
//!     fn bytes(&self, _: &dyn Program) -> u64 { 4 }
//! }
//!
//! #[derive(Form, Clone, PartialEq, Eq, Hash)]
//! #[form(Value)]
//! struct Number { value: u32 }
//! impl Operation for Number {
//!     fn typing(&self, _: &dyn Program) -> Typing { Ok(Typed::new(Int)) }
//!     fn effects(&self) -> Effects { Effects::PURE }
//!     fn eval(&self, _: &mut Machine) -> Eval { Ok(Datum::word(self.value).into()) }
//! }
//!
//! ir!(Numbers for (), forms + { Number }, types + { Int });
//!
//! # fn main() {
//! let text = "nanoshade-ir 1 Numbers\nfunction @main() -> int entry { %0 = number 7 yield %0 }";
//! let module = text::parse::<Numbers>(text, Span(1)).unwrap();
//! assert_eq!(run(&module, &mut ()).unwrap(), [Datum::word(7)]);
//! # }
//! ```

extern crate self as nanopass;

pub mod analysis;
mod builder;
pub mod cases;
mod check;
mod dead_code;
mod edit;
mod editor;
mod effects;
#[doc(hidden)]
pub mod erased;
mod field;
mod form;
mod ids;
pub mod interpret;
mod ir;
mod kinds;
pub mod limits;
mod lower;
mod module;
mod nested;
mod output;
mod pipeline;
mod program;
mod provenance;
mod raw_builder;
mod rewrites;
mod shape;
mod store;
pub mod text;
mod visit;

pub use analysis::CallGraph;
pub use builder::Builder;
pub use cases::{AllCases, CaseInfo, Emit, Forbids, Made, Pattern, PatternInfo, Refines};
pub use check::{Scope, check, internal_error, is_internal};
pub use dead_code::remove_dead_code;
pub use editor::{Edit, Editor};
pub use effects::{Access, Effects};
pub use erased::Comparable;
pub use field::{Field, Keyword, List, Name, Values};
pub use form::{
    Catch, Declaration, Flow, Form, FormInfo, Operation, Syntax, TypeForm, Typed, Typing, ensure,
};
pub use ids::{Block, Def, Func, Id, IdMut, Inst, Key, Place, TypeId, Value, Var};
pub use ir::{AnyIr, FormAt, Has, Holds, Ir, IrInfo};
pub use kinds::{Kind, PlaceOf, TypeOf};
pub use lower::{
    Cursor, Deferred, FunctionType, InSource, Lowering, OwnsControlFlow, Parameters, Pass, Removes,
    Rule, Several, Splittable, WithoutIds, dispatch,
};
pub use module::Module;
pub use nanoshade_diagnostics::{Diagnostic, Span};
pub use nanoshade_macros::{
    Field, Form, Pass, generic_pass, ir, ir_with_base, pass, pass_with_irs, pass_with_target,
};
pub use output::{MadeBy, Output};
pub use pipeline::{AnyStep, Pipeline, Step, unbox};
pub use program::Program;
pub use provenance::{Cause, Item, Provenance};
pub use raw_builder::RawBuilder;
pub use rewrites::Rewrites;
pub use shape::{BlockData, Function, Shape};
pub use visit::{Accept, Visit, handle};

/// A result whose error is for the user.
pub type Result<T> = std::result::Result<T, Diagnostic>;
