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
mod atomics;
mod calls;
mod composites;
mod control;
mod conversions;
mod expect;
mod expressions;
mod images;
mod matrices;
mod phis;
mod places;
mod sampling;
mod scalars;
mod stage;
mod subgroups;

pub use access::*;
pub use atomics::*;
pub use calls::*;
pub use composites::*;
pub use control::*;
pub use conversions::*;
pub use expressions::*;
pub use images::*;
pub use matrices::*;
pub use phis::*;
pub use places::*;
pub use sampling::*;
pub use scalars::*;
pub use stage::*;
pub use subgroups::*;
