//! Texture units and image units, and the textures that piglit knows by name.

use super::Test;
use super::formats::{RGBA8, format};
use super::texture_parameters::depth_swizzle;
use crate::executor::{Executor, shape};
use crate::words::Words;
use crate::{Outcome, fail};
use nanoshade_compiler::DepthMode;
use nanoshade_reflect::Image;
use nanoshade_vulkan::{
    AddressMode, CompareOp, ComponentSwizzle, Descriptor, Filter, Format, ImageInfo, Numbers,
    Sampler, Shape, View,
};
use std::collections::HashMap;

type Colour = [f64; 4];

const BLACK: Colour = [0.0, 0.0, 0.0, 1.0];
#[rustfmt::skip]
const COLOURS: [Colour; 8] = [
    [1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0], [1.0; 4],
    [1.0, 1.0, 0.0, 1.0], [1.0, 0.0, 1.0, 1.0], [0.0, 1.0, 1.0, 1.0], BLACK,
];

/// A rectangle texture is a 2D one to Vulkan.
pub const TARGETS: [(&str, Shape); 8] = [
    ("1D", Shape::TYPE_1D),
    ("2D", Shape::TYPE_2D),
    ("3D", Shape::TYPE_3D),
    ("Rect", Shape::TYPE_2D),
    ("Cube", Shape::CUBE),
    ("1DArray", Shape::TYPE_1D_ARRAY),
    ("2DArray", Shape::TYPE_2D_ARRAY),
    ("CubeArray", Shape::CUBE_ARRAY),
];

pub const COMPARISONS: [(&str, CompareOp); 8] = [
    ("never", CompareOp::NEVER),
    ("less", CompareOp::LESS),
    ("equal", CompareOp::EQUAL),
    ("lequal", CompareOp::LESS_OR_EQUAL),
    ("greater", CompareOp::GREATER),
    ("notequal", CompareOp::NOT_EQUAL),
    ("gequal", CompareOp::GREATER_OR_EQUAL),
    ("always", CompareOp::ALWAYS),
];

pub struct Texture {
    unit: u32,
    pub view: View,
    pub sampler: Sampler,
    pub base_level: u32,
    pub max_level: u32,
    /// Whether it has all the levels that a filter between levels needs.
    has_mipmaps: bool,
}

#[derive(Default)]
pub struct Textures {
    /// Oldest first. The newest is on the active unit.
    pub all: Vec<Texture>,
    images: HashMap<u32, View>,
    pub depth_mode: DepthMode,
}

impl Textures {
    /// All of the newest texture on a unit.
    pub fn newest(&self, unit: u32) -> Outcome<View> {
        let texture = self.all.iter().rfind(|texture| texture.unit == unit);
        let view = &texture.ok_or_else(|| format!("there is no texture {unit}"))?.view;
        Ok(View { swizzle: Default::default(), ..view.clone() })
    }

    fn find(&self, unit: u32, shape: Shape) -> Option<usize> {
        self.all.iter().rposition(|texture| (texture.unit, texture.view.shape) == (unit, shape))
    }

    /// Where the active unit's texture of a shape is in `all`.
    pub fn active(&self, shape: Shape) -> Option<usize> {
        self.find(self.all.last()?.unit, shape)
    }

    /// Whether a missing fragment stage has a texture.
    pub fn has_fixed_texture(&self) -> bool {
        self.find(0, Shape::TYPE_2D).is_some()
    }

