//! `nanoshade explore`, and the same page for a pass that `check` or `prove` blames.

use super::arguments::Input;
use super::messages::{self, Done, Failed};
use super::output;
use crate::{Blame, Extras, Options, Report};
use nanoshade_explore::Request;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Explore {
    /// GLSL, HLSL, SPIR-V or IR text
    file: PathBuf,
    /// The page, or - for standard output [default: NAME.html here]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

impl Explore {
    pub fn run(self, extras: Extras) -> Done {
        let path = self.output.unwrap_or_else(|| page_name(&self.file));
        output::spare_inputs([&path], [&self.file])?;
        let options = self.input.for_inspection(extras);
        let (page, warnings) = nanoshade_explore::explore(&self.file, &request(&options))?;
        output::spare_inputs([&path], warnings.sources().included())?;
        messages::show(&warnings);
        output::write(&path, page)
    }
}

/// Writes the page about a pass at fault into `folder`, and gives the words that say so.
pub fn save_fault(
    blame: &Blame,
    report: &Report,
    options: &Options,
    folder: &Path,
) -> Result<String, Failed> {
    let path = folder.join(page_name(report.name().as_ref()));
    output::create_folder(folder)?;
    output::write(&path, nanoshade_explore::explore_fault(blame, report, &request(options)))?;
    Ok(format!("{} shows what `{}` did", path.display(), blame.pass().name))
}

fn page_name(shader: &Path) -> PathBuf {
    PathBuf::from(shader.file_name().unwrap_or_default()).with_added_extension("html")
}

/// The command line is shown as a shell would take it, with no folder before the program.
fn request(options: &Options) -> Request<'_> {
    let mut arguments = std::env::args_os();
    let program = PathBuf::from(arguments.next().unwrap_or_default());
    let words = program.file_stem().map(Into::into).into_iter().chain(arguments);
    let words = words.map(|word| quoted(&word.to_string_lossy()));
    Request { command: Vec::from_iter(words).join(" "), options }
}

fn quoted(word: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_=+.,:/@".contains(letter);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
