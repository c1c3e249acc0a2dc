//! One generated shader in one language, with its inputs.

use crate::Failure;
use nanopass::{Module, Program, Span};
use nanoshade_diagnostics::{Diagnostics, SourceMap};
use nanoshade_front::{
    FileIncludes, Glsl, Hlsl, Includes, Language, MemoryIncludes, Options, ShaderModel,
};
use nanoshade_generate::{Shader, Sketch};
use nanoshade_ir::Stage;
use nanoshade_ir::irs::Source;
use nanoshade_ir::run::{Case, Inputs};
use std::path::{Path, PathBuf};

/// One generated shader in one language, with its inputs.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Sample {
    pub language: Language,
    pub stage: Stage,
    pub text: String,
    pub case: Case,
    /// How its GLSL is read.
    pub glsl: Glsl,
    /// How its HLSL is read.
    pub hlsl: Hlsl,
}

type Found = (PathBuf, Box<dyn Program>, Option<Case>);

impl Sample {
    /// Generated programs are small, so a run that is longer than this does not end.
    const STEPS: u64 = 400_000;

    /// A shader with no inputs.
    pub fn new(language: Language, stage: Stage, text: String) -> Self {
        Self {
            language,
            stage,
            text,
            case: Case::default(),
            glsl: Glsl::default(),
            hlsl: Hlsl::default(),
        }
    }

    /// A sketch, with inputs that `seed` makes up. Half of those for OpenGL are read with some of its state.
    pub fn of_sketch(
        Sketch { is_hlsl, is_old, is_for_dxbc, stage, text }: Sketch,
        seed: u64,
    ) -> Self {
        let mut sample = Self::new(
            if is_hlsl { Language::Hlsl } else { Language::Glsl },
            Stage::from_extension(stage).unwrap_or_default(),
            text,
        );
        (sample.case.seed, sample.case.fill) = (Some(seed as u32 as u64), Some(seed as u32 as u64));
        if is_old && is_hlsl || is_for_dxbc {
            sample.hlsl = Hlsl {
                shader_model: Some(if is_old { ShaderModel::Sm3_0 } else { ShaderModel::Sm5_1 }),
                for_direct3d: true,
                ..Hlsl::default()
            };
        } else if is_old {
            let state = Glsl {
                clip_planes: Some(0b101),
                draw_buffers: 2,
                two_sided: true,
                point_size: Some(2.0),
                ..Glsl::default()
            };
            sample.glsl = Glsl {
                opengl: true,
                auto_map_locations: true,
                ..if seed.is_multiple_of(2) { state } else { Glsl::default() }
            };
        }
        sample
    }

    /// Each file under a folder whose name gives a stage, in its language's first IR, with the case that it states.
    pub(crate) fn all_under(folder: &Path) -> Result<Vec<Found>, String> {
        let mut all = Vec::new();
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let path = entry.map_err(|error| error.to_string())?.into_path();
            let name = path.to_string_lossy().into_owned();
            let (stem, language) = name
                .strip_suffix(".hlsl")
                .map_or((&*name, Language::Glsl), |stem| (stem, Language::Hlsl));
            let Some(stage) =
                stem.rsplit_once('.').and_then(|(_, extension)| Stage::from_extension(extension))
            else {
                continue;
            };
            let text = nanoshade_front::read_source(&path)
                .map_err(|error| format!("cannot read {name}: {error}"))?;
            let case = Case::parse(&text, Span::NONE).ok().filter(|case| *case != Case::default());
            let sample = Self {
                glsl: Glsl { auto_map_locations: true, ..Glsl::default() },
                ..Self::new(language, stage, text)
            };
            let program = sample
                .read(&name, &mut FileIncludes { directories: vec![folder.into()] })
                .map_err(|failure| failure.reason)?;
            all.push((path, program, case));
        }
        if all.is_empty() {
            Err(format!("there is no shader under {}", folder.display()))
        } else {
            Ok(all)
        }
    }

    /// A shader as GLSL, and as HLSL if its stage has that. `seed` makes up its stage inputs.
    pub fn all_of(shader: &Shader, seed: u64) -> Vec<Self> {
        let stage = stage_of(shader.stage());
        let seed = (stage != Stage::Compute).then_some(seed);
        let case = Case {
            buffer: shader.storage().into(),
            uniform: shader.uniform().into(),
            seed,
            ..Case::default()
        };
        let texts = [(Language::Glsl, shader.glsl())]
            .into_iter()
            .chain(shader.hlsl().map(|text| (Language::Hlsl, text)));
        texts
            .map(|(language, text)| Self { case: case.clone(), ..Self::new(language, stage, text) })
            .collect()
    }

    /// The shader in the IR where the stock pipelines start.
    pub fn translate(&self) -> Result<Module<Source>, Failure> {
        Self::lowered(self.as_written()?)
    }

    pub(crate) fn lowered(written: Box<dyn Program>) -> Result<Module<Source>, Failure> {
        let shared = nanoshade_pipelines::elaborate(written, &mut Vec::new());
        let lowered = shared.and_then(|module| nanoshade_pipelines::opengl().run(module));
        lowered.map_err(|error| Failure::new("the passes above `Source`", error.message))
    }

    /// The shader in its language's first IR.
    pub fn as_written(&self) -> Result<Box<dyn Program>, Failure> {
        self.read("generated", &mut MemoryIncludes::default())
    }

    fn read(&self, name: &str, includes: &mut dyn Includes) -> Result<Box<dyn Program>, Failure> {
        let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
        let file = sources.add(name, self.text.as_str());
        let options = Options {
            stage: Some(self.stage),
            glsl: self.glsl,
            hlsl: self.hlsl.clone(),
            is_reflected: true,
            ..Options::new(self.language)
        };
        let module =
            nanoshade_front::translate(file, &options, includes, &mut sources, &mut diagnostics);
        let errors = diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity == nanoshade_diagnostics::Severity::Error);
        module.ok_or_else(|| {
            Failure::new(
                "the front end",
                errors.map(|error| sources.render(error, false)).collect::<String>(),
            )
        })
    }

    /// What `module`, its translation, runs on.
    pub fn inputs(&self, module: &dyn Program) -> Inputs {
        Inputs { steps: Self::STEPS, ..Inputs::of_case(module, &self.case) }
    }

    /// The end of a file name that gives its language and stage.
    pub fn extension(&self) -> String {
        let stage = Stage::EXTENSIONS
            .iter()
            .find(|(stage, _)| *stage == self.stage)
            .map_or("", |(_, extension)| extension);
        match (self.language, self.stage) {
            (Language::Glsl, _) => stage.into(),
            (Language::Hlsl, Stage::Compute) => "hlsl".into(),
            (Language::Hlsl, _) => format!("{stage}.hlsl"),
        }
    }
}

fn stage_of(stage: nanoshade_generate::Stage) -> Stage {
    use nanoshade_generate::Stage as Generated;
    match stage {
        Generated::Vertex => Stage::Vertex,
        Generated::TessControl => Stage::TessControl,

        Generated::Geometry => Stage::Geometry,
        Generated::Fragment => Stage::Fragment,
        Generated::Compute => Stage::Compute,
    }
}

/// A file that holds its own inputs.
impl std::fmt::Display for Sample {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.case, self.text)
    }
}