    /// What a sampler reads. A texture that is missing or incomplete is black.
    pub fn sampled(
        &self,
        executor: &mut Executor,
        image: &Image,
        unit: u32,
    ) -> Outcome<Descriptor> {
        let texture = self.find(unit, shape(image)).map(|at| &self.all[at]).filter(|texture| {
            let needs_mipmaps =
                texture.sampler.mipmap.is_some() && texture.max_level > texture.base_level;
            texture.base_level < texture.view.levels.end
                && (texture.has_mipmaps || !needs_mipmaps)
                && !image.multisampled
        });
        let Some(&Texture { ref view, mut sampler, base_level, max_level, .. }) = texture else {
            return Ok(Descriptor::Combined(executor.stand_in(image, BLACK)?, Sampler::default()));
        };
        sampler.compare = sampler.compare.filter(|_| image.depth);
        let levels = base_level..max_level.clamp(base_level, view.levels.end - 1) + 1;
        // The compiler places the result of a comparison itself.
        let swizzle = if image.depth { Default::default() } else { view.swizzle };
        Ok(Descriptor::Combined(View { levels, swizzle, ..view.clone() }, sampler))
    }

    pub fn storage(
        &self,
        executor: &mut Executor,
        image: &Image,
        unit: u32,
    ) -> Outcome<Descriptor> {
        let view =
            self.images.get(&unit).filter(|view| view.shape == shape(image) && !image.multisampled);
        Ok(Descriptor::StorageImage(
            view.cloned().map_or_else(|| executor.stand_in(image, [0.0; 4]), Ok)?,
        ))
    }
}

