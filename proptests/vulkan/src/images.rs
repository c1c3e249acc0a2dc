//! Images and their views. An image is always in the general layout.

use crate::device::Objects;
use crate::{ComponentSwizzle, Error, Format, Image, Session, Shape, ensure};
use ash::vk;
use std::ops::Range;

/// What an image is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageInfo {
    /// The shape of a view of all of it.
    pub shape: Shape,
    /// The format of its texels.
    pub format: Format,
    /// Its width, its height, and its depth or layers. Each face of a cube is a layer.
    pub size: [u32; 3],
    /// How many levels of detail it has.
    pub levels: u32,
    /// How many samples each texel has.
    pub samples: u32,
}

impl ImageInfo {
    /// An image with one level and one sample.
    pub fn new(shape: Shape, format: Format, size: [u32; 3]) -> Self {
        ImageInfo { shape, format, size, levels: 1, samples: 1 }
    }

    /// All of one level.
    pub fn level(&self, level: u32) -> Region {
        let [width, height, depth] = self.size.map(|size| size.unbounded_shr(level).max(1));
        let size = [width, height, if self.is_3d() { depth } else { self.size[2] }];
        Region { level, origin: [0; 3], size }
    }

    pub(crate) fn is_3d(&self) -> bool {
        self.shape == Shape::TYPE_3D
    }

    pub(crate) fn layers(&self) -> u32 {
        if self.is_3d() { 1 } else { self.size[2] }
    }

    fn kind(&self) -> vk::ImageType {
        kind_of(self.shape)
    }
}

fn kind_of(shape: Shape) -> vk::ImageType {
    match shape {
        Shape::TYPE_1D | Shape::TYPE_1D_ARRAY => vk::ImageType::TYPE_1D,
        Shape::TYPE_3D => vk::ImageType::TYPE_3D,
        _ => vk::ImageType::TYPE_2D,
    }
}

fn is_cube(shape: Shape) -> bool {
    matches!(shape, Shape::CUBE | Shape::CUBE_ARRAY)
}

/// A box in one level of an image. Its third axis is depth or layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Region {
    pub level: u32,
    pub origin: [u32; 3],
    pub size: [u32; 3],
}

/// How a shader or a draw sees an image.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct View {
    pub image: Image,
    pub shape: Shape,
    /// A format whose texels are as large as the image's own.
    pub format: Format,
    pub levels: Range<u32>,
    pub layers: Range<u32>,
    pub swizzle: [ComponentSwizzle; 4],
}

/// Each use of an image, after the feature that its format needs for it.
const USES: [(vk::FormatFeatureFlags, vk::ImageUsageFlags); 6] = {
    use vk::{FormatFeatureFlags as Feature, ImageUsageFlags as Usage};
    [
        (Feature::TRANSFER_SRC, Usage::TRANSFER_SRC),
        (Feature::TRANSFER_DST, Usage::TRANSFER_DST),
        (Feature::SAMPLED_IMAGE, Usage::SAMPLED),
        (Feature::STORAGE_IMAGE, Usage::STORAGE),
        (Feature::COLOR_ATTACHMENT, Usage::COLOR_ATTACHMENT),
        (Feature::DEPTH_STENCIL_ATTACHMENT, Usage::DEPTH_STENCIL_ATTACHMENT),
    ]
};

