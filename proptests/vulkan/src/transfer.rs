//! Clearing, filling, copying and reading images.

use crate::device::Objects;
use crate::{Error, Filter, Image, ImageInfo, Numbers, Region, Session, Shape, View, ensure};
use ash::vk;

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// A region that is inside its image, in Vulkan's terms.
struct Placed {
    image: vk::Image,
    layers: vk::ImageSubresourceLayers,
    offset: vk::Offset3D,
    extent: vk::Extent3D,
    bytes: usize,
}

impl Placed {
    fn copy(&self) -> [vk::BufferImageCopy; 1] {
        let copy = vk::BufferImageCopy::default().image_subresource(self.layers);
        [copy.image_offset(self.offset).image_extent(self.extent)]
    }

    fn corners(&self) -> [vk::Offset3D; 2] {
        let (vk::Offset3D { x, y, z }, size) = (self.offset, self.extent);
        let (x, y, z) = (x + size.width as i32, y + size.height as i32, z + size.depth as i32);
        [self.offset, vk::Offset3D { x, y, z }]
    }
}

impl Session<'_> {
    fn place(&self, image: Image, region: Region) -> Result<Placed, Error> {
        let (image, info) = self.images[image.0];
        let (Region { level, origin, size }, whole) = (region, info.level(region.level).size);
        let fits =
            |axis: usize| size[axis] > 0 && origin[axis].saturating_add(size[axis]) <= whole[axis];
        if level >= info.levels || !(0..3).all(fits) {
            return Err(Error::Misuse(format!(
                "{size:?} texels at {origin:?} are not inside an image of size {whole:?}"
            )));
        }
        let (third, none) = ((origin[2], size[2]), (0, 1));
        let ((z, depth), (base_array_layer, layer_count)) =
            if info.is_3d() { (third, none) } else { (none, third) };
        let aspect_mask = info.format.aspect();
        Ok(Placed {
            image,
            layers: vk::ImageSubresourceLayers {
                aspect_mask,
                mip_level: level,
                base_array_layer,
                layer_count,
            },
            offset: vk::Offset3D { x: origin[0] as i32, y: origin[1] as i32, z: z as i32 },
            extent: vk::Extent3D { width: size[0], height: size[1], depth },
            bytes: size.iter().fold(info.format.size(), |bytes, &size| bytes * size as usize),
        })
    }

    /// Sets every texel that a view has. A depth is the first of the values.
    pub fn clear(&mut self, view: &View, values: [f64; 4]) -> Result<(), Error> {
        self.check_view(view)?;
        let ((image, info), raw) = (self.images[view.image.0], &self.device.raw);
        let colour = match info.format.numbers {
            Numbers::Uint => vk::ClearColorValue { uint32: values.map(|value| value as u32) },
            Numbers::Sint => vk::ClearColorValue { int32: values.map(|value| value as i32) },
            _ => vk::ClearColorValue { float32: values.map(|value| value as f32) },
        };
        let depth = vk::ClearDepthStencilValue::default().depth(values[0].clamp(0.0, 1.0) as f32);
        // SAFETY: recording has begun, and the range is inside the image.
        Objects::new(self.device).submit(|commands| unsafe {
            if info.format.numbers == Numbers::Depth {
                raw.cmd_clear_depth_stencil_image(
                    commands,
                    image,
                    GENERAL,
                    &depth,
                    &[view.range()],
                );
            } else {
                raw.cmd_clear_color_image(commands, image, GENERAL, &colour, &[view.range()]);
            }
        })
    }

    /// Fills a region with `texels`, row by row and then layer by layer.
    pub fn write(&mut self, image: Image, region: Region, texels: &[u8]) -> Result<(), Error> {
        let (to, raw) = (self.place(image, region)?, &self.device.raw);
        ensure(self.info(image).samples == 1, "a multisampled image cannot be filled")?;
        ensure(texels.len() == to.bytes, "the texels do not fill the region")?;
        let mut scratch = Objects::new(self.device);
        let staging = scratch.upload(texels)?;
        // SAFETY: recording has begun, and the buffer is as large as the region.
        scratch.submit(|commands| unsafe {
            raw.cmd_copy_buffer_to_image(commands, staging.raw, to.image, GENERAL, &to.copy());
        })
    }

    /// The texels of a region, row by row and then layer by layer. Samples are resolved first.
    pub fn read(&mut self, image: Image, region: Region) -> Result<Vec<u8>, Error> {
        let (from, raw, info) = (self.place(image, region)?, &self.device.raw, self.info(image));
        if info.samples > 1 {
            let resolved = ImageInfo::new(Shape::TYPE_2D_ARRAY, info.format, region.size);
            let (copy, whole) = (self.image(resolved)?, resolved.level(0));
            self.blit((image, region), (copy, whole), Filter::NEAREST)?;
            return self.read(copy, whole);
        }
        let (mut scratch, mut texels) = (Objects::new(self.device), vec![0; from.bytes]);
        let staging = scratch.upload(&texels)?;
        // SAFETY: recording has begun, and the buffer is as large as the region.
        scratch.submit(|commands| unsafe {
            raw.cmd_copy_image_to_buffer(commands, from.image, GENERAL, staging.raw, &from.copy());
        })?;
        // SAFETY: the copy has ended, and the mapping is as long as `texels`.
        unsafe { staging.start.copy_to_nonoverlapping(texels.as_mut_ptr(), texels.len()) };
        Ok(texels)
    }

    /// Copies one region to another, scaling and converting it, or resolving its samples.
    pub fn blit(
        &mut self,
        from: (Image, Region),
        to: (Image, Region),
        filter: Filter,
    ) -> Result<(), Error> {
        let (source, target) = (self.info(from.0), self.info(to.0));
        let is_alike = (source.format, from.1.size) == (target.format, to.1.size);
        let (from, to, raw) =
            (self.place(from.0, from.1)?, self.place(to.0, to.1)?, &self.device.raw);
        ensure(from.layers.layer_count == to.layers.layer_count, "the layers do not match")?;
        ensure(target.samples == 1, "cannot copy to a multisampled image")?;
        let is_colour = |info: ImageInfo| info.format.numbers != Numbers::Depth;
        ensure(
            source.samples == 1 || (is_alike && is_colour(source)),
            "samples resolve only to colours of the same size and format",
        )?;
        let is_real = |info: ImageInfo| is_colour(info) && !info.format.is_integer();
        let copies = source.format.numbers == target.format.numbers && filter == Filter::NEAREST;
        ensure(
            copies || (is_real(source) && is_real(target)),
            "cannot convert or filter these formats",
        )?;
        let blit = vk::ImageBlit {
            src_subresource: from.layers,
            src_offsets: from.corners(),
            dst_subresource: to.layers,
            dst_offsets: to.corners(),
        };
        let resolve = vk::ImageResolve {
            src_subresource: from.layers,
            src_offset: from.offset,
            dst_subresource: to.layers,
            dst_offset: to.offset,
            extent: from.extent,
        };
        // SAFETY: recording has begun, both regions are inside their images, and the formats agree.
        Objects::new(self.device).submit(|commands| unsafe {
            if source.samples > 1 {
                raw.cmd_resolve_image(commands, from.image, GENERAL, to.image, GENERAL, &[resolve]);
            } else {
                raw.cmd_blit_image(
                    commands,
                    from.image,
                    GENERAL,
                    to.image,
                    GENERAL,
                    &[blit],
                    filter,
                );
            }
        })
    }
}
