//! The table of built-in variables.

use crate::internal::*;
use Direction::{In, Out};

/// Sets of stages.
const VERT: u16 = 1 << Stage::Vertex as u8;
const TESC: u16 = 1 << Stage::TessControl as u8;
const TESE: u16 = 1 << Stage::TessEvaluation as u8;
const GEOM: u16 = 1 << Stage::Geometry as u8;
const FRAG: u16 = 1 << Stage::Fragment as u8;
const TASK: u16 = 1 << Stage::Task as u8;
const MESH: u16 = 1 << Stage::Mesh as u8;
/// The stages with workgroups.
const COMP: u16 = 1 << Stage::Compute as u8 | TASK | MESH;
/// The stages that run for a hit.
const HITS: u16 =
    1 << Stage::Intersection as u8 | 1 << Stage::AnyHit as u8 | 1 << Stage::ClosestHit as u8;
/// The stages that can come before the rasteriser.
const LAST: u16 = VERT | TESE | GEOM;

/// What the fixed functions pass between stages, at the locations of ordinary variables.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Passed {
    ClipVertex,
    FrontColor,
    FrontSecondaryColor,
    BackColor,
    BackSecondaryColor,
    FogFragCoord,
    TexCoord,
}

impl Passed {
    const NAMES: [&str; 7] = [
        "gl_ClipVertex",
        "gl_FrontColor",
        "gl_FrontSecondaryColor",
        "gl_BackColor",
        "gl_BackSecondaryColor",
        "gl_FogFragCoord",
        "gl_TexCoord",
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// Its location where the stage at the other end is not known. `gl_TexCoord[7]` is the 32nd.
    pub fn fixed_location(self) -> u32 {
        18 + self as u32
    }

    pub fn is_color(self) -> bool {
        !matches!(self, Passed::ClipVertex | Passed::FogFragCoord | Passed::TexCoord)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Meaning {
    Plain(BuiltIn),
    Distances(DistanceKind),
    Passed(Passed),
    /// An input of a vertex shader, with its location and lanes.
    Attribute(u32, u8),
    FragColor,
    FragData,
    InstanceId,
}

impl Meaning {
    pub const CLIP: Self = Meaning::Distances(DistanceKind::Clip);
    pub const CULL: Self = Meaning::Distances(DistanceKind::Cull);

    /// Whether it says which vertices each primitive of a mesh has.
    pub fn is_indices(self) -> bool {
        use BuiltIn::*;
        matches!(
            self,
            Meaning::Plain(PrimitivePointIndices | PrimitiveLineIndices | PrimitiveTriangleIndices)
        )
    }

    pub fn is_per_vertex(self) -> bool {
        matches!(
            self,
            Meaning::Distances(_)
                | Meaning::Passed(_)
                | Meaning::Plain(BuiltIn::Position | BuiltIn::PointSize)
        )
    }
}

/// A variable, with the stages where it is an input and those where it is an output, and what
/// brings it to `stage`. The sets leave out the stages that reach it through `gl_in` and `gl_out`.
#[rustfmt::skip]
fn row(name: &str, stage: Stage) -> Option<(Meaning, u16, u16, Feature)> {
    use BuiltIn::*;
    use Feature as F;
    let passed = |passed, inputs, outputs| Some((Meaning::Passed(passed), inputs, outputs, F::FixedFunction));
    let attribute = |location, lanes| Some((Meaning::Attribute(location, lanes), VERT, 0, F::FixedFunction));
    let layered = |in_geometry| match stage { Stage::Fragment => F::FragmentLayers, Stage::Geometry => in_geometry, _ => F::VertexLayers };
    let (built_in, inputs, outputs, feature) = match name.strip_prefix("gl_")? {
        "Color" if stage == Stage::Fragment => return passed(Passed::FrontColor, FRAG, 0),
        "SecondaryColor" if stage == Stage::Fragment => return passed(Passed::FrontSecondaryColor, FRAG, 0),
        "ClipVertex" => return passed(Passed::ClipVertex, 0, LAST),
        "FrontColor" => return passed(Passed::FrontColor, 0, LAST),
        "FrontSecondaryColor" => return passed(Passed::FrontSecondaryColor, 0, LAST),
        "BackColor" => return passed(Passed::BackColor, 0, LAST),
        "BackSecondaryColor" => return passed(Passed::BackSecondaryColor, 0, LAST),
        "FogFragCoord" => return passed(Passed::FogFragCoord, FRAG, LAST),
        "TexCoord" => return passed(Passed::TexCoord, FRAG, LAST),
        "Vertex" => return attribute(0, 4),
        "Normal" => return attribute(2, 3),
        "Color" => return attribute(3, 4),
        "SecondaryColor" => return attribute(4, 4),
        "FogCoord" => return attribute(5, 1),
        other if let Some(&[unit @ b'0'..=b'7']) = other.strip_prefix("MultiTexCoord").map(str::as_bytes) => return attribute(8 + u32::from(unit - b'0'), 4),
        "FragColor" => return Some((Meaning::FragColor, 0, FRAG, F::OldFunctions)),
        "FragData" => return Some((Meaning::FragData, 0, FRAG, F::OldFunctions)),
        "InstanceID" if stage.is_ray_tracing() => (InstanceId, HITS, 0, F::RayTracing),
        "InstanceID" => return Some((Meaning::InstanceId, VERT, 0, F::InstanceIds)),
        "InstanceIDARB" => return Some((Meaning::InstanceId, VERT, 0, F::ArbInstanceIds)),
        "ClipDistance" => return Some((Meaning::CLIP, FRAG, LAST, F::ClipDistances)),
        "CullDistance" => return Some((Meaning::CULL, FRAG, LAST, F::CullDistances)),
        "Position" => (Position, 0, LAST, F::Always),
        "PointSize" => (PointSize, 0, LAST, F::Always),
        "VertexID" => (VertexIndex, VERT, 0, F::Glsl130),
        "VertexIndex" => (VertexIndex, VERT, 0, F::Vulkan),
        "InstanceIndex" => (InstanceIndex, VERT, 0, F::Vulkan),
        "BaseVertex" => (BaseVertex, VERT, 0, F::DrawParameters),
        "BaseInstance" => (BaseInstance, VERT, 0, F::DrawParameters),
        "DrawID" => (DrawIndex, VERT | TASK | MESH, 0, F::DrawParameters),
        "BaseVertexARB" => (BaseVertex, VERT, 0, F::ArbDrawParameters),
        "BaseInstanceARB" => (BaseInstance, VERT, 0, F::ArbDrawParameters),
        "DrawIDARB" => (DrawIndex, VERT | TASK | MESH, 0, F::ArbDrawParameters),
        "ViewIndex" => (ViewIndex, VERT | TESC | TESE | GEOM | FRAG | MESH, 0, F::Multiview),
        "PrimitiveID" => (PrimitiveId, TESC | TESE | FRAG | HITS, GEOM, F::PrimitiveIds),
        "PrimitiveIDIn" => (PrimitiveId, GEOM, 0, F::Geometry),
        "InvocationID" => (InvocationId, TESC | GEOM, 0, if stage == Stage::Geometry { F::Invocations } else { F::Tessellation }),
        "Layer" => (Layer, FRAG, LAST, layered(F::Geometry)),
        "ViewportIndex" => (ViewportIndex, FRAG, LAST, layered(F::Viewports)),
        "PatchVerticesIn" => (PatchVertices, TESC | TESE, 0, F::Tessellation),
        "TessLevelOuter" => (TessLevelOuter, TESE, TESC, F::Tessellation),
        "TessLevelInner" => (TessLevelInner, TESE, TESC, F::Tessellation),
        "TessCoord" => (TessCoord, TESE, 0, F::Tessellation),
        "FragCoord" => (FragCoord, FRAG, 0, F::Always),
        "PointCoord" => (PointCoord, FRAG, 0, F::Invariant),
        "FrontFacing" => (FrontFacing, FRAG, 0, F::Always),
        "HelperInvocation" => (HelperInvocation, FRAG, 0, F::Glsl450),
        "SampleID" => (SampleId, FRAG, 0, F::SampleVariables),
        "SamplePosition" => (SamplePosition, FRAG, 0, F::SampleVariables),
        "SampleMaskIn" => (SampleMask, FRAG, 0, F::SampleMaskInput),
        "SampleMask" => (SampleMask, 0, FRAG, F::SampleVariables),
        "FragDepth" => (FragDepth, 0, FRAG, F::FragDepth),
        "FragDepthEXT" => (FragDepth, 0, FRAG, F::ExtFragDepth),
        "FragSizeEXT" => (FragSize, FRAG, 0, F::FragmentDensity),
        "FragInvocationCountEXT" => (FragInvocationCount, FRAG, 0, F::FragmentDensity),
        "ShadingRateEXT" => (ShadingRate, FRAG, 0, F::ShadingRates),
        "BaryCoordEXT" | "BaryCoordNV" => (BaryCoord, FRAG, 0, F::Barycentrics),
        "BaryCoordNoPerspEXT" | "BaryCoordNoPerspNV" => (BaryCoordNoPersp, FRAG, 0, F::Barycentrics),
        "NumWorkGroups" => (NumWorkgroups, COMP, 0, F::Compute),
        "WorkGroupID" => (WorkgroupId, COMP, 0, F::Compute),
        "LocalInvocationID" => (LocalInvocationId, COMP, 0, F::Compute),
        "GlobalInvocationID" => (GlobalInvocationId, COMP, 0, F::Compute),
        "LocalInvocationIndex" => (LocalInvocationIndex, COMP, 0, F::Compute),
        "SubgroupSize" => (SubgroupSize, !0, 0, F::Subgroups),
        "SubgroupInvocationID" => (SubgroupLocalInvocationId, !0, 0, F::Subgroups),
        "NumSubgroups" => (NumSubgroups, COMP, 0, F::Subgroups),
        "SubgroupID" => (SubgroupId, COMP, 0, F::Subgroups),
        "SubgroupEqMask" => (SubgroupEqMask, !0, 0, F::Ballots),
        "SubgroupGeMask" => (SubgroupGeMask, !0, 0, F::Ballots),
        "SubgroupGtMask" => (SubgroupGtMask, !0, 0, F::Ballots),
        "SubgroupLeMask" => (SubgroupLeMask, !0, 0, F::Ballots),
        "SubgroupLtMask" => (SubgroupLtMask, !0, 0, F::Ballots),
        "SubGroupSizeARB" => (SubgroupSize, !0, 0, F::ArbBallots),
        "SubGroupInvocationARB" => (SubgroupLocalInvocationId, !0, 0, F::ArbBallots),
        "SubGroupEqMaskARB" => (SubgroupEqMask, !0, 0, F::ArbBallots),
        "SubGroupGeMaskARB" => (SubgroupGeMask, !0, 0, F::ArbBallots),
        "SubGroupGtMaskARB" => (SubgroupGtMask, !0, 0, F::ArbBallots),
        "SubGroupLeMaskARB" => (SubgroupLeMask, !0, 0, F::ArbBallots),
        "SubGroupLtMaskARB" => (SubgroupLtMask, !0, 0, F::ArbBallots),
        "DeviceIndex" => (DeviceIndex, !0, 0, F::DeviceGroups),
        "FragStencilRefARB" => (FragStencilRef, 0, FRAG, F::StencilExport),
        "PrimitiveShadingRateEXT" => (ShadingRate, 0, VERT | GEOM, F::ShadingRates),
        "PrimitivePointIndicesEXT" => (PrimitivePointIndices, 0, MESH, F::Meshes),
        "PrimitiveLineIndicesEXT" => (PrimitiveLineIndices, 0, MESH, F::Meshes),
        "PrimitiveTriangleIndicesEXT" => (PrimitiveTriangleIndices, 0, MESH, F::Meshes),
        other => {
            let (built_in, feature) = of_rays(other.strip_suffix("EXT").or(other.strip_suffix("NV"))?)?;
            (built_in, built_in.stages(In).iter().map(|&stage| 1 << stage as u8).sum(), 0, feature)
        }
    };
    Some((Meaning::Plain(built_in), inputs, outputs, feature))
}

/// An input of ray tracing, by the middle of its name, and what brings it.
#[rustfmt::skip]
fn of_rays(name: &str) -> Option<(BuiltIn, Feature)> {
    use BuiltIn::*;
    let built_in = match name {
        "CullMask" => return Some((CullMask, Feature::CullMasks)),
        "HitTriangleVertexPositions" => return Some((HitTriangleVertexPositions, Feature::PositionFetch)),
        "LaunchID" => LaunchId, "LaunchSize" => LaunchSize,
        "InstanceCustomIndex" => InstanceCustomIndex, "GeometryIndex" => RayGeometryIndex,
        "WorldRayOrigin" => WorldRayOrigin, "WorldRayDirection" => WorldRayDirection,
        "ObjectRayOrigin" => ObjectRayOrigin, "ObjectRayDirection" => ObjectRayDirection,
        "RayTmin" => RayTmin, "RayTmax" | "HitT" => RayTmax,
        "IncomingRayFlags" => IncomingRayFlags, "HitKind" => HitKind,
        "ObjectToWorld" | "ObjectToWorld3x4" => ObjectToWorld,
        "WorldToObject" | "WorldToObject3x4" => WorldToObject,
        _ => return None,
    };
    Some((built_in, Feature::RayTracing))
}

/// A member of `gl_MeshPrimitivesEXT`, and what brings it.
pub fn of_primitives(name: &str) -> Option<(BuiltIn, Feature)> {
    Some(match name {
        "gl_PrimitiveID" => (BuiltIn::PrimitiveId, Feature::Meshes),
        "gl_Layer" => (BuiltIn::Layer, Feature::Meshes),
        "gl_ViewportIndex" => (BuiltIn::ViewportIndex, Feature::Meshes),
        "gl_CullPrimitiveEXT" => (BuiltIn::CullPrimitive, Feature::Meshes),
        "gl_PrimitiveShadingRateEXT" => (BuiltIn::ShadingRate, Feature::Meshes),
        _ => return None,
    })
}

/// What a name means, its direction in `stage` if that has it, and what brings it.
pub fn variable(name: &str, stage: Stage) -> Option<(Meaning, Option<Direction>, Feature)> {
    let (meaning, inputs, outputs, feature) = row(name, stage)?;
    let direction = [(inputs, In), (outputs, Out)]
        .into_iter()
        .find(|(stages, _)| stages & 1 << stage as u8 != 0);
    Some((meaning, direction.map(|(_, direction)| direction), feature))
}
