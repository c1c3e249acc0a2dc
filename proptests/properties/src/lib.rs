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
mod driver;
mod examine;
mod sample;
pub mod shapes;

pub use campaign::{Campaign, Counterexample, assert_equivalent, programs};
pub use coverage::Coverage;
pub use driver::Driver;
pub use examine::{Examiner, Failure, Verdict, with_bindings};
pub use sample::Sample;
