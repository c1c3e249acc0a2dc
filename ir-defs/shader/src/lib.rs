//! The forms and IRs of the shader compiler.
//!
//! [`irs`] is the ladder. Each form is written once, under `forms`, `types` or `variables`, with its
//! typing rule, its effects and its meaning. [`Build`] and [`Query`] are what passes write with.

mod forms;
mod header;
pub mod irs;
mod math;
pub mod memory;
mod passing;
mod patterns;
mod query;
pub mod run;
mod shorthand;
mod types;
mod uniformity;
mod variables;

pub use forms::*;
pub use header::{Header, Initial, Mode, Patches, Stage, SubgroupSizes};
pub use math::{
    Cells, Domain, Literal, Op, OpRow, Operand, Signature as OpSignature, Symbols, determinant,
    formula, inverse, op, scalar_sets,
};
pub use passing::must_be_inlined;
pub use patterns::{
    ComputedOffset, ReferenceArgument, StrayHandle, UnpassableCall, has_computed_offset,
};
pub use query::Query;
pub use shorthand::{Basic, Build, Core, KnownScalar};
pub use types::*;
pub use uniformity::Uniformity;
pub use variables::*;

/// All that a pass, a front end or a back end needs in scope.
pub mod prelude {
    pub use crate::*;
    pub use nanopass::{
        Block, Builder, Deferred, Diagnostic, Func, Has, Holds, InSource, Inst, Key, List,
        Lowering, Module, Name, OwnsControlFlow, Pass, Place, PlaceOf, Program, Rule, Span, TypeId,
        Value, Values, Var, distributes, needs, refuses, rules, runs_after,
    };
}

/// What the definitions in this crate share.
mod internal {
    pub use crate::run::{Host, Word, storage};
    pub use crate::*;
    pub use nanopass::interpret::*;
    pub use nanopass::*;
    pub use std::result::Result;
    pub use std::sync::Arc;

    /// The outcome of a check that has no result.
    pub type Checked = Result<(), String>;
}
