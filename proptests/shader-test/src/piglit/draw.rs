//! Drawing and dispatching.

use super::Test;
use super::fixed_function::Patches;
use super::program::Variant;
use super::vertices::{Rectangle, corners};
use crate::executor::{Loaded, format_of, zeros};
use crate::words::Words;
use crate::{Outcome, fail};
use nanoshade_compiler::Stage;
use nanoshade_reflect::ResourceKind;
use nanoshade_vulkan::{Binding, CompareOp, Descriptor, Draw, Rasterization, Topology, Viewport};
use std::ops::Range;
use std::rc::Rc;

/// What `enable` and its kin change.
pub struct State {
    pub variant: Variant,
    pub rasterization: Rasterization,
    pub patches: Patches,
    pub depth_test: bool,
    pub depth_function: CompareOp,
    pub program_point_size: bool,
    pub viewports: [Viewport; 16],
}

pub fn viewport([x, y, width, height]: [f32; 4]) -> Viewport {
    Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 }
}

impl State {
    pub fn new([width, height]: [u32; 2]) -> Self {
        State {
            variant: Variant::default(),
            // Row 0 is at the bottom, so OpenGL's counterclockwise is Vulkan's clockwise.
            rasterization: Rasterization {
                clockwise: true,
                last_provokes: true,
                ..Default::default()
            },
            patches: Patches { vertices: 3, outer: [1.0; 4], inner: [1.0; 2] },
            depth_test: false,
            depth_function: CompareOp::LESS,
            program_point_size: false,
            viewports: [viewport([0.0, 0.0, width as f32, height as f32]); 16],
        }
    }
}

/// For a mode that Vulkan lacks, the order in which to draw some vertices.
type Order = fn(Range<u32>) -> Vec<u32>;

/// Each triangle ends with its quad's last vertex, which is the one that provokes.
fn quads(vertices: Range<u32>, step: usize, corners: [u32; 6]) -> Vec<u32> {
    let firsts = (vertices.start..vertices.end.saturating_sub(3)).step_by(step);
    firsts.flat_map(|first| corners.map(|corner| first + corner)).collect()
}

const MODES: [(&str, (Topology, Option<Order>)); 15] = [
    ("GL_POINTS", (Topology::POINT_LIST, None)),
    ("GL_LINES", (Topology::LINE_LIST, None)),
    ("GL_LINE_STRIP", (Topology::LINE_STRIP, None)),
    ("GL_LINE_LOOP", (Topology::LINE_STRIP, Some(|all| all.clone().chain([all.start]).collect()))),
    ("GL_TRIANGLES", (Topology::TRIANGLE_LIST, None)),
    ("GL_TRIANGLE_STRIP", (Topology::TRIANGLE_STRIP, None)),
    ("GL_TRIANGLE_FAN", (Topology::TRIANGLE_FAN, None)),
    ("GL_QUADS", (Topology::TRIANGLE_LIST, Some(|all| quads(all, 4, [0, 1, 3, 1, 2, 3])))),
    ("GL_QUAD_STRIP", (Topology::TRIANGLE_LIST, Some(|all| quads(all, 2, [0, 1, 3, 2, 0, 3])))),
    (
        "GL_POLYGON",
        (
            Topology::TRIANGLE_LIST,
            Some(|all| all.clone().skip(2).flat_map(|at| [at - 1, at, all.start]).collect()),
        ),
    ),
    ("GL_LINES_ADJACENCY", (Topology::LINE_LIST_WITH_ADJACENCY, None)),
    ("GL_LINE_STRIP_ADJACENCY", (Topology::LINE_STRIP_WITH_ADJACENCY, None)),
    ("GL_TRIANGLES_ADJACENCY", (Topology::TRIANGLE_LIST_WITH_ADJACENCY, None)),
    ("GL_TRIANGLE_STRIP_ADJACENCY", (Topology::TRIANGLE_STRIP_WITH_ADJACENCY, None)),
    ("GL_PATCHES", (Topology::PATCH_LIST, None)),
];

/// What one command draws.
struct Shapes {
    topology: Topology,
    patch_vertices: u32,
    vertices: Range<u32>,
    indices: Option<Vec<u32>>,
    instances: u32,
    rectangle: Rectangle,
}

