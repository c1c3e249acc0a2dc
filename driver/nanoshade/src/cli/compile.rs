//! `nanoshade compile`.

use super::arguments::{Input, Jobs, wrong_usage};
use super::output::{self, Done, Failed};
use super::trace::Trace;
use crate::{Compiled, Extras, FileIncludes, Options, Reflection, SourceFile, in_parallel};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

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
    /// Name local variables in the output
    #[arg(short = 'g')]
    debug: bool,
    /// Only report errors in the source, which needs no entry point, and write nothing
    #[arg(long)]
    syntax_only: bool,
    /// Link the files as one GLSL program, and write one output for each stage, named after its first file
    #[arg(long)]
    link: bool,
    /// With --link, allow a program that lacks the stages that its own need
    #[arg(long, requires = "link")]
    separable: bool,
    /// Write the bindings, locations, offsets and strides as JSON: an array, if there are several files or --link
    #[arg(long, value_name = "FILE", conflicts_with = "syntax_only")]
    reflect: Option<PathBuf>,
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
        (options.glsl.separable, options.reflect) = (self.separable, self.reflect.is_some());
        if self.link {
            return self.link(&options);
        }
        if self.syntax_only {
            let shaders =
                in_parallel(threads, &self.files, |file| crate::check_syntax(file, &options));
            return all(shaders
                .into_iter()
                .map(|said| said.map(|said| output::show(&said)).map_err(Failed::from)));
        }
        let outputs = self.outputs(&self.files)?;
        let results =
            in_parallel(threads, &self.files, |file| self.trace.open(file, &options)?.compile());
        let mut reflections = Vec::new();
        all(results
            .into_iter()
            .zip(outputs)
            .map(|(compiled, path)| self.write(compiled?, &path, &mut reflections)))?;
        self.write_reflections(&reflections)
    }

    /// Nothing is written unless every stage compiles.
    fn link(&self, options: &Options) -> Done {
        let files =
            self.files.iter().map(|path| SourceFile::read(path)).collect::<Result<Vec<_>, _>>()?;
        let stages = crate::link(
            &files,
            options,
            &mut FileIncludes { directories: options.include_directories.clone() },
        )?;
        let names: Vec<_> =
            stages.iter().map(|stage| PathBuf::from(stage.warnings().name())).collect();
        let compiled = stages.into_iter().map(|stage| self.trace.watch(stage, options).compile());
        let compiled = compiled.collect::<Result<Vec<_>, _>>()?;
        if self.syntax_only {
            compiled.iter().for_each(|stage| output::show(&stage.warnings));
            return Ok(());
        }
        let (outputs, mut reflections) = (self.outputs(&names)?, Vec::new());
        compiled
            .into_iter()
            .zip(outputs)
            .try_for_each(|(stage, path)| self.write(stage, &path, &mut reflections))?;
        self.write_reflections(&reflections)
    }

    fn write(
        &self,
        mut compiled: Compiled,
        path: &Path,
        reflections: &mut Vec<Reflection>,
    ) -> Done {
        output::show(&compiled.warnings);
        reflections.extend(compiled.reflection.take());
        self.out_dir.iter().try_for_each(|folder| output::create_folder(folder))?;
        output::write(path, compiled.bytes())
    }

    fn write_reflections(&self, reflections: &[Reflection]) -> Done {
        let Some(path) = &self.reflect else { return Ok(()) };
        let json = match reflections {
            [only] if !self.link => serde_json::to_string_pretty(only),
            all => serde_json::to_string_pretty(all),
        };
        output::write(path, json.map_err(output::error)? + "\n")
    }

    /// The output that is named after each of `files`.
    fn outputs(&self, files: &[PathBuf]) -> Result<Vec<PathBuf>, Failed> {
        if self.output.is_some() && files.len() > 1 {
            wrong_usage("-o takes one input file, or one linked stage; use --out-dir for several");
        }
        let named = |file: &PathBuf| {
            let name = PathBuf::from(file.file_name().unwrap_or_default())
                .with_added_extension(self.input.target.extension());
            self.out_dir.clone().unwrap_or_default().join(name)
        };
        let outputs: Vec<_> =
            files.iter().map(|file| self.output.clone().unwrap_or_else(|| named(file))).collect();
        let inputs: HashSet<_> =
            self.files.iter().filter_map(|file| file.canonicalize().ok()).collect();
        let mut writers = HashMap::new();
        let flag = PathBuf::from("--reflect");
        for (file, path) in
            files.iter().zip(&outputs).chain(self.reflect.iter().map(|path| (&flag, path)))
        {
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
