//! The stock pipelines.

mod adjustments;
mod direct3d;
mod extras;
mod languages;
mod order;
mod rungs;
mod stock;

pub use direct3d::{model_4, model_5, model_41, ps_2, ps_2_a, ps_3, vs_2, vs_2_a, vs_3};
pub use extras::{Detour, Extras};
pub use languages::{elaborate, elaboration, glsl, hlsl, language_passes};
pub use nanoshade_register_ir::{Profile, irs::Shadowed};
pub use nanoshade_registers::{Element, link_level_9};
pub use order::{
    common, default, inlined, lowered, opengl, optimizations, simplifications, straight,
};
pub use rungs::Rung;

pub use stock::{Stock, emit_d3d9, emit_dxbc, with_registers};
