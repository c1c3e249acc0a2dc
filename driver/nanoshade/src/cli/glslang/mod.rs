//! `nanoshade glslang`.

mod flags;

use super::messages::{self, Done, Failed};
use super::{depfile, output, words};
use crate::{Compiled, Conventions, Extras, Language, Options, Report, SourceFile, Stage};
use flags::{Flags, USAGE};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// The release of glslang whose flags these are. Build scripts compare it with the oldest that they take.
const RELEASE: &str = "11:16.6.0";
const OWN_VERSION: &str = concat!("nanoshade ", env!("CARGO_PKG_VERSION"));

/// glslang's exit statuses.
#[derive(Clone, Copy)]
enum Failure {
    Usage = 1,
    Compile = 2,
    Link = 3,
}

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Glslang {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    pub arguments: Vec<OsString>,
}

/// The files of one stage, which make one module.
struct Unit {
    stage: Stage,
    files: Vec<SourceFile>,
    options: Options,
}

impl Glslang {
    pub fn run(self, extras: Extras) -> ExitCode {
        self.try_run(extras).map_or_else(|failure| (failure as u8).into(), |()| ExitCode::SUCCESS)
    }

    fn try_run(self, extras: Extras) -> Result<(), Failure> {
        let answer = |argument: &OsString| match argument.to_str()? {
            "-h" | "--help" => Some(USAGE.into()),
            "-v" | "--version" => {
                Some(format!("Glslang Version: {RELEASE}\nCompiler: {OWN_VERSION}\n"))
            }
            "-dumpversion" | "-dumpfullversion" => Some(format!("{RELEASE}\n")),
            _ => None,
        };
        if let Some(text) = self.arguments.iter().find_map(answer) {
            return output::print(text).or(Err(Failure::Usage));
        }
        let flags = Flags::parse(self.arguments, extras).map_err(wrong_usage)?;
        let units = flags.units()?;
        if !flags.prints_product() {
            messages::speak_on_stdout();
        }
        if flags.writes_spirv {
            flags.compile(&units)
        } else if flags.links {
            flags.check_program(&units)
        } else {
            let files =
                units.iter().flat_map(|unit| unit.files.iter().map(move |file| (unit, file)));
            files.map(|(unit, file)| flags.check(file, &unit.options)).fold(Ok(()), Result::and)
        }
    }
}

fn wrong_usage(message: String) -> Failure {
    messages::error(message);
    Failure::Usage
}

impl Flags {
    /// Whether standard output has something that messages must not get into.
    fn prints_product(&self) -> bool {
        let is_stdout = |path: &PathBuf| ["-", "/dev/stdout"].map(Path::new).contains(&&**path);
        self.preprocesses || self.prints_assembly || self.output.iter().any(is_stdout)
    }

    fn units(&self) -> Result<Vec<Unit>, Failure> {
        let stdin = self.reads_stdin.then(|| SourceFile::read_from("stdin", std::io::stdin()));
        let mut units = Vec::<Unit>::new();
        for file in stdin.into_iter().chain(self.inputs.iter().map(|path| SourceFile::read(path))) {
            let file = file.map_err(Failed::from).or(Err(Failure::Usage))?;
            let (stage, options) = self.options_for(&file.name).map_err(wrong_usage)?;
            let file = SourceFile { stage: Some(stage), ..file };
            match units.iter_mut().find(|unit| unit.stage == stage) {
                Some(unit) if unit.options.language == options.language => unit.files.push(file),
                Some(_) => return Err(wrong_usage(format!("the {stage} stage has two languages"))),
                None => units.push(Unit { stage, files: vec![file], options }),
            }
        }
        Ok(units)
    }

    fn options_for(&self, name: &str) -> Result<(Stage, Options), String> {
        let mut options = self.settings.for_file(name, self.language, self.stage)?;
        let stage = options.stage.ok_or(format!("the name {name} gives no stage; -S does"))?;
        let is_hlsl = options.language == Some(Language::Hlsl);
        options.entry = self.source_entry.clone().or(self.entry.clone().filter(|_| is_hlsl));
        options.exported_entry = self.entry.clone();
        let for_stage = |row: &&(Option<Stage>, u32)| row.0.is_none_or(|only| only == stage);
        if let Some(&(_, set)) = self.default_sets.iter().rfind(for_stage) {
            (options.binding_map.default_set, options.hlsl.set) = (Some(set), set);
        }
        if !self.writes_spirv {
            // The driver of OpenGL gives out what is left open.
            (options.conventions, options.reflect) = (Conventions::Native, true);
            (options.glsl.opengl, options.glsl.separable) = (true, true);
            options.glsl.auto_map_locations = true;
            let default = (!self.defaults_to_desktop).then_some((100, true));
            options.glsl.default_version = options.glsl.default_version.or(default);
        }
        Ok((stage, options))
    }