impl Session<'_> {
    /// An image of zeros, for every use that its format allows.
    pub fn image(&mut self, info: ImageInfo) -> Result<Image, Error> {
        let create = self.describe(info)?;
        let raw = &self.device.raw;
        // SAFETY: `describe` found that the device can make it.
        let (image, needs) = unsafe {
            let image =
                self.objects.own(raw.create_image(&create, None)?, ash::Device::destroy_image);
            (image, raw.get_image_memory_requirements(image))
        };
        let memory = self.objects.allocate(needs, vk::MemoryPropertyFlags::empty())?;
        // SAFETY: the memory is new, and meets the image's needs.
        unsafe { raw.bind_image_memory(image, memory, 0)? };
        self.images.push((image, info));
        let view = self.view(Image(self.images.len() - 1));
        let barrier = vk::ImageMemoryBarrier::default()
            .image(image)
            .new_layout(vk::ImageLayout::GENERAL)
            .subresource_range(view.range());
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        // SAFETY: recording has begun, and the range is the whole image.
        Objects::new(self.device).submit(|commands| unsafe {
            raw.cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &[barrier]);
        })?;
        self.clear(&view, [0.0; 4])?;
        Ok(view.image)
    }

    fn describe(&self, info: ImageInfo) -> Result<vk::ImageCreateInfo<'static>, Error> {
        let ImageInfo { shape, format, size: [width, height, depth], levels, samples } = info;
        let depth = if info.is_3d() { depth } else { 1 };
        ensure(!info.size.contains(&0), "an image cannot be empty")?;
        ensure(info.kind() != vk::ImageType::TYPE_1D || height == 1, "a 1D image has one row")?;
        ensure(
            !is_cube(shape) || (width == height && info.layers().is_multiple_of(6)),
            "a cube has six square faces",
        )?;
        let most = if samples == 1 { width.max(height).max(depth).ilog2() + 1 } else { 1 };
        ensure((1..=most).contains(&levels), "the image cannot have that many levels")?;

        let features = self.device.properties_of(format)?.optimal_tiling_features;
        let uses = USES.iter().filter(|(feature, _)| features.contains(*feature));
        let usage = uses.fold(vk::ImageUsageFlags::empty(), |all, &(_, usage)| all | usage);
        let mut flags = vk::ImageCreateFlags::MUTABLE_FORMAT;
        if is_cube(shape) {
            flags |= vk::ImageCreateFlags::CUBE_COMPATIBLE;
        }
        let (device, tiling, format) = (self.device, vk::ImageTiling::OPTIMAL, format.raw()?);
        // SAFETY: this only asks a question, with a use that is not empty.
        let limits = (!usage.is_empty()).then(|| unsafe {
            device.instance.get_physical_device_image_format_properties(
                device.physical,
                format,
                info.kind(),
                tiling,
                usage,
                flags,
            )
        });
        let samples = vk::SampleCountFlags::from_raw(samples);
        let fits = |most: &vk::ImageFormatProperties| {
            let extent = most.max_extent;
            (width <= extent.width && height <= extent.height && depth <= extent.depth)
                && info.layers() <= most.max_array_layers
                && info.samples.is_power_of_two()
                && most.sample_counts.contains(samples)
        };
        if !limits.and_then(Result::ok).as_ref().is_some_and(fits) {
            let ImageInfo { format, size, samples, .. } = info;
            let what = format!("a {format} image of size {size:?} with {samples} samples");
            return Err(Error::Unsupported(what));
        }
        Ok(vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(info.kind())
            .format(format)
            .extent(vk::Extent3D { width, height, depth })
            .mip_levels(levels)
            .array_layers(info.layers())
            .samples(samples)
            .usage(usage))
    }

    /// What an image is.
    pub fn info(&self, image: Image) -> ImageInfo {
        self.images[image.0].1
    }

    /// A view of all of an image.
    pub fn view(&self, image: Image) -> View {
        let info = self.info(image);
        View {
            image,
            shape: info.shape,
            format: info.format,
            levels: 0..info.levels,
            layers: 0..info.layers(),
            swizzle: [ComponentSwizzle::IDENTITY; 4],
        }
    }

    pub(crate) fn check_view(&self, view: &View) -> Result<(), Error> {
        let info = self.info(view.image);
        let within = |range: &Range<u32>, count| !range.is_empty() && range.end <= count;
        let layers_fit = match view.shape {
            Shape::TYPE_1D_ARRAY | Shape::TYPE_2D_ARRAY => true,
            Shape::CUBE => is_cube(info.shape) && view.layers.len() == 6,
            Shape::CUBE_ARRAY => is_cube(info.shape) && view.layers.len().is_multiple_of(6),
            _ => view.layers.len() == 1,
        };
        ensure(kind_of(view.shape) == info.kind() && layers_fit, "the image has another shape")?;
        ensure(within(&view.levels, info.levels), "the image has no such level")?;
        ensure(within(&view.layers, info.layers()), "the image has no such layer")?;
        let class = |format: Format| (format.size(), format.aspect());
        ensure(class(view.format) == class(info.format), "the image has texels of another size")
    }

    /// A Vulkan view for one use, which lives as long as `scratch`.
    pub(crate) fn raw_view(
        &self,
        scratch: &mut Objects,
        view: &View,
        usage: vk::ImageUsageFlags,
    ) -> Result<vk::ImageView, Error> {
        self.check_view(view)?;
        let (image, info) = self.images[view.image.0];
        for format in [info.format, view.format] {
            let features = self.device.properties_of(format)?.optimal_tiling_features;
            if !USES.iter().any(|&(needed, of)| of == usage && features.contains(needed)) {
                return Err(Error::Unsupported(format!("{usage:?} use of the format {format}")));
            }
        }
        let [r, g, b, a] = view.swizzle;
        let mut usage = vk::ImageViewUsageCreateInfo::default().usage(usage);
        let create = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(view.shape)
            .format(view.format.raw()?)
            .components(vk::ComponentMapping { r, g, b, a })
            .subresource_range(view.range())
            .push_next(&mut usage);
        // SAFETY: the view fits the image, whose format is mutable.
        unsafe {
            let made = self.device.raw.create_image_view(&create, None)?;
            Ok(scratch.own(made, ash::Device::destroy_image_view))
        }
    }
}

impl View {
    pub(crate) fn range(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange {
            aspect_mask: self.format.aspect(),
            base_mip_level: self.levels.start,
            level_count: self.levels.len() as u32,
            base_array_layer: self.layers.start,
            layer_count: self.layers.len() as u32,
        }
    }
}
