//! Turning Direct3D's bytecode into something that Vulkan runs, by translators that are not ours.

mod conversions;
mod fixed_functions;
mod mojoshader;
mod vkd3d;

pub use fixed_functions::FixedFunctions;

use crate::executor::{Executor, Module};
use crate::{Outcome, fail};
use nanoshade_compiler::{Compiled, Target};
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

/// The files that the translators need, which are made when they are first wanted.
#[derive(Default)]
pub struct Judges {
    /// What Direct3D 9 does around the shaders of the file that is running.
    pub(crate) fixed: FixedFunctions,
    /// The samples of the target. Vulkan's shaders cannot ask for those, so vkd3d has a constant for them.
    pub(crate) samples: u32,
    folder: Option<TempDir>,
}

impl Judges {
    fn path(&mut self, name: &str) -> Outcome<PathBuf> {
        let folder =
            self.folder.take().map_or_else(TempDir::new, Ok).map_err(|cause| cause.to_string())?;
        Ok(self.folder.insert(folder).path().join(name))
    }

    fn file(&mut self, name: &str, bytes: &[u8]) -> Outcome<PathBuf> {
        let path = self.path(name)?;
        std::fs::write(&path, bytes).map_err(|cause| cause.to_string())?;
        Ok(path)
    }
}

/// What a command prints. `packages` are Debian's, for the advice if it does not start.
fn output(command: &mut Command, packages: &str) -> Outcome<Vec<u8>> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command
        .output()
        .map_err(|cause| format!("cannot run {name} ({cause}); on Debian, install {packages}"))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    fail(format!("{name} failed: {}", String::from_utf8_lossy(&output.stderr).trim()))
}

impl Executor<'_> {
    /// The stages of one program, as SPIR-V.
    pub fn translate(&mut self, stages: Vec<Compiled>) -> Outcome<Vec<Module>> {
        let modules: Outcome<Vec<_>> = match self.options.target {
            Target::Dxbc(..) => {
                stages.into_iter().map(|stage| vkd3d::translate(self.judges, stage)).collect()
            }
            Target::Direct3d9(_) => mojoshader::translate(self.judges, &stages),
            _ => stages.into_iter().map(Module::of).collect(),
        };
        modules?.into_iter().map(|module| self.validate(module)).collect()
    }
}
