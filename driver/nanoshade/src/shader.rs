//! One shader on its way down a pipeline.

use crate::stack::with_room;
use crate::{Case, Includes, Options, Pipeline, Report, Stage};
use nanopass::{AnyStep, Diagnostic, Program, Span, text};
use nanoshade_ir::run::{BufferShape, Inputs, Outcome, run};
use nanoshade_ir::{Literal, Query};
use nanoshade_properties::{Examiner, Verdict};
use nanoshade_source::FileId;
use std::path::Path;

/// A shader in some IR. Each step consumes it, and a failure gives all that was said so far.
pub struct Shader {
    program: Box<dyn Program>,
    options: Options,
    file: FileId,
    report: Report,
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

/// What a run left in a storage buffer, up to the last word that was given or changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StorageBuffer {
    /// Its variable's name.
    pub name: String,
    /// Its words, as their declared types. An undefined one is `None`.
    pub words: Vec<Option<Literal>>,
}

/// `name: 3 2.5 _`, with words as a case's comments have them.
impl std::fmt::Display for StorageBuffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:", self.name)?;
        self.words.iter().try_for_each(|word| match word {
            Some(Literal::U32(word)) => write!(f, " {word}"),
            Some(word) => write!(f, " {word}"),
            None => write!(f, " _"),
        })
    }
}

/// A check that found no fault.
#[derive(Debug)]
pub enum Checked {
    /// Every pass kept the shader's meaning.
    Equivalent,
    /// The passes gave well-formed programs, but no input ran to the end, for the reason given.
    NeverRan(Report),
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

    /// Runs the pipeline up to and including each of `passes` in turn. Their IRs make any passes
    /// before them necessary. `remove_dead_code` alone runs just where it is named.
    pub fn lower(mut self, passes: &[&str]) -> Result<Self, Report> {
        const ANYWHERE: &str = "remove_dead_code";
        let ordered: Vec<_> = passes.iter().copied().filter(|&pass| pass != ANYWHERE).collect();
        let steps = match self.route(&ordered) {
            Ok((_, steps)) => steps,
            Err(error) => return Err(self.report.with(error)),
        };
        with_room(|| {
            let mut steps = steps.iter();
            for &pass in passes {
                if pass == ANYWHERE {
                    nanopass::remove_dead_code(&mut *self.program);
                    continue;
                }
                for step in steps.by_ref() {
                    self.program = match step.run(self.program) {
                        Ok(program) => program,
                        Err(error) => return Err(self.report.with(error)),
                    };
                    if step.name == pass {
                        break;
                    }
                }
            }
            Ok(self)
        })
    }

    /// Runs all that is left of the pipeline, and emits SPIR-V.
    pub fn compile(self) -> Result<Compiled, Report> {
        with_room(|| {
            match self
                .route(&[])
                .and_then(|(pipeline, _)| pipeline.spirv(self.program, &self.options.back_end()))
            {
                Ok(spirv) => Ok(Compiled { spirv, warnings: self.report }),
                Err(error) => Err(self.report.with(error)),
            }
        })
    }

    /// Interprets one workgroup of a compute shader. `inputs` replaces what its comments state;
    /// without it, a result that they do not expect is an error. If the options name a pipeline,
    /// the shader goes through that first. It gives the buffers and any warnings.
    pub fn run(self, inputs: Option<Case>) -> Result<(Vec<StorageBuffer>, Report), Report> {
        match with_room(|| self.interpret(inputs)) {
            Ok(buffers) => Ok((buffers, self.report)),
            Err(error) => Err(self.report.with(error)),
        }
    }

    /// Interprets the shader before and after each pass, on its stated inputs and on generated
    /// ones. The error names the first pass that changes a result. With no pipeline in the options,
    /// it checks all of them.
    pub fn check(self) -> Result<Checked, Report> {
        match with_room(|| self.examine()) {
            Ok(Verdict::Equivalent) => Ok(Checked::Equivalent),
            Ok(Verdict::Meaningless(fault)) => {
                let message = format!(
                    "no generated input runs to the end, so results are not compared: {fault}"
                );
                Ok(Checked::NeverRan(self.report.with(Diagnostic::warning(fault.span, message))))
            }
            Ok(Verdict::Broken(failure)) => Err(self.report.with_error(failure.span, failure)),
            Err(error) => Err(self.report.with(error)),
        }
    }

