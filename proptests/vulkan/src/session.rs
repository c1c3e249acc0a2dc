//! The objects that outlive one command.

use crate::buffers::Mapped;
use crate::descriptors::{Layout, Signature};
use crate::device::Objects;
use crate::pipeline::Key;
use crate::{Device, Error, ImageInfo, Stages};
use ash::vk;
use std::collections::HashMap;
use std::rc::Rc;

/// A buffer of a [`Session`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffer(pub(crate) usize);

/// An image of a [`Session`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image(pub(crate) usize);

/// An acceleration structure of a [`Session`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scene(pub(crate) usize);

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
    pub(crate) scenes: Vec<vk::AccelerationStructureKHR>,
    programs: Vec<Rc<Shaders>>,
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
            scenes: Vec::new(),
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
        self.specialized_program(shaders, &[])
    }

    /// Like [`program`](Self::program), with bytes for the specialisation constant of each id. They must be
    /// as many as its type has, and a `bool` has four.
    pub fn specialized_program(
        &mut self,
        shaders: &[(Stages, &[u32])],
        constants: &[(u32, Vec<u8>)],
    ) -> Result<Program, Error> {
        let mut modules = Vec::new();
        for &(stage, spirv) in shaders {
            let info = vk::ShaderModuleCreateInfo::default().code(spirv);
            // SAFETY: the crate requires valid SPIR-V, and the module is new.
            modules.push((stage, unsafe {
                let module = self.device.raw.create_shader_module(&info, None)?;
                self.objects.own(module, ash::Device::destroy_shader_module)
            }));
        }
        let (mut entries, mut data) = (Vec::new(), Vec::new());
        for &(constant_id, ref bytes) in constants {
            let (offset, size) = (data.len() as u32, bytes.len());
            entries.push(vk::SpecializationMapEntry { constant_id, offset, size });
            data.extend(bytes);
        }
        self.programs.push(Rc::new(Shaders { modules, entries, data }));
        Ok(Program(self.programs.len() - 1))
    }

    pub(crate) fn shaders(&self, program: Program) -> Rc<Shaders> {
        self.programs[program.0].clone()
    }
}

/// The modules of a program, and the values of their specialisation constants.
pub(crate) struct Shaders {
    pub modules: Vec<(Stages, vk::ShaderModule)>,
    entries: Vec<vk::SpecializationMapEntry>,
    data: Vec<u8>,
}

impl Shaders {
    pub fn constants(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default().map_entries(&self.entries).data(&self.data)
    }

    pub fn stages<'a>(
        &self,
        constants: &'a vk::SpecializationInfo,
    ) -> Vec<vk::PipelineShaderStageCreateInfo<'a>> {
        let stage = |&(stage, module)| {
            let info = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module);
            info.name(c"main").specialization_info(constants)
        };
        self.modules.iter().map(stage).collect()
    }

    pub fn all_stages(&self) -> Stages {
        self.modules.iter().fold(Stages::empty(), |all, &(stage, _)| all | stage)
    }
}
