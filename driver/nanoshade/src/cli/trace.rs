//! `--print-after` and `--time-passes`.

use super::arguments::wrong_usage;
use super::messages;
use crate::{Compiled, Options, Progress, Report, Shader};
use nanopass::text::Listing;
use similar::{Algorithm, TextDiff};
use std::path::Path;
use std::time::Duration;

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Watching the passes")]
pub struct Trace {
    /// Print the program after these passes, or `all`, with changes marked; or just what `changed`
    #[arg(long, value_name = "PASS|all|changed", value_delimiter = ',')]
    print_after: Vec<String>,
    /// Print each pass's time, the instructions that it leaves, and what it rewrote
    #[arg(long)]
    time_passes: bool,
}

impl Trace {
    /// Opens a shader that says on standard error what the flags ask for.
    pub fn open(&self, path: &Path, options: &Options) -> Result<Shader, Report> {
        self.check_names(options);
        if self.is_silent() {
            return Shader::open(path, options);
        }
        let mut tracer = self.tracer(path.display().to_string());
        Shader::open_watched(path, options, move |progress| tracer.saw(&progress))
    }

    /// Compiles a file, and says what the flags ask for.
    pub fn compile(&self, path: &Path, options: &Options) -> Result<Compiled, Report> {
        if self.is_silent() {
            crate::compile_file(path, options)
        } else {
            self.open(path, options)?.compile()
        }
    }

    fn is_silent(&self) -> bool {
        self.print_after.is_empty() && !self.time_passes
    }

    /// One stage of a linked program, which says what the flags ask for from now on.
    pub fn watch(&self, shader: Shader, options: &Options) -> Shader {
        self.check_names(options);
        if self.is_silent() {
            return shader;
        }
        let mut tracer = self.tracer(format!("the {} stage", shader.stage()));
        tracer.saw(&Progress::front_end(shader.program()));
        shader.watched(move |progress| tracer.saw(&progress))
    }

    fn tracer(&self, file: String) -> Tracer {
        Tracer { flags: self.clone(), file, previous: Listing::default(), times: Vec::new() }
    }

    fn check_names(&self, options: &Options) {
        let is_known = |name: &str| {
            matches!(name, "all" | "changed" | Progress::FRONT_END)
                || options.extras.every_pass().iter().any(|step| step.name == name)
        };
        if let Some(name) = self.print_after.iter().find(|name| !is_known(name)) {
            wrong_usage(format!("there is no pass `{name}`; `passes -O` lists them"));
        }
    }

    fn asks_for(&self, name: &str) -> bool {
        self.print_after.iter().any(|asked| asked == name)
    }
}

struct Tracer {
    flags: Trace,
    file: String,
    previous: Listing,
    times: Vec<Row>,
}

/// A line of the table of `--time-passes`.
struct Row {
    name: &'static str,
    time: Duration,
    size: Option<usize>,
    rewrites: String,
}

impl Tracer {
    fn saw(&mut self, progress: &Progress) {
        let size = progress.program.map(|program| program.size());
        let rewrites = progress.rewrites.to_string();
        self.times.push(Row { name: progress.name, time: progress.time, size, rewrites });
        let Some(program) = progress.program.filter(|_| !self.flags.print_after.is_empty()) else {
            return;
        };
        let listing = self.previous.next(program);
        let is_whole = self.flags.asks_for("all") || self.flags.asks_for(progress.name);
        if is_whole || self.flags.asks_for("changed") && listing.differs() {
            let title =
                format!("=== {}: after {} ({})", self.file, progress.name, program.ir_name());
            messages::say_diff(&format!("{title}\n{}", diff(&self.previous, &listing, is_whole)));
        }
        self.previous = listing;
    }
}

/// The first line only names the IR, which the title does too.
fn diff(before: &Listing, after: &Listing, is_whole: bool) -> String {
    let [before, after] = [before, after]
        .map(|listing| listing.lines.iter().skip(1).map(|line| &*line.text).collect::<Vec<_>>());
    if before.is_empty() {
        return after.iter().map(|line| format!(" {line}\n")).collect();
    }
    let diff = TextDiff::configure().algorithm(Algorithm::Patience).diff_slices(&before, &after);
    if is_whole {
        diff.iter_all_changes().map(|line| format!("{}{}\n", line.tag(), line.value())).collect()
    } else {
        diff.unified_diff().missing_newline_hint(false).to_string()
    }
}

/// The table comes when the shader is done with, whether or not it compiled.
impl Drop for Tracer {
    fn drop(&mut self) {
        if !self.flags.time_passes || self.times.is_empty() {
            return;
        }
        let total = self.times.iter().map(|row| row.time).sum();
        self.times.push(Row { name: "total", time: total, size: None, rewrites: String::new() });
        let mut table = format!(
            "=== {}\n{:>10} {:>6} {:>12}  {:<25} rewrote\n",
            self.file, "ms", "", "instructions", "pass"
        );
        for Row { name, time, size, rewrites } in &self.times {
            let line = format!(
                "{:>10.3} {:>5.1}% {:>12}  {name:<25} {rewrites}",
                time.as_secs_f64() * 1e3,
                time.div_duration_f64(total) * 100.0,
                size.map(|size| size.to_string()).unwrap_or_default()
            );
            table += line.trim_end();
            table.push('\n');
        }
        messages::say(&table);
    }
}
