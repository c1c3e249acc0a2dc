//! What is said about a whole shader.

use crate::internal::*;

/// A stage of the graphics pipeline, or compute.
#[derive(Field, Clone, Copy, Debug, Default, derive_more::Display, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Stage {
    #[display("vertex")]
    Vertex,
    #[display("tessellation control")]
    TessControl,
    #[display("tessellation evaluation")]
    TessEvaluation,
    #[display("geometry")]
    Geometry,
    #[display("fragment")]
    Fragment,
    #[default]
    #[display("compute")]
    Compute,
}

impl Stage {
    /// Each stage with its file extension.
    pub const EXTENSIONS: [(Stage, &str); 6] = [
        (Stage::Vertex, "vert"),
        (Stage::TessControl, "tesc"),
        (Stage::TessEvaluation, "tese"),
        (Stage::Geometry, "geom"),
        (Stage::Fragment, "frag"),
        (Stage::Compute, "comp"),
    ];

    /// The stage that a file extension such as `frag` stands for.
    pub fn from_extension(extension: &str) -> Option<Self> {
        Self::EXTENSIONS.iter().find(|(_, known)| *known == extension).map(|&(stage, _)| stage)
    }
}

/// Something that a shader asks of its stage. The names are SPIR-V's.
#[derive(Field, Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Mode {
    LocalSize(Length, Length, Length),
    EarlyFragmentTests,
    DepthGreater,
    DepthLess,
    DepthUnchanged,
    InputPoints,
    InputLines,
    InputLinesAdjacency,
    InputTrianglesAdjacency,
    Triangles,
    Quads,
    Isolines,
    OutputPoints,
    OutputLineStrip,
    OutputTriangleStrip,
    OutputVertices(u32),
    Invocations(u32),
    SpacingEqual,
    SpacingFractionalEven,
    SpacingFractionalOdd,
    VertexOrderCw,
    VertexOrderCcw,
    PointMode,
    /// Fragments at one pixel run one after another, in the order of their primitives.
    PixelInterlockOrderedEXT,
}

/// What is said about a whole shader.
#[derive(Field, Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// Its stage.
    pub stage: Stage,
    /// What it asks of the stage.
    #[form(named)]
    pub modes: Vec<Mode>,
    /// The source says `precise`, so no float operations may be fused or reordered.
    pub precise: bool,
    /// What the application must put in the block of loose uniforms at first. The rest is zero.
    #[form(named)]
    pub initial: Vec<Initial>,
}

/// One component of the initial value of a uniform that is in no block.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Initial {
    /// Its byte in the [block](DEFAULT_BLOCK) that holds such uniforms.
    pub offset: u32,
    /// Its value. A `bool` is a `u32` here.
    pub value: Literal,
}

impl Header {
    /// The size of a workgroup, with specialisation constants at their defaults.
    pub fn local_size(&self) -> [u32; 3] {
        let size = self.modes.iter().find_map(|mode| match mode {
            Mode::LocalSize(x, y, z) => Some([x, y, z].map(|size| size.count().unwrap_or(1))),
            _ => None,
        });
        size.unwrap_or([1; 3])
    }
}
