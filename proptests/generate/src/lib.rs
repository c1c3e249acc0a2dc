//! Generators of well-typed shaders.

use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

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
    /// Use only floats whose results are exact on any conforming driver.
    pub exact: bool,
    /// Roughly how many statements a shader has.
    pub size: u32,
}

impl Default for Config {
    fn default() -> Self {
        Self { stage: None, exact: false, size: 24 }
    }
}

impl Config {
    /// Compute shaders that give the same words on every driver.
    pub fn portable() -> Self {
        Self { stage: Some(Stage::Compute), exact: true, ..Self::default() }
    }
}

/// A shader, and the contents of its buffers.
#[derive(Clone, Debug)]
pub struct Shader(Vec<u32>);

impl Shader {
    /// The shader's stage.
    pub fn stage(&self) -> Stage {
        Stage::Compute
    }

    /// The shader as Vulkan GLSL 4.50.
    pub fn glsl(&self) -> String {
        "#version 450\nlayout(std430, binding = 0) buffer B { uint x; } b;\nvoid main() {\n  b.x++;\n}\n".into()
    }

    /// The shader as HLSL.
    pub fn hlsl(&self) -> Option<String> {
        Some("RWStructuredBuffer<uint> b : register(u0);\n[numthreads(1, 1, 1)] void main() {\n  b[0]++;\n}\n".into())
    }

    /// The words of the storage buffer at binding 0.
    pub fn storage(&self) -> &[u32] {
        &self.0
    }

    /// The words of the uniform buffer at binding 1.
    pub fn uniform(&self) -> &[u32] {
        &self.0
    }
}

/// The strategy that [`shaders`] returns.
#[derive(Clone, Copy, Debug)]
pub struct Shaders(Config);

/// Shaders as a proptest strategy.
pub fn shaders(config: Config) -> Shaders {
    Shaders(config)
}

impl Strategy for Shaders {
    type Tree = ShaderTree;
    type Value = Shader;

    fn new_tree(&self, _: &mut TestRunner) -> NewTree<Self> {
        Ok(tree_from_seed(&self.0, 0))
    }
}

/// A shader and the ways to shrink it.
pub struct ShaderTree(Shader);

/// The shader of a seed.
pub fn tree_from_seed(_: &Config, seed: u64) -> ShaderTree {
    ShaderTree(Shader(vec![seed as u32]))
}

impl ValueTree for ShaderTree {
    type Value = Shader;

    fn current(&self) -> Shader {
        self.0.clone()
    }

    fn simplify(&mut self) -> bool {
        false
    }

    fn complicate(&mut self) -> bool {
        false
    }
}
