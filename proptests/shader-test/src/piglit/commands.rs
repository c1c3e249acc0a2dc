//! The commands of the `[test]` section.

use super::Test;
use super::buffers::Point;
use super::draw::viewport;
use super::textures::COMPARISONS;
use crate::words::Words;
use crate::{Outcome, fail};
use nanoshade_vulkan::PolygonMode;

type Run = fn(&mut Test, &mut Words) -> Outcome;

/// Every command has finished before the next starts, so barriers and hints have nothing to do.
const NOTHING: Run = |_, _| Ok(());

fn set<T>(place: &mut T, value: T) -> Outcome {
    *place = value;
    Ok(())
}

/// Each command, before any other whose name starts its own.
#[rustfmt::skip]
const COMMANDS: &[(&str, Run)] = &[
    ("uniform", |test, words| test.uniform(words)),
    ("ubo array index", |test, words| set(&mut test.uniforms.block_element, words.integer()?)),
    ("block array index", |test, words| set(&mut test.uniforms.block_element, words.integer()?)),
    ("active uniform", |test, words| test.active_uniform(words)),
    ("active shader program", NOTHING),
    ("link success", |test, _| test.programs.own().map(drop)),
    ("link error", |test, _| test.programs.expect_error()),

    ("draw rect", |test, words| test.draw_rectangle(words, false)),
    ("draw instanced rect", |test, words| test.draw_rectangle(words, true)),
    ("draw arrays", |test, words| test.draw_arrays(words)),
    ("compute", |test, words| test.compute(words)),

    ("probe ssbo", |test, words| test.probe_ssbo(words)),
    ("probe atomic counter", |test, words| test.probe_atomic_counter(words)),
    ("probe warn", |test, words| test.probe(words, false)),
    ("probe", |test, words| test.probe(words, false)),
    ("relative probe", |test, words| test.probe(words, true)),
    ("tolerance", |test, words| test.set_tolerance(words)),

    ("clear color", |test, words| set(&mut test.framebuffers.clear_colour, Some(words.floats()?))),
    ("clear depth", |test, words| set(&mut test.framebuffers.clear_depth, Some(words.float()?))),
    ("clear", |test, _| test.clear()),
    ("fb", |test, words| test.bind_framebuffer(words)),
    ("blit", |test, words| test.blit(words)),

    ("texture", |test, words| test.texture(words)),
    ("texparameter", |test, words| test.texture_parameter(words)),
    ("image texture", |test, words| test.image_texture(words)),
    ("ssbo", |test, words| test.ssbo(words)),
    ("atomic counters", |test, words| test.create_buffer(Point::Counters, 0, words.integer::<u32>()? as usize * 4)),
    ("atomic counter", |test, words| test.atomic_counter(words)),

    ("ortho", |test, words| test.ortho(words)),
    ("frustum", |test, words| test.frustum(words)),
    ("clip plane", |test, words| test.clip_plane(words)),
    ("light", |test, words| test.light(words)),
    ("color", |test, words| test.set_attribute("gl_Color".into(), words)),
    ("texcoord", |test, words| test.set_attribute(format!("gl_MultiTexCoord{}", words.word()?), words)),
    ("vertex attrib", |test, words| test.set_attribute((words.word()?.into(), words.word()?).0, words)),

    ("enable", |test, words| test.enable(words, true)),
    ("disable", |test, words| test.enable(words, false)),
    ("depthfunc", |test, words| test.depth_function(words)),
    ("shade model", |test, words| set(&mut test.state.variant.flat_shading, words.one_of(&[("flat", true), ("smooth", false)])?)),
    ("provoking vertex", |test, words| set(&mut test.state.rasterization.last_provokes, words.one_of(&[("last", true), ("first", false)])?)),
    ("polygon mode GL_FRONT_AND_BACK", |test, words| set(&mut test.state.rasterization.polygon_mode, words.one_of(&POLYGON_MODES)?)),
    ("patch parameter vertices", |test, words| set(&mut test.state.patches.vertices, words.integer()?)),
    ("patch parameter default level outer", |test, words| set(&mut test.state.patches.outer, words.floats()?)),
    ("patch parameter default level inner", |test, words| set(&mut test.state.patches.inner, words.floats()?)),
    ("viewport indexed", |test, words| test.set_viewport(words)),

    ("memory barrier", NOTHING),
    ("hint", NOTHING),
    ("program binary save restore", NOTHING),
];

const POLYGON_MODES: [(&str, PolygonMode); 3] = [
    ("GL_FILL", PolygonMode::FILL),
    ("GL_LINE", PolygonMode::LINE),
    ("GL_POINT", PolygonMode::POINT),
];

impl Test<'_> {
    pub fn command(&mut self, words: &mut Words) -> Outcome {
        words.eat_one_of(COMMANDS).ok_or("unknown command")?(self, words)
    }

    fn set_tolerance(&mut self, words: &mut Words) -> Outcome {
        self.tolerance
            .iter_mut()
            .zip(words.remaining(Words::float)?)
            .for_each(|(old, new)| *old = new);
        Ok(())
    }

    fn set_attribute(&mut self, name: String, words: &mut Words) -> Outcome {
        let mut value = [0.0, 0.0, 0.0, 1.0];
        value.iter_mut().zip(words.remaining(Words::float)?).for_each(|(old, new)| *old = new);
        self.vertices.current.insert(name, value);
        Ok(())
    }

    fn set_viewport(&mut self, words: &mut Words) -> Outcome {
        let place = self
            .state
            .viewports
            .get_mut(words.integer::<usize>()?)
            .ok_or("there is no such viewport")?;
        set(place, viewport(words.floats()?.map(|value| value as f32)))
    }

    fn depth_function(&mut self, words: &mut Words) -> Outcome {
        let name = words.word()?.trim_start_matches("GL_").to_lowercase();
        set(&mut self.state.depth_function, Words::new(&name).one_of(&COMPARISONS)?)
    }

    fn enable(&mut self, words: &mut Words, is_on: bool) -> Outcome {
        let (name, state) = (words.word()?, &mut self.state);
        let plane = name.strip_prefix("GL_CLIP_PLANE").or(name.strip_prefix("GL_CLIP_DISTANCE"));
        if let Some(bit) = plane.and_then(|plane| 1u8.checked_shl(plane.parse().ok()?)) {
            let others = state.variant.clip_planes & !bit;
            return set(&mut state.variant.clip_planes, if is_on { others | bit } else { others });
        }
        let switch = match name {
            "GL_VERTEX_PROGRAM_TWO_SIDE" => &mut state.variant.two_sided,
            "GL_PROGRAM_POINT_SIZE" => &mut state.program_point_size,
            "GL_DEPTH_TEST" => &mut state.depth_test,
            "GL_DEPTH_CLAMP" => &mut state.rasterization.depth_clamp,
            "GL_SAMPLE_ALPHA_TO_COVERAGE" => &mut state.rasterization.alpha_to_coverage,
            _ => return fail(format!("unknown capability `{name}`")),
        };
        set(switch, is_on)
    }
}
