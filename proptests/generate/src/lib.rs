//! Generates well-typed shaders that end and have no undefined behaviour, with their inputs.
//!
//! Each is a typed tree that prints as Vulkan GLSL 4.50 and as fxc-style HLSL with the same
//! meaning, and shrinks as a tree. The crate knows nothing of the compiler under test.
//!
//! ```
//! use nanoshade_generate::{Config, Stage, tree_from_seed};
//! use proptest::strategy::ValueTree;
//!
//! let shader = tree_from_seed(&Config::portable(), 7).current();
//! assert_eq!(shader.stage(), Stage::Compute);
//! assert!(shader.glsl().starts_with("#version 450"));
//! ```
//!
//! A shader has at most a storage buffer at binding 0 and a uniform buffer at binding 1, of at most
//! 4096 bytes each. Float stage inputs must be under 32 in size, and whole for exact results.
//!
//! A [`sketch`] is smaller and promises less, and has all that the typed shaders lack. A [`modern_sketch`] has
//! the extensions of today's Vulkan too.
//!
//! A shrunk shader still compiles and ends. It may have undefined behaviour, round a float, or
//! leave an output unset, which is then zero in its HLSL.

mod build;
pub mod floats;
mod layout;
mod print;
mod random;
mod shrink;
mod sketch;
mod tree;
mod types;

pub use random::Random;
pub use shrink::ShaderTree;
pub use sketch::{Sketch, modern_sketch, sketch};

use proptest::prelude::Rng;
use proptest::strategy::{NewTree, Strategy};
use proptest::test_runner::TestRunner;
use std::{fmt, sync::Arc};
use tree::{Home, Program, Usage};

/// A stage that shaders are generated for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// A vertex shader.
    Vertex,
    /// A tessellation-control shader.
    TessControl,
    /// A geometry shader.
    Geometry,
    /// A fragment shader.
    Fragment,
    /// A compute shader of one workgroup.
    Compute,
}

/// Which shaders to generate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    /// The stage, or `None` for a mix that is mostly compute.
    pub stage: Option<Stage>,
    /// Use only floats whose results are exact on any conforming driver, and no form that glslang
    /// is known to miscompile.
    pub exact: bool,
    /// Roughly how many statements a shader has.
    pub size: u32,
}

impl Default for Config {
    fn default() -> Self {
        Self { stage: None, exact: false, size: 20 }
    }
}

impl Config {
    /// Compute shaders that give the same words on every driver.
    pub fn portable() -> Self {
        Self { stage: Some(Stage::Compute), exact: true, ..Self::default() }
    }
}

/// A shader, and the contents of its buffers. It debug-prints as GLSL.
#[derive(Clone)]
pub struct Shader {
    program: Arc<Program>,
    usage: Usage,
    glsl: String,
    storage: Vec<u32>,
    uniform: Vec<u32>,
}

impl Shader {
    fn new(program: Program) -> Self {
        let usage = program.usage();
        let [storage, uniform] = [&[Home::Storage, Home::RuntimeArray][..], &[Home::Uniform]]
            .map(|homes| program.used(&usage, |home| homes.contains(&home)))
            .map(|members| layout::contents(&program.types, &members));
        let glsl = print::glsl(&program, &usage);
        Self { program: Arc::new(program), usage, glsl, storage, uniform }
    }

    /// The shader's stage.
    pub fn stage(&self) -> Stage {
        self.program.stage
    }

    /// The shader as Vulkan GLSL 4.50.
    pub fn glsl(&self) -> String {
        self.glsl.clone()
    }

    /// The shader as HLSL, unless it is a tessellation or geometry shader.
    pub fn hlsl(&self) -> Option<String> {
        let printable = !matches!(self.stage(), Stage::TessControl | Stage::Geometry);
        printable.then(|| print::hlsl(&self.program, &self.usage))
    }

    /// The words of the storage buffer at binding 0. There are none if it is not declared.
    pub fn storage(&self) -> &[u32] {
        &self.storage
    }

    /// The words of the uniform buffer at binding 1. There are none if it is not declared.
    pub fn uniform(&self) -> &[u32] {
        &self.uniform
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.glsl)
    }
}

/// The strategy that [`shaders`] returns.
#[derive(Clone, Copy, Debug)]
pub struct Shaders(Config);

/// Shaders as a proptest strategy. Shrinking one takes some hundreds of trials, so raise
/// proptest's `max_shrink_iters` if there are few cases.
pub fn shaders(config: Config) -> Shaders {
    Shaders(config)
}

impl Strategy for Shaders {
    type Tree = ShaderTree;
    type Value = Shader;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        Ok(tree_from_seed(&self.0, runner.rng().next_u64()))
    }
}

/// The shader of a seed, which is the same on every machine.
pub fn tree_from_seed(config: &Config, seed: u64) -> ShaderTree {
    ShaderTree::new(build::program(config, seed))
}
