//! What a device can do beyond Vulkan 1.0. All that it has is enabled.

use crate::{Device, Error};
use ash::{ext, khr, vk};
use std::ffi::{CStr, c_char};

/// Something that shaders need, and only some devices have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capability {
    /// 8-bit integers, in arithmetic and in storage buffers.
    Int8,
    /// 16-bit integers, in arithmetic and in storage buffers.
    Int16,
    /// 64-bit integers.
    Int64,
    /// 16-bit floats, in arithmetic and in storage buffers.
    Float16,
    /// Atomics on 64-bit integers in buffers.
    Int64Atomics,
    /// Atomic addition of 32-bit floats in buffers.
    FloatAtomicAdd,
    /// Atomic minima and maxima of 32-bit floats in buffers.
    FloatAtomicMinMax,
    /// Dot products of integers.
    IntegerDotProduct,
    /// Subgroup operations on 8-, 16- and 64-bit types.
    SubgroupExtendedTypes,
    /// The Vulkan memory model.
    MemoryModel,
    /// `VK_KHR_cooperative_matrix`, in the [shapes](Device::matrix_shapes) that the device has.
    CooperativeMatrix,
    /// Pointers to buffers.
    BufferAddress,
    /// Building scenes for rays.
    AccelerationStructure,
    /// Ray queries.
    RayQuery,
    /// Ray-tracing pipelines.
    RayTracing,
    /// Mesh shaders.
    MeshShader,
    /// Task shaders.
    TaskShader,
}

/// A product `a * b + c` of cooperative matrices that a subgroup can work out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatrixShape {
    /// The rows of `a`, the columns of `b`, and the length that they share: M, N and K.
    pub size: [u32; 3],
    /// The components of `a`, `b`, `c` and the result.
    pub components: [vk::ComponentTypeKHR; 4],
    /// Whether the sum saturates.
    pub saturates: bool,
}

/// What the runner itself can use, if the device has it.
pub(crate) struct Optional {
    pub drawing: bool,
    pub last_provoking_vertex: bool,
    pub bresenham_lines: bool,
    pub border_colours: bool,
    pub capabilities: Vec<Capability>,
}

/// Extensions that have no features to enable.
const PLAIN_EXTENSIONS: [&CStr; 3] = [
    ext::shader_viewport_index_layer::NAME,
    ext::shader_stencil_export::NAME,
    khr::deferred_host_operations::NAME,
];

