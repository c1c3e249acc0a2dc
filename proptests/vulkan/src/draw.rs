//! Drawing.

use crate::device::Objects;
use crate::pipeline::Key;
use crate::{
    Binding, Capability, Error, Format, Program, Rasterization, Session, Stages, View, Viewport,
    ensure,
};
use ash::ext::mesh_shader;
use ash::vk;
use std::ops::Range;

const POINT: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;

/// The values of one vertex input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    /// The input's location.
    pub location: u32,
    /// The format of one value.
    pub format: Format,
    /// A value for each vertex or instance. If there is only one, they all have it.
    pub bytes: Vec<u8>,
    /// Whether the values are for instances.
    pub per_instance: bool,
}

/// What a draw writes to. Each view has one level, and all have the same samples.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Targets {
    /// The target for each output location.
    pub colours: Vec<Option<View>>,
    /// The depth buffer.
    pub depth: Option<View>,
}

/// One draw.
#[derive(Clone, Debug)]
pub struct Draw<'a> {
    /// The shaders.
    pub program: Program,
    /// Their resources.
    pub bindings: &'a [Binding],
    /// The vertex shader's inputs.
    pub attributes: &'a [Attribute],
    /// The vertices to draw, or with `indices` the part of those to use.
    pub vertices: Range<u32>,
    /// The order of the vertices, if it is not their own.
    pub indices: Option<&'a [u32]>,
    /// How many instances to draw.
    pub instances: u32,
    /// The fixed-function state.
    pub rasterization: Rasterization,
    /// At least one viewport.
    pub viewports: &'a [Viewport],
    /// What is drawn to. There is at least one target.
    pub targets: &'a Targets,
}

/// One draw whose primitives come from a mesh shader.
#[derive(Clone, Debug)]
pub struct MeshDraw<'a> {
    /// A mesh shader, with any task and fragment shader.
    pub program: Program,
    /// Their resources.
    pub bindings: &'a [Binding],
    /// The workgroups of the task shader, or of the mesh shader if there is none.
    pub groups: [u32; 3],
    /// The fixed-function state. The mesh shader has its own topology.
    pub rasterization: Rasterization,
    /// At least one viewport.
    pub viewports: &'a [Viewport],
    /// What is drawn to. There is at least one target.
    pub targets: &'a Targets,
}

