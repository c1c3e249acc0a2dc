//! Watches a compile, and keeps what each stage did: the front end, each pass, and the back end.

use crate::diff::{Edit, align};
use crate::lines::Lines;
use crate::timings::{Time, Watcher};
use nanopass::text::Listing;
use nanopass::{AnyStep, Inst, IrInfo, Item, Program};
use nanoshade_compiler::Progress;
use serde::Serialize;
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Serialize, Default)]
#[serde(rename_all = "camelCase")]
pub struct Stage {
    name: &'static str,
    /// The IR that a pass reads, and that which a stage writes, as positions in [`Recorded::irs`].
    from: Option<usize>,
    to: Option<usize>,
    is_skipped: bool,
    instructions: Option<usize>,
    pub time: Option<Time>,
    /// The id of the first line that it wrote. The others follow on.
    first_line: usize,
    /// Each edit, with how often it comes in a row. With none, the listing stays as it is.
    edits: Vec<(Edit, usize)>,
}

/// A listing, and the id of each of its lines.
#[derive(Default)]
struct Numbered {
    listing: Listing,
    ids: Vec<usize>,
}

#[derive(Default)]
pub struct Recorded {
    pub stages: Vec<Stage>,
    pub lines: Lines,
    /// The IRs on the way.
    pub irs: Vec<&'static IrInfo>,
    /// The program before the last pass that ran, and after it.
    latest: [Numbered; 2],
}

pub struct Recording(Arc<Mutex<Recorded>>);

impl Recording {
    /// An empty recording, and the watcher that adds to it.
    pub fn start() -> (Self, Watcher) {
        let shared = Arc::new(Mutex::new(Recorded::default()));
        let own = Self(shared.clone());
        (
            own,
            Box::new(move |progress| {
                shared.lock().unwrap_or_else(PoisonError::into_inner).add(&progress)
            }),
        )
    }

    /// What the watcher has seen. A program too broken to print leaves the stages before it.
    pub fn finish(self) -> Recorded {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Recorded {
    fn add(&mut self, &Progress { name, program, from, is_skipped, .. }: &Progress) {
        if name == Progress::FRONT_END {
            self.latest = Default::default();
        }
        let first_line = self.lines.count();
        let edits =
            program.filter(|_| !is_skipped).map(|program| self.list(program)).unwrap_or_default();
        let [from, to] =
            [from, program.map(|program| program.ir())].map(|ir| Some(self.position(ir?)));
        let instructions = program.map(|program| program.size());
        self.stages.push(Stage {
            name,
            from,
            to,
            is_skipped,
            instructions,
            time: None,
            first_line,
            edits,
        });
    }

    /// Adds a pass that wrote no program.
    pub fn add_failed(&mut self, step: &AnyStep) {
        let [from, to] = [step.from, step.to].map(|ir| Some(self.position(ir)));
        self.stages.push(Stage { name: step.name, from, to, ..Stage::default() });
    }

    /// The ids of the lines of an instruction before the last pass, and of one after it.
    pub fn lines_of(&self, insts: [Inst; 2]) -> Option<[usize; 2]> {
        let [before, after] = [0, 1].map(|side| {
            let Numbered { listing, ids } = &self.latest[side];
            Some(
                ids[listing
                    .lines
                    .iter()
                    .position(|line| line.item == Some(Item::Inst(insts[side])))?],
            )
        });
        Some([before?, after?])
    }

    fn position(&mut self, ir: &'static IrInfo) -> usize {
        self.irs.iter().position(|known| known.name == ir.name).unwrap_or_else(|| {
            self.irs.push(ir);
            self.irs.len() - 1
        })
    }

    /// Stores the lines that are new in a program, and gives the edits that lead to it.
    fn list(&mut self, program: &dyn Program) -> Vec<(Edit, usize)> {
        let before = &self.latest[1];
        let (listing, mut ids) = (before.listing.next(program), Vec::new());
        let mut edits = align(&before.listing.lines, &listing.lines);
        // The first line is shown without the name of its IR.
        if let Some(first @ Edit::Kept) = edits.first_mut() {
            *first = Edit::Same;
        }
        let written = edits.iter().filter(|edit| !matches!(edit, Edit::Removed | Edit::MovedOut));
        for (&edit, line) in written.zip(&listing.lines) {
            let id_of = |position: Option<usize>| Some(before.ids[position?]);
            let text = if ids.is_empty() { listing.header() } else { &line.text };
            let shared = id_of(line.predecessor).filter(|_| edit == Edit::Same);
            ids.push(shared.unwrap_or_else(|| {
                self.lines.add(text, line, id_of(line.predecessor.or(line.source)))
            }));
        }
        self.latest = [std::mem::take(&mut self.latest[1]), Numbered { listing, ids }];
        edits.chunk_by(Edit::eq).map(|run| (run[0], run.len())).collect()
    }
}
