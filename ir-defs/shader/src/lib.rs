//! The forms and IRs of the shader compiler.
//!
//! [`irs`] is the ladder. Each form is written once, under `forms`, `types` or `variables`, with its
//! typing rule, its effects and its meaning. [`Build`] and [`Query`] are what passes write with.

mod forms;
mod header;
pub mod irs;
mod math;
mod query;
pub mod run;
mod shorthand;
mod types;
mod variables;

pub use forms::*;
pub use header::{Header, Initial, Mode, Patches, Stage, SubgroupSizes};
pub use math::{
    Arithmetic, Literal, Op, Operand, Signature as OpSignature, determinant, inverse, scalar_sets,
};
pub use query::Query;
pub use shorthand::{Build, Core};
pub use types::*;
pub use variables::*;

/// All that a pass, a front end or a back end needs in scope.
pub mod prelude {
    pub use crate::*;
    pub use nanopass::{
        Block, Builder, Deferred, Diagnostic, Func, Has, Inst, Key, List, Lowering, Module, Name,
        OwnsControlFlow, Pass, Place, Program, Rule, Span, TypeId, Value, Values, Var, distributes,
        needs, runs_after,
    };
}

/// What the definitions in this crate share.
mod internal {
    pub use crate::run::Host;
    pub use crate::*;
    pub use nanopass::interpret::*;
    pub use nanopass::*;
    pub use std::result::Result;
    pub use std::sync::Arc;

    /// The outcome of a check that has no result.
    pub type Checked = Result<(), String>;
}
