//! One web page that shows a shader's source, and the program after each pass.
//!
//! The page needs no network. Its markup, style and script are in `page/`, and this crate gives it
//! the data.

mod source_lines;

use indexmap::IndexSet;
use nanopass::text::Listing;
use nanoshade_compiler::{Options, Progress, Report, Shader};
use serde::Serialize;
use source_lines::{SourceFile, SourceLines};
use std::path::Path;
use std::sync::mpsc::channel;
use std::time::Duration;

/// Compiles a file, and gives the page about it, with any warnings.
pub fn explore(path: &Path, options: &Options) -> Result<(String, Report), Report> {
    let ((sender, receiver), mut listing) = (channel(), Listing::default());
    let watcher = move |Progress { name, program, time, rewrites, .. }: Progress| {
        let program = program.map(|program| {
            listing = listing.next(program);
            Snapshot { ir: program.ir_name(), size: program.size(), listing: listing.clone() }
        });
        // The receiver outlives the shader.
        let _ = sender.send(Seen { name, time, rewrites: rewrites.to_string(), program });
    };
    let report = Shader::open_watched(path, options, watcher)?.compile()?.warnings;
    let data = Data::new(&report, options, receiver.try_iter().collect());
    Ok((page(&data), report))
}

struct Seen {
    name: &'static str,
    time: Duration,
    rewrites: String,
    program: Option<Snapshot>,
}

struct Snapshot {
    ir: &'static str,
    size: usize,
    listing: Listing,
}

/// What `page.js` calls `Data`.
#[derive(Serialize)]
struct Data {
    name: String,
    files: Vec<SourceFile>,
    /// Most lines are in many columns, so each is written once.
    texts: Vec<String>,
    passes: Vec<Pass>,
}

#[derive(Serialize, Default)]
struct Pass {
    name: &'static str,
    microseconds: u128,
    ir: &'static str,
    summary: &'static str,
    removed: Vec<&'static str>,
    added: Vec<&'static str>,
    instructions: usize,
    /// How many of each form it replaced or removed.
    rewrites: String,
    differs: bool,
    /// Each line's place in `texts`, its line in all of `files` or else -1, and whether it is new.
    lines: Vec<(usize, isize, u8)>,
}

impl Data {
    fn new(report: &Report, options: &Options, seen: Vec<Seen>) -> Self {
        let ladder = options.extras.ladder();
        let mut source_lines = SourceLines::new(report.sources());
        let (mut texts, mut previous) = (IndexSet::new(), None);
        let describe = |Seen { name, time, rewrites, program }| {
            let mut pass =
                Pass { name, microseconds: time.as_micros(), rewrites, ..Pass::default() };
            let Some(Snapshot { ir, size, listing }) = program else { return pass };
            (pass.ir, pass.instructions, pass.differs) = (ir, size, listing.differs());
            let info = ladder.node_weights().find(|info| info.name == ir);
            pass.summary = info.map_or("", |info| info.summary);
            if let (Some(from), Some(to)) = (std::mem::replace(&mut previous, info), info) {
                (pass.removed, pass.added) = (from.members_not_in(to), to.members_not_in(from));
            }
            pass.lines.extend(listing.lines.into_iter().map(|line| {
                let origin = source_lines.line_of(line.span).map_or(-1, |line| line as isize);
                (texts.insert_full(line.text).0, origin, line.is_new.into())
            }));
            pass
        };
        let passes = seen.into_iter().map(describe).collect();
        let (name, texts) = (report.name().into(), texts.into_iter().collect());
        Self { name, files: source_lines.files, texts, passes }
    }
}

fn page(data: &Data) -> String {
    // With no `<` in it, no shader text can end its element or open a comment.
    let json = serde_json::json!(data).to_string().replace('<', "\\u003c");
    include_str!("../page/page.html")
        .replacen("/* style */", include_str!("../page/page.css"), 1)
        .replacen("/* script */", include_str!("../page/page.js"), 1)
        .replacen("/* data */", &json, 1)
}
