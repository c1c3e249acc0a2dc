//! What is said about a whole shader.

use crate::internal::*;

/// A stage of the graphics pipeline, or compute.
#[derive(Field, Clone, Copy, Debug, Default, derive_more::Display, PartialEq, Eq, Hash)]
pub enum Stage {
    /// Runs for each vertex.
    #[display("vertex")]
    Vertex,
    /// Runs for each vertex of a patch that it makes: HLSL's hull shader.
    #[display("tessellation control")]
    TessControl,
    /// Runs for each tessellated vertex: HLSL's domain shader.
    #[display("tessellation evaluation")]
    TessEvaluation,
    /// Runs for each primitive.
    #[display("geometry")]
    Geometry,
    /// Runs for each fragment: HLSL's pixel shader.
    #[display("fragment")]
    Fragment,
    /// Runs in workgroups.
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
pub enum Mode {
    /// The invocations of a workgroup, along each axis.
    LocalSize(Length, Length, Length),
    /// Depth and stencil are tested before the shader runs.
    EarlyFragmentTests,
    /// The depth that it writes is no less than the fragment's.
    DepthGreater,
    /// The depth that it writes is no greater than the fragment's.
    DepthLess,
    /// The depth that it writes is the fragment's.
    DepthUnchanged,
    /// A geometry shader takes one vertex.
    InputPoints,
    /// A geometry shader takes two vertices.
    InputLines,
    /// A geometry shader takes four vertices.
    InputLinesAdjacency,
    /// A geometry shader takes six vertices.
    InputTrianglesAdjacency,
    /// A geometry shader takes three vertices, or the tessellated domain is a triangle.
    Triangles,
    /// The tessellated domain is a square.
    Quads,
    /// The tessellated domain is a row of lines.
    Isolines,
    /// A geometry shader emits points.
    OutputPoints,
    /// A geometry shader emits strips of lines.
    OutputLineStrip,
    /// A geometry shader emits strips of triangles.
    OutputTriangleStrip,
    /// The most vertices that a geometry shader emits, or the vertices of a patch.
    OutputVertices(u32),
    /// How often a geometry shader runs for each primitive.
    Invocations(u32),
    /// An edge is cut into equal parts.
    SpacingEqual,
    /// An edge is cut into an even number of parts, two of which may be shorter.
    SpacingFractionalEven,
    /// An edge is cut into an odd number of parts, two of which may be shorter.
    SpacingFractionalOdd,
    /// Tessellated triangles are clockwise.
    VertexOrderCw,
    /// Tessellated triangles are anticlockwise.
    VertexOrderCcw,
    /// The tessellator gives points.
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
    /// A discarded fragment runs on as a helper, so that its neighbours keep their derivatives.
    pub demotes: bool,
    /// The specialisation constants that the source declares, used or not.
    #[form(named)]
    pub constants: Vec<Spec>,
    /// What the application must put in the block of loose uniforms at first. The rest is zero.
    #[form(named)]
    pub initial: Vec<Initial>,
    /// A gradient must be right even where neighbouring pixels take other paths, as fxc makes it.
    /// GLSL and SPIR-V leave such a gradient undefined.
    pub defines_gradients: bool,
    /// What HLSL says of its patches, if it has any.
    pub patches: Option<Patches>,
    /// The sizes of subgroup that it works with, which only the application can ask the driver for.
    pub subgroup_sizes: Option<SubgroupSizes>,
    /// The source was HLSL, so Direct3D links it by its semantics and registers.
    pub hlsl: bool,
}

/// What HLSL's `[WaveSize]` says.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq)]
pub struct SubgroupSizes {
    /// The fewest invocations in a subgroup.
    pub least: u32,
    /// The most.
    pub most: u32,
}

/// What Direct3D declares about patches, beyond the modes that Vulkan has.
#[derive(Field, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Patches {
    /// The control points of the patch that the shader takes.
    pub inputs: Option<u32>,
    /// The control points that a hull shader makes. Vulkan needs one even if this is 0.
    pub outputs: Option<u32>,
    /// The float that a hull shader's code clamps its tessellation factors to.
    pub max_factor: Option<Literal>,
    /// Whether a hull shader's code rounds its factors up to powers of two.
    pub pow2: bool,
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
