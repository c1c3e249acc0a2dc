//! What only the driver understands. In the interpreter a resource is a word that names its binding.

use crate::internal::*;

/// The shape of an image.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    /// A row.
    D1,
    /// A rectangle.
    D2,
    /// A volume.
    D3,
    /// Six square faces.
    Cube,
    /// A row of texels in a buffer.
    Buffer,
    /// An attachment, which is read at the fragment's position.
    Subpass,
}

/// The texel format of a storage image. Each keyword is GLSL's.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// Not declared: the format of the view that is bound.
    Unknown,
    /// Four floats of 32 bits.
    Rgba32f,
    /// Four floats of 16 bits.
    Rgba16f,
    /// Two floats of 32 bits.
    Rg32f,
    /// Two floats of 16 bits.
    Rg16f,
    /// Three unsigned floats, of 11, 11 and 10 bits.
    R11fG11fB10f,
    /// One float of 32 bits.
    R32f,
    /// One float of 16 bits.
    R16f,
    /// Four components of 16 bits, from 0 to 1.
    Rgba16,
    /// Three components of 10 bits and one of 2, from 0 to 1.
    Rgb10A2,
    /// Four components of 8 bits, from 0 to 1.
    Rgba8,
    /// Two components of 16 bits, from 0 to 1.
    Rg16,
    /// Two components of 8 bits, from 0 to 1.
    Rg8,
    /// One component of 16 bits, from 0 to 1.
    R16,
    /// One component of 8 bits, from 0 to 1.
    R8,
    /// Four components of 16 bits, from -1 to 1.
    Rgba16Snorm,
    /// Four components of 8 bits, from -1 to 1.
    Rgba8Snorm,
    /// Two components of 16 bits, from -1 to 1.
    Rg16Snorm,
    /// Two components of 8 bits, from -1 to 1.
    Rg8Snorm,
    /// One component of 16 bits, from -1 to 1.
    R16Snorm,
    /// One component of 8 bits, from -1 to 1.
    R8Snorm,
    /// Four signed integers of 32 bits.
    Rgba32i,
    /// Four signed integers of 16 bits.
    Rgba16i,
    /// Four signed integers of 8 bits.
    Rgba8i,
    /// Two signed integers of 32 bits.
    Rg32i,
    /// Two signed integers of 16 bits.
    Rg16i,
    /// Two signed integers of 8 bits.
    Rg8i,
    /// One signed integer of 32 bits.
    R32i,
    /// One signed integer of 16 bits.
    R16i,
    /// One signed integer of 8 bits.
    R8i,
    /// Four unsigned integers of 32 bits.
    Rgba32ui,
    /// Four unsigned integers of 16 bits.
    Rgba16ui,
    /// Three unsigned integers of 10 bits and one of 2.
    Rgb10A2ui,
    /// Four unsigned integers of 8 bits.
    Rgba8ui,
    /// Two unsigned integers of 32 bits.
    Rg32ui,
    /// Two unsigned integers of 16 bits.
    Rg16ui,
    /// Two unsigned integers of 8 bits.
    Rg8ui,
    /// One unsigned integer of 32 bits.
    R32ui,
    /// One unsigned integer of 16 bits.
    R16ui,
    /// One unsigned integer of 8 bits.
    R8ui,
    /// One signed integer of 64 bits.
    R64i,
    /// One unsigned integer of 64 bits.
    R64ui,
}

impl Format {
    /// What its texels read as, unless it is unknown.
    pub fn scalar(self) -> Option<Scalar> {
        match self.keyword() {
            _ if self == Format::Unknown => None,
            _ if self == Format::R64i => Some(Scalar::I64),
            _ if self == Format::R64ui => Some(Scalar::U64),
            word if word.ends_with("ui") => Some(Scalar::U32),
            word if word.ends_with('i') => Some(Scalar::I32),
            _ => Some(Scalar::F32),
        }
    }

    /// How many components its texels have, unless it is unknown.
    pub fn lanes(self) -> Option<u8> {
        let starts = [("rgb", 4), ("r11", 3), ("rg", 2), ("r", 1)];
        starts.into_iter().find(|(start, _)| self.keyword().starts_with(start)).map(|row| row.1)
    }
}

/// A texture, an input attachment, or a storage image if it has a format.
#[derive(Form, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[form(TypeId, any(Scalar))]
pub struct Image {
    /// What reading a component gives.
    pub scalar: Scalar,
    /// Its shape.
    pub dimension: Dimension,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether a texel has several samples.
    pub multisampled: bool,
    /// Whether it is declared for comparing depths.
    pub depth: bool,
    /// Its format, if it is a storage image.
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
    fn bytes(&self, _: &dyn Program) -> u64 {
        4
    }
    fn check(&self, _: &dyn Program) -> Checked {
        use Dimension::*;
        let is_integer = self.scalar.is_integer() && self.scalar.bits() >= 32;
        ensure(
            is_integer || self.scalar == Scalar::F32,
            "texels are numbers of one word, or integers of two",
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
    fn bytes(&self, _: &dyn Program) -> u64 {
        4
    }
}

/// A texture with its sampler.
#[derive(Form, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[form(TypeId)]
pub struct SampledImage {
    /// The type of the texture.
    pub image: TypeId,
}

impl TypeForm for SampledImage {
    fn bytes(&self, _: &dyn Program) -> u64 {
        8
    }
    fn check(&self, p: &dyn Program) -> Checked {
        let is_texture =
            |image: &Image| image.storage.is_none() && image.dimension != Dimension::Subpass;
        ensure(p.type_as(self.image).is_some_and(is_texture), "expected a texture")
    }
}

/// The geometry that rays are traced through.
#[derive(Form, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[form(TypeId)]
pub struct AccelerationStructure;

impl TypeForm for AccelerationStructure {
    fn bytes(&self, _: &dyn Program) -> u64 {
        4
    }
}

/// How far a [`RayQuery`] has come.
#[derive(Form, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[form(TypeId)]
pub struct RayQueryState;

impl TypeForm for RayQueryState {
    /// In the interpreter it is a word for the ray, and a count of the steps along it.
    fn bytes(&self, _: &dyn Program) -> u64 {
        8
    }

    fn has_values(&self) -> bool {
        false
    }
}
