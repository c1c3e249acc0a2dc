//! One shader on its way down a pipeline.

use crate::descent::{Watcher, descend, elaborate};
use crate::report::Said;
use crate::stack::with_room;
use crate::{Case, Includes, Options, Progress, Report, SourceFile, contained, route};
use nanopass::{Diagnostic, Ir, IrInfo, Program, Span, text};
use nanoshade_diagnostics::FileId;
use nanoshade_ir::irs::{OpenGl, Source};
use nanoshade_ir::{Query, Stage};
use nanoshade_pipelines::elaboration;
use std::path::Path;
use std::time::Instant;

/// A shader in some IR. Each step consumes it, and a failure gives all that was said so far.
pub struct Shader {
    pub(crate) program: Box<dyn Program>,
    /// The IR that it has reached. Its program may still be in a wider one, until a pass runs.
    pub(crate) rung: &'static IrInfo,
    /// What the front end wrote, for as long as no pass of the shared ladder has run.
    pub(crate) written: Option<Box<dyn Program>>,
    pub(crate) options: Options,
    pub(crate) file: FileId,
    pub(crate) report: Report,
    pub(crate) watcher: Option<Watcher>,
}

impl Shader {
    /// Reads a file of GLSL, HLSL, SPIR-V or IR text.
    pub fn open(path: &Path, options: &Options) -> Result<Self, Report> {
        let SourceFile { name, text, .. } = SourceFile::read(path)?;
        Self::new(&name, &text, options, &mut options.includes())
    }

    /// Like [`open`](Self::open), and shows `watcher` the program after the front end and after
    /// each pass from then on.
    pub fn open_watched(
        path: &Path,
        options: &Options,
        mut watcher: impl FnMut(Progress<'_>) + Send + Sync + 'static,
    ) -> Result<Self, Report> {
        let start = Instant::now();
        let SourceFile { name, text, .. } = SourceFile::read(path)?;
        contained(&name, || {
            let shader = Self::as_written(&name, &text, options, &mut options.includes())?;
            watcher(Progress { time: start.elapsed(), ..Progress::front_end(shader.program()) });
            shader.watched(watcher).opened()
        })
    }

    /// Translates GLSL or HLSL to the top of the shared ladder, or parses IR text.
    pub fn new(
        name: &str,
        text: &str,
        options: &Options,
        includes: &mut (dyn Includes + Send),
    ) -> Result<Self, Report> {
        contained(name, || Self::as_written(name, text, options, includes)?.opened())
    }

    /// What a front end writes, or what IR text says.
    pub(crate) fn as_written(
        name: &str,
        text: &str,
        options: &Options,
        includes: &mut dyn Includes,
    ) -> Result<Self, Report> {
        let (mut report, text) =
            (Report::about(name), text.strip_prefix('\u{feff}').unwrap_or(text));
        let Said { sources, diagnostics, .. } = &mut *report.0;
        let file = sources.add(name, text);
        if options.target == crate::Target::Effect {
            let message =
                "an effect has many shaders, so it can only be compiled; name the profile of one";
            return Err(report.with_error(Span::NONE, message));
        }
        if nanoshade_spirv_reader::is_listing(text) {
            let stage = options.target.stage().or(options.stage);
            return match nanoshade_spirv_reader::read(
                text,
                sources.start(file),
                options.entry.as_deref(),
                stage,
            ) {
                Ok((module, entry)) => Ok(Self::holding(
                    Box::new(module),
                    file,
                    report,
                    &Options { entry: Some(entry), ..options.clone() },
                )),
                Err(error) => Err(report.with(error)),
            };
        }
        if let Some(ir) = text::ir_name(text) {
            return match parse_ir(ir, text, sources.start(file), options) {
                Ok((rung, program)) => {
                    Ok(Self { rung, ..Self::holding(program, file, report, options) })
                }
                Err(error) => Err(report.with(error)),
            };
        }
        match nanoshade_front::translate(
            file,
            &options.front_end(name),
            includes,
            sources,
            diagnostics,
        ) {
            Some(program) => Ok(Self::holding(program, file, report, options)),
            None => Err(report),
        }
    }

    /// Where users get a shader: GLSL and HLSL on the shared ladder, and IR text on its own rung.
    pub(crate) fn opened(self) -> Result<Self, Report> {
        if text::ir_name(self.report.0.sources.text(self.file)).is_some() {
            return self.on_its_rung();
        }
        let written = Some(self.program.boxed());
        Self { written, ..self }.elaborated()?.on_its_rung()
    }

    /// After the passes of its language, if any are left. With nothing of OpenGL's, it skips those for that.
    pub(crate) fn elaborated(mut self) -> Result<Self, Report> {
        let (steps, mut warnings) = (elaboration(self.rung), Vec::new());
        if steps.is_empty() {
            return Ok(self);
        }
        let end = elaborate(self.program, &steps, &mut self.watcher, &mut warnings);
        warnings.into_iter().for_each(|warning| self.report.0.diagnostics.push(warning));
        let program = match end {
            Ok(program) => program,
            Err(stopped) => return Err(self.report.stopped(stopped)),
        };
        let is_for_vulkan =
            Source::INFO.has_all(&program.forms()) && !self.options.extras.are_above_source();
        Ok(Self { rung: if is_for_vulkan { Source::INFO } else { OpenGl::INFO }, program, ..self })
    }

    pub(crate) fn holding(
        program: Box<dyn Program>,
        file: FileId,
        report: Report,
        options: &Options,
    ) -> Self {
        Self {
            rung: program.ir(),
            program,
            written: None,
            options: options.clone(),
            file,
            report,
            watcher: None,
        }
    }

    /// With its program in the IR of its rung.
    fn on_its_rung(self) -> Result<Self, Report> {
        if self.program.ir_name() == self.rung.name {
            return Ok(self);
        }
        match self.rung.adopt(self.program) {
            Ok(program) => Ok(Self { program, ..self }),
            Err(error) => Err(self.report.with(error)),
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
            let is_early = |first: &IrInfo| {
                elaboration(first).iter().any(|step| passes.first() == Some(&step.name))
            };
            if let Some(first) =
                self.written.take_if(|_| !passes.is_empty()).filter(|first| is_early(first.ir()))
            {
                (self.rung, self.program) = (first.ir(), first);
            }
            let steps = route::through(self.rung, self.program(), passes, &self.options);
            let checked = |end: Box<dyn Program>, _: &mut _| nanopass::check(&*end).map(|()| end);
            let lower = |steps: Vec<_>| descend(self.program, &steps, &mut self.watcher, checked);
            match steps.map_err(Into::into).and_then(lower) {
                Ok(program) => Ok(Self {
                    rung: if passes.is_empty() { self.rung } else { program.ir() },
                    program,
                    ..self
                }),
                Err(stopped) => Err(self.report.stopped(stopped)),
            }
        })
    }
}

/// Stored text may have a case or a pattern that its IR has come to exclude. It opens, and the first pass refuses it.
fn parse_ir(
    name: &str,
    text: &str,
    start: Span,
    options: &Options,
) -> Result<(&'static IrInfo, Box<dyn Program>), Diagnostic> {
    let ladder = options.extras.ladder();
    let unknown = || {
        Diagnostic::error(
            start,
            format!("there is no IR `{name:.40}`; `nanoshade passes` lists them"),
        )
    };
    let ir = *ladder.node_weights().find(|ir| ir.name == name).ok_or_else(unknown)?;
    let program = ir.unrestricted().parse(text, start)?;
    Ok((ir, if ir.admits(&*program) { ir.adopt(program)? } else { program }))
}
