//! Khronos's validator, as a second opinion on what is emitted.

use crate::Error;
use std::io::Write;
use std::process::{Command, Stdio};

/// Runs the `spirv-val` on `PATH`, with the rules of Vulkan 1.3 and its scalar block layout, which
/// admits fxc's and DXC's buffer layouts.
pub fn validate(spirv: &[u32]) -> Result<(), Error> {
    run(spirv, &["--target-env", "vulkan1.3", "--scalar-block-layout"])
}

/// Runs the `spirv-val` on `PATH`, with just the rules of an environment such as `vulkan1.0`.
pub fn validate_for(spirv: &[u32], environment: &str) -> Result<(), Error> {
    run(spirv, &["--target-env", environment])
}

fn run(spirv: &[u32], arguments: &[&str]) -> Result<(), Error> {
    let failed = |error: std::io::Error| Error::NoValidator(error.to_string());
    let mut command = Command::new("spirv-val");
    command.args(arguments).arg("-");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(failed)?;
    let bytes: Vec<u8> = spirv.iter().flat_map(|word| word.to_le_bytes()).collect();
    let written = child.stdin.take().map_or(Ok(()), |mut input| input.write_all(&bytes));
    let output = child.wait_with_output().map_err(failed)?;
    if output.status.success() {
        return written.map_err(failed);
    }
    let report = [output.stdout, output.stderr].concat();
    Err(Error::Invalid(String::from_utf8_lossy(&report).trim().to_owned()))
}