    fn pipelines(&self) -> Vec<Pipeline> {
        self.options.pipeline.map_or(Pipeline::ALL.into(), |chosen| vec![chosen])
    }

    /// The first pipeline that has this IR and then `passes`, with the steps that are left of it.
    fn route(&self, passes: &[&str]) -> Result<(Pipeline, Vec<AnyStep>), Diagnostic> {
        let (ir, mut missing) = (self.program.ir_name(), None);
        for pipeline in self.pipelines() {
            let steps = AnyStep::starting_in(&pipeline.steps(), ir).to_vec();
            let mut names = steps.iter().map(|step| step.name);
            match passes.iter().find(|&&pass| !names.any(|name| name == pass)) {
                _ if steps.is_empty() => {}
                None => return Ok((pipeline, steps)),
                Some(pass) => missing = Some(pass),
            }
        }
        let chosen = self
            .options
            .pipeline
            .map_or("any pipeline".into(), |pipeline| format!("the `{pipeline}` pipeline"));
        Err(Diagnostic::error(
            Span::NONE,
            match missing {
                Some(pass) => format!(
                    "in {chosen}, no pass `{pass}` comes at this point after the IR `{ir}`; `nanoshade passes` lists them"
                ),
                None => format!("the IR `{ir}` is not in {chosen}"),
            },
        ))
    }

    fn interpret(&self, given: Option<Case>) -> Result<Vec<StorageBuffer>, Diagnostic> {
        let source = self.program();
        if source.stage() != Stage::Compute {
            return Err(Diagnostic::error(
                Span::NONE,
                format!(
                    "only a compute shader can be run, and this is a {} shader",
                    source.stage()
                ),
            ));
        }
        let case = given.map_or_else(|| self.case(), Ok)?;
        let steps = if self.options.pipeline.is_some() { self.route(&[])?.1 } else { Vec::new() };
        let program = steps.iter().try_fold(source.boxed(), |program, step| step.run(program))?;
        let inputs = Inputs::of_case(source, &case);
        let outcome = run_expecting(&*program, &inputs, &case)?;
        let buffer = |shape: BufferShape| {
            let (before, after) = (&inputs.buffers[&shape.id], outcome.buffers.get(&shape.id)?);
            let used = before
                .iter()
                .zip(after)
                .rposition(|(&old, &new)| old != 0 || new != Some(0))
                .map_or(0, |last| last + 1);
            let used = if outcome.buffers.keys().next() == Some(&shape.id) {
                used.max(case.expect.len()).max(case.buffer.len())
            } else {
                used
            };
            let words = shape.scalars(after.len()).into_iter().zip(after).take(used);
            let words =
                words.map(|(scalar, word)| word.map(|bits| Literal::new(scalar, bits))).collect();
            Some(StorageBuffer { name: source.name(shape.var).to_string(), words })
        };
        Ok(BufferShape::all(source).into_iter().filter_map(buffer).collect())
    }

    fn examine(&self) -> Result<Verdict, Diagnostic> {
        self.route(&[])?;
        // Ordinary comments can look like a case's, and are no reason to refuse a real shader.
        let (source, case) = (self.program(), self.case().unwrap_or_default());
        let stated = (case != Case::default()).then(|| Inputs::of_case(source, &case));
        if let Some(inputs) = stated.as_ref().filter(|_| !case.expect.is_empty()) {
            run_expecting(source, inputs, &case)?;
        }
        Ok(Examiner::new(self.pipelines().into_iter().map(Pipeline::steps))
            .examine_real(source, stated))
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

fn run_expecting(
    program: &dyn Program,
    inputs: &Inputs,
    case: &Case,
) -> Result<Outcome, Diagnostic> {
    let outcome =
        run(program, inputs).map_err(|fault| Diagnostic::error(fault.span, fault.to_string()))?;
    let words = outcome
        .buffers
        .values()
        .next()
        .cloned()
        .unwrap_or_else(|| case.buffer.iter().copied().map(Some).collect());
    match case.mismatch(&words) {
        Some(mismatch) => Err(Diagnostic::error(
            Span::NONE,
            format!("the result is not what the shader expects: {mismatch}"),
        )),
        None => Ok(outcome),
    }
}
