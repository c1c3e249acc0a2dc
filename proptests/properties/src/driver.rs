//! A second opinion: a real Vulkan driver, through our SPIR-V and through glslang's.

use crate::{Failure, Sample};
use nanopass::Module;
use nanoshade_front::Language;
use nanoshade_ir::irs::Source;
use nanoshade_ir::run::Inputs;
use nanoshade_pipelines::Stock;
use nanoshade_vulkan::{BufferBinding, BufferKind, Device};
use std::error::Error;
use std::process::Command;

/// A Vulkan device, with `spirv-val` and `glslangValidator` on the path.
pub struct Driver(Device);

const GLSLANG: &str = "glslangValidator";

impl Driver {
    /// Opens the device and finds the tools, or says what to install.
    pub fn new() -> Result<Self, String> {
        for (tool, package) in [(GLSLANG, "glslang-tools"), ("spirv-val", "spirv-tools")] {
            let missing =
                |error| format!("cannot run {tool} ({error}); on Debian, install {package}");
            Command::new(tool).arg("--version").output().map_err(missing)?;
        }
        Device::new().map(Self).map_err(|error| error.to_string())
    }

    /// Runs a compute shader through both pipelines: GLSL plain and through glslang too, and HLSL optimised.
    /// Each must leave what its case expects.
    pub fn check(&self, sample: &Sample, module: &Module<Source>) -> Result<(), Failure> {
        let optimize = sample.language == Language::Hlsl;
        for (stock, culprit) in [
            (Stock::Default, "SPIR-V of the default pipeline"),
            (Stock::Lowered, "SPIR-V of the lowered pipeline"),
        ] {
            let ours = || {
                let spirv = stock.spirv(optimize, Box::new(module.clone()), &Default::default())?;
                nanoshade_vulkan::validate(&spirv)?;
                self.run(sample, &spirv)
            };
            ours().map_err(|error| Failure::new(culprit, error))?;
        }
        if sample.language == Language::Glsl {
            glslang(&sample.text)
                .and_then(|spirv| self.run(sample, &spirv))
                .map_err(|error| Failure::new("glslang", error))?;
        }
        Ok(())
    }

    fn run(&self, Sample { case, .. }: &Sample, spirv: &[u32]) -> Result<(), Box<dyn Error>> {
        let mut buffers =
            [(0, BufferKind::Storage, &case.buffer), (1, BufferKind::Uniform, &case.uniform)].map(
                |(binding, kind, words)| {
                    let mut words = words.clone();
                    words.resize(words.len().max(Inputs::CASE_WORDS), 0);
                    BufferBinding { set: 0, binding, kind, words }
                },
            );
        self.0.dispatch(spirv, &mut buffers, &[])?;
        let words: Vec<_> = buffers[0].words.iter().copied().map(Some).collect();
        case.mismatch(&words).map_or(Ok(()), |mismatch| Err(mismatch.into()))
    }
}

fn glslang(text: &str) -> Result<Vec<u32>, Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let (source, binary) = (folder.path().join("shader.comp"), folder.path().join("shader.spv"));
    std::fs::write(&source, text)?;
    let output = Command::new(GLSLANG).arg("-V").arg(&source).arg("-o").arg(&binary).output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stdout).into());
    }
    let bytes = std::fs::read(binary)?;
    let spirv: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
    // A driver may do anything with an invalid module.
    nanoshade_vulkan::validate(&spirv)?;
    Ok(spirv)
}
