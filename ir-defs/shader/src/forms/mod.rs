//! The instructions.

/// The `effects` of a form whose result depends on its operands alone.
macro_rules! pure {
    () => {
        fn effects(&self) -> Effects {
            Effects::PURE
        }
    };
}

mod access;
mod addresses;
mod atomics;
mod calls;
mod composites;
mod control;
mod conversions;
mod cooperative;
mod driver;
mod expect;
mod expressions;
mod foreign;
mod images;
mod matrices;
mod ordering;
mod packed;
mod phis;
mod places;
mod ray_queries;
mod sampling;
mod scalars;
mod stage;
mod subgroups;

pub use access::*;
pub use addresses::*;
pub use atomics::*;
pub use calls::*;
pub use composites::*;
pub use control::*;
pub use conversions::*;
pub use cooperative::*;
pub use driver::*;
pub use expressions::*;
pub use foreign::*;
pub use images::*;
pub use matrices::*;
pub use ordering::*;
pub use packed::*;
pub use phis::*;
pub use places::*;
pub use ray_queries::*;
pub use sampling::*;
pub use scalars::*;
pub use stage::*;
pub use subgroups::*;
