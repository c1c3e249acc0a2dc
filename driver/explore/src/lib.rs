//! One web page that shows what each pass did to a shader.
//!
//! The page needs no network. Its markup, style and scripts are in `page/`, and this crate gives it
//! the data, whose shape `page/data.js` describes.

mod code;
mod diff;
mod fault;
mod html;
mod lines;
mod rungs;
mod source_lines;
mod stages;
mod timings;

use code::Code;
use fault::Fault;
use lines::Lines;
use nanoshade_compiler::{Blame, Options, Report, Shader};
use rungs::Rungs;
use serde::Serialize;
use source_lines::{SourceFile, SourceLines};
use stages::{Recording, Stage};
use std::path::Path;
use timings::Timings;

/// What was asked for, which the page shows to whoever gets it.
pub struct Request<'a> {
    /// The command line.
    pub command: String,
    /// The options that it gave.
    pub options: &'a Options,
}

/// Compiles a file, and gives the page about it, with any warnings.
pub fn explore(path: &Path, request: &Request) -> Result<(String, Report), Report> {
    let (recording, watcher) = Recording::start();
    let compiled = Shader::open_watched(path, request.options, watcher)?.compile()?;
    let timings = Timings::measure(|watcher| {
        Shader::open_watched(path, request.options, watcher).and_then(Shader::compile).is_ok()
    });
    let mut source_lines = SourceLines::new(compiled.warnings.sources());
    let data =
        Data::new(&compiled.warnings, request, recording.finish(), &timings, &mut source_lines);
    let code = Some(Code::of(&compiled, request.options.target, &mut source_lines));
    Ok((html::page(&Data { code, files: source_lines.files, ..data }), compiled.warnings))
}

/// The page about the passes up to one that is at fault, which opens at that one. `report` has the shader's text.
pub fn explore_fault(blame: &Blame, report: &Report, request: &Request) -> String {
    let (recording, watcher) = Recording::start();
    let has_result = blame.replay(watcher);
    let timings = Timings::measure(|watcher| has_result && blame.replay(watcher));
    let (mut recorded, mut source_lines) = (recording.finish(), SourceLines::new(report.sources()));
    if !has_result {
        recorded.add_failed(blame.pass());
    }
    let fault = Some(Fault::of(blame, has_result, &recorded, &mut source_lines));
    let data = Data::new(report, request, recorded, &timings, &mut source_lines);
    html::page(&Data { fault, files: source_lines.files, ..data })
}

#[derive(Serialize)]
struct Data {
    name: String,
    command: String,
    version: &'static str,
    files: Vec<SourceFile>,
    lines: Lines,
    stages: Vec<Stage>,
    /// How many runs the times are from.
    runs: usize,
    #[serde(flatten)]
    rungs: Rungs,
    code: Option<Code>,
    fault: Option<Fault>,
}

impl Data {
    /// All but the files, since more of those may yet be named.
    fn new(
        report: &Report,
        request: &Request,
        recorded: stages::Recorded,
        timings: &Timings,
        source_lines: &mut SourceLines,
    ) -> Self {
        let stages::Recorded { mut stages, mut lines, irs, .. } = recorded;
        lines.locate(source_lines);
        for (position, stage) in stages.iter_mut().enumerate() {
            stage.time = timings.of(position);
        }
        Self {
            name: report.name().into(),
            command: request.command.clone(),
            version: env!("CARGO_PKG_VERSION"),
            files: Vec::new(),
            lines,
            stages,
            runs: timings.runs(),
            rungs: Rungs::of(&irs, &request.options.extras),
            code: None,
            fault: None,
        }
    }
}
