//! One shader on its way down a pipeline.

use crate::descent::{Watcher, descend, timed};
use crate::route::{self, End};
use crate::stack::with_room;
use crate::{Case, Includes, Language, Options, Progress, Reflection, Report, Target};
use nanopass::{Diagnostic, Module, Program, Span, text};
use nanoshade_ir::irs::{OpenGl, Source};
use nanoshade_ir::{Query, Stage};
use nanoshade_source::FileId;
use std::path::Path;
use std::time::Instant;

/// A shader in some IR. Each step consumes it, and a failure gives all that was said so far.
pub struct Shader {
    program: Box<dyn Program>,
    pub(crate) options: Options,
    file: FileId,
    pub(crate) report: Report,
    watcher: Option<Watcher>,
}

/// A shader that compiled.
#[derive(Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// The words of its SPIR-V module. For any other target there are none.
    pub spirv: Vec<u32>,
    bytecode: Option<nanoshade_bytecode::Bytecode>,
    /// Any warnings.
    pub warnings: Report,
    /// Its interface, if [`Options::reflect`] asked for it.
    pub reflection: Option<Reflection>,
}

impl Compiled {
    /// Its code, as a file holds it.
    pub fn bytes(&self) -> Vec<u8> {
        let spirv = || self.spirv.iter().flat_map(|word| word.to_le_bytes()).collect();
        self.bytecode.as_ref().map_or_else(spirv, |bytecode| bytecode.bytes.clone())
    }

    /// Its assembly, if the target is Direct3D.
    pub fn listing(&self) -> Option<&str> {
        self.bytecode.as_ref().map(|bytecode| &*bytecode.listing)
    }
}

impl Shader {
    /// Reads a file of GLSL, HLSL or IR text.
    pub fn open(path: &Path, options: &Options) -> Result<Self, Report> {
        let (name, text) = read(path)?;
        Self::new(&name, &text, options, &mut options.includes())
    }

