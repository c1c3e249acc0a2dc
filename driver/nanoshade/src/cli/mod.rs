//! The `nanoshade` command, as a library, so that a command of your own can have your passes.
//!
//! ```no_run
//! use nanoshade::prelude::*;
//!
//! fn main() -> std::process::ExitCode {
//!     let tidy = Step::<Inlined, Inlined>::in_place("tidy", nanopass::remove_dead_code);
//!     nanoshade::cli::main(Extras::default().with(tidy))
//! }
//! ```

mod arguments;
mod assembly;
mod batch;
mod compile;
mod depfile;
mod dxc;
mod explore;
mod fuzz;
mod fxc;
mod glslang;
mod glslc;
mod inspect;
mod khronos;
mod messages;
mod output;
mod progress;
mod prove;
mod reduce;
mod response_files;
mod test;
mod trace;
mod words;

use crate::Extras;
use clap::{Parser, Subcommand};
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::ExitCode;

/// A shader compiler: GLSL and HLSL in, SPIR-V and Direct3D bytecode out.
#[derive(Parser)]
#[command(version, name = "nanoshade")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Compile shaders
    Compile(compile::Compile),
    /// Compile to SPIR-V, with the flags of glslc
    Glslc(glslc::Glslc),
    /// Compile to SPIR-V, with the flags of glslangValidator
    Glslang(glslang::Glslang),
    /// Compile HLSL to SPIR-V, with the flags of DXC
    Dxc(dxc::Dxc),
    /// Compile HLSL to Direct3D bytecode, with the flags of fxc
    Fxc(fxc::Fxc),
    /// List each pipeline's passes and IRs, with the forms removed and added
    Passes(inspect::Passes),
    /// Run passes on a shader or on IR text, and print IR text
    Opt(inspect::Opt),
    /// Write a web page that shows a shader after each pass
    Explore(explore::Explore),
    /// Shrink a shader while a command still finds it interesting
    Reduce(reduce::Reduce),
    /// Interpret a compute shader, and print its storage buffers
    Run(inspect::Run),
    /// Interpret shaders before and after each pass, and name the first that changes a result
    Check(inspect::Check),
    /// Prove that each pass keeps the meaning of shaders on all inputs, or find inputs on which it does not
    Prove(prove::Prove),
    /// Check the passes on generated shaders
    Fuzz(fuzz::Fuzz),
    /// Run piglit's and vkd3d's .shader_test files on Vulkan
    Test(test::Test),
}

/// Does what the process's arguments ask, with `extras` in every pipeline.
pub fn main(extras: Extras) -> ExitCode {
    let mut arguments = std::env::args_os();
    let program = PathBuf::from(arguments.next().unwrap_or_default());
    // Through a link with another compiler's name, it is that compiler.
    let command = match program.file_stem().and_then(OsStr::to_str) {
        Some("glslc") => Command::Glslc(glslc::Glslc { arguments: arguments.collect() }),
        Some("glslang" | "glslangValidator") => {
            Command::Glslang(glslang::Glslang { arguments: arguments.collect() })
        }
        Some("dxc") => Command::Dxc(dxc::Dxc { arguments: arguments.collect() }),
        Some("fxc") => Command::Fxc(fxc::Fxc { arguments: arguments.collect() }),
        _ => Arguments::parse().command,
    };
    let result = match command {
        Command::Compile(command) => command.run(extras),
        Command::Glslc(command) => command.run(extras),
        Command::Glslang(command) => return command.run(extras),
        Command::Fxc(command) => command.run(extras),
        Command::Dxc(command) => command.run(extras),
        Command::Passes(command) => command.run(extras),
        Command::Opt(command) => command.run(extras),
        Command::Explore(command) => command.run(extras),
        Command::Reduce(command) => command.run(),
        Command::Run(command) => command.run(extras),
        Command::Check(command) => command.run(extras),
        Command::Prove(command) => command.run(extras),
        Command::Fuzz(command) => command.run(extras),
        Command::Test(command) => command.run(extras),
    };
    result.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