    fn announce(&self, files: &[SourceFile]) {
        for file in files.iter().filter(|_| !self.is_quiet) {
            messages::say(&format!("{}\n", file.name));
        }
    }

    fn warn(&self, said: &Report) {
        if !self.hides_warnings {
            messages::show(said);
        }
    }

    fn fail(&self, said: Report, failure: Failure) -> Failure {
        if !self.hides_errors {
            let Failed = said.into();
        }
        failure
    }

    /// Checks or preprocesses one file, as a part of a shader.
    fn check(&self, file: &SourceFile, options: &Options) -> Result<(), Failure> {
        let outcome = match self.preprocesses {
            true => crate::preprocess(file, options, &mut options.includes()),
            false => crate::check_source(file, options, &mut options.includes())
                .map(|said| (String::new(), said)),
        };
        let (text, said) = outcome.map_err(|said| self.fail(said, Failure::Compile))?;
        self.warn(&said);
        output::print(text).or(Err(Failure::Usage))
    }

    fn check_program(&self, units: &[Unit]) -> Result<(), Failure> {
        let Some(Unit { options, .. }) = units.first() else { return Ok(()) };
        let files: Vec<_> = units.iter().flat_map(|unit| unit.files.clone()).collect();
        self.announce(&files);
        self.link(&files, options)?.iter().for_each(|stage| self.warn(stage.warnings()));
        Ok(())
    }

    fn link(&self, files: &[SourceFile], options: &Options) -> Result<Vec<crate::Shader>, Failure> {
        crate::link(files, options, &mut options.includes()).map_err(|said| {
            let is_valid =
                |file| crate::check_source(file, options, &mut options.includes()).is_ok();
            self.fail(
                said,
                if files.iter().all(is_valid) { Failure::Link } else { Failure::Compile },
            )
        })
    }

    fn compile_unit(&self, Unit { files, options, .. }: &Unit) -> Result<Compiled, Failure> {
        self.announce(files);
        let compiled = match &files[..] {
            [only] => crate::compile(&only.name, &only.text, options, &mut options.includes()),
            _ => self.link(files, options)?.pop().ok_or(Failure::Link)?.compile(),
        };
        let compiled = compiled.map_err(|said| self.fail(said, Failure::Compile))?;
        self.warn(&compiled.warnings);
        Ok(compiled)
    }

    /// Nothing is written unless every stage compiles.
    fn compile(&self, units: &[Unit]) -> Result<(), Failure> {
        let outcomes: Vec<_> = units.iter().map(|unit| self.compile_unit(unit)).collect();
        let modules = outcomes.into_iter().collect::<Result<Vec<_>, _>>().inspect_err(|_| {
            messages::say("SPIR-V is not generated for failed compile or link\n")
        })?;
        self.write(units, modules).or(Err(Failure::Link))
    }

    fn write(&self, units: &[Unit], modules: Vec<Compiled>) -> Done {
        let default_name = |stage| {
            let row = Stage::EXTENSIONS.into_iter().find(|row| row.0 == stage);
            PathBuf::from(row.map_or("unknown", |row| row.1)).with_extension("spv")
        };
        let paths: Vec<_> = units
            .iter()
            .map(|unit| self.output.clone().unwrap_or_else(|| default_name(unit.stage)))
            .collect();
        let origins = units.iter().map(|unit| Path::new(&unit.files[0].name));
        let written = || paths.iter().chain(&self.depfile).map(PathBuf::as_path);
        output::keep_apart(origins.chain([Path::new("the depfile")]).zip(written()))?;
        let included = modules.iter().flat_map(Compiled::included);
        let sources: Vec<_> = self.inputs.iter().chain(included).map(PathBuf::as_path).collect();
        output::spare_inputs(written(), &sources)?;
        if let Some(depfile) = &self.depfile {
            let rule = |path: &PathBuf| depfile::rule(&depfile::word(path)?, sources.clone());
            output::write(depfile, paths.iter().map(rule).collect::<Result<String, _>>()?)?;
        }
        for (path, mut module) in paths.iter().zip(modules) {
            if self.strips_names {
                module.spirv = words::without_names(&module.spirv);
            }
            output::write(path, self.encode(&module))?;
            if self.prints_assembly {
                output::print(words::assembly(&module.spirv)?)?;
            }
        }
        Ok(())
    }

    fn encode(&self, module: &Compiled) -> Vec<u8> {
        let numbers = || words::numbers(&module.spirv, 8, "\t");
        let text = match &self.variable {
            Some(name) => {
                format!("\t #pragma once\nconst uint32_t {name}[] = {{\n{}\n}};", numbers())
            }
            None if self.writes_numbers => numbers(),
            None => return module.bytes(),
        };
        format!("\t// {OWN_VERSION}\n{text}\n").into()
    }
}
