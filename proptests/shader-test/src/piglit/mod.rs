//! piglit's dialect: GLSL, and commands that stand for OpenGL's calls.

mod buffers;
mod commands;
mod draw;
mod fixed_function;
mod formats;
mod framebuffer;
mod probes;
mod program;
mod require;
mod texture_parameters;
mod textures;
mod uniforms;
mod vertices;

use crate::executor::Executor;
use crate::script::{self, Section};
use crate::{Outcome, fail};
use nanoshade_compiler::{SourceFile, Stage};

const SHADERS: [(&str, Stage); 6] = [
    ("vertex shader", Stage::Vertex),
    ("tessellation control shader", Stage::TessControl),
    ("tessellation evaluation shader", Stage::TessEvaluation),
    ("geometry shader", Stage::Geometry),
    ("fragment shader", Stage::Fragment),
    ("compute shader", Stage::Compute),
];

const PASSTHROUGH: &str = "
#if __VERSION__ < 130
#define INPUT attribute
#else
#define INPUT in
#endif
INPUT vec4 piglit_vertex;
void main() { gl_Position = piglit_vertex; }
";

/// All the state of one file's OpenGL context.
struct Test<'a> {
    executor: Executor<'a>,
    programs: program::Programs,
    uniforms: uniforms::Uniforms,
    textures: textures::Textures,
    buffers: buffers::Buffers,
    vertices: vertices::Vertices,
    framebuffers: framebuffer::Framebuffers,
    state: draw::State,
    tolerance: [f64; 4],
}

pub fn run(text: &str, mut executor: Executor) -> Outcome {
    let sections = script::sections(text);
    let titled = |title| sections.iter().filter(move |section| section.title == title);
    let required = require::Requirements::read(titled("require"), &executor)?;
    let mut files = Vec::new();
    for section in &sections {
        files.extend(shader(section)?);
    }
    if files.is_empty() {
        return fail("the file has no shader");
    }
    let mut test = Test {
        framebuffers: framebuffer::Framebuffers::new(&mut executor, &required)?,
        programs: program::Programs::new(&mut executor, files, &required)?,
        vertices: vertices::Vertices::read(titled("vertex data").next())?,
        state: draw::State::new(required.size),
        uniforms: Default::default(),
        textures: Default::default(),
        buffers: Default::default(),
        tolerance: [0.01; 4],
        executor,
    };
    for command in titled("test").flat_map(Section::commands) {
        command.run(|words| test.command(words))?;
    }
    test.programs.finish()
}

fn shader(section: &Section) -> Outcome<Option<SourceFile>> {
    let Section { title, line, .. } = *section;
    let (stage, text) = match SHADERS.iter().find(|(known, _)| *known == title) {
        Some(&(_, stage)) => (stage, section.text()),
        None if title == "vertex shader passthrough" => (Stage::Vertex, PASSTHROUGH.into()),
        None if matches!(title, "require" | "vertex data" | "test") => return Ok(None),
        None => return fail(format!("line {line}: unknown section [{title}]")),
    };
    Ok(Some(SourceFile { name: format!("[{title}] of line {line}"), text, stage: Some(stage) }))
}
