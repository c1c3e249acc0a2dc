//! What is bound to a program for one draw or dispatch.

use crate::device::Objects;
use crate::{
    AddressMode, Buffer, CompareOp, Error, Filter, Format, Limits, Scene, Session, Stages, View,
};
use ash::vk::{self, DescriptorType as Type};
use std::collections::BTreeSet;

/// How a texture is filtered.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sampler {
    /// The filter where a texel covers many pixels.
    pub magnify: Filter,
    /// The filter where a pixel covers many texels.
    pub minify: Filter,
    /// The filter between levels, or `None` to use only the first.
    pub mipmap: Option<Filter>,
    /// What lies outside the texture, on each axis.
    pub address: [AddressMode; 3],
    /// The colour of the border.
    pub border: [f32; 4],
    /// What is added to the level of detail.
    pub bias: f32,
    /// How depths are compared, if they are.
    pub compare: Option<CompareOp>,
}

/// One thing that a shader can reach.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Descriptor {
    /// A uniform buffer with these bytes, for this command alone.
    Uniforms(Vec<u8>),
    StorageBuffer(Buffer),
    UniformTexels(Buffer, Format),
    StorageTexels(Buffer, Format),
    Sampler(Sampler),
    Texture(View),
    Combined(View, Sampler),
    StorageImage(View),
    Scene(Scene),
}

impl Descriptor {
    fn ty(&self) -> Type {
        match self {
            Descriptor::Uniforms(_) => Type::UNIFORM_BUFFER,
            Descriptor::StorageBuffer(_) => Type::STORAGE_BUFFER,
            Descriptor::UniformTexels(..) => Type::UNIFORM_TEXEL_BUFFER,
            Descriptor::StorageTexels(..) => Type::STORAGE_TEXEL_BUFFER,
            Descriptor::Sampler(_) => Type::SAMPLER,
            Descriptor::Texture(_) => Type::SAMPLED_IMAGE,
            Descriptor::Combined(..) => Type::COMBINED_IMAGE_SAMPLER,
            Descriptor::StorageImage(_) => Type::STORAGE_IMAGE,
            Descriptor::Scene(_) => Type::ACCELERATION_STRUCTURE_KHR,
        }
    }
}

/// One binding of a descriptor set.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    /// The descriptor set.
    pub set: u32,
    /// The binding in that set.
    pub binding: u32,
    /// The stages that declare it.
    pub stages: Stages,
    /// Its descriptors, which are all of one kind.
    pub descriptors: Vec<Descriptor>,
}

/// The set, binding, stages, type and count of each binding.
pub(crate) type Signature = Vec<(u32, u32, Stages, Type, u32)>;

#[derive(Clone)]
pub(crate) struct Layout {
    pub pipeline: vk::PipelineLayout,
    sets: Vec<vk::DescriptorSetLayout>,
}

/// The highest binding number. Drivers may keep a table that is as long.
const BINDING_LIMIT: u32 = 65_535;

