//! The walk over all the files of a program, stage by stage.

use super::stage;
use crate::internal::*;
use crate::{Options, glsl};
use nanoshade_diagnostics::Diagnostics;

/// What the files must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// One of the files of a shader.
    Part,
    /// A whole shader, whose neighbouring stages are not known.
    Shader,
    /// The stages of a linked program.
    Program,
}

/// One file of a stage.
#[derive(Clone, Copy)]
pub struct File<'u> {
    pub unit: &'u ast::Unit,
    pub names: &'u Names<'u>,
    pub stage: Stage,
    /// Where its text begins.
    pub start: Span,
}

impl<'u> File<'u> {
    /// A file of the stage that is given, or else of the one that its source names.
    pub fn new(
        unit: &'u ast::Unit,
        names: &'u Names<'u>,
        stage: Option<Stage>,
        options: &Options,
        start: Span,
    ) -> Result<Self, Diagnostic> {
        Ok(Self {
            unit,
            names,
            stage: stage.map_or_else(|| stage::find(unit, options, start), Ok)?,
            start,
        })
    }
}

/// What one stage's walk hands on to the next.
pub(super) struct Carried {
    pub diagnostics: Diagnostics,
    pub types: Types,
    pub requests: super::requests::Requests,
    pub link: glsl::Link,
}

/// Checks some files, and gives a program for each of their stages.
pub fn program(
    mut files: Vec<File>,
    dialect: &dyn Dialect,
    options: &Options,
    goal: Goal,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<Box<dyn Program>>> {
    files.sort_by_key(|file| file.stage as u8);
    if goal == Goal::Program {
        diagnostics.extend(dialect.misfits(&files, options));
    }
    let stages: Vec<_> = files.chunk_by(|one, next| one.stage == next.stage).collect();
    let (types, requests) = Default::default();
    let mut carried = Carried {
        diagnostics: std::mem::take(diagnostics),
        types,
        requests,
        link: glsl::Link::new(&files),
    };
    let mut writers = Vec::new();
    for (position, own) in stages.iter().enumerate() {
        carried.link.next = stages.get(position + 1).map(|next| next[0].stage);
        let mut checker = Checker::new(own[0], &files, dialect, options, goal, carried);
        checker.walk(own);
        let Checker { b, start, diagnostics, types, requests, link, .. } = checker;
        carried = Carried { diagnostics, types, requests, link };
        writers.push((b, start));
    }
    *diagnostics = carried.diagnostics;
    if diagnostics.has_errors() {
        return None;
    }
    let finish = |(b, start): (Writer, Func)| dialect.ir().adopt(Box::new(b.finish(start)?));
    writers
        .into_iter()
        .map(finish)
        .collect::<Result<_, _>>()
        .map_err(|error| diagnostics.push(error))
        .ok()
}

/// Checks a file that needs no entry point, and lets `look` ask the checker about it.
pub fn inspect<'u, T>(
    files: &'u [File<'u>; 1],
    dialect: &'u dyn Dialect,
    options: &'u Options,
    diagnostics: &mut Diagnostics,
    look: impl FnOnce(&mut Checker<'u>) -> Checked<T>,
) -> Option<T> {
    let ((types, requests), link) = (Default::default(), glsl::Link::new(files));
    let carried = Carried { diagnostics: std::mem::take(diagnostics), types, requests, link };
    let mut checker = Checker::new(files[0], files, dialect, options, Goal::Part, carried);
    checker.walk(files);
    let seen = (!checker.diagnostics.has_errors()).then(|| checker.starting(look));
    *diagnostics = checker.diagnostics;
    diagnostics.extend(checker.b.take_error());
    seen?.ok().filter(|_| !diagnostics.has_errors())
}
