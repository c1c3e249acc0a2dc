//! The kinds of variable. The fields of each are explained where it is described.

#![allow(missing_docs)]

mod built_in;
mod interface;
mod plain;
mod resources;

pub use built_in::{BuiltIn, BuiltInType};
pub use interface::*;
pub use plain::{InMemory, Local, Private, Shared};
pub use resources::{Binding, Buffer, BufferKind, Qualifier, Resource};
