//! Analyses for passes to use: those of [`nanopass::analysis`], which serve any language, and those
//! that know a shader's forms.
//!
//! | question | analysis |
//! | --- | --- |
//! | may this local be read before it is set again? | [`Liveness`] |
//! | how often can this loop run? | [`most_rounds`] |
//! | which values meet in a phi? | [`phi_inputs`] |
//! | may this value differ between invocations? | [`Uniformity`] |
//! | does this value come from a `NonUniform`? | [`marked_non_uniform`], [`surely_non_uniform`] |
//! | who can write this place, and which components is it? | [`memory`] |
//!
//! A forward analysis of your own, which finds out whether a `discard` may have run:
//!
//! ```
//! use nanoshade_analyze::{Dataflow, Point, Way};
//! use nanoshade_ir::{irs::Source, prelude::*};
//!
//! struct MayHaveDiscarded;
//! impl Dataflow for MayHaveDiscarded {
//!     type Fact = bool;
//!     const WAY: Way = Way::Forward;
//!     fn start(&self) -> bool { false }
//!     fn step(&self, p: &dyn Program, point: Point, fact: &mut bool) {
//!         *fact |= matches!(point, Point::Inst(inst) if p.op(inst).to::<Discard>().is_some());
//!     }
//!     fn merge(&self, fact: &mut bool, other: &bool) { *fact |= other }
//! }
//!
//! let text = "nanoshade-ir 1 Source (fragment)
//!     function @main() entry { %c = constant true  if %c then { discard }  %after = constant 1 }";
//! let module = nanopass::text::parse::<Source>(text, Span(1))?;
//! let facts = MayHaveDiscarded.solve(&module);
//! let insts = &module.block(module.function(module.entry()).body).insts;
//! assert_eq!([facts.at(insts[1]), facts.at(insts[2])], [Some(&false), Some(&true)]);
//! # Ok::<(), Diagnostic>(())
//! ```

mod liveness;
mod loop_bounds;
mod non_uniform;
mod phis;

pub use liveness::Liveness;
pub use loop_bounds::most_rounds;
pub use nanopass::analysis::*;
pub use nanoshade_ir::{Uniformity, memory};
pub use non_uniform::{marked_non_uniform, surely_non_uniform};
pub use phis::{PhiInput, phi_inputs};
