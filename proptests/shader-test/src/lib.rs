//! Runs `.shader_test` files, in the dialects of piglit (GLSL) and vkd3d (HLSL), on Vulkan.
//!
//! A [`Runner`] runs files in this process. A driver may crash or hang on a shader, so
//! [`Workers`] runs them in other processes, each of which calls [`serve`].

mod executor;
mod files;
mod judges;
mod known;
mod piglit;
mod script;
mod vkd3d;
mod words;
mod workers;

pub use files::find_files;
pub use known::Known;
pub use workers::{Workers, serve};

use nanoshade_compiler::Options;
use nanoshade_vulkan::{Device, Error};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::path::Path;

/// How a file ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    /// All its commands passed.
    Passed,
    /// It failed, for this reason.
    Failed(String),
    /// It could not run here, for this reason.
    Skipped(String),
}

/// Why a file did not pass.
#[derive(Clone, Debug)]
enum Stop {
    Fail(String),
    Skip(String),
}

type Outcome<T = ()> = Result<T, Stop>;

fn fail<T>(reason: impl Into<String>) -> Outcome<T> {
    Err(Stop::Fail(reason.into()))
}

impl From<String> for Stop {
    fn from(reason: String) -> Self {
        Stop::Fail(reason)
    }
}

impl From<&str> for Stop {
    fn from(reason: &str) -> Self {
        Stop::Fail(reason.into())
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        match error {
            Error::Unsupported(_) => Stop::Skip(error.to_string()),
            _ => Stop::Fail(error.to_string()),
        }
    }
}

impl From<nanoshade_compiler::Report> for Stop {
    fn from(report: nanoshade_compiler::Report) -> Self {
        Stop::Fail(report.to_string().trim_end().into())
    }
}

/// Runs files on one device.
pub struct Runner {
    device: Device,
    options: Options,
    judges: judges::Judges,
    /// If modules are to be validated, the hashes of those that passed. Many files share some.
    validated: Option<HashSet<u64>>,
}

impl Runner {
    /// Opens the device. Shaders are compiled with `options`, as far as a file does not say otherwise.
    /// A Direct3D target gives only the shader model, and its bytecode runs through vkd3d or MojoShader.
    /// With `validate`, SPIR-V that `spirv-val` rejects is a failure.
    pub fn new(mut options: Options, validate: bool) -> Result<Self, Error> {
        (options.reflect, options.glsl.auto_map_locations) = (true, true);
        Ok(Runner {
            device: Device::new()?,
            options,
            judges: Default::default(),
            validated: validate.then(HashSet::new),
        })
    }

    /// Sets how long one draw or dispatch may take.
    pub fn set_timeout(&mut self, timeout: std::time::Duration) {
        self.device.set_timeout(timeout);
    }

    /// Runs the file at `path`.
    pub fn run_file(&mut self, path: &Path) -> Verdict {
        match std::fs::read(path) {
            Ok(bytes) => self.run(&nanoshade_diagnostics::decode(&bytes)),
            Err(cause) => Verdict::Failed(format!("cannot read the file: {cause}")),
        }
    }

    /// Runs a file's text.
    pub fn run(&mut self, text: &str) -> Verdict {
        let executor = executor::Executor {
            session: self.device.session(),
            options: &self.options,
            judges: &mut self.judges,
            validated: self.validated.as_mut(),
        };
        let run = match (vkd3d::recognises(text), self.options.target.shader_model()) {
            (true, _) => vkd3d::run,
            (false, None) => piglit::run,
            (false, Some(_)) => {
                return Verdict::Skipped("only HLSL is run with a Direct3D target".into());
            }
        };
        match run(text, executor) {
            Ok(()) => Verdict::Passed,
            Err(Stop::Fail(reason)) => Verdict::Failed(reason),
            Err(Stop::Skip(reason)) => Verdict::Skipped(reason),
        }
    }
}
