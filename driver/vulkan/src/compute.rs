//! Compute pipelines.

use crate::device::Objects;
use crate::{BufferBinding, Device, Error};
use ash::vk;

const STAGE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
const POINT: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;

impl Device {
    /// Runs one workgroup of the compute shader `main`, and leaves its results in `buffers`.
    ///
    /// Drivers trust their input and may crash on a bad one. `spirv` must pass
    /// [`validate`](crate::validate), and use no resource but `buffers` and `push_constants`.
    pub fn dispatch(
        &self,
        spirv: &[u32],
        buffers: &mut [BufferBinding],
        push_constants: &[u32],
    ) -> Result<(), Error> {
        let (raw, limit) = (&self.raw, self.properties.limits.max_push_constants_size);
        let mut pushed: Vec<u8> =
            push_constants.iter().flat_map(|word| word.to_ne_bytes()).collect();
        if pushed.len() > limit as usize {
            let reason = format!("the push constants: the device's limit is {limit} bytes");
            return Err(Error::Unbindable(reason));
        }
        pushed.resize(limit as usize, 0);
        let mut objects = Objects::new(self);
        let bound = objects.bind(buffers)?;
        let range = [vk::PushConstantRange { stage_flags: STAGE, offset: 0, size: limit }];
        let layout = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&bound.layouts)
            .push_constant_ranges(&range);
        // SAFETY: the set layouts are live, and the range is within the device's limit.
        let layout = unsafe {
            objects.own(
                raw.create_pipeline_layout(&layout, None)?,
                ash::Device::destroy_pipeline_layout,
            )
        };
        let pipeline = objects.compute_pipeline(spirv, layout)?;
        // SAFETY: recording has begun, and the pipeline, sets and constants fit the layout.
        objects.submit(|commands| unsafe {
            raw.cmd_bind_pipeline(commands, POINT, pipeline);
            raw.cmd_bind_descriptor_sets(commands, POINT, layout, 0, &bound.sets, &[]);
            raw.cmd_push_constants(commands, layout, STAGE, 0, &pushed);
            raw.cmd_dispatch(commands, 1, 1, 1);
        })?;
        // SAFETY: these are the buffers that were bound, and `submit` has waited.
        unsafe { bound.read_back(buffers) };
        Ok(())
    }
}

impl Objects<'_> {
    fn compute_pipeline(
        &mut self,
        spirv: &[u32],
        layout: vk::PipelineLayout,
    ) -> Result<vk::Pipeline, Error> {
        let raw = &self.device.raw;
        let module = vk::ShaderModuleCreateInfo::default().code(spirv);
        // SAFETY: `dispatch` requires valid SPIR-V that fits the layout.
        unsafe {
            let module = raw.create_shader_module(&module, None)?;
            let module = self.own(module, ash::Device::destroy_shader_module);
            let stage = vk::PipelineShaderStageCreateInfo::default().stage(STAGE).module(module);
            let info =
                vk::ComputePipelineCreateInfo::default().stage(stage.name(c"main")).layout(layout);
            let made = raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            Ok(self.own(made.map_err(|(_, code)| code)?[0], ash::Device::destroy_pipeline))
        }
    }
}
