//! Linking. Some of OpenGL's state is compiled into the shaders, so one file may need several programs.

use super::fixed_function::{self, Patches};
use super::require::Requirements;
use super::uniforms::Blocks;
use crate::executor::{Executor, Loaded, Module};
use crate::{Outcome, Stop, fail};
use nanoshade_compiler::{DepthMode, MemoryIncludes, Options, SourceFile, Stage};
use std::rc::Rc;

/// The state that a program is compiled for.
#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub clip_planes: u8,
    pub draw_buffers: u32,
    pub two_sided: bool,
    pub flat_shading: bool,
    pub depth_mode: DepthMode,
    pub point_size: Option<f32>,
    /// Whether it needs a vertex stage that the file lacks.
    pub fixed_vertices: bool,
    /// Whether it needs a fragment stage that the file lacks, and whether that has a texture.
    pub fixed_fragments: Option<bool>,
    /// What a missing tessellation control stage stands for.
    pub patches: Option<Patches>,
}

impl Default for Variant {
    fn default() -> Self {
        Variant {
            clip_planes: 0,
            draw_buffers: 1,
            two_sided: false,
            flat_shading: false,
            depth_mode: DepthMode::Luminance,
            point_size: None,
            fixed_vertices: false,
            fixed_fragments: None,
            patches: None,
        }
    }
}

pub struct Linked {
    variant: Variant,
    pub loaded: Rc<Loaded>,
    pub blocks: Blocks,
}

pub struct Programs {
    files: Vec<SourceFile>,
    options: Options,
    /// The first is the file's own shaders, in OpenGL's initial state.
    linked: Vec<Linked>,
    /// Why those did not link, if they did not.
    error: Option<Stop>,
    is_error_expected: bool,
}

impl Programs {
    /// It fails if a shader does not compile. A link error waits for the commands.
    pub fn new(
        executor: &mut Executor,
        files: Vec<SourceFile>,
        required: &Requirements,
    ) -> Outcome<Self> {
        let mut options = executor.options.clone();
        options.glsl.opengl = true;
        options.glsl.default_version = required.version;
        options.glsl.separable = required.separable;
        let mut programs =
            Programs { files, options, linked: Vec::new(), error: None, is_error_expected: false };
        let (options, includes) =
            (programs.options_for(&Variant::default()), &mut MemoryIncludes::default());
        match nanoshade_compiler::link(&programs.files, &options, includes) {
            Ok(shaders) => {
                let modules = shaders.into_iter().map(|shader| executor.accept(shader.compile()?));
                let modules = modules.collect::<Outcome<_>>()?;
                programs.add(executor, Variant::default(), modules)?;
            }
            Err(report) => {
                if let Some(name) = required.missing_extension(&programs.files, executor) {
                    return Err(Stop::Skip(format!(
                        "it requires {name}, which nanoshade does not have"
                    )));
                }
                for file in &programs.files {
                    nanoshade_compiler::check_source(file, &options, includes)?;
                }
                programs.error = Some(report.into());
            }
        }
        Ok(programs)
    }

    fn options_for(&self, variant: &Variant) -> Options {
        let mut options = self.options.clone();
        options.glsl.clip_planes = Some(variant.clip_planes);
        options.glsl.draw_buffers = variant.draw_buffers;
        options.glsl.two_sided = variant.two_sided;
        options.glsl.flat_shading = variant.flat_shading;
        options.glsl.depth_mode = variant.depth_mode;
        options.glsl.point_size = variant.point_size;
        options
    }

    fn add(&mut self, executor: &mut Executor, variant: Variant, modules: Vec<Module>) -> Outcome {
        let loaded = Rc::new(executor.load(modules)?);
        self.linked.push(Linked { variant, blocks: Blocks::new(&loaded)?, loaded });
        Ok(())
    }

    pub fn has(&self, stage: Stage) -> bool {
        self.files.iter().any(|file| file.stage == Some(stage))
    }

    /// Whether the text of a shader has one of `words`.
    pub fn mentions(&self, words: &[&str]) -> bool {
        self.files.iter().any(|file| words.iter().any(|word| file.text.contains(word)))
    }

    pub fn is_es(&self) -> bool {
        self.options.glsl.default_version.is_some_and(|(_, is_es)| is_es)
    }

    /// The file's own shaders, if they linked.
    pub fn own(&self) -> Outcome<Rc<Loaded>> {
        self.error.clone().map_or_else(|| Ok(self.linked[0].loaded.clone()), Err)
    }

    /// The program for some state.
    pub fn get(&mut self, executor: &mut Executor, variant: Variant) -> Outcome<&mut Linked> {
        self.own()?;
        let at = self
            .linked
            .iter()
            .position(|linked| linked.variant == variant)
            .unwrap_or(self.linked.len());
        if at == self.linked.len() {
            let (mut files, includes) = (self.files.clone(), &mut MemoryIncludes::default());
            files.extend(variant.fixed_vertices.then(fixed_function::vertex_stage));
            files.extend(variant.fixed_fragments.map(fixed_function::fragment_stage));
            let mut modules = Vec::new();
            for shader in nanoshade_compiler::link(&files, &self.options_for(&variant), includes)? {
                modules.push(executor.accept(shader.compile()?)?);
            }
            let evaluation =
                modules.iter().find(|module| module.interface.stage == Stage::TessEvaluation);
            if let Some((patches, evaluation)) = variant.patches.zip(evaluation) {
                let text = fixed_function::control_stage(&patches, &evaluation.interface);
                let compiled =
                    nanoshade_compiler::compile("fixed.tesc", &text, executor.options, includes)?;
                modules.push(executor.accept(compiled)?);
            }
            self.add(executor, variant, modules)?;
        }
        Ok(&mut self.linked[at])
    }

    /// The command `link error`.
    pub fn expect_error(&mut self) -> Outcome {
        self.is_error_expected = true;
        if self.error.is_some() { Ok(()) } else { fail("the shaders linked") }
    }

    pub fn finish(&self) -> Outcome {
        if self.is_error_expected { Ok(()) } else { self.own().map(drop) }
    }
}