impl Test<'_> {
    /// Puts a new texture on a unit. `paint` gives the colour of a texel from its level and place.
    fn create_texture(
        &mut self,
        unit: u32,
        info: ImageInfo,
        paint: &dyn Fn(u32, [u32; 3]) -> Colour,
    ) -> Outcome<&mut Texture> {
        let view = self.executor.image(info)?;
        for level in 0..info.levels {
            let (region, mut texels) = (info.level(level), Vec::new());
            let [width, height, depth] = region.size;
            for at in 0..width * height * depth {
                texels.extend(
                    info.format.encode(paint(
                        level,
                        [at % width, at / width % height, at / width / height],
                    )),
                );
            }
            self.executor.session.write(view.image, region, &texels)?;
        }
        let sampler = Sampler { address: [AddressMode::CLAMP_TO_EDGE; 3], ..Sampler::default() };
        let has_mipmaps = info.levels > 1 || info.size[..2] == [1, 1];
        let texture = Texture { unit, view, sampler, base_level: 0, max_level: 1000, has_mipmaps };
        Ok(self.textures.all.push_mut(texture))
    }

    pub fn texture(&mut self, words: &mut Words) -> Outcome {
        let kind = words.word()?;
        let target = words
            .eat_one_of(&TARGETS)
            .or_else(|| Words::new(kind.strip_prefix("shadow")?).eat_one_of(&TARGETS));
        let (unit, shape) = (words.integer()?, target.unwrap_or(Shape::TYPE_2D));
        let plain = |size| ImageInfo::new(shape, RGBA8, size);
        match (kind, shape) {
            ("rgbw", Shape::TYPE_1D) => {
                self.create_texture(unit, plain([4, 1, 1]), &|_, [x, ..]| COLOURS[x as usize])?
            }
            ("rgbw", Shape::TYPE_3D) => {
                self.create_texture(unit, plain([2; 3]), &|_, [x, y, z]| {
                    COLOURS[(x + 2 * y + 4 * z) as usize]
                })?
            }
            ("rgbw", Shape::TYPE_2D) => {
                let size @ [width, height, _] = size(words, shape)?;
                let (format, has_alpha) =
                    if words.peek().is_some() { format(words)? } else { (RGBA8, true) };
                let paint = |_, [x, y, _]: [u32; 3]| {
                    COLOURS[usize::from(x >= width / 2) + 2 * usize::from(y >= height / 2)]
                };
                let texture =
                    self.create_texture(unit, ImageInfo::new(shape, format, size), &paint)?;
                if !has_alpha {
                    texture.view.swizzle[3] = ComponentSwizzle::ONE;
                }
                texture
            }
            ("rgbw" | "junk", _) => {
                self.create_texture(unit, plain(size(words, shape)?), &|_, [.., layer]| {
                    COLOURS[layer as usize % 4]
                })?
            }
            ("miptree", _) => {
                let texture = self.create_texture(
                    unit,
                    ImageInfo { levels: 4, ..plain([8, 8, 1]) },
                    &|level, _| COLOURS[level as usize],
                )?;
                texture.sampler.mipmap = Some(Filter::NEAREST);
                texture
            }
            ("checkerboard" | "quads", _) => self.tiles(unit, kind == "quads", words)?,
            ("integer", _) => {
                let (size, blue, alpha) = (size(words, shape)?, words.float()?, words.float()?);
                let info = ImageInfo::new(shape, format(words)?.0, size);
                self.create_texture(unit, info, &|_, [x, y, _]| [x.into(), y.into(), blue, alpha])?
            }
            ("storage", _) => {
                let (shape, (format, _), levels) =
                    (words.one_of(&TARGETS)?, format(words)?, words.integer()?);
                let info =
                    ImageInfo { levels, ..ImageInfo::new(shape, format, size(words, shape)?) };
                let texture = self.create_texture(unit, info, &|_, _| [0.0; 4])?;
                texture.sampler = Sampler {
                    magnify: Filter::LINEAR,
                    mipmap: Some(Filter::LINEAR),
                    ..Sampler::default()
                };
                texture.has_mipmaps = true;
                texture
            }
            _ if kind.starts_with("shadow") && target.is_some() => {
                // A fixed-point format, so that the depth to compare with is clamped.
                let info =
                    ImageInfo::new(shape, Format::new(1, 16, Numbers::Depth), size(words, shape)?);
                let last = f64::from(info.size[0].max(2) - 1);
                let texture =
                    self.create_texture(unit, info, &|_, [x, ..]| [f64::from(x) / last; 4])?;
                texture.sampler.compare = Some(CompareOp::GREATER);
                texture.view.swizzle = depth_swizzle(DepthMode::Luminance);
                texture
            }
            _ => return fail("unknown command"),
        };
        Ok(())
    }

    /// Tiles of two colours that each cover a quarter, or of four colours and any size. The border is red.
    fn tiles(&mut self, unit: u32, has_four: bool, words: &mut Words) -> Outcome<&mut Texture> {
        let [level, width, height] = words.integers()?;
        let [across, up] = if has_four { words.integers()? } else { [width / 2, height / 2] };
        let (first, second) = (words.floats()?, words.floats()?);
        let colours = if has_four {
            [first, second, words.floats()?, words.floats()?]
        } else {
            [first, second, second, first]
        };
        let [full_width, full_height] =
            [width, height].map(|size| size.saturating_mul(1 << level.min(16)));
        let info = ImageInfo {
            levels: level.saturating_add(1),
            ..ImageInfo::new(Shape::TYPE_2D, RGBA8, [full_width, full_height, 1])
        };
        let paint = |_, [x, y, _]: [u32; 3]| {
            colours[(x / across.max(1) % 2 + y / up.max(1) % 2 * 2) as usize]
        };
        let texture = self.create_texture(unit, info, &paint)?;
        (texture.sampler.address, texture.sampler.border) =
            ([AddressMode::CLAMP_TO_BORDER; 3], [1.0, 0.0, 0.0, 1.0]);
        Ok(texture)
    }

    pub fn image_texture(&mut self, words: &mut Words) -> Outcome {
        let (unit, (format, _)) = (words.integer()?, format(words)?);
        let view = View { format, levels: 0..1, ..self.textures.newest(unit)? };
        self.textures.images.insert(unit, view);
        Ok(())
    }
}

/// Reads as many sizes as a shape has.
fn size(words: &mut Words, shape: Shape) -> Outcome<[u32; 3]> {
    Ok(match shape {
        Shape::TYPE_1D => [words.integer()?, 1, 1],
        Shape::TYPE_1D_ARRAY => [words.integer()?, 1, words.integer()?],
        Shape::TYPE_2D => [words.integer()?, words.integer()?, 1],
        Shape::CUBE => [words.integer()?, words.integer()?, 6],
        _ => words.integers()?,
    })
}
