//! Drawing and dispatching.

use super::Test;
use super::resources::{Class, Element, Stored};
use super::shaders::semantics;
use crate::Outcome;
use crate::executor::{Loaded, format_of};
use crate::words::Words;
use nanoshade_reflect::{Reflection, Scalar, Type};
use nanoshade_vulkan::{
    Attribute, Binding, CompareOp, Draw, Format, ImageInfo, Numbers, Rasterization, Targets,
    Topology, Viewport,
};
use std::collections::{BTreeMap, HashMap};

#[derive(Default)]
pub struct State {
    pub depth_function: Option<CompareOp>,
    pub depth_bounds: Option<[u32; 2]>,
    pub masked_samples: u32,
    pub target_size: [u32; 2],
    /// The left, top, width and height of those that the file sets.
    pub viewports: BTreeMap<u8, [f64; 4]>,
}

const TOPOLOGIES: [(&str, Topology); 5] = [
    ("triangle list", Topology::TRIANGLE_LIST),
    ("triangle strip", Topology::TRIANGLE_STRIP),
    ("point list", Topology::POINT_LIST),
    ("line list", Topology::LINE_LIST),
    ("line strip", Topology::LINE_STRIP),
];

/// One triangle that covers the target.
const QUAD: [f32; 6] = [-2.0, -2.0, -2.0, 4.0, 4.0, -2.0];

fn innermost_scalar(ty: &Type) -> Scalar {
    match ty {
        Type::Array { element, .. } => innermost_scalar(element),
        _ => ty.shape().map_or(Scalar::F32, |(scalar, ..)| scalar),
    }
}

/// The values of each of a vertex shader's inputs. A slot's elements follow each other with no gaps.
fn attributes(
    shader: &Reflection,
    layout: &[Element],
    vertices: &HashMap<u32, Vec<u8>>,
) -> Vec<Attribute> {
    let mut attributes = Vec::new();
    for input in &shader.inputs {
        for (name, index, location) in semantics(input) {
            let given = layout
                .iter()
                .position(|element| element.semantic == (name.clone(), index))
                .and_then(|at| {
                    let Element { slot, format, .. } = layout[at];
                    let size = |elements: &[Element]| {
                        elements
                            .iter()
                            .filter(|of| of.slot == slot)
                            .map(|of| of.format.size())
                            .sum()
                    };
                    let rows = vertices.get(&slot)?.chunks_exact(size(layout));
                    let bytes: Vec<_> = rows
                        .flat_map(|row| &row[size(&layout[..at])..][..format.size()])
                        .copied()
                        .collect();
                    (!bytes.is_empty()).then_some((format, bytes))
                });
            let (format, bytes) =
                given.unwrap_or((format_of(innermost_scalar(&input.ty), 1), vec![0; 4]));
            attributes.push(Attribute { location, format, bytes, per_instance: false });
        }
    }
    attributes
}

impl Test<'_> {
    fn bind(&mut self, loaded: &Loaded) -> Outcome<Vec<Binding>> {
        loaded.bind(|resource, element| {
            self.resources.describe(&mut self.executor, resource, element)
        })
    }

    pub fn dispatch(&mut self, words: &mut Words) -> Outcome {
        self.is_drawn = false;
        let (groups, Some(loaded)) = (words.integers()?, self.program(true)?) else {
            return Ok(());
        };
        let bindings = self.bind(&loaded)?;
        self.executor.session.dispatch(loaded.program, &bindings, &[], groups)?;
        self.is_drawn = true;
        Ok(())
    }

    fn targets(&mut self) -> Outcome<Targets> {
        self.resources.get(&mut self.executor, (Class::Target, 0))?;
        let view = |key| match self.resources.stored.get(&key) {
            Some(Stored::Image(view)) => Some(view.clone()),
            _ => None,
        };
        let mut colours: Vec<_> = (0..8).map(|slot| view((Class::Target, slot))).collect();
        while colours.pop_if(|last| last.is_none()).is_some() {}
        Ok(Targets { colours, depth: view((Class::Depth, 0)) })
    }

    pub fn draw(&mut self, words: &mut Words) -> Outcome {
        self.is_drawn = false;
        let is_quad = words.eat("quad");
        let (topology, patch_vertices) = match words.eat_one_of(&TOPOLOGIES) {
            _ if is_quad => (Topology::TRIANGLE_LIST, 0),
            Some(topology) => (topology, 0),
            None => (
                Topology::PATCH_LIST,
                (words.integer()?, words.one_of(&[("control point patch list", ())])?).0,
            ),
        };
        let count = if is_quad { 3 } else { words.integer()? };
        let instances = words.peek().map_or(Ok(1), |_| words.integer())?;
        let targets = self.targets()?;
        let first = targets.colours.iter().flatten().next().ok_or("there is no target")?;
        let ImageInfo { size, samples, .. } = self.executor.session.info(first.image);
        let (judges, state) = (&mut *self.executor.judges, &mut self.state);
        if (judges.samples, state.target_size) != (samples, [size[0], size[1]]) {
            (judges.samples, state.target_size) = (samples, [size[0], size[1]]);
            self.shaders.programs[0] = None;
        }
        let Some(loaded) = self.program(false)? else { return Ok(()) };
        let (bindings, resources) = (self.bind(&loaded)?, &mut self.resources);
        if is_quad {
            let format = Format::new(2, 32, Numbers::Float);
            resources.layout = vec![Element { slot: 0, format, semantic: ("POSITION".into(), 0) }];
            resources
                .vertices
                .insert(0, QUAD.iter().flat_map(|value| value.to_ne_bytes()).collect());
        }

        let [width, height, _] = size.map(f64::from);
        // Direct3D 9 has the centres of pixels at whole numbers.
        let shift = if self.context.model_number() < 4.0 { 0.5 } else { 0.0 };
        // A negative height turns Direct3D's upward y into Vulkan's downward one.
        let viewport = |index| {
            let [x, top, width, height] = self
                .state
                .viewports
                .get(&index)
                .unwrap_or(&[0.0, 0.0, width, height])
                .map(|value| value as f32);
            Viewport {
                x: x + shift,
                y: top + height + shift,
                width,
                height: -height,
                min_depth: 0.0,
                max_depth: 1.0,
            }
        };
        let last = self.state.viewports.keys().next_back().copied().unwrap_or(0);
        let State { depth_function, depth_bounds, masked_samples, .. } = self.state;
        self.executor.session.draw(&Draw {
            program: loaded.program,
            bindings: &bindings,
            attributes: &attributes(&loaded.interfaces[0], &resources.layout, &resources.vertices),
            vertices: 0..count,
            indices: None,
            instances,
            rasterization: Rasterization {
                topology,
                patch_vertices,
                clockwise: true,
                depth_test: targets
                    .depth
                    .as_ref()
                    .map(|_| depth_function.unwrap_or(CompareOp::LESS)),
                depth_bounds,
                masked_samples,
                ..Default::default()
            },
            viewports: &(0..=last).map(viewport).collect::<Vec<_>>(),
            targets: &targets,
        })?;
        self.is_drawn = true;
        Ok(())
    }
}
