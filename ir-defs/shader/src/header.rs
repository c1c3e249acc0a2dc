//! What is said about a whole shader.

use crate::internal::*;

/// A stage of a pipeline.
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
    /// Runs in workgroups, each of which starts some of a mesh shader: HLSL's amplification shader.
    #[display("task")]
    Task,
    /// Runs in workgroups, each of which makes some vertices and primitives.
    #[display("mesh")]
    Mesh,
    /// Runs for each fragment: HLSL's pixel shader.
    #[display("fragment")]
    Fragment,
    /// Runs in workgroups.
    #[default]
    #[display("compute")]
    Compute,
    /// Starts tracing rays.
    #[display("ray generation")]
    RayGeneration,
    /// Says where a ray meets a shape that is not made of triangles.
    #[display("intersection")]
    Intersection,
    /// Runs where a ray may hit something.
    #[display("any-hit")]
    AnyHit,
    /// Runs where a ray has hit something.
    #[display("closest-hit")]
    ClosestHit,
    /// Runs for a ray that has hit nothing.
    #[display("miss")]
    Miss,
    /// Runs when another stage of ray tracing calls it.
    #[display("callable")]
    Callable,
}

impl Stage {
    /// Each stage with its file extension.
    pub const EXTENSIONS: [(Stage, &str); 14] = [
        (Stage::Vertex, "vert"),
        (Stage::TessControl, "tesc"),
        (Stage::TessEvaluation, "tese"),
        (Stage::Geometry, "geom"),
        (Stage::Task, "task"),
        (Stage::Mesh, "mesh"),
        (Stage::Fragment, "frag"),
        (Stage::Compute, "comp"),
        (Stage::RayGeneration, "rgen"),
        (Stage::Intersection, "rint"),
        (Stage::AnyHit, "rahit"),
        (Stage::ClosestHit, "rchit"),
        (Stage::Miss, "rmiss"),
        (Stage::Callable, "rcall"),
    ];

    /// Every stage.
    pub const ALL: [Stage; 14] = {
        let (mut all, mut at) = ([Stage::Vertex; 14], 0);
        while at < all.len() {
            all[at] = Self::EXTENSIONS[at].0;
            at += 1;
        }
        all
    };

    /// The stages that run in workgroups.
    pub const WORKGROUPS: &[Stage] = &[Stage::Compute, Stage::Task, Stage::Mesh];

    /// The stages of a ray-tracing pipeline.
    pub const RAY_TRACING: &[Stage] = &[
        Stage::RayGeneration,
        Stage::Intersection,
        Stage::AnyHit,
        Stage::ClosestHit,
        Stage::Miss,
        Stage::Callable,
    ];

    /// Whether it runs in workgroups, which can have shared variables.
    pub fn has_workgroups(self) -> bool {
        Self::WORKGROUPS.contains(&self)
    }

    /// Whether it is part of a ray-tracing pipeline.
    pub fn is_ray_tracing(self) -> bool {
        Self::RAY_TRACING.contains(&self)
    }

    /// Whether it has inputs or outputs at locations.
    pub fn has_varyings(self) -> bool {
        !matches!(self, Stage::Compute | Stage::Task) && !self.is_ray_tracing()
    }

    /// Whether several invocations write the same outputs.
    pub fn shares_outputs(self) -> bool {
        matches!(self, Stage::TessControl | Stage::Mesh)
    }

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
    /// A geometry or a mesh shader makes points.
    OutputPoints,
    /// A geometry shader emits strips of lines.
    OutputLineStrip,
    /// A geometry shader emits strips of triangles.
    OutputTriangleStrip,
    /// The most vertices that a geometry or a mesh shader makes, or the vertices of a patch.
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
    /// Fragments at one pixel run one after another, in any order.
    PixelInterlockUnorderedEXT,
    /// Fragments that share a sample run one after another, in the order of their primitives.
    SampleInterlockOrderedEXT,
    /// Fragments that share a sample run one after another, in any order.
    SampleInterlockUnorderedEXT,
    /// Fragments that share a coarse pixel run one after another, in the order of their primitives.
    ShadingRateInterlockOrderedEXT,
    /// Fragments that share a coarse pixel run one after another, in any order.
    ShadingRateInterlockUnorderedEXT,
    /// The incoming sample mask is what the early tests leave.
    PostDepthCoverage,
    /// A mesh shader makes lines.
    OutputLines,
    /// A mesh shader makes triangles.
    OutputTriangles,
    /// The most primitives that a mesh shader makes.
    OutputPrimitives(u32),
    /// Invocations that part meet again as soon as they can.
    MaximallyReconverges,
    /// A subgroup meets again after control flow that it entered together.
    SubgroupUniformControlFlow,
    /// Derivatives need only a quad to be together.
    QuadDerivatives,
    /// Helpers fill up every quad.
    RequireFullQuads,
    /// Outputs are captured in buffers.
    Xfb,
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
    /// It asks for Vulkan's memory model. It also gets that if it uses anything that needs it.
    pub vulkan_memory_model: bool,
    /// What it asks of SPIR-V by name and by number.
    #[form(named)]
    pub requirements: Vec<Requirement>,
    /// The text of HLSL's `[RootSignature]`, which only Direct3D reads.
    pub root_signature: Option<Name>,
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

impl Mode {
    /// Whether it keeps overlapping fragments from running at once.
    pub fn is_interlock(&self) -> bool {
        use Mode::*;
        matches!(
            self,
            PixelInterlockOrderedEXT
                | PixelInterlockUnorderedEXT
                | SampleInterlockOrderedEXT
                | SampleInterlockUnorderedEXT
                | ShadingRateInterlockOrderedEXT
                | ShadingRateInterlockUnorderedEXT
        )
    }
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