impl Test<'_> {
    pub fn draw_rectangle(&mut self, words: &mut Words, is_instanced: bool) -> Outcome {
        let (is_textured, is_in_pixels, is_patch) =
            (words.eat("tex"), words.eat("ortho"), words.eat("patch"));
        let instances = if is_instanced { words.integer()? } else { 1 };
        let mut place = words.floats()?;
        if is_in_pixels {
            let size = self.framebuffers.window_size();
            place = std::array::from_fn(|at| {
                2.0 * place[at] / f64::from(size[at % 2]) - if at < 2 { 1.0 } else { 0.0 }
            });
        }
        let coordinates = if is_textured { corners(words.floats()?) } else { Vec::new() };
        self.draw(Shapes {
            topology: if is_patch { Topology::PATCH_LIST } else { Topology::TRIANGLE_STRIP },
            patch_vertices: 4,
            vertices: 0..4,
            indices: None,
            instances,
            rectangle: Rectangle { positions: corners(place), coordinates },
        })
    }

    pub fn draw_arrays(&mut self, words: &mut Words) -> Outcome {
        let is_instanced = words.eat("instanced");
        let ((topology, order), [first, count]) = (words.one_of(&MODES)?, words.integers()?);
        let instances = if is_instanced { words.integer()? } else { 1 };
        let vertices = first..first.saturating_add(count);
        self.vertices.check_range(vertices.end)?;
        zeros(count as usize * 24)?;
        let indices = order.map(|order| order(vertices.clone()));
        let vertices = indices.as_ref().map_or(vertices, |indices| 0..indices.len() as u32);
        let (patch_vertices, rectangle) = (self.state.patches.vertices, Rectangle::default());
        self.draw(Shapes { topology, patch_vertices, vertices, indices, instances, rectangle })
    }

    fn variant(&self, shapes: &Shapes) -> Variant {
        let (programs, state) = (&self.programs, &self.state);
        let lacks = |stage| !programs.has(stage);
        let makes_points =
            shapes.topology == Topology::POINT_LIST || programs.mentions(&["points", "point_mode"]);
        let has_own_size =
            (state.program_point_size || programs.is_es()) && programs.mentions(&["gl_PointSize"]);
        Variant {
            draw_buffers: self.framebuffers.draw.targets.colours.len() as u32,
            depth_mode: self.textures.depth_mode,
            point_size: (makes_points && !has_own_size).then_some(1.0),
            fixed_vertices: lacks(Stage::Vertex),
            fixed_fragments: (lacks(Stage::Fragment) && !programs.is_es())
                .then(|| self.textures.has_fixed_texture()),
            patches: (lacks(Stage::TessControl) && !lacks(Stage::TessEvaluation))
                .then_some(Patches { vertices: shapes.patch_vertices, ..state.patches }),
            ..state.variant.clone()
        }
    }

    fn draw(&mut self, shapes: Shapes) -> Outcome {
        let height = self.framebuffers.draw.size[1];
        self.uniforms.set_state("gl_FramebufferHeight".into(), &[height.into()]);
        let (loaded, bindings) = self.prepare(self.variant(&shapes))?;
        let vertex_stage = loaded.stage(Stage::Vertex).ok_or("there is no vertex shader")?;
        let (state, targets) = (&self.state, &self.framebuffers.draw.targets);
        let mut outputs = loaded.interfaces.iter().flat_map(|interface| &interface.outputs);
        let has_viewports =
            outputs.any(|output| output.built_in.as_deref() == Some("ViewportIndex"));
        if shapes.vertices.is_empty() {
            return Ok(());
        }
        Ok(self.executor.session.draw(&Draw {
            program: loaded.program,
            bindings: &bindings,
            attributes: &self.vertices.attributes(vertex_stage, &shapes.rectangle),
            vertices: shapes.vertices,
            indices: shapes.indices.as_deref(),
            instances: shapes.instances,
            rasterization: Rasterization {
                topology: shapes.topology,
                patch_vertices: shapes.patch_vertices,
                depth_test: (state.depth_test && targets.depth.is_some())
                    .then_some(state.depth_function),
                ..state.rasterization
            },
            viewports: if has_viewports { &state.viewports } else { &state.viewports[..1] },
            targets,
        })?)
    }

    pub fn compute(&mut self, words: &mut Words) -> Outcome {
        let (groups, (loaded, bindings)) = (words.integers()?, self.prepare(Variant::default())?);
        Ok(self.executor.session.dispatch(loaded.program, &bindings, &[], groups)?)
    }

    /// The program for some state, and all that is bound to it.
    fn prepare(&mut self, variant: Variant) -> Outcome<(Rc<Loaded>, Vec<Binding>)> {
        let Test { executor, uniforms, textures, buffers, .. } = self;
        let linked = self.programs.get(executor, variant)?;
        linked.blocks.catch_up(&linked.loaded, uniforms);
        let bindings = linked.loaded.bind(|resource, element| {
            let unit = uniforms.unit(resource, element);
            Ok(match &resource.kind {
                ResourceKind::UniformBuffer { .. } => {
                    Descriptor::Uniforms(linked.blocks.bytes(resource, element))
                }
                ResourceKind::StorageBuffer { block } => Descriptor::StorageBuffer(buffers.bound(
                    &mut executor.session,
                    resource,
                    block,
                    element,
                )?),
                ResourceKind::CombinedImageSampler { image } => {
                    textures.sampled(executor, image, unit)?
                }
                ResourceKind::StorageImage { image } => textures.storage(executor, image, unit)?,
                ResourceKind::UniformTexelBuffer { image } => Descriptor::UniformTexels(
                    executor.session.buffer(&[0; 16])?,
                    format_of(image.scalar, 4),
                ),
                ResourceKind::StorageTexelBuffer { image } => Descriptor::StorageTexels(
                    executor.session.buffer(&[0; 16])?,
                    format_of(image.scalar, 4),
                ),
                _ => return fail(format!("OpenGL has no resource like `{}`", resource.name)),
            })
        })?;
        Ok((linked.loaded.clone(), bindings))
    }
}
