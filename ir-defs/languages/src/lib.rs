//! What the front ends write: each language's own first IR, and the rungs from there to the shared ladder.
//!
//! These forms say what the source says and leave open what depends on the whole program, such as a
//! resource's binding or which buffer a parameter stands for.

mod binding_map;
mod bindings;
pub mod effect;
mod globals;
mod handles;
pub mod irs;
mod locations;
mod objects;
mod raw;
mod samplers;
mod semantics;

pub use binding_map::{BindingBase, BindingClass, BindingMap, RegisterBinding};
pub use bindings::{
    Bindable, Bindings, Bound, Clash, Half, Request, ResourceClass, Sharing, Unbound,
};
pub use globals::GlobalUniform;
pub use handles::{CounterLink, CounterOf, Deref, Handle, HandleOf, is_same_but_for_format};
pub use locations::{Interface, LOCATION_LIMIT, Locations, Run, Unplaced};
pub use objects::ObjectOf;
pub use raw::{LoadRaw, StoreRaw, is_of_shorts};
pub use samplers::{LegacySampler, SamplerOf, TextureOf, WithTexture};
pub use semantics::{Adaptation, PatchConstants, Receive, Send, Wire};

/// What the files of this crate share.
mod internal {
    pub use nanopass::interpret::*;
    pub use nanopass::*;
    pub use nanoshade_ir::run::storage;
    pub use nanoshade_ir::*;
    pub use rustc_hash::{FxHashMap, FxHashSet};
    pub use std::result::Result;

    /// The outcome of a check that has no result.
    pub type Checked = Result<(), String>;

    /// What a meaning relies on because its typing rule has checked it.
    pub fn typed<T>(found: Option<T>) -> Result<T, Trap> {
        found.ok_or_else(|| Trap::Missing("an operand has the wrong type".into()))
    }
}