/// Each limit on one stage's descriptors, with the types that count towards it.
fn quotas(limits: &Limits) -> [(u32, &'static [Type]); 5] {
    use Type as T;
    [
        (limits.max_per_stage_descriptor_uniform_buffers, &[T::UNIFORM_BUFFER]),
        (limits.max_per_stage_descriptor_storage_buffers, &[T::STORAGE_BUFFER]),
        (limits.max_per_stage_descriptor_samplers, &[T::SAMPLER, T::COMBINED_IMAGE_SAMPLER]),
        (
            limits.max_per_stage_descriptor_storage_images,
            &[T::STORAGE_IMAGE, T::STORAGE_TEXEL_BUFFER],
        ),
        (
            limits.max_per_stage_descriptor_sampled_images,
            &[T::SAMPLED_IMAGE, T::COMBINED_IMAGE_SAMPLER, T::UNIFORM_TEXEL_BUFFER],
        ),
    ]
}

fn signature(bindings: &[Binding], limits: &Limits) -> Result<Signature, Error> {
    let (mut seen, mut signature) = (BTreeSet::new(), Signature::new());
    for &Binding { set, binding, stages, ref descriptors } in bindings {
        let reason = if set >= limits.max_bound_descriptor_sets {
            format!("the device has {} sets", limits.max_bound_descriptor_sets)
        } else if binding > BINDING_LIMIT {
            format!("the highest binding is {BINDING_LIMIT}")
        } else if descriptors.is_empty()
            || descriptors.iter().any(|of| of.ty() != descriptors[0].ty())
        {
            "it needs descriptors of one kind".into()
        } else if !seen.insert((set, binding)) {
            "it is given twice".into()
        } else {
            signature.push((set, binding, stages, descriptors[0].ty(), descriptors.len() as u32));
            continue;
        };
        return Err(Error::Unbindable(format!("set {set}, binding {binding}: {reason}")));
    }
    for stage in (0..=Stages::CALLABLE_KHR.as_raw().ilog2()).map(|bit| Stages::from_raw(1 << bit)) {
        for (most, types) in quotas(limits) {
            let counted =
                signature.iter().filter(|of| of.2.contains(stage) && types.contains(&of.3));
            if counted.map(|of| of.4).sum::<u32>() > most {
                let what = format!("more than {most} {:?} descriptors in a stage", types[0]);
                return Err(Error::Unsupported(what));
            }
        }
    }
    Ok(signature)
}

impl Session<'_> {
    /// The layout for `bindings`, and sets that hold them and live as long as `scratch`.
    pub(crate) fn bind(
        &mut self,
        scratch: &mut Objects,
        bindings: &[Binding],
    ) -> Result<(vk::PipelineLayout, Vec<vk::DescriptorSet>), Error> {
        let (raw, signature) = (&self.device.raw, signature(bindings, self.device.limits())?);
        let size = |ty, descriptor_count| vk::DescriptorPoolSize { ty, descriptor_count };
        let mut sizes: Vec<_> = signature.iter().map(|of| size(of.3, of.4)).collect();
        sizes.push(size(Type::SAMPLER, 1));
        let layout = self.layout(signature)?;
        let pool = vk::DescriptorPoolCreateInfo::default().max_sets(layout.sets.len() as u32);
        // SAFETY: the pool is new, and has room for all the layouts.
        let sets = unsafe {
            let pool = raw.create_descriptor_pool(&pool.pool_sizes(&sizes), None)?;
            let pool = scratch.own(pool, ash::Device::destroy_descriptor_pool);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool);
            raw.allocate_descriptor_sets(&info.set_layouts(&layout.sets))?
        };
        for binding in bindings {
            for (element, descriptor) in (0..).zip(&binding.descriptors) {
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(sets[binding.set as usize])
                    .dst_binding(binding.binding)
                    .dst_array_element(element)
                    .descriptor_type(descriptor.ty());
                self.describe_one(scratch, write, descriptor)?;
            }
        }
        Ok((layout.pipeline, sets))
    }

    fn layout(&mut self, signature: Signature) -> Result<Layout, Error> {
        if let Some(layout) = self.layouts.get(&signature) {
            return Ok(layout.clone());
        }
        let (raw, mut sets) = (&self.device.raw, Vec::new());
        for set in 0..=signature.iter().map(|of| of.0).max().unwrap_or(0) {
            let entries = signature.iter().filter(|of| of.0 == set).map(
                |&(_, binding, stages, ty, count)| {
                    let entry = vk::DescriptorSetLayoutBinding::default().binding(binding);
                    entry.descriptor_type(ty).descriptor_count(count).stage_flags(stages)
                },
            );
            let entries: Vec<_> = entries.collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
            // SAFETY: the bindings are distinct, and within the device's limits.
            sets.push(unsafe {
                let layout = raw.create_descriptor_set_layout(&info, None)?;
                self.objects.own(layout, ash::Device::destroy_descriptor_set_layout)
            });
        }
        let size = self.device.limits().max_push_constants_size;
        let range = [vk::PushConstantRange { stage_flags: Stages::ALL, offset: 0, size }];
        let info =
            vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&range);
        // SAFETY: the set layouts are live, and the range is within the device's limit.
        let pipeline = unsafe {
            let layout = raw.create_pipeline_layout(&info, None)?;
            self.objects.own(layout, ash::Device::destroy_pipeline_layout)
        };
        Ok(self.layouts.entry(signature).or_insert(Layout { pipeline, sets }).clone())
    }

    fn describe_one(
        &self,
        scratch: &mut Objects,
        write: vk::WriteDescriptorSet,
        descriptor: &Descriptor,
    ) -> Result<(), Error> {
        use vk::{FormatFeatureFlags as Feature, ImageUsageFlags as Usage};
        let limits = self.device.limits();
        let mut buffer = vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE);
        let mut image = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL);
        let mut texels = vk::BufferView::null();
        let within = |size: usize, most: u32| match size <= most as usize {
            true => Ok(()),
            false => Err(Error::Unsupported(format!("such a buffer of more than {most} bytes"))),
        };
        let mut scene = None;
        match *descriptor {
            Descriptor::Scene(of) => scene = Some(self.scenes[of.0]),
            Descriptor::Uniforms(ref bytes) => {
                within(bytes.len(), limits.max_uniform_buffer_range)?;
                buffer.buffer = scratch.upload(bytes)?.raw;
            }
            Descriptor::StorageBuffer(of) => {
                within(self.buffers[of.0].size, limits.max_storage_buffer_range)?;
                buffer.buffer = self.buffers[of.0].raw;
            }
            Descriptor::UniformTexels(of, format) => {
                texels = self.texels(scratch, of, format, Feature::UNIFORM_TEXEL_BUFFER)?;
            }
            Descriptor::StorageTexels(of, format) => {
                texels = self.texels(scratch, of, format, Feature::STORAGE_TEXEL_BUFFER)?;
            }
            Descriptor::Sampler(sampler) => image.sampler = scratch.sampler(sampler)?,
            Descriptor::Texture(ref view) => {
                image.image_view = self.raw_view(scratch, view, Usage::SAMPLED)?;
            }
            Descriptor::Combined(ref view, sampler) => {
                image.image_view = self.raw_view(scratch, view, Usage::SAMPLED)?;
                image.sampler = scratch.sampler(sampler)?;
            }
            Descriptor::StorageImage(ref view) => {
                image.image_view = self.raw_view(scratch, view, Usage::STORAGE)?;
            }
        }
        let (buffer, image, texels) = ([buffer], [image], [texels]);
        let mut write = write.buffer_info(&buffer).image_info(&image).texel_buffer_view(&texels);
        let mut structures = vk::WriteDescriptorSetAccelerationStructureKHR::default()
            .acceleration_structures(scene.as_slice());
        if scene.is_some() {
            write = write.push_next(&mut structures);
        }
        // SAFETY: the set has this binding, and Vulkan reads only the list that its type uses.
        unsafe { self.device.raw.update_descriptor_sets(&[write], &[]) };
        Ok(())
    }

    fn texels(
        &self,
        scratch: &mut Objects,
        buffer: Buffer,
        format: Format,
        needed: vk::FormatFeatureFlags,
    ) -> Result<vk::BufferView, Error> {
        if !self.device.properties_of(format)?.buffer_features.contains(needed) {
            return Err(Error::Unsupported(format!("{needed:?} use of the format {format}")));
        }
        let info = vk::BufferViewCreateInfo::default().buffer(self.buffers[buffer.0].raw);
        let info = info.format(format.raw()?).range(vk::WHOLE_SIZE);
        // SAFETY: the buffer is for any use, and the device has this format for it.
        unsafe {
            let view = self.device.raw.create_buffer_view(&info, None)?;
            Ok(scratch.own(view, ash::Device::destroy_buffer_view))
        }
    }
}

