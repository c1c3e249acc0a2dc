//! The command `texparameter`.

use super::Test;
use super::textures::{COMPARISONS, TARGETS, Texture};
use crate::words::Words;
use crate::{Outcome, fail};
use nanoshade_compiler::DepthMode;
use nanoshade_vulkan::{AddressMode, ComponentSwizzle, Filter};

impl Test<'_> {
    pub fn texture_parameter(&mut self, words: &mut Words) -> Outcome {
        use {AddressMode as Mode, ComponentSwizzle as Swizzle};
        let (shape, textures) = (words.one_of(&TARGETS)?, &mut self.textures);
        // With no such texture, OpenGL changes one that is empty and so never read.
        let Some(at) = textures.active(shape) else { return Ok(()) };
        let Texture { view, sampler, base_level, max_level, .. } = &mut textures.all[at];
        let filters = [("nearest", Filter::NEAREST), ("linear", Filter::LINEAR)];
        match words.word()? {
            "compare_func" => sampler.compare = Some(words.one_of(&COMPARISONS)?),
            "depth_mode" => {
                use DepthMode::*;
                textures.depth_mode = words.one_of(&[
                    ("luminance", Luminance),
                    ("intensity", Intensity),
                    ("alpha", Alpha),
                    ("red", Red),
                ])?;
                view.swizzle = depth_swizzle(textures.depth_mode);
            }
            "mag" => sampler.magnify = words.one_of(&filters)?,
            "min" => {
                let mut parts =
                    words.word()?.split("_mipmap_").map(|part| Words::new(part).one_of(&filters));
                sampler.minify = parts.next().unwrap_or(Ok(Filter::NEAREST))?;
                sampler.mipmap = parts.next().transpose()?;
            }
            name @ ("wrap_s" | "wrap_t" | "wrap_r") => {
                let modes = [
                    ("repeat", Mode::REPEAT),
                    ("clamp_to_edge", Mode::CLAMP_TO_EDGE),
                    ("clamp_to_border", Mode::CLAMP_TO_BORDER),
                ];
                sampler.address["str".find(&name[5..]).unwrap_or(0)] = words.one_of(&modes)?;
            }
            "lod_bias" => sampler.bias = words.float()? as f32,
            "base_level" => *base_level = words.integer()?,
            "max_level" => *max_level = words.integer()?,
            "border_color" => sampler.border = words.floats()?.map(|value| value as f32),
            "swizzle_r" => {
                view.swizzle[0] = words.one_of(&[
                    ("red", Swizzle::R),
                    ("green", Swizzle::G),
                    ("blue", Swizzle::B),
                    ("alpha", Swizzle::A),
                ])?;
            }
            other => return fail(format!("unknown parameter `{other}`")),
        }
        Ok(())
    }
}

/// How a plain sampler reads a depth.
pub fn depth_swizzle(mode: DepthMode) -> [ComponentSwizzle; 4] {
    use ComponentSwizzle as S;
    match mode {
        DepthMode::Luminance => [S::R, S::R, S::R, S::ONE],
        DepthMode::Intensity => [S::R; 4],
        DepthMode::Alpha => [S::ZERO, S::ZERO, S::ZERO, S::R],
        DepthMode::Red => [S::R, S::ZERO, S::ZERO, S::ONE],
    }
}
