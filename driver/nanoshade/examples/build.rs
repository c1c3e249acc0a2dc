//! A build script that compiles each shader in `shaders/`. With
//!
//! ```toml
//! [build-dependencies]
//! nanoshade = { version = "0.1", default-features = false }
//! ```
//!
//! the crate then has `include_bytes!(concat!(env!("OUT_DIR"), "/lit.frag.spv"))`.

use nanoshade::{Options, Stage};
use std::error::Error;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    let (out, mut options) = (PathBuf::from(std::env::var("OUT_DIR")?), Options::default());
    options.optimize = true;
    println!("cargo::rerun-if-changed=shaders");
    for entry in std::fs::read_dir("shaders")? {
        let entry = entry?;
        let path = entry.path();
        if path.extension().and_then(|end| Stage::from_extension(end.to_str()?)).is_none() {
            continue;
        }
        let compiled = nanoshade::compile_file(&path, &options)?;
        compiled.warnings.to_string().lines().for_each(|line| println!("cargo::warning={line}"));
        for header in compiled.included() {
            println!("cargo::rerun-if-changed={}", header.display());
        }
        std::fs::write(out.join(entry.file_name()).with_added_extension("spv"), compiled.bytes())?;
    }
    Ok(())
}
