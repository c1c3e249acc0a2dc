//! What semantics mean to Vulkan.

use crate::internal::*;
use Direction::{In, Out};
use Stage::{Compute, Fragment, Vertex};

/// Where a part of an entry point's signature goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// To a location of its own.
    Located,
    /// To the location that the semantic's index names.
    Target,
    BuiltIn(BuiltIn),
    Distances(DistanceKind),
}

/// The route of a semantic in upper case, unless this end of this stage cannot have it.
#[rustfmt::skip]
pub fn route(name: &str, stage: Stage, direction: Direction) -> Option<Route> {
    use BuiltIn::*;
    Some(Route::BuiltIn(match (name, stage, direction) {
        ("SV_POSITION", Vertex, In) => return Some(Route::Located),
        ("SV_POSITION", Vertex, Out) => Position,
        ("SV_POSITION" | "VPOS", Fragment, In) => FragCoord,
        ("SV_VERTEXID", Vertex, In) => VertexIndex,
        ("SV_INSTANCEID", Vertex, In) => InstanceIndex,
        ("SV_INSTANCEID", Vertex, Out) | ("SV_INSTANCEID", Fragment, In) => return Some(Route::Located),
        ("SV_STARTVERTEXLOCATION", Vertex, In) => BaseVertex,
        ("SV_STARTINSTANCELOCATION", Vertex, In) => BaseInstance,
        ("SV_VIEWID", Vertex | Fragment, In) => ViewIndex,
        ("SV_CLIPDISTANCE" | "SV_CULLDISTANCE", Vertex, In) => return Some(Route::Located),
        ("SV_CLIPDISTANCE", Vertex, Out) | ("SV_CLIPDISTANCE", Fragment, In) => return Some(Route::Distances(DistanceKind::Clip)),
        ("SV_CULLDISTANCE", Vertex, Out) | ("SV_CULLDISTANCE", Fragment, In) => return Some(Route::Distances(DistanceKind::Cull)),
        ("SV_RENDERTARGETARRAYINDEX", Vertex, Out) | ("SV_RENDERTARGETARRAYINDEX", Fragment, In) => Layer,
        ("SV_VIEWPORTARRAYINDEX", Vertex, Out) | ("SV_VIEWPORTARRAYINDEX", Fragment, In) => ViewportIndex,
        ("SV_PRIMITIVEID", Fragment, In) => PrimitiveId,
        ("SV_ISFRONTFACE", Fragment, In) => FrontFacing,
        ("SV_SAMPLEINDEX", Fragment, In) => SampleId,
        ("SV_COVERAGE", Fragment, _) => SampleMask,
        ("SV_SHADINGRATE", Fragment, In) => ShadingRate,
        ("SV_BARYCENTRICS", Fragment, In) => BaryCoord,
        ("SV_TARGET" | "COLOR", Fragment, Out) => return Some(Route::Target),
        ("SV_DEPTH" | "DEPTH" | "SV_DEPTHGREATEREQUAL" | "SV_DEPTHLESSEQUAL", Fragment, Out) => FragDepth,
        ("SV_DISPATCHTHREADID", Compute, In) => GlobalInvocationId,
        ("SV_GROUPID", Compute, In) => WorkgroupId,
        ("SV_GROUPTHREADID", Compute, In) => LocalInvocationId,
        ("SV_GROUPINDEX", Compute, In) => LocalInvocationIndex,
        (_, Compute, _) | (_, Fragment, Out) | ("VFACE", Fragment, In) => return None,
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
pub const VULKAN_BUILT_INS: [(&str, BuiltIn, Stage, Direction); 5] = [
    ("PointSize", BuiltIn::PointSize, Vertex, Out),
    ("BaseVertex", BuiltIn::BaseVertex, Vertex, In),
    ("BaseInstance", BuiltIn::BaseInstance, Vertex, In),
    ("DrawIndex", BuiltIn::DrawIndex, Vertex, In),
    ("HelperInvocation", BuiltIn::HelperInvocation, Fragment, In),
];

pub fn vulkan_built_in(name: &str) -> Option<BuiltIn> {
    VULKAN_BUILT_INS.iter().find(|row| row.0 == name).map(|row| row.1)
}