    /// Like [`open`](Self::open), and shows `watcher` the program after the front end and after
    /// each pass from then on.
    pub fn open_watched(
        path: &Path,
        options: &Options,
        mut watcher: impl FnMut(Progress<'_>) + Send + Sync + 'static,
    ) -> Result<Self, Report> {
        with_room(|| {
            let start = Instant::now();
            let shader = Self::open(path, options)?;
            let (time, program) = (start.elapsed(), Some(shader.program()));
            watcher(Progress { name: Progress::FRONT_END, program, time });
            Ok(Self { watcher: Some(Box::new(watcher)), ..shader })
        })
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
                Some(ir) => parse_ir(ir, text, said.sources.start(file), options)
                    .map_err(|error| said.diagnostics.push(error))
                    .ok(),
                None => nanoshade_front::translate(
                    file,
                    &options.front_end(name),
                    includes,
                    &mut said.sources,
                    &mut said.diagnostics,
                )
                .map(first_program),
            };
            match program {
                Some(program) => {
                    Ok(Self { program, options: options.clone(), file, report, watcher: None })
                }
                None => Err(report),
            }
        })
    }

    /// One stage of a linked program, whose first file is `file`.
    pub(crate) fn linked(
        module: Module<OpenGl>,
        file: FileId,
        report: Report,
        options: &Options,
    ) -> Self {
        Self {
            program: first_program(module),
            options: options.clone(),
            file,
            report,
            watcher: None,
        }
    }

    /// Shows `watcher` the program after each pass from now on.
    #[must_use]
    pub fn watched(self, watcher: impl FnMut(Progress<'_>) + Send + Sync + 'static) -> Self {
        Self { watcher: Some(Box::new(watcher)), ..self }
    }

    /// Its stage.
    pub fn stage(&self) -> Stage {
        self.program().stage()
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
    pub fn lower(mut self, passes: &[&str]) -> Result<Self, Report> {
        with_room(|| {
            let steps = route::through(self.program.ir_name(), passes, &self.options);
            let checked = |end: Box<dyn Program>, _: &mut _| nanopass::check(&*end).map(|()| end);
            let lower = |steps: Vec<_>| descend(self.program, &steps, &mut self.watcher, checked);
            match steps.map_err(Into::into).and_then(lower) {
                Ok(program) => Ok(Self { program, ..self }),
                Err(stopped) => Err(self.report.stopped(stopped)),
            }
        })
    }

    /// Runs all that is left of the pipeline, and emits the target's code.
    pub fn compile(mut self) -> Result<Compiled, Report> {
        with_room(|| {
            let mut reflection = None;
            if self.options.reflect || self.options.target != Target::SpirV {
                if self.program.ir_name() != nanoshade_reflect::RUNG {
                    self = self.lower(&["flatten_interface"])?;
                }
                reflection = Some(nanoshade_reflect::reflect(self.program()));
            }
            let allocations = match crate::registers::allocate(self.program(), &self.options) {
                Ok(found) => found,
                Err(error) => return Err(self.report.with(error)),
            };
            let registers = allocations.as_deref().unwrap_or_default();
            let (options, stage) = (&self.options, self.stage());
            if options.target.stage().is_some_and(|wanted| wanted != stage) {
                let message = format!("a {stage} shader cannot be compiled to {}", options.target);
                return Err(self.report.with_error(Span::NONE, message));
            }
            let is_hlsl = options.front_end(self.report.name()).language == Language::Hlsl;
            let emit = |end, program| match (end, &reflection) {
                (End::Dxbc(model), Some(reflection)) => {
                    let strip_reflection = options.strip_reflection;
                    let options = nanoshade_dxbc::Options {
                        model,
                        reflection,
                        registers,
                        is_hlsl,
                        strip_reflection,
                    };
                    nanoshade_pipelines::emit_dxbc(program, &options)
                        .map(|dxbc| (Vec::new(), Some(dxbc)))
                }
                (End::Direct3d9(profile), Some(reflection)) => {
                    let options = nanoshade_d3d9::Options { profile, reflection };
                    nanoshade_pipelines::emit_d3d9(program, &options)
                        .map(|bytecode| (Vec::new(), Some(bytecode)))
                }
                (End::SpirV(stock), _) => {
                    stock.emit(program, &options.back_end()).map(|spirv| (spirv, None))
                }
                (_, None) => Err(Diagnostic::error(Span::NONE, "the shader has no reflection")),
            };
            let route = route::to_the_end(self.program.ir_name(), options);
            let code = route.map_err(Into::into).and_then(|(end, steps)| {
                descend(self.program, &steps, &mut self.watcher, |program, watcher| {
                    timed(Progress::BACK_END, watcher, || emit(end, program), |_| None)
                })
            });
            let mut reflection = reflection.filter(|_| options.reflect);
            reflection
                .iter_mut()
                .zip(allocations)
                .for_each(|(reflection, found)| reflection.settle(&found));
            match code {
                Ok((spirv, bytecode)) => {
                    Ok(Compiled { spirv, bytecode, warnings: self.report, reflection })
                }
                Err(stopped) => Err(self.report.stopped(stopped)),
            }
        })
    }
}

/// A shader with nothing of OpenGL's skips the passes that remove that.
fn first_program(module: Module<OpenGl>) -> Box<dyn Program> {
    module.reinterpret::<Source>().map_or_else(|module| module as _, |module| Box::new(module) as _)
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

fn parse_ir(
    name: &str,
    text: &str,
    start: Span,
    options: &Options,
) -> Result<Box<dyn Program>, Diagnostic> {
    let ladder = options.extras.ladder();
    let unknown = || {
        Diagnostic::error(
            start,
            format!("there is no IR `{name:.40}`; `nanoshade passes` lists them"),
        )
    };
    (ladder.node_weights().find(|ir| ir.name == name).ok_or_else(unknown)?.parse)(text, start)
}
