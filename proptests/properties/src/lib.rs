//! Properties that show that a pass keeps a shader's meaning.
//!
//! [`assert_equivalent`] is the whole test of a pipeline. It examines every pass in it, so a pass
//! cannot lack a property:
//!
//! ```no_run
//! nanoshade_properties::assert_equivalent(nanoshade_pipelines::lowered(false), 200);
//! ```

mod campaign;
mod compare;
mod coverage;
mod declarations;
mod driver;
mod edges;
mod examine;
mod failure;
mod precision;
mod property;
mod real;
mod rounding;
mod sample;
pub mod shapes;
mod shrink;
mod trial;

pub use campaign::{Campaign, Counterexample, programs};
pub use coverage::Coverage;
pub use driver::Driver;
pub use examine::{Examiner, with_bindings};
pub use failure::{Failure, Verdict};
pub use precision::{has_blurred, is_blurred};
pub use property::{Property, assert_equivalent};
pub use real::Pair;
pub use sample::Sample;

// What the prover shares.
#[doc(hidden)]
pub use {
    compare::stands_for,
    examine::{apply, is_unchanged},
    property::on_large_stack,
    shrink::text as shrink_text,
};
