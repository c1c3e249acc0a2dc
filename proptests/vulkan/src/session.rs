//! The objects that outlive one command.

use crate::buffers::Mapped;
use crate::descriptors::{Layout, Signature};
use crate::device::Objects;
use crate::pipeline::Key;
use crate::{Device, Error, ImageInfo, Stages};
use ash::vk;
use std::collections::HashMap;

/// A buffer of a [`Session`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffer(pub(crate) usize);

/// An image of a [`Session`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image(pub(crate) usize);

/// The shaders of one pipeline, in a [`Session`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Program(pub(crate) usize);

/// Buffers, images and programs, which live until the session is dropped. A handle means nothing
/// in another session, and using it there may panic.
pub struct Session<'a> {
    pub(crate) device: &'a Device,
    pub(crate) objects: Objects<'a>,
    pub(crate) buffers: Vec<Mapped>,
    pub(crate) images: Vec<(vk::Image, ImageInfo)>,
    pub(crate) programs: Vec<Vec<(Stages, vk::ShaderModule)>>,
    /// The specialisation constants of compute pipelines, each an id and a word.
    pub(crate) constants: Vec<(u32, u32)>,
    pub(crate) layouts: HashMap<Signature, Layout>,
    pub(crate) pipelines: HashMap<(Program, vk::PipelineLayout, Option<Key>), vk::Pipeline>,
}

impl Device {
    /// Starts a session with nothing in it.
    pub fn session(&self) -> Session<'_> {
        Session {
            device: self,
            objects: Objects::new(self),
            buffers: Vec::new(),
            images: Vec::new(),
            programs: Vec::new(),
            constants: Vec::new(),
            layouts: HashMap::new(),
            pipelines: HashMap::new(),
        }
    }
}

impl<'a> Session<'a> {
    /// The device that it is on.
    pub fn device(&self) -> &'a Device {
        self.device
    }

    /// Takes a SPIR-V module for each stage. Each one's entry point is `main`.
    pub fn program(&mut self, shaders: &[(Stages, &[u32])]) -> Result<Program, Error> {
        let mut modules = Vec::new();
        for &(stage, spirv) in shaders {
            let info = vk::ShaderModuleCreateInfo::default().code(spirv);
            // SAFETY: the crate requires valid SPIR-V, and the module is new.
            modules.push((stage, unsafe {
                let module = self.device.raw.create_shader_module(&info, None)?;
                self.objects.own(module, ash::Device::destroy_shader_module)
            }));
        }
        self.programs.push(modules);
        Ok(Program(self.programs.len() - 1))
    }

    pub(crate) fn stages(
        &self,
        program: Program,
    ) -> Vec<vk::PipelineShaderStageCreateInfo<'static>> {
        let stage = |&(stage, module)| {
            vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main")
        };
        self.programs[program.0].iter().map(stage).collect()
    }

    pub(crate) fn stages_of(&self, program: Program) -> Stages {
        self.programs[program.0].iter().fold(Stages::empty(), |all, &(stage, _)| all | stage)
    }
}
