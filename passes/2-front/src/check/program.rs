//! The walks over all the files of a program, stage by stage.

use super::stage;
use crate::internal::*;
use crate::{Options, glsl, limits};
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
    pub stage: Stage,
    /// Where its text begins.
    pub start: Span,
}

impl<'u> File<'u> {
    /// A file of the stage that is given, or else of the one that its source names.
    pub fn new(
        unit: &'u ast::Unit,
        stage: Option<Stage>,
        options: &Options,
        start: Span,
    ) -> Result<Self, Diagnostic> {
        Ok(Self {
            unit,
            stage: stage.map_or_else(|| stage::find(unit, options, start), Ok)?,
            start,
        })
    }
}

/// What one stage's walk hands on to the next.
#[derive(Default)]
pub(super) struct Carried {
    pub diagnostics: Diagnostics,
    pub types: Types,
    pub known: Hindsight,
    pub requests: super::numbering::Requests,
    pub link: glsl::Link,
}

/// Checks some files, and gives a module for each of their stages.
pub fn program(
    mut files: Vec<File>,
    options: &Options,
    goal: Goal,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<Module<irs::OpenGl>>> {
    files.sort_by_key(|file| file.stage as u8);
    if goal == Goal::Program {
        diagnostics.extend(glsl::misfits(&files, options));
    }
    let stages: Vec<_> = files.chunk_by(|one, next| one.stage == next.stage).collect();
    let mut carried = Carried::default();
    for _ in 0..limits::MAX_IMAGE_CALL_DEPTH + 2 {
        let (link, requests) = (glsl::Link::new(&files), Default::default());
        carried = Carried { diagnostics: diagnostics.clone(), link, requests, ..carried };
        let mut writers = Vec::new();
        for (position, files) in stages.iter().enumerate() {
            carried.link.next = stages.get(position + 1).map(|next| next[0].stage);
            let mut checker = Checker::new(files[0], options, goal, carried);
            checker.walk(files);
            let Checker { b, start, diagnostics, types, known, requests, link, .. } = checker;
            carried = Carried { diagnostics, types, known, requests, link };
            writers.push((b, start));
        }
        if !std::mem::take(&mut carried.known.is_new) {
            *diagnostics = carried.diagnostics;
            if diagnostics.has_errors() {
                return None;
            }
            let modules: Result<_, _> =
                writers.into_iter().map(|(b, start)| b.finish(start)).collect();
            return modules.map_err(|error| diagnostics.push(error)).ok();
        }
    }
    let limit = limits::MAX_IMAGE_CALL_DEPTH;
    diagnostics.error(
        files[0].start,
        format!("an image is passed through too many calls: the limit is {limit}"),
    );
    None
}
