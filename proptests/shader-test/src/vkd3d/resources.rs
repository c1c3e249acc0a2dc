//! The sections that make resources, and binding them to registers.

use crate::executor::{Executor, format_of, shape, zeros};
use crate::script::{Command, Section};
use crate::words::Words;
use crate::{Outcome, fail};
use nanoshade_reflect::{Image, Resource, ResourceKind};
use nanoshade_vulkan::{
    AddressMode, Buffer, CompareOp, Descriptor, Filter, Format, ImageInfo, Numbers, Sampler, Shape,
    View,
};
use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Texture,
    Writable,
    Target,
    Depth,
}

pub const CLASSES: [(&str, Class); 4] = [
    ("srv", Class::Texture),
    ("uav", Class::Writable),
    ("rtv", Class::Target),
    ("dsv", Class::Depth),
];

pub const COMPARISONS: [(&str, CompareOp); 8] = [
    ("never", CompareOp::NEVER),
    ("less equal", CompareOp::LESS_OR_EQUAL),
    ("less", CompareOp::LESS),
    ("equal", CompareOp::EQUAL),
    ("not equal", CompareOp::NOT_EQUAL),
    ("greater equal", CompareOp::GREATER_OR_EQUAL),
    ("greater", CompareOp::GREATER),
    ("always", CompareOp::ALWAYS),
];

const RGBA32F: Format = Format::new(4, 32, Numbers::Float);

#[derive(Clone)]
pub enum Stored {
    Image(View),
    /// In a `counter_buffer`, the file's data is the counter of a buffer that it does not see.
    Buffer {
        buffer: Buffer,
        format: Format,
        stride: usize,
        is_counter: bool,
    },
}

/// One line of the input layout.
pub struct Element {
    pub slot: u32,
    pub format: Format,
    pub semantic: (String, u32),
}

#[derive(Default)]
pub struct Resources {
    pub stored: HashMap<(Class, u32), Stored>,
    samplers: HashMap<u32, Sampler>,
    pub vertices: HashMap<u32, Vec<u8>>,
    pub layout: Vec<Element>,
    /// Constant buffer 0.
    pub uniforms: Vec<u8>,
}

/// Reads a name such as `r32g32-float`.
pub fn format(words: &mut Words) -> Outcome<Format> {
    use Numbers::*;
    let word = words.word()?;
    let kinds = [
        ("float", Float),
        ("float-shadow", Depth),
        ("uint", Uint),
        ("typeless", Uint),
        ("sint", Sint),
        ("unorm", Unorm),
        ("snorm", Snorm),
    ];
    let parse = || {
        let (channels, kind) = word.split_once('-')?;
        let mut format = Format { bits: [0; 4], numbers: Words::new(kind).eat_one_of(&kinds)? };
        for (at, width) in channels.strip_prefix('r')?.split(['g', 'b', 'a']).enumerate() {
            *format.bits.get_mut(at)? =
                width.parse().ok().filter(|width| [8, 16, 32].contains(width))?;
        }
        Some(format)
    };
    Ok(parse().ok_or_else(|| format!("unknown format `{word}`"))?)
}

/// Reads a class of resource and its slot, if they come next.
pub fn slot(words: &mut Words) -> Outcome<Option<(Class, u32)>> {
    let class = words.eat_one_of(&CLASSES);
    class
        .map(|class| Ok((class, if class == Class::Depth { 0 } else { words.integer()? })))
        .transpose()
}

/// What a resource's section says.
struct Description<'a> {
    kind: &'a str,
    sizes: Vec<u32>,
    format: Format,
    stride: Option<usize>,
    levels: u32,
    data: Vec<u8>,
}

impl<'a> Description<'a> {
    fn read(section: &Section<'a>, format: Format) -> Outcome<Self> {
        let mut all = Description {
            kind: "",
            sizes: Vec::new(),
            format,
            stride: None,
            levels: 1,
            data: Vec::new(),
        };
        section.commands().try_for_each(|command| command.run(|words| all.read_line(words)))?;
        Ok(all)
    }

    fn read_line(&mut self, words: &mut Words<'a>) -> Outcome {
        if words.eat("size") {
            (self.kind, self.sizes) = (words.word()?, words.remaining(Words::integer)?);
        } else if words.eat("format") {
            self.format = format(words)?;
        } else if words.eat("stride") {
            self.stride = Some(words.integer()?);
        } else if words.eat("levels") {
            self.levels = words.integer()?;
        } else {
            // A number is a float just if it has a point, whatever the format.
            while let Some(word) = words.peek() {
                let bits = if word.contains('.') {
                    (words.float()? as f32).to_bits()
                } else {
                    words.integer::<i64>()? as u32
                };
                self.data.extend(bits.to_ne_bytes());
            }
        }
        Ok(())
    }

