//! The built-in constants.

use crate::internal::*;
use crate::limits::{MAX_DISTANCES, MAX_DRAW_BUFFERS, MAX_PATCH_VERTICES};

/// How many of each fixed-function thing there are: lights, planes and texture units.
pub const FIXED_UNITS: u32 = 8;

/// A constant's components, and what brings it. Each limit is at least what GLSL 4.60 demands.
#[rustfmt::skip]
pub fn constant(name: &str) -> Option<(&'static [i32], Feature)> {
    use Feature::*;
    let name = name.strip_prefix("gl_")?;
    let numbers: &[i32] = match name {
        "ShadingRateFlag2VerticalPixelsEXT" => &[1],
        "ShadingRateFlag4VerticalPixelsEXT" => &[2],
        "ShadingRateFlag2HorizontalPixelsEXT" => &[4],
        "ShadingRateFlag4HorizontalPixelsEXT" => &[8],
        "MinProgramTexelOffset" => &[-8],
        _ => match name.strip_prefix("Max")? {
            "Lights" | "ClipPlanes" | "TextureUnits" | "TextureCoords" => &[FIXED_UNITS as i32],
            "ClipDistances" | "CullDistances" | "CombinedClipAndCullDistances" => &[MAX_DISTANCES as i32],
            "DrawBuffers" => &[MAX_DRAW_BUFFERS as i32],
            "PatchVertices" => &[MAX_PATCH_VERTICES as i32],
            "Samples" | "ImageSamples" | "TransformFeedbackBuffers" => &[4],
            "ProgramTexelOffset" => &[7],
            "ImageUnits" | "AtomicCounterBindings" => &[8],
            "VaryingVectors" | "FragmentInputVectors" => &[15],
            "VertexAttribs" | "Viewports" | "TextureImageUnits" | "VertexOutputVectors"
            | "CombinedImageUnitsAndFragmentOutputs" | "CombinedShaderOutputResources" => &[16],
            "VaryingComponents" | "VaryingFloats" => &[60],
            "TessGenLevel" | "VertexOutputComponents" | "GeometryInputComponents" | "GeometryVaryingComponents"
            | "TransformFeedbackInterleavedComponents" => &[64],
            "CombinedTextureImageUnits" => &[96],
            "TessPatchComponents" => &[120],
            "FragmentInputComponents" | "GeometryOutputComponents" | "TessControlInputComponents" | "TessControlOutputComponents"
            | "TessEvaluationInputComponents" | "TessEvaluationOutputComponents" => &[128],
            "GeometryOutputVertices" | "VertexUniformVectors" | "FragmentUniformVectors" => &[256],
            "GeometryTotalOutputComponents" => &[1024],
            "TessControlTotalOutputComponents" => &[4096],
            "AtomicCounterBufferSize" => &[16384],
            "ComputeWorkGroupCount" => &[65535; 3],
            "ComputeWorkGroupSize" => &[1024, 1024, 64],
            other => match STAGES.iter().find_map(|stage| other.strip_prefix(stage))? {
                "AtomicCounters" | "AtomicCounterBuffers" | "ImageUniforms" => &[8],
                "TextureImageUnits" if !other.starts_with("Fragment") => &[16],
                "UniformComponents" if !other.starts_with("Combined") => &[1024],
                _ => return None,
            },
        },
    };
    // The first word here that a name has decides.
    let features = [
        ("ShadingRate", ShadingRates), ("Compute", Compute), ("Tess", Tessellation), ("Patch", Tessellation),
        ("Atomic", Counters), ("ImageUniforms", Images), ("MaxImage", Images), ("CombinedImage", Images), ("Resources", StorageBuffers),
        ("Geometry", Geometry), ("Cull", CullDistances), ("ClipDistances", ClipDistances), ("Feedback", EnhancedLayouts),
        ("Lights", FixedFunction), ("Planes", FixedFunction), ("TextureUnits", FixedFunction), ("Coords", FixedFunction),
        ("Viewports", Viewports), ("Samples", Glsl450), ("TexelOffset", Glsl130), ("putVectors", Es300), ("Vectors", Glsl410),
        ("putComponents", Desktop150), ("VaryingComponents", Desktop130), ("Components", Desktop), ("Floats", OldDesktopFunctions),
    ];
    Some((numbers, features.iter().find(|(word, _)| name.contains(word)).map_or(Always, |&(_, feature)| feature)))
}

