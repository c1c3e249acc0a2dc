//! One generated shader in one language, with its inputs.

use crate::Failure;
use nanopass::{Module, Program};
use nanoshade_diagnostics::{Diagnostics, SourceMap};
use nanoshade_front::{Language, MemoryIncludes, Options};
use nanoshade_generate::Shader;
use nanoshade_ir::Stage;
use nanoshade_ir::irs::Source;
use nanoshade_ir::run::{Case, Inputs};

/// One generated shader in one language, with its inputs.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Sample {
    pub language: Language,
    pub stage: Stage,
    pub text: String,
    pub case: Case,
}

impl Sample {
    /// Generated programs are small, so a run that is longer than this does not end.
    const STEPS: u64 = 400_000;

    /// A shader as GLSL, and as HLSL if its stage has that. `seed` makes up its stage inputs.
    pub fn all_of(shader: &Shader, seed: u64) -> Vec<Self> {
        use nanoshade_generate::Stage as Generated;
        let stage = match shader.stage() {
            Generated::Vertex => Stage::Vertex,
            Generated::TessControl => Stage::TessControl,
            Generated::Geometry => Stage::Geometry,
            Generated::Fragment => Stage::Fragment,
            Generated::Compute => Stage::Compute,
        };
        let seed = (stage != Stage::Compute).then_some(seed);
        let case = Case {
            buffer: shader.storage().into(),
            uniform: shader.uniform().into(),
            expect: Vec::new(),
            seed,
        };
        let texts = [(Language::Glsl, shader.glsl())]
            .into_iter()
            .chain(shader.hlsl().map(|text| (Language::Hlsl, text)));
        texts.map(|(language, text)| Self { language, stage, text, case: case.clone() }).collect()
    }

    /// The shader in the IR where the stock pipelines start.
    pub fn translate(&self) -> Result<Module<Source>, Failure> {
        let shared = nanoshade_pipelines::elaborate(self.as_written()?, &mut Vec::new());
        let lowered = shared.and_then(|module| nanoshade_pipelines::opengl().run(module));
        lowered.map_err(|error| Failure::new("the passes above `Source`", error.message))
    }

    /// The shader in its language's first IR.
    pub fn as_written(&self) -> Result<Box<dyn Program>, Failure> {
        let (mut sources, mut diagnostics) = (SourceMap::new(), Diagnostics::new());
        let file = sources.add("generated", self.text.as_str());
        let options = Options { stage: Some(self.stage), ..Options::new(self.language) };
        let module = nanoshade_front::translate(
            file,
            &options,
            &mut MemoryIncludes::default(),
            &mut sources,
            &mut diagnostics,
        );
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
    pub fn inputs(&self, module: &Module<Source>) -> Inputs {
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

/// A file that holds its own inputs.
impl std::fmt::Display for Sample {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.case, self.text)
    }
}
