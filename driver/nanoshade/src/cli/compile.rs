//! `nanoshade compile`.

use super::arguments::{Input, Jobs, wrong_usage};
use super::output::{self, Done, Failed};
use super::trace::Trace;
use crate::{Extras, in_parallel};
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Compile {
    /// GLSL, HLSL or IR text
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The output of one file, or - for standard output [default: NAME.spv here]
    #[arg(short, value_name = "FILE", conflicts_with = "out_dir")]
    output: Option<PathBuf>,
    /// Write each NAME.spv in this folder
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// What to compile to
    #[arg(long, value_parser = ["spirv"], default_value = "spirv")]
    target: String,
    /// Name local variables in the output
    #[arg(short = 'g')]
    debug: bool,
    /// Only report errors in the source, which needs no entry point, and write nothing
    #[arg(long)]
    syntax_only: bool,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    trace: Trace,
}

impl Compile {
    /// One bad file does not stop the others. Messages come in the order of the files.
    pub fn run(self, extras: Extras) -> Done {
        let (mut options, threads) =
            (self.input.options(extras), self.jobs.threads(self.files.len()));
        options.debug_names = self.debug;
        if self.syntax_only {
            let shaders =
                in_parallel(threads, &self.files, |file| crate::check_syntax(file, &options));
            return all(shaders
                .into_iter()
                .map(|said| said.map(|said| output::show(&said)).map_err(Failed::from)));
        }
        let outputs = self.outputs()?;
        let results =
            in_parallel(threads, &self.files, |file| self.trace.open(file, &options)?.compile());
        all(results.into_iter().zip(outputs).map(|(compiled, path)| {
            let compiled = compiled?;
            output::show(&compiled.warnings);
            self.out_dir.iter().try_for_each(|folder| output::create_folder(folder))?;
            output::write(&path, compiled.bytes())
        }))
    }

    fn outputs(&self) -> Result<Vec<PathBuf>, Failed> {
        if self.output.is_some() && self.files.len() > 1 {
            wrong_usage("-o takes one input file; use --out-dir for several");
        }
        let named = |file: &PathBuf| {
            let name =
                PathBuf::from(file.file_name().unwrap_or_default()).with_added_extension("spv");
            self.out_dir.clone().unwrap_or_default().join(name)
        };
        let outputs: Vec<_> = self
            .files
            .iter()
            .map(|file| self.output.clone().unwrap_or_else(|| named(file)))
            .collect();
        let inputs: HashSet<_> =
            self.files.iter().filter_map(|file| file.canonicalize().ok()).collect();
        let mut writers = HashMap::new();
        for (file, path) in self.files.iter().zip(&outputs) {
            if let Some(other) = writers.insert(path, file) {
                return Err(output::error(format!(
                    "{} and {} would both be written to {}",
                    other.display(),
                    file.display(),
                    path.display()
                )));
            }
            if path.canonicalize().is_ok_and(|path| path.is_file() && inputs.contains(&path)) {
                return Err(output::error(format!(
                    "the output {} would replace an input",
                    path.display()
                )));
            }
        }
        Ok(outputs)
    }
}

/// Does all of `work`, even after a failure.
fn all(work: impl Iterator<Item = Done>) -> Done {
    work.collect::<Vec<_>>().into_iter().collect()
}
