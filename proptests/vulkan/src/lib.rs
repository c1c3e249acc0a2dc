//! Checks SPIR-V with `spirv-val`, and runs it on a Vulkan driver.
//!
//! The Vulkan loader is opened at run time, so building needs nothing of Vulkan.
//!
//! A [`Session`] holds the buffers, images and programs of one test. Each of its commands has
//! finished when it returns, so there is nothing to synchronise. Sizes and bindings are checked
//! here, but drivers trust the SPIR-V: it must pass [`validate`], and fit what is bound to it.
//! It may only use what the device [supports](Device::supports), and follow addresses into live buffers.

mod buffers;
mod capabilities;
mod commands;
mod compute;
mod descriptors;
mod device;
mod draw;
mod format;
mod images;
mod pipeline;
mod rays;
mod scenes;
mod session;
mod transfer;
mod validate;

pub use ash::vk::{
    CompareOp, ComponentSwizzle, ComponentTypeKHR as Component, Filter, ImageViewType as Shape,
    PhysicalDeviceFeatures as Features, PhysicalDeviceLimits as Limits, PolygonMode,
    PrimitiveTopology as Topology, SamplerAddressMode as AddressMode, ShaderStageFlags as Stages,
    Viewport,
};
pub use capabilities::{Capability, MatrixShape};
pub use compute::{BufferBinding, BufferKind};
pub use descriptors::{Binding, Descriptor, Sampler};
pub use device::Device;
pub use draw::{Attribute, Draw, MeshDraw, Targets};
pub use format::{Format, Numbers};
pub use images::{ImageInfo, Region, View};
pub use pipeline::Rasterization;
pub use rays::{HitGroup, Trace};
pub use scenes::{Geometry, Instance};
pub use session::{Buffer, Image, Program, Scene, Session};
pub use validate::{validate, validate_for};

/// Why a shader was not checked or did not run.
#[derive(Clone, Debug, derive_more::Display, derive_more::Error, PartialEq, Eq)]
pub enum Error {
    /// There is no Vulkan loader, or it has no device that computes.
    #[display("no Vulkan driver ({_0}); on Debian, install libvulkan1 and mesa-vulkan-drivers")]
    NoDriver(#[error(ignore)] String),
    /// `spirv-val` did not run.
    #[display("cannot run spirv-val ({_0}); on Debian, install spirv-tools")]
    NoValidator(#[error(ignore)] String),
    /// What `spirv-val` said against a module.
    #[display("invalid SPIR-V: {_0}")]
    Invalid(#[error(ignore)] String),
    /// The buffers or push constants cannot be bound on this device.
    #[display("cannot bind {_0}")]
    Unbindable(#[error(ignore)] String),
    /// The shader was still running after this many seconds.
    #[display("the shader did not finish in {_0} seconds")]
    Timeout(#[error(ignore)] u64),
    /// Work that timed out has still not ended, and Vulkan cannot stop it.
    #[display("the device is still busy with a shader that timed out")]
    Busy,
    /// The device lacks something.
    #[display("the device does not support {_0}")]
    Unsupported(#[error(ignore)] String),
    /// A command's arguments do not fit each other.
    #[display("{_0}")]
    Misuse(#[error(ignore)] String),
    /// A Vulkan call failed.
    #[display("Vulkan failed: {_0:?}")]
    Vulkan(#[error(ignore)] ash::vk::Result),
}

impl From<ash::vk::Result> for Error {
    fn from(code: ash::vk::Result) -> Self {
        Error::Vulkan(code)
    }
}

fn ensure(holds: bool, otherwise: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Misuse(otherwise.into())) }
}
