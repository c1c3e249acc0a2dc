//! Linking. The checker walks the files of a stage into one module, and the stages in order.
//!
//! `files` makes one thing of what several files declare, and `stages` joins each stage's inputs to
//! the outputs before them. Both compare declarations with `agreement`.

mod agreement;
mod files;
mod stages;

pub use agreement::BlockShape;
pub use files::Globals;
pub use stages::Outputs;

use crate::Options;
use crate::internal::*;
use nanoshade_syntax::{Profile, Version};
use std::collections::BTreeMap;

/// What all the stages of a program share.
#[derive(Default)]
pub struct Link {
    pub has_several_files: bool,
    /// The stage after the one that is being checked.
    pub next: Option<Stage>,
    /// The stage before it, with its outputs.
    pub(super) previous: Option<(Stage, Outputs)>,
    /// The highest version of any file.
    pub(super) version: Version,
    /// The variables that are called `invariant` after their declarations.
    pub(super) invariant: FxHashSet<(Stage, Symbol)>,
    /// The offset of each part of the default block, and the end of the last.
    pub(super) offsets: FxHashMap<Name, u64>,
    pub(super) uniforms_end: u64,
    /// The end and the name of each atomic counter, by its binding and offset.
    pub(super) counters: BTreeMap<(u32, u32), (u32, ast::Name)>,
    uniforms: FxHashMap<Symbol, files::Global<bool>>,
    blocks: FxHashMap<(Word, Symbol), BlockShape>,
}

impl Link {
    pub fn new(files: &[File]) -> Self {
        let version =
            files.iter().map(|file| file.unit.version).max_by_key(|version| version.number);
        let mut invariant = FxHashSet::default();
        for (stage, item) in
            files.iter().flat_map(|file| file.unit.items.iter().map(|item| (file.stage, item)))
        {
            if let ast::Item::Qualify(qualifiers, names) = item
                && Word::Invariant.is_among(qualifiers)
            {
                invariant.extend(names.iter().map(|name| (stage, name.symbol)));
            }
        }
        Self {
            invariant,
            has_several_files: files.len() > 1,
            version: version.unwrap_or_default(),
            ..Self::default()
        }
    }
}

/// What is wrong with the stages and versions of some files, as those of one program.
pub fn misfits(files: &[File], options: &Options) -> Vec<Diagnostic> {
    use Stage::*;
    let first = files[0].unit.version;
    let (is_es, has) =
        (first.profile == Profile::Es, |stage| files.iter().any(|file| file.stage == stage));
    let misfit = |&File { unit, stage, start, .. }: &File| {
        let needed: &[Stage] = match stage {
            _ if options.glsl.separable => &[],
            Vertex if is_es => &[Fragment],
            Fragment if is_es => &[Vertex],
            TessControl => &[Vertex, TessEvaluation],
            TessEvaluation if is_es => &[Vertex, TessControl],
            TessEvaluation | Geometry => &[Vertex],
            _ => &[],
        };
        let message = if (unit.version.profile == Profile::Es) != is_es {
            "GLSL ES cannot be linked with desktop GLSL".into()
        } else if is_es && (unit.version.number == 100) != (first.number == 100) {
            "GLSL ES 100 cannot be linked with later versions".into()
        } else if (stage == Compute || stage.is_ray_tracing()) && files[0].stage != stage {
            format!("a {stage} shader cannot be linked with other stages")
        } else {
            format!(
                "a program with a {stage} shader needs a {} shader",
                needed.iter().find(|&&other| !has(other))?
            )
        };
        Some(Diagnostic::error(start, message))
    };
    files.iter().filter_map(misfit).collect()
}
