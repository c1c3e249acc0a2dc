//! The extensions that bring capabilities to the versions of SPIR-V that lack them.

use crate::Version;
use spirv::Capability::{self, *};

/// The extension that a capability needs in a version.
pub fn of(capability: Capability, version: Version) -> Option<&'static str> {
    const NEVER: u8 = u8::MAX;
    let indexing = ShaderNonUniform as u32..=StorageTexelBufferArrayNonUniformIndexing as u32;
    // With the minor version whose core has it.
    let (name, core) = match capability {
        DrawParameters => ("SPV_KHR_shader_draw_parameters", NEVER),
        MultiView => ("SPV_KHR_multiview", NEVER),
        _ if indexing.contains(&(capability as u32)) => ("SPV_EXT_descriptor_indexing", NEVER),
        DeviceGroup => ("SPV_KHR_device_group", 3),
        StorageBuffer16BitAccess
        | UniformAndStorageBuffer16BitAccess
        | StoragePushConstant16
        | StorageInputOutput16 => ("SPV_KHR_16bit_storage", 3),
        StorageBuffer8BitAccess | UniformAndStorageBuffer8BitAccess | StoragePushConstant8 => {
            ("SPV_KHR_8bit_storage", 5)
        }
        PhysicalStorageBufferAddresses => ("SPV_KHR_physical_storage_buffer", 5),
        VulkanMemoryModel => ("SPV_KHR_vulkan_memory_model", 5),
        DemoteToHelperInvocation => ("SPV_EXT_demote_to_helper_invocation", 6),
        DotProduct => ("SPV_KHR_integer_dot_product", 6),
        FragmentShaderPixelInterlockEXT
        | FragmentShaderSampleInterlockEXT
        | FragmentShaderShadingRateInterlockEXT => ("SPV_EXT_fragment_shader_interlock", NEVER),
        ShaderViewportIndexLayerEXT => ("SPV_EXT_shader_viewport_index_layer", NEVER),
        FragmentShadingRateKHR => ("SPV_KHR_fragment_shading_rate", NEVER),
        FragmentBarycentricKHR => ("SPV_KHR_fragment_shader_barycentric", NEVER),
        FragmentDensityEXT => ("SPV_EXT_fragment_invocation_density", NEVER),
        FragmentFullyCoveredEXT => ("SPV_EXT_fragment_fully_covered", NEVER),
        StencilExportEXT => ("SPV_EXT_shader_stencil_export", NEVER),
        SampleMaskPostDepthCoverage => ("SPV_KHR_post_depth_coverage", NEVER),
        ShaderClockKHR => ("SPV_KHR_shader_clock", NEVER),
        Int64ImageEXT => ("SPV_EXT_shader_image_int64", NEVER),
        AtomicFloat32AddEXT | AtomicFloat64AddEXT => ("SPV_EXT_shader_atomic_float_add", NEVER),
        AtomicFloat16AddEXT => ("SPV_EXT_shader_atomic_float16_add", NEVER),
        AtomicFloat16MinMaxEXT | AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT => {
            ("SPV_EXT_shader_atomic_float_min_max", NEVER)
        }
        BFloat16TypeKHR => ("SPV_KHR_bfloat16", NEVER),
        CooperativeMatrixKHR => ("SPV_KHR_cooperative_matrix", NEVER),
        GroupNonUniformRotateKHR => ("SPV_KHR_subgroup_rotate", NEVER),
        QuadControlKHR => ("SPV_KHR_quad_control", NEVER),
        MeshShadingEXT => ("SPV_EXT_mesh_shader", NEVER),
        RayTracingKHR => ("SPV_KHR_ray_tracing", NEVER),
        RayQueryKHR => ("SPV_KHR_ray_query", NEVER),
        RayCullMaskKHR => ("SPV_KHR_ray_cull_mask", NEVER),
        RayTracingPositionFetchKHR | RayQueryPositionFetchKHR => {
            ("SPV_KHR_ray_tracing_position_fetch", NEVER)
        }
        UntypedPointersKHR => ("SPV_KHR_untyped_pointers", NEVER),
        DescriptorHeapEXT => ("SPV_EXT_descriptor_heap", NEVER),
        _ => return None,
    };
    (version.minor() < core).then_some(name)
}
