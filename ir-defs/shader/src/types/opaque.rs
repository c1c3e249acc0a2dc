//! Images and samplers. In the interpreter each is a word that names its binding.

use crate::internal::*;

/// The shape of an image.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Dimension {
    D1,
    D2,
    D3,
    Cube,
    Buffer,
    Subpass,
}

/// The texel format of a storage image. Each keyword is GLSL's.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
#[rustfmt::skip]
pub enum Format {
    Unknown,
    Rgba32f, Rgba16f, Rg32f, Rg16f, R11fG11fB10f, R32f, R16f,
    Rgba16, Rgb10A2, Rgba8, Rg16, Rg8, R16, R8,
    Rgba16Snorm, Rgba8Snorm, Rg16Snorm, Rg8Snorm, R16Snorm, R8Snorm,
    Rgba32i, Rgba16i, Rgba8i, Rg32i, Rg16i, Rg8i, R32i, R16i, R8i,
    Rgba32ui, Rgba16ui, Rgb10A2ui, Rgba8ui, Rg32ui, Rg16ui, Rg8ui, R32ui, R16ui, R8ui,
}

impl Format {
    /// What its texels read as, unless it is unknown.
    pub fn scalar(self) -> Option<Scalar> {
        match self.keyword() {
            _ if self == Format::Unknown => None,
            word if word.ends_with("ui") => Some(Scalar::U32),
            word if word.ends_with('i') => Some(Scalar::I32),
            _ => Some(Scalar::F32),
        }
    }
}

/// A texture, an input attachment, or a storage image if it has a format.
#[derive(Form, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[form(TypeId)]
#[allow(missing_docs)]
pub struct Image {
    pub scalar: Scalar,
    pub dimension: Dimension,
    pub arrayed: bool,
    pub multisampled: bool,
    pub depth: bool,
    pub storage: Option<Format>,
}

impl Image {
    /// The lanes of a gradient or an offset.
    pub fn axes(self) -> u8 {
        match self.dimension {
            Dimension::D1 | Dimension::Buffer => 1,
            Dimension::D2 | Dimension::Subpass => 2,
            Dimension::D3 | Dimension::Cube => 3,
        }
    }

    /// The lanes of a coordinate for sampling.
    pub fn sample_lanes(self) -> u8 {
        self.axes() + u8::from(self.arrayed)
    }

    /// The lanes of a texel's coordinate. In a cube, one lane counts both faces and layers.
    pub fn texel_lanes(self) -> u8 {
        self.sample_lanes().min(3)
    }

    /// The lanes of its size.
    pub fn size_lanes(self) -> u8 {
        self.sample_lanes() - u8::from(self.dimension == Dimension::Cube)
    }

    /// Whether it can have mipmaps, and so be sampled.
    pub fn has_levels(self) -> bool {
        self.storage.is_none()
            && !self.multisampled
            && !matches!(self.dimension, Dimension::Buffer | Dimension::Subpass)
    }
}

impl TypeForm for Image {
    fn words(&self, _: &dyn Program) -> u64 {
        1
    }
    fn check(&self, _: &dyn Program) -> Checked {
        use Dimension::*;
        ensure(
            !matches!(self.scalar, Scalar::Bool | Scalar::F64),
            "texels are numbers of one word",
        )?;
        ensure(
            !self.arrayed || matches!(self.dimension, D1 | D2 | Cube),
            "this shape has no layers",
        )?;
        ensure(
            !self.multisampled || matches!(self.dimension, D2 | Subpass),
            "this shape has no samples",
        )?;
        ensure(
            self.storage.and_then(Format::scalar).is_none_or(|of| of == self.scalar),
            "the format does not fit",
        )
    }
}

/// How to filter a texture.
#[derive(Form, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[form(TypeId)]
pub struct Sampler;

impl TypeForm for Sampler {
    fn words(&self, _: &dyn Program) -> u64 {
        1
    }
}

/// A texture with its sampler.
#[derive(Form, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[form(TypeId)]
#[allow(missing_docs)]
pub struct SampledImage {
    pub image: TypeId,
}

impl TypeForm for SampledImage {
    fn words(&self, _: &dyn Program) -> u64 {
        2
    }
    fn check(&self, p: &dyn Program) -> Checked {
        let is_texture =
            |image: &Image| image.storage.is_none() && image.dimension != Dimension::Subpass;
        ensure(p.type_as(self.image).is_some_and(is_texture), "expected a texture")
    }
}