impl Session<'_> {
    /// The width, height and layers that all the targets have, and their samples.
    fn extent(&self, targets: &Targets) -> Result<([u32; 3], u32), Error> {
        let views = targets.colours.iter().flatten().chain(&targets.depth);
        let mut extents = views.map(|view| {
            let info = self.info(view.image);
            let [width, height, _] = info.level(view.levels.start).size;
            ensure(
                view.levels.len() == 1 && !info.is_3d(),
                "a target is one level of a flat image",
            )?;
            Ok(([width, height, view.layers.len() as u32], info.samples))
        });
        let first = extents.next().ok_or(Error::Misuse("there is nothing to draw to".into()))?;
        extents.try_fold(first?, |(least, samples), next: Result<_, Error>| {
            let (size, others) = next?;
            ensure(samples == others, "the targets have different numbers of samples")?;
            Ok(([0, 1, 2].map(|axis| least[axis].min(size[axis])), samples))
        })
    }

    /// Draws, keeping what the targets already hold.
    pub fn draw(&mut self, draw: &Draw) -> Result<(), Error> {
        let stages = self.shaders(draw.program).all_stages();
        let fits = stages.contains(Stages::VERTEX) && Stages::ALL_GRAPHICS.contains(stages);
        ensure(fits, "there is no vertex shader")?;
        self.render(draw, None)
    }

    /// Draws with a mesh shader, keeping what the targets already hold.
    pub fn draw_mesh(&mut self, mesh: &MeshDraw) -> Result<(), Error> {
        let &MeshDraw { program, bindings, groups, rasterization, viewports, targets } = mesh;
        let stages = self.shaders(program).all_stages();
        let own = stages & !(Stages::TASK_EXT | Stages::FRAGMENT);
        ensure(own == Stages::MESH_EXT, "a mesh draw has just task, mesh and fragment shaders")?;
        let limits = self.device.properties_as::<vk::PhysicalDeviceMeshShaderPropertiesEXT>();
        let (capability, most, total) = match stages.contains(Stages::TASK_EXT) {
            true => (
                Capability::TaskShader,
                limits.max_task_work_group_count,
                limits.max_task_work_group_total_count,
            ),
            false => (
                Capability::MeshShader,
                limits.max_mesh_work_group_count,
                limits.max_mesh_work_group_total_count,
            ),
        };
        self.device.require(capability)?;
        if groups.iter().zip(most).any(|(&count, most)| count > most)
            || groups.into_iter().try_fold(1, u32::checked_mul).is_none_or(|all| all > total)
        {
            return Err(Error::Unsupported(format!("{groups:?} workgroups")));
        }
        let (attributes, vertices, indices, instances) = (&[][..], 0..0, None, 0);
        let draw = Draw {
            program,
            bindings,
            attributes,
            vertices,
            indices,
            instances,
            rasterization,
            viewports,
            targets,
        };
        self.render(&draw, Some(groups))
    }

    /// Draws the workgroups `mesh_groups`, or if there are none the vertices of `draw`.
    fn render(&mut self, draw: &Draw, mesh_groups: Option<[u32; 3]>) -> Result<(), Error> {
        let &Draw { program, targets, viewports, instances, rasterization, .. } = draw;
        let (raw, mut scratch) = (&self.device.raw, Objects::new(self.device));
        let ([width, height, layers], samples) = self.extent(targets)?;
        ensure(!viewports.is_empty(), "there is no viewport")?;
        let (mut attributes, mut buffers) = (Vec::new(), Vec::new());
        for &Attribute { location, format, ref bytes, per_instance } in draw.attributes {
            let features = self.device.properties_of(format)?.buffer_features;
            if !features.contains(vk::FormatFeatureFlags::VERTEX_BUFFER) {
                return Err(Error::Unsupported(format!("vertices in the format {format}")));
            }
            let stride = if bytes.len() == format.size() { 0 } else { format.size() as u32 };
            attributes.push((location, format.raw()?, stride, per_instance));
            buffers.push(scratch.upload(bytes)?.raw);
        }
        let indices = draw.indices.map(|indices| {
            ensure(draw.vertices.end as usize <= indices.len(), "there are too few indices")?;
            scratch
                .upload(&indices.iter().flat_map(|index| index.to_ne_bytes()).collect::<Vec<_>>())
        });
        let indices = indices.transpose()?;

        let format = |view: &Option<View>| {
            view.as_ref().map_or(Ok(vk::Format::UNDEFINED), |view| view.format.raw())
        };
        let key = Key {
            rasterization,
            attributes,
            colours: targets.colours.iter().map(format).collect::<Result<_, _>>()?,
            depth: format(&targets.depth)?,
            samples,
            viewports: viewports.len() as u32,
        };
        let (layout, sets) = self.bind(&mut scratch, draw.bindings)?;
        let pipeline = self.graphics_pipeline(program, layout, key)?;

        let mut attachment = |view: &Option<View>, usage| {
            let view = view.as_ref().map(|view| self.raw_view(&mut scratch, view, usage));
            let info =
                vk::RenderingAttachmentInfo::default().image_layout(vk::ImageLayout::GENERAL);
            Ok::<_, Error>(info.image_view(view.transpose()?.unwrap_or_default()))
        };
        let depth = attachment(&targets.depth, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT)?;
        let colours = targets
            .colours
            .iter()
            .map(|view| attachment(view, vk::ImageUsageFlags::COLOR_ATTACHMENT));
        let colours = colours.collect::<Result<Vec<_>, _>>()?;
        let area = vk::Rect2D::from(vk::Extent2D { width, height });
        let mut rendering = vk::RenderingInfo::default()
            .render_area(area)
            .layer_count(layers)
            .color_attachments(&colours);
        if targets.depth.is_some() {
            rendering = rendering.depth_attachment(&depth);
        }
        let (first, count) = (draw.vertices.start, draw.vertices.len() as u32);
        // SAFETY: recording has begun, the pipeline was made for these targets, attributes and
        // sets, and robust buffer access covers vertices past the end of an attribute.
        scratch.submit(|commands| unsafe {
            raw.cmd_begin_rendering(commands, &rendering);
            raw.cmd_bind_pipeline(commands, POINT, pipeline);
            raw.cmd_bind_descriptor_sets(commands, POINT, layout, 0, &sets, &[]);
            raw.cmd_set_viewport(commands, 0, viewports);
            raw.cmd_set_scissor(commands, 0, &vec![area; viewports.len()]);
            if !buffers.is_empty() {
                raw.cmd_bind_vertex_buffers(commands, 0, &buffers, &vec![0; buffers.len()]);
            }
            if let Some([x, y, z]) = mesh_groups {
                mesh_shader::Device::new(&self.device.instance, raw)
                    .cmd_draw_mesh_tasks(commands, x, y, z);
            } else if let Some(indices) = indices {
                raw.cmd_bind_index_buffer(commands, indices.raw, 0, vk::IndexType::UINT32);
                raw.cmd_draw_indexed(commands, count, instances, first, 0, 0);
            } else {
                raw.cmd_draw(commands, count, instances, first, 0);
            }
            raw.cmd_end_rendering(commands);
        })
    }
}
