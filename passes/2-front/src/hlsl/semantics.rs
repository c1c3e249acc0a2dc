//! What semantics mean to Vulkan.

use crate::internal::*;
use Direction::{In, Out};
use Stage::{Compute, Fragment, Geometry, TessControl, TessEvaluation, Vertex};

/// Where a part of an entry point's signature goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// To a location of its own.
    Located,
    /// To the location that the semantic's index names.
    Target,
    BuiltIn(BuiltIn),
    Distances(DistanceKind),
    /// Nowhere: a fragment has no point size, but may share a struct with the stage that does.
    Unconnected,
}

/// The system value that one of Direct3D 9's semantics stands for.
pub fn modern(name: &str, index: u32, stage: Stage, direction: Direction) -> Option<&'static str> {
    Some(match (name, index, stage, direction) {
        ("POSITION", 0, Vertex, Out) | ("VPOS", _, Fragment, In) => "SV_POSITION",
        ("VFACE", _, Fragment, In) => "SV_ISFRONTFACE",
        ("COLOR", _, Fragment, Out) => "SV_TARGET",
        ("DEPTH", _, Fragment, Out) => "SV_DEPTH",
        _ => return None,
    })
}

/// The route of a semantic in upper case, unless this end of this stage cannot have it.
#[rustfmt::skip]
pub fn route(name: &str, stage: Stage, direction: Direction, per_vertex: bool) -> Option<Route> {
    use BuiltIn::*;
    let is_patch = matches!((stage, direction), (TessControl, Out) | (TessEvaluation, In)) && !per_vertex;
    // Whether it is a vertex on its way to the rasteriser, or what that makes of it.
    let is_vertex = per_vertex || matches!((stage, direction), (Vertex | TessEvaluation | Geometry, Out) | (Fragment, In));
    Some(Route::BuiltIn(match (name, stage, direction) {
        ("SV_POSITION", Fragment, In) => FragCoord,
        ("SV_POSITION", ..) if is_vertex => Position,
        ("SV_CLIPDISTANCE", ..) if is_vertex => return Some(Route::Distances(DistanceKind::Clip)),
        ("SV_CULLDISTANCE", ..) if is_vertex => return Some(Route::Distances(DistanceKind::Cull)),
        ("SV_POSITION" | "SV_CLIPDISTANCE" | "SV_CULLDISTANCE", ..) if is_patch || stage == Vertex => return Some(Route::Located),
        ("SV_VERTEXID", Vertex, In) => VertexIndex,
        ("SV_INSTANCEID", Vertex, In) => InstanceIndex,
        ("SV_INSTANCEID", ..) if is_vertex => return Some(Route::Located),
        ("SV_STARTVERTEXLOCATION", Vertex, In) => BaseVertex,
        ("SV_STARTINSTANCELOCATION", Vertex, In) => BaseInstance,
        ("SV_VIEWID", _, In) if !per_vertex && !matches!(stage, Compute | Stage::Task) => ViewIndex,
        ("SV_RENDERTARGETARRAYINDEX", ..) if is_vertex && !per_vertex => Layer,
        ("SV_VIEWPORTARRAYINDEX", ..) if is_vertex && !per_vertex => ViewportIndex,
        ("SV_RENDERTARGETARRAYINDEX" | "SV_VIEWPORTARRAYINDEX", ..) if per_vertex => return Some(Route::Located),
        ("SV_PRIMITIVEID", TessControl | TessEvaluation | Fragment, In) | ("SV_PRIMITIVEID", Geometry, _) if !per_vertex => PrimitiveId,
        ("SV_OUTPUTCONTROLPOINTID", TessControl, In) | ("SV_GSINSTANCEID", Geometry, In) if !per_vertex => InvocationId,
        ("SV_TESSFACTOR", ..) if is_patch => TessLevelOuter,
        ("SV_INSIDETESSFACTOR", ..) if is_patch => TessLevelInner,
        ("SV_DOMAINLOCATION", TessEvaluation, In) if is_patch => TessCoord,
        ("SV_ISFRONTFACE", Fragment, In) => FrontFacing,
        ("SV_SAMPLEINDEX", Fragment, In) => SampleId,
        ("SV_COVERAGE", Fragment, _) => SampleMask,
        ("SV_SHADINGRATE", Fragment, In) | ("SV_SHADINGRATE", Vertex | Geometry, Out) => ShadingRate,
        ("SV_INNERCOVERAGE", Fragment, In) => FullyCovered,
        ("SV_STENCILREF", Fragment, Out) => FragStencilRef,
        ("SV_BARYCENTRICS", Fragment, In) => BaryCoord,
        ("SV_TARGET", Fragment, Out) => return Some(Route::Target),
        ("SV_DEPTH" | "SV_DEPTHGREATEREQUAL" | "SV_DEPTHLESSEQUAL", Fragment, Out) => FragDepth,
        ("SV_DISPATCHTHREADID", Compute | Stage::Task | Stage::Mesh, In) => GlobalInvocationId,
        ("SV_GROUPID", Compute | Stage::Task | Stage::Mesh, In) => WorkgroupId,
        ("SV_GROUPTHREADID", Compute | Stage::Task | Stage::Mesh, In) => LocalInvocationId,
        ("SV_GROUPINDEX", Compute | Stage::Task | Stage::Mesh, In) => LocalInvocationIndex,
        (_, Compute | Stage::Task, _) | (_, Stage::Mesh, In) | (_, Fragment, Out) => return None,
        (_, TessControl | Geometry, In) if !per_vertex => return None,
        _ => return (!name.starts_with("SV_")).then_some(Route::Located),
    }))
}

/// The route of a semantic among the `primitives` of a mesh.
pub fn of_primitive(name: &str) -> Option<Route> {
    Some(Route::BuiltIn(match name {
        "SV_PRIMITIVEID" => BuiltIn::PrimitiveId,
        "SV_RENDERTARGETARRAYINDEX" => BuiltIn::Layer,
        "SV_VIEWPORTARRAYINDEX" => BuiltIn::ViewportIndex,
        "SV_CULLPRIMITIVE" => BuiltIn::CullPrimitive,
        "SV_SHADINGRATE" => BuiltIn::ShadingRate,
        _ => return (!name.starts_with("SV_")).then_some(Route::Located),
    }))
}

/// The mode that writing a semantic asks for.
pub fn mode(name: &str) -> Option<Mode> {
    match name {
        "SV_DEPTHGREATEREQUAL" => Some(Mode::DepthGreater),
        "SV_DEPTHLESSEQUAL" => Some(Mode::DepthLess),
        _ => None,
    }
}

/// What `[[vk::builtin]]` can name, and where.
pub const VULKAN_BUILT_INS: [(&str, BuiltIn, Stage, Direction); 6] = [
    ("DeviceIndex", BuiltIn::DeviceIndex, Vertex, In),
    ("PointSize", BuiltIn::PointSize, Vertex, Out),
    ("BaseVertex", BuiltIn::BaseVertex, Vertex, In),
    ("BaseInstance", BuiltIn::BaseInstance, Vertex, In),
    ("DrawIndex", BuiltIn::DrawIndex, Vertex, In),
    ("HelperInvocation", BuiltIn::HelperInvocation, Fragment, In),
];

pub fn vulkan_built_in(name: &str) -> Option<BuiltIn> {
    VULKAN_BUILT_INS.iter().find(|row| row.0 == name).map(|row| row.1)
}
