//! What depends on the `#version` and on extensions.

use crate::internal::*;
use nanoshade_syntax::Profile;
use std::ops::Range;

/// The versions that have a feature. A desktop range that ends goes on in the compatibility profile.
struct Availability {
    what: &'static str,
    desktop: Range<u32>,
    es: Range<u32>,
    /// The extensions that bring it, without their `GL_`.
    extensions: &'static [&'static str],
}

/// A version that does not exist.
const NO: u32 = 1000;

macro_rules! features {
    ($($name:ident $what:literal: $desktop:tt $(..$desktop_end:literal)?, $es:tt $(..$es_end:literal)? $(, $extension:ident)*;)*) => {
        /// Something that not every version has.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Feature { $($name,)* }

        impl Feature {
            const ALL: &[Availability] = &[$(Availability {
                what: $what,
                desktop: $desktop..[$($desktop_end,)? NO][0],
                es: $es..[$($es_end,)? NO][0],
                extensions: &[$(stringify!($extension)),*],
            }),*];
        }
    };
}

features! {
    Always "": 110, 100;
    Desktop "": 110, NO;
    Glsl120 "": 120, 300;
    Glsl130 "": 130, 300;
    Desktop130 "": 130, NO;
    Desktop150 "": 150, NO;
    Glsl410 "": 410, 100, ARB_ES2_compatibility;
    Glsl450 "": 450, 310, ARB_ES3_1_compatibility;
    Es300 "": NO, 300;
    Vulkan "what Vulkan adds": 140, 310;
    FixedFunction "OpenGL's fixed functions": 110..140, NO, ARB_compatibility;
    OldFunctions "": 110..420, 100..300, ARB_compatibility;
    OldDesktopFunctions "": 110..420, NO, ARB_compatibility;

    // Expressions and statements.
    ConversionsToFloat "implicit conversions": 120, NO, EXT_shader_implicit_conversions;
    ConversionsToUint "implicit conversions to `uint`": 400, NO, ARB_gpu_shader5, EXT_shader_implicit_conversions, MESA_shader_integer_functions;
    RankedOverloads "a choice among overloads that need conversions": 400, NO, ARB_gpu_shader5, ARB_gpu_shader_fp64, EXT_shader_implicit_conversions, MESA_shader_integer_functions;
    ConvertedResults "implicit conversions in `return`": 420, NO, ARB_shading_language_420pack, EXT_shader_implicit_conversions;
    IntegerOperators "`%` and operators on bits": 130, 300;
    Unsigned "unsigned integers": 130, 300;
    Doubles "doubles": 400, NO, ARB_gpu_shader_fp64;
    DoubleAttributes "vertex inputs of doubles": 410, NO, ARB_vertex_attrib_64bit;
    FloatSuffix "the suffix `f`": 120, 300;
    MatrixFromMatrix "matrices that are made from matrices": 120, 100;
    Switch "`switch`": 130, 300;
    ScalarSwizzles "swizzles of scalars": 420, NO, ARB_shading_language_420pack;
    VectorLengths "`length` on vectors and matrices": 420, 310, ARB_shading_language_420pack;
    InitializerLists "initialisers in braces": 420, NO, ARB_shading_language_420pack;
    ConstantSequences "": 110..430, 100..300;

    // Arrays.
    ArrayValues "arrays that are assigned, compared or constructed whole": 120, 300;
    ArrayOutputs "arrays that are written whole": 120, 100;
    ArrayTypes "array lengths after a type": 120, 100;
    ArrayResults "functions that return arrays": 120, 300;
    ArrayLengths "`length`": 120, 300;
    ImplicitLengths "arrays with no length": 110, NO;
    ArraysOfArrays "arrays of arrays": 430, 310, ARB_arrays_of_arrays;
    ComputedIndices "computed indices into arrays of samplers or blocks": 400, 320, ARB_gpu_shader5, EXT_gpu_shader5, OES_gpu_shader5, EXT_nonuniform_qualifier;
    ComputedImageIndices "computed indices into arrays of images or buffers": 110, 320, EXT_gpu_shader5, OES_gpu_shader5, EXT_nonuniform_qualifier;
    ComputedOutputIndices "computed indices into a fragment's outputs": 110, 100..300;

    // Declarations.
    ComputedGlobals "initialisers of globals that are not constant": 110, NO, EXT_shader_non_constant_global_initializers;
    ComputedConstants "": 420, NO, ARB_shading_language_420pack;
    UniformInitializers "initialisers of uniforms": 120, NO;
    NestedStructs "": 110..120, NO;
    LocalPrototypes "functions that are declared inside a function": 110..120, NO;
    RepeatedPrototypes "repeated declarations of a function": 110, 300;
    OverloadedBuiltIns "overloads of built-in functions": 110, 100..300;
    AttributesAndVaryings "`attribute` and `varying`": 110, 100..300;
    InAndOut "`in` and `out` variables": 130, 300, ARB_explicit_attrib_location, ARB_separate_shader_objects;
    IntegerInterfaces "inputs and outputs of integers": 130, 300;
    StructInterfaces "inputs and outputs that are structs": 150, 300;
    AttributeArrays "vertex inputs that are arrays": 150, NO;
    InterfaceBlocks "`in` and `out` blocks": 150, 320, EXT_shader_io_blocks, OES_shader_io_blocks, EXT_geometry_shader, OES_geometry_shader, EXT_tessellation_shader, OES_tessellation_shader;
    UniformBlocks "`uniform` blocks": 140, 300, ARB_uniform_buffer_object;
    InstanceNames "names for the instances of blocks": 150, 300;
    StorageBuffers "`buffer` blocks": 430, 310, ARB_shader_storage_buffer_object;

    // Qualifiers.
    AnyOrder "qualifiers in this order": 420, 310, ARB_shading_language_420pack;
    SeveralLayouts "more than one `layout` in a declaration": 420, 310, ARB_shading_language_420pack;
    RepeatedLayoutIds "repeated layout qualifiers": 420, 310, ARB_shading_language_420pack, ARB_enhanced_layouts;
    ComputedLayouts "layout qualifiers whose values are not literals": 440, 310, ARB_enhanced_layouts;
    Precision "precision qualifiers": 130, 100;
    Invariant "": 120, 100;
    InvariantInputs "`invariant` inputs": 110, 100..300;
    InvariantFragments "`invariant` outputs of fragments": 130, 100;
    NoPerspective "": 130, NO, NV_shader_noperspective_interpolation;
    PerSample "": 400, 320, ARB_gpu_shader5, OES_shader_multisample_interpolation;
    Memory "": 420, 310, ARB_shader_image_load_store, ARB_shader_storage_buffer_object;
    Locations "": 330, 300, ARB_explicit_attrib_location, ARB_separate_shader_objects, ARB_explicit_uniform_location, ARB_enhanced_layouts;
    VaryingLocations "locations between stages": 410, 310, ARB_separate_shader_objects, EXT_separate_shader_objects;
    UniformLocations "locations of uniforms": 430, 310, ARB_explicit_uniform_location;
    MemberLocations "locations of the members of a block": 440, 310, ARB_enhanced_layouts;
    BlendIndices "": 330, NO, ARB_explicit_attrib_location, EXT_blend_func_extended;
    Bindings "": 420, 310, ARB_shading_language_420pack, ARB_shader_atomic_counters, ARB_shader_storage_buffer_object;
    Offsets "": 420, 310, ARB_shader_atomic_counters, ARB_enhanced_layouts;
    EnhancedLayouts "offsets of the members of a block": 440, 310, ARB_enhanced_layouts;
    ScalarLayout "`std430` on `uniform` blocks": NO, NO, EXT_scalar_block_layout;
    Std430 "": 430, 310, ARB_shader_storage_buffer_object, EXT_scalar_block_layout;
    Origins "": 150, NO, ARB_fragment_coord_conventions;
    DepthLayouts "": 420, NO, ARB_conservative_depth, AMD_conservative_depth, EXT_conservative_depth;
    NonUniform "": NO, NO, EXT_nonuniform_qualifier;

    // Stages.
    Geometry "geometry shaders": 150, 320, EXT_geometry_shader, OES_geometry_shader;
    Invocations "": 400, 320, ARB_gpu_shader5, EXT_geometry_shader, OES_geometry_shader;
    Streams "": 400, NO, ARB_gpu_shader5;
    Tessellation "tessellation shaders": 400, 320, ARB_tessellation_shader, EXT_tessellation_shader, OES_tessellation_shader;
    Compute "compute shaders": 430, 310, ARB_compute_shader;
    Barriers "": 400, 310, ARB_tessellation_shader, ARB_compute_shader;

    // Textures and images.
    Textures3D "": 110, 300, OES_texture_3D;
    OldTextures3D "": 110..420, NO, ARB_compatibility, OES_texture_3D;
    Shadows "": 110, 300, EXT_shadow_samplers;
    OldShadows "": NO, NO, EXT_shadow_samplers;
    TextureArrays "": 130, 300, EXT_texture_array;
    Arrays1D "": 130, NO, EXT_texture_array;
    OldTextureArrays "": NO, NO, EXT_texture_array;
    Desktop140 "": 140, NO;
    ExternalTextures "": NO, NO, OES_EGL_image_external, OES_EGL_image_external_essl3;
    BufferTextures "": 140, 320, EXT_texture_buffer, OES_texture_buffer;
    CubeArrays "": 400, 320, ARB_texture_cube_map_array, EXT_texture_cube_map_array, OES_texture_cube_map_array;
    Multisampling "": 150, 310, ARB_texture_multisample;
    MultisampledArrays "": 150, 320, ARB_texture_multisample, OES_texture_storage_multisample_2d_array;
    FragmentLevels "": 130, 300, ARB_shader_texture_lod;
    ArbGradients "": NO, NO, ARB_shader_texture_lod;
    ExtGradients "": NO, NO, EXT_shader_texture_lod;
    ShadowLevels "a level or a bias for this kind of shadow sampler": NO, NO, EXT_texture_shadow_lod;
    Gathers "": 400, 310, ARB_texture_gather, ARB_gpu_shader5;
    GatherChoices "gathers of other components, of shadows or of rectangles": 400, 310, ARB_gpu_shader5;
    LodQueries "": 400, NO, ARB_texture_query_lod;
    LevelQueries "": 430, NO, ARB_texture_query_levels;
    SampleQueries "": 450, NO, ARB_shader_texture_image_samples;
    Images "": 420, 310, ARB_shader_image_load_store;
    DesktopImages "": 420, NO, ARB_shader_image_load_store;
    ImageAtomics "": 420, 320, ARB_shader_image_load_store, OES_shader_image_atomic;
    ImageSizes "": 430, 310, ARB_shader_image_size;
    UnformattedImages "images that are read and have no format": NO, NO, EXT_shader_image_load_formatted;

    // Other built-in functions and variables.
    InterpolatedSwizzles "swizzles of the input that is interpolated": 440, NO;
    IntegerFunctions "": 130, 300;
    Inverse "": 140, 300;
    Determinant "": 150, 300;
    BitEncodings "": 330, 300, ARB_shader_bit_encoding, ARB_gpu_shader5;
    Shader5 "offsets of gathers that are not constant": 400, 320, ARB_gpu_shader5, EXT_gpu_shader5, OES_gpu_shader5;
    Fma "": 400, 320, ARB_gpu_shader5, ARB_gpu_shader_fp64, EXT_gpu_shader5, OES_gpu_shader5;
    Exponents "": 400, 310, ARB_gpu_shader5, ARB_gpu_shader_fp64, MESA_shader_integer_functions;
    BitFunctions "": 400, 310, ARB_gpu_shader5, MESA_shader_integer_functions;
    PackUnorm2 "": 400, 300, ARB_shading_language_packing, ARB_gpu_shader5;
    Pack4 "": 400, 310, ARB_shading_language_packing, ARB_gpu_shader5;
    Pack2 "": 420, 300, ARB_shading_language_packing;
    IntegerMix "": 450, 310, EXT_shader_integer_mix, ARB_ES3_1_compatibility;
    Derivatives "": 110, 300, OES_standard_derivatives;
    DerivativeControl "": 450, NO, ARB_derivative_control;
    Counters "": 420, 310, ARB_shader_atomic_counters;
    CounterOperations "": 460, NO;
    ArbCounterOperations "": NO, NO, ARB_shader_atomic_counter_ops;
    Atomics "": 430, 310, ARB_shader_storage_buffer_object, ARB_compute_shader;
    InstanceIds "": 140, 300, ARB_draw_instanced;
    ArbInstanceIds "": NO, NO, ARB_draw_instanced;
    DrawParameters "": 460, NO;
    ArbDrawParameters "": NO, NO, ARB_shader_draw_parameters;
    ClipDistances "": 130, NO, EXT_clip_cull_distance;
    CullDistances "": 450, NO, ARB_cull_distance, EXT_clip_cull_distance;
    PrimitiveIds "": 150, 320, EXT_geometry_shader, OES_geometry_shader, EXT_tessellation_shader, OES_tessellation_shader;
    Viewports "": 410, NO, ARB_viewport_array, OES_viewport_array;
    FragmentLayers "": 430, 320, ARB_fragment_layer_viewport, EXT_geometry_shader, OES_geometry_shader;
    VertexLayers "": NO, NO, ARB_shader_viewport_layer_array, AMD_vertex_shader_layer, AMD_vertex_shader_viewport_index;
    SampleVariables "": 400, 320, ARB_sample_shading, OES_sample_variables;
    SampleMaskInput "": 400, 320, ARB_gpu_shader5, OES_sample_variables;
    FragDepth "": 110, 300;
    ExtFragDepth "": NO, NO, EXT_frag_depth;
    Multiview "": NO, NO, EXT_multiview;
    ShadingRates "": NO, NO, EXT_fragment_shading_rate;
    Barycentrics "": NO, NO, EXT_fragment_shader_barycentric, NV_fragment_shader_barycentric;

    // Subgroups. Each extension brings the basic one too.
    Subgroups "": NO, NO, KHR_shader_subgroup_basic, KHR_shader_subgroup_vote, KHR_shader_subgroup_ballot, KHR_shader_subgroup_shuffle,
        KHR_shader_subgroup_shuffle_relative, KHR_shader_subgroup_arithmetic, KHR_shader_subgroup_clustered, KHR_shader_subgroup_quad,
        KHR_shader_subgroup_rotate;
    Votes "": NO, NO, KHR_shader_subgroup_vote;
    Ballots "": NO, NO, KHR_shader_subgroup_ballot;
    Shuffles "": NO, NO, KHR_shader_subgroup_shuffle;
    RelativeShuffles "": NO, NO, KHR_shader_subgroup_shuffle_relative;
    Scans "": NO, NO, KHR_shader_subgroup_arithmetic;
    Clusters "": NO, NO, KHR_shader_subgroup_clustered;
    Quads "": NO, NO, KHR_shader_subgroup_quad;
    GroupVotes "": 460, NO;
    ArbGroupVotes "": NO, NO, ARB_shader_group_vote;
    ArbBallots "": NO, NO, ARB_shader_ballot;
    Rotations "": NO, NO, KHR_shader_subgroup_rotate;
    QuadControl "": NO, NO, EXT_shader_quad_control;
    SubgroupBytes "subgroup operations on integers of 8 bits": NO, NO, EXT_shader_subgroup_extended_types_int8;
    SubgroupShorts "subgroup operations on integers of 16 bits": NO, NO, EXT_shader_subgroup_extended_types_int16;
    SubgroupLongs "subgroup operations on integers of 64 bits": NO, NO, EXT_shader_subgroup_extended_types_int64;
    SubgroupHalves "subgroup operations on floats of 16 bits": NO, NO, EXT_shader_subgroup_extended_types_float16;

    // Sized numbers. An extension for storage brings the types, but no arithmetic on them.
    Bytes "arithmetic on integers of 8 bits": NO, NO,
        EXT_shader_explicit_arithmetic_types_int8, EXT_shader_explicit_arithmetic_types;
    Shorts "arithmetic on integers of 16 bits": NO, NO,
        EXT_shader_explicit_arithmetic_types_int16, EXT_shader_explicit_arithmetic_types, AMD_gpu_shader_int16;
    Halves "arithmetic on floats of 16 bits": NO, NO,
        EXT_shader_explicit_arithmetic_types_float16, EXT_shader_explicit_arithmetic_types, AMD_gpu_shader_half_float;
    Longs "integers of 64 bits": NO, NO,
        EXT_shader_explicit_arithmetic_types_int64, EXT_shader_explicit_arithmetic_types, ARB_gpu_shader_int64;
    SizedInts "": NO, NO, EXT_shader_explicit_arithmetic_types_int32, EXT_shader_explicit_arithmetic_types;
    SizedFloats "": NO, NO, EXT_shader_explicit_arithmetic_types_float32, EXT_shader_explicit_arithmetic_types;
    SizedDoubles "": NO, NO, EXT_shader_explicit_arithmetic_types_float64, EXT_shader_explicit_arithmetic_types;
    StoredBytes "": NO, NO,
        EXT_shader_explicit_arithmetic_types_int8, EXT_shader_explicit_arithmetic_types, EXT_shader_8bit_storage;
    StoredShorts "integers of 16 bits": NO, NO,
        EXT_shader_explicit_arithmetic_types_int16, EXT_shader_explicit_arithmetic_types, AMD_gpu_shader_int16,
        EXT_shader_16bit_storage;
    StoredHalves "floats of 16 bits": NO, NO,
        EXT_shader_explicit_arithmetic_types_float16, EXT_shader_explicit_arithmetic_types, AMD_gpu_shader_half_float,
        EXT_shader_16bit_storage;
    Packing "": NO, NO,
        EXT_shader_explicit_arithmetic_types, EXT_shader_explicit_arithmetic_types_int8,
        EXT_shader_explicit_arithmetic_types_int16, EXT_shader_explicit_arithmetic_types_int32,
        EXT_shader_explicit_arithmetic_types_int64;
    BrainFloats "": NO, NO, EXT_bfloat16;
    IntegerDots "": NO, NO, EXT_integer_dot_product;
    LongAtomics "": NO, NO, EXT_shader_atomic_int64, NV_shader_atomic_int64, EXT_shader_image_int64;
    LongImages "": NO, NO, EXT_shader_image_int64;
    FloatAtomics "": NO, NO, EXT_shader_atomic_float, EXT_shader_atomic_float2;
    HalfAtomics "": NO, NO, EXT_shader_atomic_float2;

    // Memory.
    References "buffer references": NO, NO, EXT_buffer_reference, EXT_buffer_reference2, EXT_buffer_reference_uvec2;
    ReferenceArithmetic "arithmetic on buffer references": NO, NO, EXT_buffer_reference2;
    ReferenceWords "casts between buffer references and `uvec2`": NO, NO, EXT_buffer_reference_uvec2;
    Scopes "memory scopes and semantics": NO, NO, KHR_memory_scope_semantics, KHR_cooperative_matrix;
    Cooperative "": NO, NO, KHR_cooperative_matrix;
    Heaps "": NO, NO, EXT_descriptor_heap;
    OpenArrays "": NO, NO, EXT_nonuniform_qualifier, EXT_descriptor_heap;
    NullInitializers "empty initialisers": NO, NO, EXT_null_initializer;

    // Rays and meshes.
    RayTracing "the stages of ray tracing": NO, NO, EXT_ray_tracing, NV_ray_tracing;
    RayQueries "": NO, NO, EXT_ray_query;
    Rays "": NO, NO, EXT_ray_tracing, EXT_ray_query, NV_ray_tracing;
    NvRays "": NO, NO, NV_ray_tracing;
    NvClusters "": NO, NO, NV_cluster_acceleration_structure;
    PrimitiveCulling "": NO, NO, EXT_ray_flags_primitive_culling;
    CullMasks "": NO, NO, EXT_ray_cull_mask;
    PositionFetch "": NO, NO, EXT_ray_tracing_position_fetch;
    Meshes "task and mesh shaders": NO, NO, EXT_mesh_shader;

    // The rest of what Vulkan's extensions bring.
    Demotion "": NO, NO, EXT_demote_to_helper_invocation;
    Termination "": NO, NO, EXT_terminate_invocation;
    Interlock "": NO, NO, ARB_fragment_shader_interlock;
    PostDepthCoverage "": NO, NO, EXT_post_depth_coverage, ARB_post_depth_coverage;
    FragmentDensity "": NO, NO, EXT_fragment_invocation_density;
    StencilExport "": NO, NO, ARB_shader_stencil_export;
    Sparse "": NO, NO, ARB_sparse_texture2, ARB_sparse_texture_clamp;
    LevelClamps "": NO, NO, ARB_sparse_texture_clamp;
    DeviceGroups "": NO, NO, EXT_device_group;
    Clocks "": NO, NO, ARB_shader_clock;
    DeviceClocks "": NO, NO, EXT_shader_realtime_clock;
    Printing "": NO, NO, EXT_debug_printf;
    Expectations "": NO, NO, EXT_expect_assume;
    AmdCubes "": NO, NO, AMD_gcn_shader;
    AmdBallots "": NO, NO, AMD_shader_ballot;
    Trinary "": NO, NO, AMD_shader_trinary_minmax;
    Reconvergence "": NO, NO, EXT_maximal_reconvergence;
    UniformFlow "": NO, NO, EXT_subgroup_uniform_control_flow;
    Capture "": 440, NO, ARB_enhanced_layouts;
    Spirv "": NO, NO, EXT_spirv_intrinsics;
}

