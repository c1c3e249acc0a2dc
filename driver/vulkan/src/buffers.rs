//! Buffers that the host can see, and the descriptor sets that bind them.

use crate::Error;
use crate::device::Objects;
use ash::vk;
use std::collections::BTreeSet;

/// How a shader sees a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferKind {
    /// It is only read.
    Uniform,
    /// It may be written.
    Storage,
}

impl BufferKind {
    fn descriptor(self) -> vk::DescriptorType {
        match self {
            BufferKind::Uniform => vk::DescriptorType::UNIFORM_BUFFER,
            BufferKind::Storage => vk::DescriptorType::STORAGE_BUFFER,
        }
    }
}

/// A buffer, and where it is bound.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BufferBinding {
    /// The descriptor set.
    pub set: u32,
    /// The binding in that set.
    pub binding: u32,
    /// How the shader sees it.
    pub kind: BufferKind,
    /// Its contents: before a run, and after it.
    pub words: Vec<u32>,
}

/// The highest binding number. Drivers may keep a table that is as long.
const BINDING_LIMIT: u32 = 65_535;

/// Buffers on the device, in descriptor sets.
pub(crate) struct Bound {
    pub layouts: Vec<vk::DescriptorSetLayout>,
    pub sets: Vec<vk::DescriptorSet>,
    mappings: Vec<*const u32>,
}

impl Bound {
    /// Copies back what the device wrote.
    ///
    /// # Safety
    /// `buffers` are the ones that were bound, their `Objects` lives, and its work has ended.
    pub unsafe fn read_back(&self, buffers: &mut [BufferBinding]) {
        for (buffer, &mapping) in buffers.iter_mut().zip(&self.mappings) {
            // SAFETY: the mapping is coherent, and as long as the words that it was made from.
            unsafe {
                mapping.copy_to_nonoverlapping(buffer.words.as_mut_ptr(), buffer.words.len())
            };
        }
    }
}

fn check(buffers: &[BufferBinding], limits: &vk::PhysicalDeviceLimits) -> Result<(), Error> {
    let (mut seen, mut counts) = (BTreeSet::new(), [0, 0]);
    for BufferBinding { set, binding, kind, words } in buffers {
        let (most, range) = match kind {
            BufferKind::Uniform => {
                (limits.max_per_stage_descriptor_uniform_buffers, limits.max_uniform_buffer_range)
            }
            BufferKind::Storage => {
                (limits.max_per_stage_descriptor_storage_buffers, limits.max_storage_buffer_range)
            }
        };
        counts[*kind as usize] += 1;
        let reason = if *set >= limits.max_bound_descriptor_sets {
            format!("the device has {} sets", limits.max_bound_descriptor_sets)
        } else if *binding > BINDING_LIMIT {
            format!("the highest binding is {BINDING_LIMIT}")
        } else if counts[*kind as usize] > most {
            format!("the device takes {most} such buffers")
        } else if words.len() > range as usize / 4 {
            format!("the device's limit is {range} bytes")
        } else if words.is_empty() {
            "it is empty".into()
        } else if !seen.insert((set, binding)) {
            "it is given twice".into()
        } else {
            continue;
        };
        return Err(Error::Unbindable(format!("set {set}, binding {binding}: {reason}")));
    }
    Ok(())
}

impl Objects<'_> {
    /// Uploads `buffers`, and binds them for all stages.
    pub fn bind(&mut self, buffers: &[BufferBinding]) -> Result<Bound, Error> {
        let raw = &self.device.raw;
        check(buffers, &self.device.properties.limits)?;
        let count = buffers.iter().map(|buffer| buffer.set + 1).max().unwrap_or(1);
        let layouts = (0..count).map(|set| self.set_layout(buffers, set));
        let layouts = layouts.collect::<Result<Vec<_>, _>>()?;
        let sizes = [BufferKind::Uniform, BufferKind::Storage].map(|kind| vk::DescriptorPoolSize {
            ty: kind.descriptor(),
            descriptor_count: buffers.len().max(1) as u32,
        });
        let pool = vk::DescriptorPoolCreateInfo::default().max_sets(count).pool_sizes(&sizes);
        // SAFETY: the pool is new, and has room for all the layouts.
        let sets = unsafe {
            let pool = raw.create_descriptor_pool(&pool, None)?;
            let pool = self.own(pool, ash::Device::destroy_descriptor_pool);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool);
            raw.allocate_descriptor_sets(&info.set_layouts(&layouts))?
        };
        let mut mappings = Vec::new();
        for buffer in buffers {
            let (handle, mapping) = self.upload(&buffer.words)?;
            let whole =
                [vk::DescriptorBufferInfo { buffer: handle, offset: 0, range: vk::WHOLE_SIZE }];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(sets[buffer.set as usize])
                .dst_binding(buffer.binding)
                .descriptor_type(buffer.kind.descriptor())
                .buffer_info(&whole);
            // SAFETY: the set's layout has this binding, with this type.
            unsafe { raw.update_descriptor_sets(&[write], &[]) };
            mappings.push(mapping);
        }
        Ok(Bound { layouts, sets, mappings })
    }

    fn set_layout(
        &mut self,
        buffers: &[BufferBinding],
        set: u32,
    ) -> Result<vk::DescriptorSetLayout, Error> {
        let entry = |buffer: &BufferBinding| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(buffer.binding)
                .descriptor_type(buffer.kind.descriptor())
                .descriptor_count(1)
                .stage_flags(vk::ShaderStageFlags::ALL)
        };
        let entries: Vec<_> =
            buffers.iter().filter(|buffer| buffer.set == set).map(entry).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
        // SAFETY: `check` found the bindings distinct, and within the device's limits.
        unsafe {
            let layout = self.device.raw.create_descriptor_set_layout(&info, None)?;
            Ok(self.own(layout, ash::Device::destroy_descriptor_set_layout))
        }
    }

    /// A buffer that holds `words`, and where it is mapped.
    fn upload(&mut self, words: &[u32]) -> Result<(vk::Buffer, *const u32), Error> {
        let (device, raw) = (self.device, &self.device.raw);
        let usage = vk::BufferUsageFlags::UNIFORM_BUFFER | vk::BufferUsageFlags::STORAGE_BUFFER;
        let info = vk::BufferCreateInfo::default().size(size_of_val(words) as u64).usage(usage);
        // SAFETY: `check` found that the size is not zero.
        let (buffer, needs) = unsafe {
            let buffer = self.own(raw.create_buffer(&info, None)?, ash::Device::destroy_buffer);
            (buffer, raw.get_buffer_memory_requirements(buffer))
        };
        let coherent =
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let (kind, _) = (0..)
            .zip(device.memory.memory_types_as_slice())
            .find(|(index, of)| {
                needs.memory_type_bits >> index & 1 == 1 && of.property_flags.contains(coherent)
            })
            .ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind);
        // SAFETY: the memory meets the buffer's needs, so its aligned mapping holds all the words.
        unsafe {
            let memory = self.own(raw.allocate_memory(&info, None)?, ash::Device::free_memory);
            raw.bind_buffer_memory(buffer, memory, 0)?;
            let mapping =
                raw.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast::<u32>();
            mapping.copy_from_nonoverlapping(words.as_ptr(), words.len());
            Ok((buffer, mapping))
        }
    }
}
