//! `nanoshade explore`.

use super::arguments::Input;
use super::messages::{self, Done};
use super::output;
use crate::Extras;
use std::path::PathBuf;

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
        let name = PathBuf::from(self.file.file_name().unwrap_or_default());
        let path = self.output.unwrap_or_else(|| name.with_added_extension("html"));
        output::spare_inputs([&path], [&self.file])?;
        let (page, warnings) =
            nanoshade_explore::explore(&self.file, &self.input.for_inspection(extras))?;
        messages::show(&warnings);
        output::write(&path, page)
    }
}