    fn create(mut self, executor: &mut Executor) -> Outcome<Stored> {
        let Description { format, levels, .. } = self;
        let (shape, size, samples) = match (self.kind, &self.sizes[..]) {
            ("2d", &[width, height]) => (Shape::TYPE_2D, [width, height, 1], 1),
            ("2dms", &[samples, width, height]) => (Shape::TYPE_2D, [width, height, 1], samples),
            ("2darray", &[width, height, layers]) => {
                (Shape::TYPE_2D_ARRAY, [width, height, layers], 1)
            }
            ("3d", &[width, height, depth]) => (Shape::TYPE_3D, [width, height, depth], 1),
            ("cube", &[size]) => (Shape::CUBE, [size, size, 6], 1),
            ("buffer" | "raw_buffer" | "counter_buffer", &[count]) => {
                let is_counter = self.kind == "counter_buffer";
                let stride = self.stride.unwrap_or(if is_counter { 4 } else { format.size() });
                let size = zeros(stride.saturating_mul(count as usize))?.len();
                self.data.resize(size.max(self.data.len()), 0);
                let format = self
                    .stride
                    .filter(|&stride| stride < 16)
                    .map_or(format, |stride| Format::new(stride / 4, 32, Numbers::Float));
                return Ok(Stored::Buffer {
                    buffer: executor.session.buffer(&self.data)?,
                    format,
                    stride,
                    is_counter,
                });
            }
            _ => return fail("the size is missing or unknown"),
        };
        let info = ImageInfo { shape, format, size, levels, samples };
        let view = executor.image(info)?;
        for level in (0..levels).map(|level| info.level(level)) {
            if !self.data.is_empty() {
                let bytes = level.size.iter().product::<u32>() as usize * format.size();
                self.data.resize(bytes.max(self.data.len()), 0);
                executor.session.write(view.image, level, self.data.drain(..bytes).as_slice())?;
            }
        }
        Ok(Stored::Image(view))
    }
}

fn read_sampler(sampler: &mut Sampler, words: &mut Words) -> Outcome {
    use AddressMode as Mode;
    let filters = [("point", Filter::NEAREST), ("linear", Filter::LINEAR)];
    let modes = [
        ("clamp", Mode::CLAMP_TO_EDGE),
        ("wrap", Mode::REPEAT),
        ("border", Mode::CLAMP_TO_BORDER),
        ("mirror", Mode::MIRRORED_REPEAT),
        ("mirror_once", Mode::MIRROR_CLAMP_TO_EDGE),
    ];
    match words.word()? {
        "address" => sampler.address = words.several(|words| words.one_of(&modes))?,
        "comparison" => sampler.compare = Some(words.one_of(&COMPARISONS)?),
        "filter" => {
            let [minify, magnify, mipmap] = words.several(|words| words.one_of(&filters))?;
            *sampler = Sampler { minify, magnify, mipmap: Some(mipmap), ..*sampler };
        }
        _ => return fail("unknown command"),
    }
    Ok(())
}

fn default_sampler() -> Sampler {
    Sampler {
        mipmap: Some(Filter::NEAREST),
        address: [AddressMode::CLAMP_TO_EDGE; 3],
        ..Sampler::default()
    }
}

impl Resources {
    pub fn declare(
        &mut self,
        executor: &mut Executor,
        title: Command,
        section: &Section,
    ) -> Outcome {
        title.run(|words| {
            if words.eat("sampler") {
                let sampler = self
                    .samplers
                    .entry(words.integer()?)
                    .insert_entry(default_sampler())
                    .into_mut();
                return section
                    .commands()
                    .try_for_each(|line| line.run(|words| read_sampler(sampler, words)));
            } else if words.eat("vb") {
                self.vertices.insert(words.integer()?, Description::read(section, RGBA32F)?.data);
            } else {
                let key = slot(words)?.ok_or("unknown section")?;
                let format = if key.0 == Class::Depth { Format::DEPTH } else { RGBA32F };
                self.stored.insert(key, Description::read(section, format)?.create(executor)?);
            }
            Ok(())
        })
    }

    pub fn read_layout(&mut self, section: &Section) -> Outcome {
        let element = |words: &mut Words| {
            let (slot, format, name) =
                (words.integer()?, format(words)?, words.word()?.to_uppercase());
            let index = words.peek().map_or(Ok(0), |_| words.integer())?;
            Ok(Element { slot, format, semantic: (name, index) })
        };
        self.layout = section.commands().map(|line| line.run(element)).collect::<Outcome<_>>()?;
        Ok(())
    }

