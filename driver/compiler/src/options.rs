//! What a caller chooses.

use crate::{
    BindingMap, BufferLayout, Conventions, Extras, FileIncludes, Glsl, Hlsl, Language, Pipeline,
    Shifts, SourceMap, SpirvVersion, Stage, Target,
};
use std::path::PathBuf;

/// How to compile. Start from `Options::default()`, and set what differs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The language. By default a name that ends in `.hlsl` or `.fx` is HLSL, and any other is GLSL.
    pub language: Option<Language>,
    /// The stage. By default it comes from the name, as in `x.frag` or `x.frag.hlsl`, or from the source.
    pub stage: Option<Stage>,
    /// The entry point, if it is not `main`.
    pub entry: Option<String>,
    /// The entry point's name in SPIR-V, if it is not its own.
    pub exported_entry: Option<String>,
    /// What to compile to. Direct3D has a pipeline of its own, which always optimises.
    pub target: Target,
    /// The pipeline. By default it is the first that has the shader's IR and the passes asked for.
    pub pipeline: Option<Pipeline>,
    /// Whether to optimise.
    pub optimize: bool,
    /// Passes of your own.
    pub extras: Extras,
    /// Macros, as name and value.
    pub defines: Vec<(String, String)>,
    /// Text that is read after `#version` and the macros, and before the rest of each file.
    pub preamble: String,
    /// Other values for GLSL's constants, by glslang's names: `MaxDrawBuffers` or `MaxComputeWorkGroupSizeX`.
    pub limits: Vec<(String, i32)>,
    /// Where a file's `#include`s are looked for, besides its own folder.
    pub include_directories: Vec<PathBuf>,
    /// Whether HLSL's `&&`, `||` and `?:` skip the side that they do not need.
    pub hlsl_2021: bool,
    /// How HLSL's buffers are laid out.
    pub layout: BufferLayout,
    /// What is added to HLSL's register numbers to give bindings.
    pub shifts: Shifts,
    /// How to read GLSL, and the state of OpenGL to build in.
    pub glsl: Glsl,
    /// What only HLSL needs.
    pub hlsl: Hlsl,
    /// Whose bindings, locations and layout to give.
    pub conventions: Conventions,
    /// How bindings move under [`Conventions::Glslc`].
    pub binding_map: BindingMap,
    /// Whether optimised SPIR-V still declares the resources and constants that it does not use.
    pub preserve_bindings: bool,
    /// The version of SPIR-V. By default it is the lowest that the shader needs.
    pub spirv_version: Option<SpirvVersion>,
    /// Whether SPIR-V has the source, each instruction's line, and names for local variables.
    pub debug: bool,
    /// Whether to describe the shader's interface, in [`Compiled::reflection`](crate::Compiled).
    pub reflect: bool,
    /// Whether Direct3D bytecode leaves out what only reflection reads.
    pub strip_reflection: bool,
    /// Whether a pixel shader of Direct3D 9 may compute everything with partial precision.
    pub partial_precision: bool,
    /// What a program of an effect is for.
    pub(crate) purpose: nanoshade_d3d9::Purpose,
}

impl Options {
    fn entry(&self) -> String {
        self.entry.as_deref().unwrap_or("main").into()
    }

    /// The language of the file `name`, and its stage unless only its text can give that.
    pub fn language_and_stage(&self, name: &str) -> (Language, Option<Stage>) {
        let name = name.to_ascii_lowercase();
        let (stem, last) = name.rsplit_once('.').unwrap_or_default();
        let language = if matches!(last, "hlsl" | "fx") { Language::Hlsl } else { Language::Glsl };
        let stage =
            Stage::from_extension(last).or_else(|| Stage::from_extension(stem.rsplit_once('.')?.1));
        (self.language.unwrap_or(language), self.target.stage().or(self.stage).or(stage))
    }

    pub(crate) fn front_end(&self, name: &str) -> nanoshade_front::Options {
        let (language, stage) = self.language_and_stage(name);
        nanoshade_front::Options {
            stage,
            entry: self.entry(),
            defines: self.defines.clone(),
            preamble: self.preamble.clone(),
            limits: self.limits.clone(),
            hlsl_2021: self.hlsl_2021,
            layout: if self.target == Target::SpirV { self.layout } else { BufferLayout::Dx },
            shifts: self.shifts,
            glsl: self.glsl,
            hlsl: self.hlsl(),
            conventions: self.conventions,
            binding_map: self.binding_map.clone(),
            is_reflected: self.reflect,
            ..nanoshade_front::Options::new(language)
        }
    }

    /// A Direct3D target reads HLSL as fxc does.
    pub(crate) fn hlsl(&self) -> Hlsl {
        let for_direct3d = self.target != Target::SpirV;
        let shader_model = self.target.shader_model().or(self.hlsl.shader_model);
        Hlsl { shader_model, for_direct3d, ..self.hlsl.clone() }
    }

    pub(crate) fn for_d3d9(&self, profile: crate::Profile) -> nanoshade_d3d9::Options {
        let &Self { purpose, partial_precision, .. } = self;
        nanoshade_d3d9::Options { profile, purpose, partial_precision }
    }

    /// Whether they name one pipeline.
    pub(crate) fn has_one_route(&self) -> bool {
        self.pipeline.is_some() || self.target != Target::SpirV
    }

    /// Includes from the file system, with these options' folders.
    pub fn includes(&self) -> FileIncludes {
        FileIncludes { directories: self.include_directories.clone() }
    }

    pub(crate) fn back_end(&self, sources: &SourceMap, is_hlsl: bool) -> nanoshade_spirv::Options {
        let debug =
            self.debug.then(|| nanoshade_spirv::Debug { sources: sources.clone(), is_hlsl });
        nanoshade_spirv::Options {
            entry: self.exported_entry.clone().unwrap_or_else(|| self.entry()),
            version: self.spirv_version,
            debug,
            strip_unused: self.optimize && !self.preserve_bindings,
            opengl: self.glsl.targets_opengl,
        }
    }
}
