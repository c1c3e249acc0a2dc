//! What the back ends for DXBC and for Direct3D 9 share.

mod chunk;
mod declarations;
mod types;

pub use chunk::Chunk;
pub use declarations::refuse_vulkan_declarations;
pub use types::Description;

use nanopass::{List, Place, Program, Span, Value, Var};
use nanoshade_ir::{Combine, ImageOf, Load};
use nanoshade_register_ir::{Index, Indexed};

/// A compiled shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bytecode {
    /// As Direct3D takes it.
    pub bytes: Vec<u8>,
    /// Where each instruction of its last program came from.
    pub spans: Vec<Span>,
}

/// The variable of a place, and its indices.
pub fn parts(p: &dyn Program, place: Place) -> Option<(Var, List<Index>)> {
    let Some(def) = place.def() else { return Some((place.as_var()?, List::new())) };
    p.op(p.definition(def)?).to::<Indexed>().map(|of| (of.variable, of.indices.clone()))
}

/// The [parts] of the place that an image or a sampler was loaded from. `part` picks it from a pair.
pub fn origin(
    p: &dyn Program,
    handle: Value,
    part: fn(&Combine) -> Value,
) -> Option<(Var, List<Index>)> {
    match (p.made_by(handle), p.made_by(handle)) {
        (Some(&Load { place }), _) => parts(p, place),
        (_, Some(&ImageOf { texture })) => origin(p, texture, part),
        _ => origin(p, part(p.made_by(handle)?), part),
    }
}