/// Declares the struct of each extension's features, and chains those that a device knows.
macro_rules! feature_chain {
    ($($field:ident: $features:ident in $extension:expr,)*) => {
        #[derive(Default)]
        pub(crate) struct FeatureChain {
            core_11: vk::PhysicalDeviceVulkan11Features<'static>,
            core_12: vk::PhysicalDeviceVulkan12Features<'static>,
            core_13: vk::PhysicalDeviceVulkan13Features<'static>,
            $($field: vk::$features<'static>,)*
        }

        impl FeatureChain {
            /// The head of the chain for a device of `version`, and the extensions to enable with it.
            pub fn link(
                &mut self,
                version: u32,
                offered: &[vk::ExtensionProperties],
            ) -> (vk::PhysicalDeviceFeatures2<'_>, Vec<*const c_char>) {
                let is_offered =
                    |name: &&CStr| offered.iter().any(|of| of.extension_name_as_c_str() == Ok(name));
                let mut names = Vec::from_iter(PLAIN_EXTENSIONS.into_iter().filter(is_offered));
                let mut head = vk::PhysicalDeviceFeatures2::default();
                if version >= vk::API_VERSION_1_2 {
                    head = head.push_next(&mut self.core_11).push_next(&mut self.core_12);
                }
                if version >= vk::API_VERSION_1_3 {
                    head = head.push_next(&mut self.core_13);
                }
                $(if is_offered(&$extension) {
                    names.push($extension);
                    head = head.push_next(&mut self.$field);
                })*
                (head, names.into_iter().map(CStr::as_ptr).collect())
            }
        }
    };
}

feature_chain! {
    provoking: PhysicalDeviceProvokingVertexFeaturesEXT in ext::provoking_vertex::NAME,
    lines: PhysicalDeviceLineRasterizationFeaturesEXT in ext::line_rasterization::NAME,
    borders: PhysicalDeviceCustomBorderColorFeaturesEXT in ext::custom_border_color::NAME,
    robustness: PhysicalDeviceRobustness2FeaturesEXT in ext::robustness2::NAME,
    float_atomics: PhysicalDeviceShaderAtomicFloatFeaturesEXT in ext::shader_atomic_float::NAME,
    float_atomics_2: PhysicalDeviceShaderAtomicFloat2FeaturesEXT in ext::shader_atomic_float2::NAME,
    image_atomics: PhysicalDeviceShaderImageAtomicInt64FeaturesEXT in ext::shader_image_atomic_int64::NAME,
    shared_layouts: PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR in khr::workgroup_memory_explicit_layout::NAME,
    matrices: PhysicalDeviceCooperativeMatrixFeaturesKHR in khr::cooperative_matrix::NAME,
    structures: PhysicalDeviceAccelerationStructureFeaturesKHR in khr::acceleration_structure::NAME,
    queries: PhysicalDeviceRayQueryFeaturesKHR in khr::ray_query::NAME,
    rays: PhysicalDeviceRayTracingPipelineFeaturesKHR in khr::ray_tracing_pipeline::NAME,
    ray_maintenance: PhysicalDeviceRayTracingMaintenance1FeaturesKHR in khr::ray_tracing_maintenance1::NAME,
    ray_positions: PhysicalDeviceRayTracingPositionFetchFeaturesKHR in khr::ray_tracing_position_fetch::NAME,
    meshes: PhysicalDeviceMeshShaderFeaturesEXT in ext::mesh_shader::NAME,
    shading_rates: PhysicalDeviceFragmentShadingRateFeaturesKHR in khr::fragment_shading_rate::NAME,
    barycentrics: PhysicalDeviceFragmentShaderBarycentricFeaturesKHR in khr::fragment_shader_barycentric::NAME,
    interlock: PhysicalDeviceFragmentShaderInterlockFeaturesEXT in ext::fragment_shader_interlock::NAME,
}

impl FeatureChain {
    /// What the device has said, once it has filled the chain.
    pub fn summary(&self, core: &vk::PhysicalDeviceFeatures, has_graphics: bool) -> Optional {
        use Capability::*;
        let Self { core_11, core_12, core_13, .. } = self;
        let flags = [
            (Int8, core_12.shader_int8 & core_12.storage_buffer8_bit_access),
            (Int16, core.shader_int16 & core_11.storage_buffer16_bit_access),
            (Int64, core.shader_int64),
            (Float16, core_12.shader_float16 & core_11.storage_buffer16_bit_access),
            (Int64Atomics, core_12.shader_buffer_int64_atomics),
            (FloatAtomicAdd, self.float_atomics.shader_buffer_float32_atomic_add),
            (FloatAtomicMinMax, self.float_atomics_2.shader_buffer_float32_atomic_min_max),
            (IntegerDotProduct, core_13.shader_integer_dot_product),
            (SubgroupExtendedTypes, core_12.shader_subgroup_extended_types),
            (MemoryModel, core_12.vulkan_memory_model),
            (CooperativeMatrix, self.matrices.cooperative_matrix),
            (BufferAddress, core_12.buffer_device_address),
            (AccelerationStructure, self.structures.acceleration_structure),
            (RayQuery, self.queries.ray_query),
            (RayTracing, self.rays.ray_tracing_pipeline),
            (MeshShader, self.meshes.mesh_shader),
            (TaskShader, self.meshes.task_shader),
        ];
        Optional {
            drawing: core_13.dynamic_rendering == vk::TRUE && has_graphics,
            last_provoking_vertex: self.provoking.provoking_vertex_last == vk::TRUE,
            bresenham_lines: self.lines.bresenham_lines == vk::TRUE,
            border_colours: self.borders.custom_border_color_without_format == vk::TRUE,
            capabilities: flags.iter().filter(|row| row.1 == vk::TRUE).map(|row| row.0).collect(),
        }
    }
}

impl Device {
    /// Whether shaders may use `capability`.
    pub fn supports(&self, capability: Capability) -> bool {
        self.has.capabilities.contains(&capability)
    }

    /// Like [`supports`](Self::supports), with an error that names what is missing.
    pub fn require(&self, capability: Capability) -> Result<(), Error> {
        let lacking = || Error::Unsupported(format!("{capability:?}"));
        self.supports(capability).then_some(()).ok_or_else(lacking)
    }

    /// How many invocations a subgroup has.
    pub fn subgroup_size(&self) -> u32 {
        self.properties_as::<vk::PhysicalDeviceSubgroupProperties>().subgroup_size
    }

    /// The products of cooperative matrices that the device has, if any.
    pub fn matrix_shapes(&self) -> Result<Vec<MatrixShape>, Error> {
        if !self.supports(Capability::CooperativeMatrix) {
            return Ok(Vec::new());
        }
        let extension = khr::cooperative_matrix::Instance::new(&self.entry, &self.instance);
        // SAFETY: the device is the instance's, and has the extension.
        let all =
            unsafe { extension.get_physical_device_cooperative_matrix_properties(self.physical)? };
        let shape = |of: &vk::CooperativeMatrixPropertiesKHR| MatrixShape {
            size: [of.m_size, of.n_size, of.k_size],
            components: [of.a_type, of.b_type, of.c_type, of.result_type],
            saturates: of.saturating_accumulation == vk::TRUE,
        };
        Ok(all.iter().filter(|of| of.scope == vk::ScopeKHR::SUBGROUP).map(shape).collect())
    }

    /// The properties of a version or an extension. They are zero if the device lacks it.
    pub(crate) fn properties_as<P: vk::ExtendsPhysicalDeviceProperties2 + Default>(&self) -> P {
        let mut properties = P::default();
        let mut head = vk::PhysicalDeviceProperties2::default().push_next(&mut properties);
        // SAFETY: the device is the instance's, and a driver skips a struct that it does not know.
        unsafe { self.instance.get_physical_device_properties2(self.physical, &mut head) };
        properties
    }
}
