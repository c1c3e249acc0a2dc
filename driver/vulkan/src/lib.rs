//! Checks SPIR-V with `spirv-val`, and runs it on a Vulkan driver.
//!
//! The Vulkan loader is opened at run time, so building needs nothing of Vulkan.

mod buffers;
mod commands;
mod compute;
mod device;
mod validate;

pub use buffers::{BufferBinding, BufferKind};
pub use device::Device;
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
    /// A Vulkan call failed.
    #[display("Vulkan failed: {_0:?}")]
    Vulkan(#[error(ignore)] ash::vk::Result),
}

impl From<ash::vk::Result> for Error {
    fn from(code: ash::vk::Result) -> Self {
        Error::Vulkan(code)
    }
}