impl Checker<'_> {
    pub fn has(&self, feature: Feature) -> bool {
        self.dialect.has(self, feature)
    }

    /// Whether the version or an extension brings a feature.
    pub(super) fn is_in_version(&self, feature: Feature) -> bool {
        let (version, row) = (self.unit.version, &Feature::ALL[feature as usize]);
        let is_removable = matches!(
            feature,
            Feature::FixedFunction
                | Feature::OldFunctions
                | Feature::OldDesktopFunctions
                | Feature::OldTextures3D
        );
        let is_core = match version.profile {
            Profile::Es => row.es.contains(&version.number),
            Profile::Compatibility if is_removable => true,
            Profile::Core | Profile::Compatibility => row.desktop.contains(&version.number),
        };
        is_core || row.extensions.iter().any(|name| self.file.extensions.contains(name))
    }

    pub fn is_es(&self) -> bool {
        self.unit.version.profile == Profile::Es
    }

    /// Refuses a feature that the shader lacks.
    pub fn need(&mut self, feature: Feature, span: Span) -> Checked {
        if self.has(feature) {
            Ok(())
        } else {
            Err(self.lacks(feature, Feature::ALL[feature as usize].what, span))
        }
    }

    /// Refuses a name that comes with a feature that the shader lacks.
    pub fn need_for(
        &mut self,
        feature: Feature,
        name: impl std::fmt::Display,
        span: Span,
    ) -> Checked {
        if self.has(feature) {
            Ok(())
        } else {
            Err(self.lacks(feature, &format!("`{name}`"), span))
        }
    }

    /// Reports that the shader lacks `what`, and says what would bring it.
    #[cold]
    pub fn lacks(&mut self, feature: Feature, what: &str, span: Span) -> Reported {
        let (number, row) = (self.unit.version.number, &Feature::ALL[feature as usize]);
        let (es, versions) = if self.is_es() { ("ES ", &row.es) } else { ("", &row.desktop) };
        let version = (number < versions.start && versions.start != NO)
            .then(|| format!("version {}", versions.start));
        let profile = (feature == Feature::FixedFunction && number >= 150 && !self.is_es())
            .then(|| "the `compatibility` profile".into());
        let extension = row
            .extensions
            .iter()
            .find(|name| self.known_extension(name).is_some())
            .map(|name| format!("`GL_{name}`"));
        let ways: Vec<String> = [version, profile, extension].into_iter().flatten().collect();
        let advice = if ways.is_empty() {
            String::new()
        } else {
            format!("; that needs {}", ways.join(" or "))
        };
        self.error(span, format!("GLSL {es}{number} does not have {what}{advice}"))
    }
}
