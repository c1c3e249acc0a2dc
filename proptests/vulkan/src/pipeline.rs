//! Graphics pipelines. A session makes each one once.

use crate::{CompareOp, Error, PolygonMode, Program, Session, Stages, Topology, ensure};
use ash::vk;

/// How vertices become pixels. Nothing is culled or blended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rasterization {
    /// What the vertices form.
    pub topology: Topology,
    /// The vertices of a patch.
    pub patch_vertices: u32,
    /// Whether triangles are filled.
    pub polygon_mode: PolygonMode,
    /// Whether a front face runs clockwise, when row 0 is at the top.
    pub clockwise: bool,
    /// Whether flat inputs come from a primitive's last vertex, and not its first.
    pub last_provokes: bool,
    /// The depth test, if there is one. A fragment that passes writes its depth.
    pub depth_test: Option<CompareOp>,
    /// Whether depths are clamped, and not clipped.
    pub depth_clamp: bool,
    /// The range that the depth buffer must hold for a fragment to pass, as the bits of floats.
    pub depth_bounds: Option<[u32; 2]>,
    /// The samples that are never covered.
    pub masked_samples: u32,
    /// Whether alpha decides the coverage.
    pub alpha_to_coverage: bool,
}

/// All that a graphics pipeline depends on, besides its program and layout.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub rasterization: Rasterization,
    /// The location, format and stride of each attribute, and whether it is per instance.
    pub attributes: Vec<(u32, vk::Format, u32, bool)>,
    pub colours: Vec<vk::Format>,
    pub depth: vk::Format,
    pub samples: u32,
    pub viewports: u32,
}

impl Session<'_> {
    fn check_pipeline(&self, program: Program, key: &Key) -> Result<(), Error> {
        let (device, stages, state) =
            (self.device, self.shaders(program).all_stages(), key.rasterization);
        let (features, limits) = (device.features(), device.limits());
        let both = Stages::TESSELLATION_CONTROL | Stages::TESSELLATION_EVALUATION;
        let is_patches = state.topology == Topology::PATCH_LIST;
        ensure(
            stages & both == if is_patches { both } else { Stages::empty() },
            "patches and the two tessellation stages need each other",
        )?;
        let sizes = 1..=limits.max_tessellation_patch_size;
        let needs = [
            (true, device.has.drawing, "drawing with Vulkan 1.3"),
            (is_patches, features.tessellation_shader != 0, "tessellation"),
            (is_patches, sizes.contains(&state.patch_vertices), "patches of that size"),
            (stages.contains(Stages::GEOMETRY), features.geometry_shader != 0, "geometry shaders"),
            (state.last_provokes, device.has.last_provoking_vertex, "VK_EXT_provoking_vertex"),
            (state.depth_clamp, features.depth_clamp != 0, "depth clamping"),
            (state.depth_bounds.is_some(), features.depth_bounds != 0, "depth bounds"),
            (
                state.polygon_mode != PolygonMode::FILL,
                features.fill_mode_non_solid != 0,
                "wireframes",
            ),
            (true, key.viewports <= limits.max_viewports, "that many viewports"),
            (true, key.colours.len() <= limits.max_color_attachments as usize, "that many targets"),
            (
                true,
                key.attributes.iter().all(|of| of.0 < limits.max_vertex_input_attributes),
                "that many attributes",
            ),
        ];
        let lacking = needs.iter().find(|&&(needed, has, _)| needed && !has);
        lacking.map_or(Ok(()), |&(_, _, what)| Err(Error::Unsupported(what.into())))
    }

    pub(crate) fn graphics_pipeline(
        &mut self,
        program: Program,
        layout: vk::PipelineLayout,
        key: Key,
    ) -> Result<vk::Pipeline, Error> {
        let entry = (program, layout, Some(key.clone()));
        if let Some(&pipeline) = self.pipelines.get(&entry) {
            return Ok(pipeline);
        }
        self.check_pipeline(program, &key)?;
        let shaders = self.shaders(program);
        let constants = shaders.constants();
        let (state, stages) = (key.rasterization, shaders.stages(&constants));
        let (mut bindings, mut attributes) = (Vec::new(), Vec::new());
        for (binding, &(location, format, stride, per_instance)) in (0..).zip(&key.attributes) {
            let input_rate = vk::VertexInputRate::from_raw(per_instance.into());
            bindings.push(vk::VertexInputBindingDescription { binding, stride, input_rate });
            attributes.push(vk::VertexInputAttributeDescription {
                location,
                binding,
                format,
                offset: 0,
            });
        }
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(state.topology);
        let patches = vk::PipelineTessellationStateCreateInfo::default()
            .patch_control_points(state.patch_vertices);
        let viewports = vk::PipelineViewportStateCreateInfo::default()
            .viewport_count(key.viewports)
            .scissor_count(key.viewports);

        let mut provoking = vk::PipelineRasterizationProvokingVertexStateCreateInfoEXT::default()
            .provoking_vertex_mode(vk::ProvokingVertexModeEXT::LAST_VERTEX);
        let mut lines = vk::PipelineRasterizationLineStateCreateInfoEXT::default()
            .line_rasterization_mode(vk::LineRasterizationModeEXT::BRESENHAM);
        let mut raster = vk::PipelineRasterizationStateCreateInfo::default()
            .polygon_mode(state.polygon_mode)
            .front_face(vk::FrontFace::from_raw(state.clockwise.into()))
            .depth_clamp_enable(state.depth_clamp)
            .line_width(1.0);
        if state.last_provokes {
            raster = raster.push_next(&mut provoking);
        }
        // OpenGL and Direct3D both draw lines this way when there is one sample.
        if self.device.has.bresenham_lines && key.samples == 1 && !state.alpha_to_coverage {
            raster = raster.push_next(&mut lines);
        }

        let mask = [!state.masked_samples];
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(key.samples))
            .sample_mask(&mask)
            .alpha_to_coverage_enable(state.alpha_to_coverage);
        let [least, most] = state.depth_bounds.unwrap_or_default().map(f32::from_bits);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(state.depth_test.is_some())
            .depth_write_enable(state.depth_test.is_some())
            .depth_compare_op(state.depth_test.unwrap_or_default())
            .depth_bounds_test_enable(state.depth_bounds.is_some())
            .min_depth_bounds(least)
            .max_depth_bounds(most);
        let written = vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA);
        let written = vec![written; key.colours.len()];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&written);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut targets = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&key.colours)
            .depth_attachment_format(key.depth);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .tessellation_state(&patches)
            .viewport_state(&viewports)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout)
            .push_next(&mut targets);
        // SAFETY: the device has all that the state needs, and the crate requires valid SPIR-V.
        let pipeline = unsafe {
            let made = self.device.raw.create_graphics_pipelines(Default::default(), &[info], None);
            self.objects.own(made.map_err(|(_, code)| code)?[0], ash::Device::destroy_pipeline)
        };
        self.pipelines.insert(entry, pipeline);
        Ok(pipeline)
    }
}