    /// A resource. Target 0 is made when it is first wanted.
    pub fn get(&mut self, executor: &mut Executor, key: (Class, u32)) -> Outcome<Stored> {
        if key == (Class::Target, 0) && !self.stored.contains_key(&key) {
            let view = executor.image(ImageInfo::new(Shape::TYPE_2D, RGBA32F, [640, 480, 1]))?;
            self.stored.insert(key, Stored::Image(view));
        }
        Ok(self.stored.get(&key).ok_or("there is no such resource")?.clone())
    }

    /// What is in the register of one element of a resource. An empty register reads as zeros.
    pub fn describe(
        &self,
        executor: &mut Executor,
        resource: &Resource,
        element: u32,
    ) -> Outcome<Descriptor> {
        let number = |class| {
            let register = resource.registers.iter().find(|register| register.class == class)?;
            Some(register.number.saturating_add(element))
        };
        let sampler = number('s')
            .and_then(|slot| self.samplers.get(&slot).copied())
            .unwrap_or_else(default_sampler);
        let stored = [('t', Class::Texture), ('u', Class::Writable)]
            .into_iter()
            .find_map(|(letter, class)| self.stored.get(&(class, number(letter)?)));
        let mut view = |image: &Image| match stored {
            Some(Stored::Image(view)) if fits(executor.session.info(view.image), image) => {
                let layers = if image.arrayed || shape(image) == Shape::CUBE {
                    view.layers.clone()
                } else {
                    0..1
                };
                Ok(View { shape: shape(image), layers, ..view.clone() })
            }
            _ => executor.stand_in(image, [0.0; 4]),
        };
        let buffer = |executor: &mut Executor, size: u32, otherwise| match stored {
            Some(&Stored::Buffer { buffer, format, is_counter, .. })
                if is_counter == resource.is_counter =>
            {
                Outcome::Ok((buffer, format))
            }
            _ => Ok((executor.session.buffer(&zeros(size.max(1024) as usize)?)?, otherwise)),
        };
        Ok(match &resource.kind {
            ResourceKind::UniformBuffer { block } => {
                let mut bytes =
                    if number('b') == Some(0) { self.uniforms.clone() } else { Vec::new() };
                bytes.resize(
                    zeros(block.size.next_multiple_of(16).max(16) as usize)?.len().max(bytes.len()),
                    0,
                );
                Descriptor::Uniforms(bytes)
            }
            ResourceKind::StorageBuffer { block } => {
                Descriptor::StorageBuffer(buffer(executor, block.size, RGBA32F)?.0)
            }
            ResourceKind::Sampler => Descriptor::Sampler(sampler),
            ResourceKind::AccelerationStructure | ResourceKind::Foreign => {
                return Err("this kind of resource cannot be bound".to_owned().into());
            }
            ResourceKind::SampledImage { image } => Descriptor::Texture(view(image)?),
            ResourceKind::CombinedImageSampler { image } => {
                Descriptor::Combined(view(image)?, sampler)
            }
            ResourceKind::StorageImage { image } => Descriptor::StorageImage(view(image)?),
            ResourceKind::UniformTexelBuffer { image }
            | ResourceKind::StorageTexelBuffer { image } => {
                let (buffer, format) = buffer(executor, 0, format_of(image.scalar, 4))?;
                let is_words = image.format == Some(nanoshade_reflect::Format::R32ui);
                let format = if is_words { format_of(image.scalar, 1) } else { format };
                match resource.kind {
                    ResourceKind::UniformTexelBuffer { .. } => {
                        Descriptor::UniformTexels(buffer, format)
                    }
                    _ => Descriptor::StorageTexels(buffer, format),
                }
            }
            ResourceKind::InputAttachment { .. } => {
                return fail("Direct3D has no input attachments");
            }
        })
    }
}

/// Whether a shader's image can be a view of an image.
fn fits(info: ImageInfo, image: &Image) -> bool {
    let is_flat = |shape| matches!(shape, Shape::TYPE_2D | Shape::TYPE_2D_ARRAY);
    let is_cube = |shape| matches!(shape, Shape::CUBE | Shape::CUBE_ARRAY);
    let (has, wants) = (info.shape, shape(image));
    (has == wants || (is_flat(has) && is_flat(wants)) || (is_cube(has) && is_cube(wants)))
        && image.multisampled == (info.samples > 1)
}
