//! `nanoshade glslc`.

mod flags;

use super::arguments::{Jobs, wrong_usage};
use super::messages::{self, Done, Failed};
use super::{batch, depfile, output, words};
use crate::{Compiled, Extras, Language, Report, SourceFile, Stage};
use flags::{Flags, Format, Input, Product, USAGE};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

const STREAM: &str = "-";

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Glslc {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    pub arguments: Vec<OsString>,
}

struct Job<'a> {
    input: &'a Input,
    output: PathBuf,
    depfile: Option<PathBuf>,
}

impl Glslc {
    pub fn run(self, extras: Extras) -> Done {
        let has = |flag| self.arguments.iter().any(|argument| argument == flag);
        if has("--help") || has("-h") {
            return output::print(USAGE);
        } else if has("--version") {
            return output::print(concat!("nanoshade ", env!("CARGO_PKG_VERSION"), "\n"));
        }
        let flags =
            Flags::parse(self.arguments, extras).unwrap_or_else(|mistake| wrong_usage(mistake));
        if flags.speaks_json {
            messages::speak_json();
        }
        let jobs: Vec<_> = flags.inputs.iter().map(|input| flags.job(input)).collect();
        let files = || jobs.iter().flat_map(|job| job.files().map(|path| (&*job.input.path, path)));
        output::keep_apart(files())?;
        output::spare_inputs(
            files().map(|(_, path)| path),
            flags.inputs.iter().map(|input| &input.path),
        )?;
        if flags.product >= Product::Text {
            // All print to one stream, in their order.
            return jobs.iter().map(|job| flags.carry_out(job)).fold(Ok(()), Result::and);
        }
        batch::run(Jobs::default().threads(jobs.len()), &jobs, |job| flags.carry_out(job)).map(drop)
    }
}

impl Job<'_> {
    fn files(&self) -> impl Iterator<Item = &Path> {
        [&*self.output].into_iter().chain(self.depfile.as_deref()).filter(|&path| path != STREAM)
    }
}

impl Flags {
    /// `x.frag` gives `x.frag.spv`, and `x.glsl` gives `x.spv`.
    fn named_after(&self, Input { path, .. }: &Input) -> PathBuf {
        let name =
            Path::new(path.file_name().filter(|&name| name != STREAM).unwrap_or("a".as_ref()));
        let extension = if self.product == Product::Assembly { "spvasm" } else { "spv" };
        match name.extension().and_then(|end| Stage::from_extension(end.to_str()?)) {
            Some(_) => name.with_added_extension(extension),
            None => name.with_extension(extension),
        }
    }

    fn job<'a>(&self, input: &'a Input) -> Job<'a> {
        let output = match (&self.output, self.product) {
            (_, Product::Rule) if let Some(depfile) = &self.depfile => depfile.clone(),
            (Some(output), _) => output.clone(),
            (None, Product::Linked) => "a.spv".into(),
            (None, Product::Object | Product::Assembly) => self.named_after(input),
            (None, Product::Text | Product::Rule) => STREAM.into(),
        };
        let mut job = Job { input, output, depfile: None };
        let beside = || self.made_file(&job).with_added_extension("d");
        job.depfile = self.writes_depfile.then(|| self.depfile.clone().unwrap_or_else(beside));
        job
    }

    /// The file that a rule is about.
    fn made_file(&self, job: &Job) -> PathBuf {
        let is_named = self.product != Product::Rule && job.output != Path::new(STREAM);
        if is_named { job.output.clone() } else { self.named_after(job.input) }
    }

    fn carry_out(&self, job: &Job) -> Done {
        let (mut bytes, said) = self.translate(job.input)?;
        if !self.hides_warnings {
            messages::show(&said);
            if self.warnings_are_errors && said.iter().next().is_some() {
                return Err(messages::error("-Werror makes a warning an error"));
            }
        }
        let included = said.sources().included();
        output::spare_inputs(job.files(), included)?;
        let rule = || {
            let target =
                self.rule_target.clone().map_or_else(|| depfile::word(&self.made_file(job)), Ok)?;
            let sources = [&job.input.path].into_iter().chain(included).map(PathBuf::as_path);
            depfile::rule(&target, sources.filter(|&path| path != STREAM))
        };
        if self.product == Product::Rule {
            bytes = rule()?.into();
        }
        job.depfile.iter().try_for_each(|path| output::write(path, rule()?))?;
        output::write(&job.output, bytes)
    }

    fn translate(&self, input: &Input) -> Result<(Vec<u8>, Report), Failed> {
        let file = match input.path == Path::new(STREAM) {
            true => SourceFile::read_from("<stdin>", std::io::stdin())?,
            false => SourceFile::read(&input.path)?,
        };
        let options = self.settings.for_file(&file.name, input.language, input.stage);
        let mut options = options.map_err(messages::error)?;
        options.entry = input.entry.clone().filter(|_| options.language == Some(Language::Hlsl));
        if self.product >= Product::Text {
            let (text, said) = crate::preprocess(&file, &options, &mut options.includes())?;
            return Ok((text.into(), said));
        }
        let compiled = crate::compile(&file.name, &file.text, &options, &mut options.includes())?;
        Ok((self.encode(&compiled)?, compiled.warnings))
    }

    fn encode(&self, compiled: &Compiled) -> Result<Vec<u8>, Failed> {
        let numbers = || words::numbers(&compiled.spirv, 4, "");
        Ok(match self.format {
            _ if self.product == Product::Assembly => words::assembly(&compiled.spirv)?.into(),
            Some(Format::Initializer) => format!("{{{}}}\n", numbers()).into(),
            Some(Format::Numbers) => format!("{}\n", numbers()).into(),
            Some(Format::Bytes) | None => compiled.bytes(),
        })
    }
}
