//! Running compute shaders.

use crate::device::Objects;
use crate::{Binding, Descriptor, Device, Error, Program, Session, Stages, ensure};
use ash::vk;

const POINT: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;

impl Session<'_> {
    /// Runs `groups` workgroups of a compute shader.
    pub fn dispatch(
        &mut self,
        program: Program,
        bindings: &[Binding],
        push_constants: &[u8],
        groups: [u32; 3],
    ) -> Result<(), Error> {
        let (raw, limits) = (&self.device.raw, self.device.limits());
        ensure(
            self.shaders(program).all_stages() == Stages::COMPUTE,
            "there is no compute shader",
        )?;
        if groups.iter().zip(limits.max_compute_work_group_count).any(|(&n, most)| n > most) {
            return Err(Error::Unsupported(format!("{groups:?} workgroups")));
        }
        let pushed = self.device.pushed(push_constants)?;
        let mut scratch = Objects::new(self.device);
        let (layout, sets) = self.bind(&mut scratch, bindings)?;
        let (pipeline, [x, y, z]) = (self.compute_pipeline(program, layout)?, groups);
        // SAFETY: recording has begun, and the pipeline, sets and constants fit the layout.
        scratch.submit(|commands| unsafe {
            raw.cmd_bind_pipeline(commands, POINT, pipeline);
            raw.cmd_bind_descriptor_sets(commands, POINT, layout, 0, &sets, &[]);
            raw.cmd_push_constants(commands, layout, Stages::ALL, 0, &pushed);
            raw.cmd_dispatch(commands, x, y, z);
        })
    }

    fn compute_pipeline(
        &mut self,
        program: Program,
        layout: vk::PipelineLayout,
    ) -> Result<vk::Pipeline, Error> {
        if let Some(&pipeline) = self.pipelines.get(&(program, layout, None)) {
            return Ok(pipeline);
        }
        let shaders = self.shaders(program);
        let constants = shaders.constants();
        let stage = shaders.stages(&constants)[0];
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        // SAFETY: the crate requires valid SPIR-V that fits the layout.
        let pipeline = unsafe {
            let made = self.device.raw.create_compute_pipelines(Default::default(), &[info], None);
            self.objects.own(made.map_err(|(_, code)| code)?[0], ash::Device::destroy_pipeline)
        };
        self.pipelines.insert((program, layout, None), pipeline);
        Ok(pipeline)
    }
}

/// How a shader sees a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferKind {
    /// It is only read.
    Uniform,
    /// It may be written.
    Storage,
}

/// A buffer for [`Device::dispatch`], and where it is bound.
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

impl Device {
    /// Push constants, padded to the one range that every layout has.
    pub(crate) fn pushed(&self, constants: &[u8]) -> Result<Vec<u8>, Error> {
        let (limit, mut pushed) = (self.limits().max_push_constants_size, constants.to_vec());
        if pushed.len() > limit as usize {
            let reason = format!("the push constants: the device's limit is {limit} bytes");
            return Err(Error::Unbindable(reason));
        }
        pushed.resize(limit as usize, 0);
        Ok(pushed)
    }

    /// Runs one workgroup of the compute shader `main`, and leaves its results in `buffers`.
    /// The shader must use no resource but `buffers` and `push_constants`.
    pub fn dispatch(
        &self,
        spirv: &[u32],
        buffers: &mut [BufferBinding],
        push_constants: &[u32],
    ) -> Result<(), Error> {
        self.dispatch_specialized(spirv, buffers, push_constants, &[])
    }

    /// Like [`dispatch`](Self::dispatch), with a word for the specialisation constant of each id.
    pub fn dispatch_specialized(
        &self,
        spirv: &[u32],
        buffers: &mut [BufferBinding],
        push_constants: &[u32],
        constants: &[(u32, u32)],
    ) -> Result<(), Error> {
        let bytes =
            |words: &[u32]| words.iter().flat_map(|word| word.to_ne_bytes()).collect::<Vec<_>>();
        let (mut session, mut bindings) = (self.session(), Vec::new());
        for &BufferBinding { set, binding, kind, ref words } in &*buffers {
            let descriptors = vec![match kind {
                BufferKind::Uniform => Descriptor::Uniforms(bytes(words)),
                BufferKind::Storage => Descriptor::StorageBuffer(session.buffer(&bytes(words))?),
            }];
            bindings.push(Binding { set, binding, stages: Stages::COMPUTE, descriptors });
        }
        let constants = Vec::from_iter(constants.iter().map(|&(id, word)| (id, bytes(&[word]))));
        let program = session.specialized_program(&[(Stages::COMPUTE, spirv)], &constants)?;
        session.dispatch(program, &bindings, &bytes(push_constants), [1; 3])?;
        for (buffer, binding) in buffers.iter_mut().zip(bindings) {
            if let Descriptor::StorageBuffer(written) = binding.descriptors[0] {
                let words = session.bytes(written)?.as_chunks().0.iter();
                buffer.words = words.map(|&word| u32::from_ne_bytes(word)).collect();
            }
        }
        Ok(())
    }
}
