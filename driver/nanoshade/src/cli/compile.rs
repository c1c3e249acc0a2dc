//! `nanoshade compile`.

use super::arguments::{Input, Jobs, one_of, wrong_usage};
use super::messages::{self, Done, Failed};
use super::output;
use super::trace::Trace;
use super::{batch, depfile};
use crate::{Compiled, Extras, Options, Reflection, Shader, SourceFile, SpirvVersion};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Compile {
    /// GLSL, HLSL, SPIR-V or IR text
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The output of one file, or - for standard output [default: NAME.spv here]
    #[arg(short, value_name = "FILE", conflicts_with = "out_dir")]
    output: Option<PathBuf>,
    /// Write each NAME.spv in this folder
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Put the source, its lines and the names of local variables in SPIR-V, for debuggers
    #[arg(short = 'g')]
    debug: bool,
    /// The version of SPIR-V, 1.0 to 1.6 [default: the lowest that the shader needs]
    #[arg(long, value_name = "VERSION")]
    spirv_version: Option<SpirvVersion>,
    /// Only report errors in the source, which needs no entry point, and write nothing
    #[arg(long)]
    syntax_only: bool,
    /// Link the files as one GLSL program, and write one output for each stage, named after its first file
    #[arg(long)]
    link: bool,
    /// With --link, allow a program that lacks the stages that its own need
    #[arg(long, requires = "link")]
    separable: bool,
    /// Write the bindings, locations, offsets and strides as JSON: an array, if there are several files or entry points, or with --link
    #[arg(long, value_name = "FILE", conflicts_with = "syntax_only")]
    reflect: Option<PathBuf>,
    /// Write what each output was made from, for Make, Ninja or CMake
    #[arg(long, value_name = "FILE", conflicts_with = "syntax_only")]
    depfile: Option<PathBuf>,
    /// With json, each error and warning is one line of JSON [default: text]
    #[arg(long, value_name = "FORMAT", value_parser = one_of([(false, "text"), (true, "json")]))]
    message_format: Option<bool>,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    trace: Trace,
}

/// What is left to say of an output that has been written.
struct Written {
    reflections: Vec<Reflection>,
    rule: String,
}

impl Compile {
    pub fn run(self, extras: Extras) -> Done {
        if self.message_format == Some(true) {
            messages::speak_json();
        }
        let (mut options, threads) =
            (self.input.options(extras), self.jobs.threads(self.files.len()));
        (options.debug, options.spirv_version) =
            (self.debug, self.spirv_version.or(options.spirv_version));
        // With nothing written, nothing is lost for want of reflection.
        (options.glsl.separable, options.reflect) =
            (self.separable, self.reflect.is_some() || self.syntax_only);
        let entries = self.input.of_several_entries(&options);
        if self.link {
            if entries.is_some() {
                wrong_usage("--link takes one entry point");
            }
            return self.link(&options);
        }
        if self.syntax_only {
            let check = |file: &PathBuf| {
                messages::show(&crate::check_syntax(file, &options)?);
                Ok(())
            };
            return batch::run(threads, &self.files, check).map(drop);
        }
        let jobs: Vec<_> = self.files.iter().zip(self.outputs(&self.files)?).collect();
        let written = batch::run(threads, &jobs, |&(file, ref path)| {
            let compiled = match &entries {
                Some(entries) => {
                    let shaders = entries.iter().map(|options| self.trace.open(file, options));
                    Shader::compile_together(shaders.collect::<Result<Vec<_>, _>>()?)?
                }
                None => vec![self.trace.compile(file, &options)?],
            };
            self.write(compiled, path, std::slice::from_ref(file))
        })?;
        self.summarize(written)
    }

    /// Nothing is written unless every stage compiles.
    fn link(&self, options: &Options) -> Done {
        let files =
            self.files.iter().map(|path| SourceFile::read(path)).collect::<Result<Vec<_>, _>>()?;
        let stages = crate::link(&files, options, &mut options.includes())?;
        let names: Vec<_> =
            stages.iter().map(|stage| PathBuf::from(stage.warnings().name())).collect();
        let compiled = stages.into_iter().map(|stage| self.trace.watch(stage, options).compile());
        let compiled = compiled.collect::<Result<Vec<_>, _>>()?;
        if self.syntax_only {
            compiled.iter().for_each(|stage| messages::show(&stage.warnings));
            return Ok(());
        }
        let outputs = compiled.into_iter().zip(self.outputs(&names)?);
        let written = outputs.map(|(stage, path)| self.write(vec![stage], &path, &self.files));
        self.summarize(written.collect::<Result<_, _>>()?)
    }

    /// Writes one output. Each of its `entries` has all the code.
    fn write(
        &self,
        entries: Vec<Compiled>,
        path: &Path,
        sources: &[PathBuf],
    ) -> Result<Written, Failed> {
        let mut shown = HashSet::new();
        let warnings = entries.iter().map(|entry| &entry.warnings);
        warnings.filter(|said| shown.insert(said.render(false))).for_each(messages::show);
        let compiled = &entries[0];
        if !compiled.included().is_empty() {
            output::spare_inputs(
                [path].into_iter().chain(self.summaries().map(|(_, path)| path)),
                compiled.included(),
            )?;
        }
        let sources = sources.iter().chain(compiled.included()).map(PathBuf::as_path);
        let rule = self
            .depfile
            .as_ref()
            .map(|_| depfile::rule(&depfile::word(path)?, sources))
            .transpose()?;
        self.out_dir
            .iter()
            .filter(|folder| !folder.is_dir())
            .try_for_each(|folder| output::create_folder(folder))?;
        output::write(path, compiled.bytes())?;
        let reflections = entries.into_iter().filter_map(|entry| entry.reflection).collect();
        Ok(Written { reflections, rule: rule.unwrap_or_default() })
    }

    /// The files that describe all the outputs together, each after its flag.
    fn summaries(&self) -> impl Iterator<Item = (&Path, &Path)> {
        let flags = [("--reflect", &self.reflect), ("--depfile", &self.depfile)];
        flags.into_iter().filter_map(|(flag, path)| Some((Path::new(flag), path.as_deref()?)))
    }

    fn summarize(&self, written: Vec<Written>) -> Done {
        if let Some(path) = &self.depfile {
            output::write(path, written.iter().map(|one| &*one.rule).collect::<String>())?;
        }
        let Some(path) = &self.reflect else { return Ok(()) };
        let json = match &written.into_iter().flat_map(|one| one.reflections).collect::<Vec<_>>()[..]
        {
            [only] if !self.link => serde_json::to_string_pretty(only),
            all => serde_json::to_string_pretty(all),
        };
        output::write(path, json.map_err(messages::error)? + "\n")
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
        let all = || {
            files
                .iter()
                .zip(&outputs)
                .map(|(file, path)| (&**file, &**path))
                .chain(self.summaries())
        };
        output::keep_apart(all())?;
        output::spare_inputs(all().map(|(_, path)| path), &self.files)?;
        Ok(outputs)
    }
}
