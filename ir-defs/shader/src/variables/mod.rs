//! The kinds of variable.

mod built_in;
mod claims;
mod interface;
mod loose;
mod payload;
mod plain;
mod resources;
mod stand_ins;

pub use built_in::{BuiltIn, BuiltInType};
pub use claims::*;
pub use interface::*;
pub use loose::{COUNTER_BLOCK, Counter, DEFAULT_BLOCK, Uniform};
pub use payload::{Payload, PayloadClass, PayloadField, PayloadStruct};
pub(crate) use payload::{check_exposed, expose};
pub use plain::{InMemory, Local, Opaque, Private, Shared, ZeroedShared};
pub use resources::{Binding, Buffer, BufferKind, Qualifier, Resource, qualifiers_of};
pub use stand_ins::*;