impl Objects<'_> {
    fn sampler(&mut self, sampler: Sampler) -> Result<vk::Sampler, Error> {
        let Sampler { magnify, minify, mipmap, address: [u, v, w], border, bias, compare } =
            sampler;
        let most = self.device.limits().max_sampler_lod_bias;
        let mut custom = vk::SamplerCustomBorderColorCreateInfoEXT::default()
            .custom_border_color(vk::ClearColorValue { float32: border });
        let mut info = vk::SamplerCreateInfo::default()
            .mag_filter(magnify)
            .min_filter(minify)
            .address_mode_u(u)
            .address_mode_v(v)
            .address_mode_w(w)
            .mip_lod_bias(bias.clamp(-most, most))
            .compare_enable(compare.is_some())
            .compare_op(compare.unwrap_or_default())
            // A quarter rounds to the first level, and still tells minifying from magnifying.
            .max_lod(if mipmap.is_some() { vk::LOD_CLAMP_NONE } else { 0.25 });
        if mipmap == Some(Filter::LINEAR) {
            info = info.mipmap_mode(vk::SamplerMipmapMode::LINEAR);
        }
        if border != [0.0; 4] && [u, v, w].contains(&AddressMode::CLAMP_TO_BORDER) {
            if !self.device.has.border_colours {
                return Err(Error::Unsupported("VK_EXT_custom_border_color".into()));
            }
            info = info.border_color(vk::BorderColor::FLOAT_CUSTOM_EXT).push_next(&mut custom);
        }
        // SAFETY: the bias is within the device's limit, and any extension is enabled.
        unsafe {
            let sampler = self.device.raw.create_sampler(&info, None)?;
            Ok(self.own(sampler, ash::Device::destroy_sampler))
        }
    }
}
