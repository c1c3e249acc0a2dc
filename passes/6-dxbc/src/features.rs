//! The `SFI0` chunk: the optional features that a device must have to take the shader.

use crate::internal::*;
use crate::resources::Kind;
use crate::signature::Side;

/// How many writable views every device of shader model 5 has.
const FIRST_UAVS: u32 = 8;

/// What an instruction may need of a device.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Feature {
    Doubles,
    DoubleExtensions,
    ShaderExtensions,
    TiledResources,
}

/// Whether a shader of model 4 has raw or structured buffers, which it only has as an option.
/// A compute shader of model 4 needs that option anyway, and fxc does not say so again.
pub fn has_early_buffers(e: &Emitter) -> bool {
    e.options.model < Model::Sm5
        && e.header.stage != Stage::Compute
        && e.resources.all.iter().any(|bound| matches!(bound.kind, Kind::Words(_)))
}

/// The flags of the features that the shader needs.
pub fn needed(e: &Emitter) -> u32 {
    let stage = e.header.stage;
    let views = || e.resources.all.iter().filter(|bound| bound.file == File::UAV);
    let indices = [BuiltIn::Layer, BuiltIn::ViewportIndex].map(crate::semantics::system_value);
    let mut outputs = e.interface.elements(Side::Output).iter();
    let rows = [
        (0x1, e.features.contains(&Feature::Doubles)),
        (0x2, has_early_buffers(e)),
        (0x4, !matches!(stage, Stage::Fragment | Stage::Compute) && views().next().is_some()),
        (0x8, e.options.model < Model::Sm51 && views().any(|bound| bound.last() >= FIRST_UAVS)),
        (0x10, e.interface.has_minimum_precision()),
        (0x20, e.features.contains(&Feature::DoubleExtensions)),
        (0x40, e.features.contains(&Feature::ShaderExtensions)),
        (0x100, e.features.contains(&Feature::TiledResources)),
        (0x200, e.interface.specials.keys().any(|special| special.file == File::STENCIL)),
        (0x400, e.interface.specials.keys().any(|special| special.file == File::INNER_COVERAGE)),
        (0x800, views().any(|bound| bound.usage.is_fetched && !bound.has_word_texels())),
        (0x1000, views().any(|bound| bound.is_ordered)),
        (
            0x2000,
            matches!(stage, Stage::Vertex | Stage::TessEvaluation)
                && outputs.any(|output| indices.contains(&output.system)),
        ),
    ];
    rows.into_iter().filter(|row| row.1).map(|row| row.0).sum()
}
