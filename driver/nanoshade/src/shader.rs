//! One shader on its way down a pipeline.

use crate::stack::with_room;
use crate::{Case, Includes, Options, Report, route};
use nanopass::{Diagnostic, Program, Span, text};
use nanoshade_source::FileId;
use std::path::Path;

/// A shader in some IR. Each step consumes it, and a failure gives all that was said so far.
pub struct Shader {
    program: Box<dyn Program>,
    pub(crate) options: Options,
    file: FileId,
    pub(crate) report: Report,
}

/// A shader that compiled.
#[derive(Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The words of its SPIR-V module.
    pub spirv: Vec<u32>,
    /// Any warnings.
    pub warnings: Report,
}

impl Compiled {
    /// The module as a `.spv` file holds it.
    pub fn bytes(&self) -> Vec<u8> {
        self.spirv.iter().flat_map(|word| word.to_le_bytes()).collect()
    }
}

impl Shader {
    /// Reads a file of GLSL, HLSL or IR text.
    pub fn open(path: &Path, options: &Options) -> Result<Self, Report> {
        let (name, text) = read(path)?;
        Self::new(&name, &text, options, &mut options.includes())
    }

    /// Translates GLSL or HLSL to the first IR, or parses IR text.
    pub fn new(
        name: &str,
        text: &str,
        options: &Options,
        includes: &mut (dyn Includes + Send),
    ) -> Result<Self, Report> {
        with_room(|| {
            let (mut report, text) =
                (Report::about(name), text.strip_prefix('\u{feff}').unwrap_or(text));
            let said = &mut *report.0;
            let file = said.sources.add(name, text);
            let program = match text::ir_name(text) {
                Some(ir) => parse_ir(ir, text, said.sources.start(file))
                    .map_err(|error| said.diagnostics.push(error))
                    .ok(),
                None => nanoshade_front::translate(
                    file,
                    &options.front_end(name),
                    includes,
                    &mut said.sources,
                    &mut said.diagnostics,
                )
                .map(|module| Box::new(module) as _),
            };
            match program {
                Some(program) => Ok(Self { program, options: options.clone(), file, report }),
                None => Err(report),
            }
        })
    }

    /// The program, in the IR that it has reached.
    pub fn program(&self) -> &dyn Program {
        &*self.program
    }

    /// The program as IR text.
    pub fn text(&self) -> String {
        with_room(|| text::print(self.program()))
    }

    /// The warnings so far.
    pub fn warnings(&self) -> &Report {
        &self.report
    }

    /// The inputs and results that the shader's comments state.
    pub fn case(&self) -> Result<Case, Diagnostic> {
        let sources = &self.report.0.sources;
        Case::parse(sources.text(self.file), sources.start(self.file))
    }

    /// Runs each of `passes` in turn, after any lowerings that its IR needs first. If the options
    /// ask to optimise, the optimisations on the way run too.
    pub fn lower(self, passes: &[&str]) -> Result<Self, Report> {
        with_room(|| {
            let steps = route::through(self.program.ir_name(), passes, &self.options);
            match steps.and_then(|steps| {
                steps.iter().try_fold(self.program, |program, step| step.run(program))
            }) {
                Ok(program) => Ok(Self { program, ..self }),
                Err(error) => Err(self.report.with(error)),
            }
        })
    }

    /// Runs all that is left of the pipeline, and emits SPIR-V.
    pub fn compile(self) -> Result<Compiled, Report> {
        with_room(|| {
            match route::to_the_end(self.program.ir_name(), &self.options).and_then(
                |(pipeline, _)| {
                    pipeline.spirv(self.options.optimize, self.program, &self.options.back_end())
                },
            ) {
                Ok(spirv) => Ok(Compiled { spirv, warnings: self.report }),
                Err(error) => Err(self.report.with(error)),
            }
        })
    }
}

/// A file's name and text.
pub(crate) fn read(path: &Path) -> Result<(String, String), Report> {
    let name = path.to_string_lossy().into_owned();
    match nanoshade_front::read_source(path) {
        Ok(text) => Ok((name, text)),
        Err(error) => {
            Err(Report::about(&name)
                .with_error(Span::NONE, format!("cannot read the file: {error}")))
        }
    }
}

fn parse_ir(name: &str, text: &str, start: Span) -> Result<Box<dyn Program>, Diagnostic> {
    let ladder = nanoshade_pipelines::ladder();
    let unknown = || {
        Diagnostic::error(
            start,
            format!("there is no IR `{name:.40}`; `nanoshade passes` lists them"),
        )
    };
    (ladder.node_weights().find(|ir| ir.name == name).ok_or_else(unknown)?.parse)(text, start)
}
