//! The `nanoshade` command.

mod arguments;
mod compile;
mod fuzz;
mod inspect;
mod output;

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
    /// List each pipeline's passes and IRs, with the forms removed and added
    Passes(inspect::Passes),
    /// Run passes on a shader or on IR text, and print IR text
    Opt(inspect::Opt),
    /// Interpret a compute shader, and print its storage buffers
    Run(inspect::Run),
    /// Interpret shaders before and after each pass, and name the first that changes a result
    Check(inspect::Check),
    /// Check the passes on generated shaders
    Fuzz(fuzz::Fuzz),
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Compile(command) => command.run(),
        Command::Passes(command) => command.run(),
        Command::Opt(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Fuzz(command) => command.run(),
    };
    result.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