/// How the names of the limits that each stage has go on after `gl_Max`.
const STAGES: [&str; 7] =
    ["Vertex", "TessControl", "TessEvaluation", "Geometry", "Fragment", "Compute", "Combined"];

/// A constant that names a choice or a flag, and what brings it.
#[rustfmt::skip]
pub fn flag(name: &str) -> Option<(Literal, Feature)> {
    use {Feature::*, semantics::*};
    const RAY_FLAGS: [&str; 10] = [
        "Opaque", "NoOpaque", "TerminateOnFirstHit", "SkipClosestHitShader", "CullBackFacingTriangles",
        "CullFrontFacingTriangles", "CullOpaque", "CullNoOpaque", "SkipTriangles", "SkipAABB",
    ];
    let signed = |number: u32, feature| Some((Literal::new(I32, number), feature));
    let unsigned = |number: u32, feature| Some((number.into(), feature));
    match name.strip_prefix("gl_")? {
        "ScopeShaderCallEXT" => signed(MemoryScope::ShaderCall.number(), RayTracing),
        "ScopeDevice" => signed(MemoryScope::Device.number(), Scopes),
        "ScopeWorkgroup" => signed(MemoryScope::Workgroup.number(), Scopes),
        "ScopeSubgroup" => signed(MemoryScope::Subgroup.number(), Scopes),
        "ScopeInvocation" => signed(MemoryScope::Invocation.number(), Scopes),
        "ScopeQueueFamily" => signed(MemoryScope::QueueFamily.number(), Scopes),
        "SemanticsRelaxed" | "StorageSemanticsNone" => signed(0, Scopes),
        "SemanticsAcquire" => signed(ACQUIRE, Scopes),
        "SemanticsRelease" => signed(RELEASE, Scopes),
        "SemanticsAcquireRelease" => signed(ACQUIRE_RELEASE, Scopes),
        "SemanticsMakeAvailable" => signed(MAKE_AVAILABLE, Scopes),
        "SemanticsMakeVisible" => signed(MAKE_VISIBLE, Scopes),
        "SemanticsVolatile" => signed(VOLATILE, Scopes),
        "StorageSemanticsBuffer" => signed(BUFFER, Scopes),
        "StorageSemanticsShared" => signed(SHARED, Scopes),
        "StorageSemanticsImage" => signed(IMAGE, Scopes),
        "StorageSemanticsOutput" => signed(OUTPUT, Scopes),
        "MatrixUseA" | "CooperativeMatrixLayoutRowMajor" => signed(0, Cooperative),
        "MatrixUseB" | "CooperativeMatrixLayoutColumnMajor" => signed(1, Cooperative),
        "MatrixUseAccumulator" => signed(2, Cooperative),
        "MatrixOperandsSaturatingAccumulation" => signed(crate::glsl::cooperative::SATURATING, Cooperative),
        "HitKindFrontFacingTriangleEXT" => unsigned(0xfe, RayTracing),
        "HitKindBackFacingTriangleEXT" => unsigned(0xff, RayTracing),
        "RayQueryCandidateIntersectionEXT" | "RayQueryCommittedIntersectionNoneEXT"
            | "RayQueryCandidateIntersectionTriangleEXT" => unsigned(0, RayQueries),
        "RayQueryCommittedIntersectionEXT" | "RayQueryCommittedIntersectionTriangleEXT"
            | "RayQueryCandidateIntersectionAABBEXT" => unsigned(1, RayQueries),
        "RayQueryCommittedIntersectionGeneratedEXT" => unsigned(2, RayQueries),
        "RayFlagsNoneEXT" | "RayFlagsNoneNV" => unsigned(0, Rays),
        "ClusterIDNoneNV" => signed(u32::MAX, NvClusters),
        other => {
            let flag = other.strip_suffix("EXT").or(other.strip_suffix("NV"))?.strip_prefix("RayFlags")?;
            let bit = RAY_FLAGS.iter().position(|&known| known == flag)?;
            unsigned(1 << bit, if bit < 8 { Rays } else { PrimitiveCulling })
        }
    }
}
