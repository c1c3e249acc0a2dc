//! The inputs and outputs that Vulkan defines, with their types. The names are SPIR-V's.

use crate::Numeric;
use crate::Scalar::{Bool, F32, I32, U32};
use nanopass::Field;

/// The type that a built-in variable must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BuiltInType {
    /// Its type, or that of each element.
    pub element: Numeric,
    /// Its length, if it is an array.
    pub length: Option<u32>,
}

macro_rules! built_ins {
    ($($name:ident: $scalar:ident $lanes:literal $([$length:literal])?,)*) => {
        /// An input or an output that Vulkan defines. Clip and cull distances are variables of their own.
        #[derive(Field, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum BuiltIn {
            $(#[doc = concat!("SPIR-V's `", stringify!($name), "`.")] $name,)*
        }

        impl BuiltIn {
            /// The type that it must have.
            pub fn ty(self) -> BuiltInType {
                match self {
                    $(BuiltIn::$name => BuiltInType { element: $scalar.times($lanes), length: None$(.or(Some($length)))? },)*
                }
            }
        }
    };
}

built_ins! {
    Position: F32 4,
    PointSize: F32 1,
    VertexIndex: I32 1,
    InstanceIndex: I32 1,
    BaseVertex: I32 1,
    BaseInstance: I32 1,
    DrawIndex: I32 1,
    ViewIndex: I32 1,
    PrimitiveId: I32 1,
    InvocationId: I32 1,
    Layer: I32 1,
    ViewportIndex: I32 1,
    PatchVertices: I32 1,
    TessLevelOuter: F32 1 [4],
    TessLevelInner: F32 1 [2],
    TessCoord: F32 3,
    FragCoord: F32 4,
    PointCoord: F32 2,
    FrontFacing: Bool 1,
    HelperInvocation: Bool 1,
    SampleId: I32 1,
    SamplePosition: F32 2,
    SampleMask: I32 1 [1],
    FragDepth: F32 1,
    ShadingRate: I32 1,
    FragSize: I32 2,
    FragInvocationCount: I32 1,
    BaryCoord: F32 3,
    BaryCoordNoPersp: F32 3,
    NumWorkgroups: U32 3,
    WorkgroupId: U32 3,
    LocalInvocationId: U32 3,
    GlobalInvocationId: U32 3,
    LocalInvocationIndex: U32 1,
    SubgroupSize: U32 1,
    SubgroupLocalInvocationId: U32 1,
    NumSubgroups: U32 1,
    SubgroupId: U32 1,
    SubgroupEqMask: U32 4,
    SubgroupGeMask: U32 4,
    SubgroupGtMask: U32 4,
    SubgroupLeMask: U32 4,
    SubgroupLtMask: U32 4,
    DeviceIndex: I32 1,
    FragStencilRef: I32 1,
    FullyCovered: Bool 1,
    CullPrimitive: Bool 1,
    PrimitivePointIndices: U32 1,
    PrimitiveLineIndices: U32 2,
    PrimitiveTriangleIndices: U32 3,
    LaunchId: U32 3,
    LaunchSize: U32 3,
    InstanceId: I32 1,
    InstanceCustomIndex: I32 1,
    RayGeometryIndex: I32 1,
    WorldRayOrigin: F32 3,
    WorldRayDirection: F32 3,
    ObjectRayOrigin: F32 3,
    ObjectRayDirection: F32 3,
    RayTmin: F32 1,
    RayTmax: F32 1,
    IncomingRayFlags: U32 1,
    HitKind: U32 1,
    CullMask: U32 1,
    // Matrices in SPIR-V. As arrays of their columns, they stay the same when matrices are split.
    ObjectToWorld: F32 3 [4],
    WorldToObject: F32 3 [4],
    HitTriangleVertexPositions: F32 3 [3],
}

impl BuiltIn {
    /// The stages that have it in a direction.
    pub fn stages(self, direction: crate::Direction) -> &'static [crate::Stage] {
        use {
            crate::Stage::{self, *},
            BuiltIn::*,
        };
        const HITS: &[Stage] = &[Intersection, AnyHit, ClosestHit];
        let [inputs, outputs]: [&[Stage]; 2] = match self {
            Position | PointSize => [
                &[TessControl, TessEvaluation, Geometry],
                &[Vertex, TessControl, TessEvaluation, Geometry, Mesh],
            ],
            VertexIndex | InstanceIndex | BaseVertex | BaseInstance => [&[Vertex], &[]],
            DrawIndex => [&[Vertex, Task, Mesh], &[]],
            ViewIndex => [&[Vertex, TessControl, TessEvaluation, Geometry, Fragment, Mesh], &[]],
            PrimitiveId => [
                &[
                    TessControl,
                    TessEvaluation,
                    Geometry,
                    Fragment,
                    Intersection,
                    AnyHit,
                    ClosestHit,
                ],
                &[Geometry, Mesh],
            ],
            InvocationId => [&[TessControl, Geometry], &[]],
            Layer | ViewportIndex => [&[Fragment], &[Vertex, TessEvaluation, Geometry, Mesh]],
            PatchVertices => [&[TessControl, TessEvaluation], &[]],
            TessLevelOuter | TessLevelInner => [&[TessEvaluation], &[TessControl]],
            TessCoord => [&[TessEvaluation], &[]],
            FragCoord | PointCoord | FrontFacing | HelperInvocation | SampleId | SamplePosition
            | BaryCoord | BaryCoordNoPersp | FullyCovered | FragSize | FragInvocationCount => {
                [&[Fragment], &[]]
            }
            SampleMask => [&[Fragment], &[Fragment]],
            FragDepth | FragStencilRef => [&[], &[Fragment]],
            ShadingRate => [&[Fragment], &[Vertex, Geometry, Mesh]],
            NumWorkgroups | WorkgroupId | LocalInvocationId | GlobalInvocationId
            | LocalInvocationIndex | NumSubgroups | SubgroupId => [Stage::WORKGROUPS, &[]],
            SubgroupSize
            | SubgroupLocalInvocationId
            | SubgroupEqMask
            | SubgroupGeMask
            | SubgroupGtMask
            | SubgroupLeMask
            | SubgroupLtMask
            | DeviceIndex => [&Stage::ALL, &[]],
            CullPrimitive
            | PrimitivePointIndices
            | PrimitiveLineIndices
            | PrimitiveTriangleIndices => [&[], &[Mesh]],
            LaunchId | LaunchSize => [Stage::RAY_TRACING, &[]],
            InstanceId | InstanceCustomIndex | RayGeometryIndex | ObjectRayOrigin
            | ObjectRayDirection | ObjectToWorld | WorldToObject => [HITS, &[]],
            WorldRayOrigin | WorldRayDirection | RayTmin | RayTmax | IncomingRayFlags
            | CullMask => [&[Intersection, AnyHit, ClosestHit, Miss], &[]],
            HitKind | HitTriangleVertexPositions => [&[AnyHit, ClosestHit], &[]],
        };
        if direction == crate::Direction::In { inputs } else { outputs }
    }
}
