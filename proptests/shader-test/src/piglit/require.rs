//! The `[require]` section. The context that it is asked of has OpenGL 4.6 and OpenGL ES 3.2.

use crate::executor::Executor;
use crate::script::Section;
use crate::words::Words;
use crate::{Outcome, Stop, fail};
use nanoshade_compiler::{MemoryIncludes, SourceFile, Stage};
use nanoshade_vulkan::Limits;

pub struct Requirements {
    /// The version of shaders with no `#version`, and whether it is of ES.
    pub version: Option<(u32, bool)>,
    pub extensions: Vec<String>,
    pub size: [u32; 2],
    pub depth_buffer: bool,
    pub separable: bool,
}

impl Requirements {
    pub fn read<'a>(
        sections: impl Iterator<Item = &'a Section<'a>>,
        executor: &Executor,
    ) -> Outcome<Self> {
        let mut required = Requirements {
            version: None,
            extensions: Vec::new(),
            size: [250, 250],
            depth_buffer: false,
            separable: false,
        };
        for command in sections.flat_map(Section::commands) {
            if !command.run(|words| required.holds(words, executor))? {
                return Err(Stop::Skip(format!("it requires {}", command.text)));
            }
        }
        Ok(required)
    }

    fn holds(&mut self, words: &mut Words, executor: &Executor) -> Outcome<bool> {
        match words.word()? {
            api @ ("GL" | "GLSL") => {
                let is_es = words.eat("ES");
                let _ = words.eat("CORE") || words.eat("COMPAT");
                let (holds, version) = (words.comparison()?, (words.float()? * 100.0).round());
                if api == "GLSL" {
                    self.version = Some((version as u32, is_es));
                }
                return Ok(holds(if is_es { 320.0 } else { 460.0 }, version));
            }
            "SIZE" => self.size = words.integers()?,
            "SSO" => self.separable = words.eat("ENABLED"),
            "depthbuffer" => self.depth_buffer = true,
            "SPIRV" if words.eat("ONLY") => return fail("tests of SPIR-V alone are not supported"),
            "INT" => return self.holds(words, executor),
            name if name.starts_with("GL_")
                && words.peek().is_some_and(|next| next.starts_with(['<', '>', '=', '!'])) =>
            {
                let (holds, wanted) = (words.comparison()?, words.float()?);
                let has = limit(name, executor.session.device().limits());
                return Ok(has.is_none_or(|has| holds(has.into(), wanted)));
            }
            name if name.starts_with("GL_") => self.extensions.push(name.into()),
            name if name.starts_with("!GL_") => return Ok(!has_extension(&name[1..], executor)),
            // piglit takes any other line as a comment, and files rely on that.
            _ => {}
        }
        Ok(true)
    }

    /// A required extension that one of `files` names, and that the compiler does not have.
    pub fn missing_extension(&self, files: &[SourceFile], executor: &Executor) -> Option<&str> {
        let is_named = |name: &&str| files.iter().any(|file| file.text.contains(name));
        let mut named = self.extensions.iter().map(String::as_str).filter(is_named);
        named.find(|name| !has_extension(name, executor))
    }
}

fn has_extension(name: &str, executor: &Executor) -> bool {
    ["460", "320 es", "100"].iter().any(|version| {
        let text = format!("#version {version}\n#ifndef {name}\n#error\n#endif\nvoid main() {{}}");
        let file = SourceFile { name: name.into(), text, stage: Some(Stage::Vertex) };
        let mut options = executor.options.clone();
        options.glsl.opengl = true;
        nanoshade_compiler::check_source(&file, &options, &mut MemoryIncludes::default()).is_ok()
    })
}

/// One of OpenGL's limits, if the device has its like. A file that asks for any other just runs.
fn limit(name: &str, limits: &Limits) -> Option<u32> {
    Some(match name.strip_prefix("GL_MAX_")? {
        "VARYING_COMPONENTS" | "VERTEX_OUTPUT_COMPONENTS" => limits.max_vertex_output_components,
        "FRAGMENT_INPUT_COMPONENTS" => limits.max_fragment_input_components,
        "VERTEX_ATTRIBS" => limits.max_vertex_input_attributes,
        "DRAW_BUFFERS" | "COLOR_ATTACHMENTS" => limits.max_color_attachments,
        "CLIP_DISTANCES" => limits.max_clip_distances,
        "CULL_DISTANCES" => limits.max_cull_distances,
        "VIEWPORTS" => limits.max_viewports,
        name if name.ends_with("_UNIFORM_COMPONENTS") => limits.max_uniform_buffer_range / 4,
        name if name.ends_with("_SHADER_STORAGE_BLOCKS") => {
            limits.max_per_stage_descriptor_storage_buffers
        }
        _ => return None,
    })
}
