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
mod compile;
mod explore;
mod fuzz;
mod fxc;
mod inspect;
mod output;
mod reduce;
mod test;
mod trace;

use crate::Extras;
use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// A shader compiler: GLSL and HLSL in, SPIR-V for Vulkan out.
#[derive(Parser)]
#[command(version, name = "nanoshade")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compile shaders to SPIR-V
    Compile(compile::Compile),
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
    /// Check the passes on generated shaders
    Fuzz(fuzz::Fuzz),
    /// Run piglit's and vkd3d's .shader_test files on Vulkan
    Test(test::Test),
}

/// Does what the process's arguments ask, with `extras` in every pipeline.
pub fn main(extras: Extras) -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Compile(command) => command.run(extras),
        Command::Fxc(command) => command.run(extras),
        Command::Passes(command) => command.run(extras),
        Command::Opt(command) => command.run(extras),
        Command::Explore(command) => command.run(extras),
        Command::Reduce(command) => command.run(),
        Command::Run(command) => command.run(extras),
        Command::Check(command) => command.run(extras),
        Command::Fuzz(command) => command.run(extras),
        Command::Test(command) => command.run(extras),
    };
    result.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
