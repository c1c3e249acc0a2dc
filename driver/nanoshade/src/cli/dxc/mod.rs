//! `nanoshade dxc`.

mod flags;
mod macros;

use super::arguments::wrong_usage;
use super::messages::{self, Done, Failed};
use super::{depfile, output, response_files, words};
use crate::{Compiled, Extras, Options, Report, Severity, Shader, SourceFile};
use flags::{Flags, USAGE};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Dxc {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    pub arguments: Vec<OsString>,
}

/// The options that some of DXC's flags stand for.
pub fn options(flags: &str, extras: Extras) -> Result<Options, String> {
    let words = response_files::words(flags).ok_or("the flags have an open quote")?;
    Flags::parse(["-spirv".into()].into_iter().chain(words).map(OsString::from).collect(), extras)
        .map(|flags| flags.options)
}

impl Dxc {
    pub fn run(self, extras: Extras) -> Done {
        let has = |flags: &[&str]| {
            self.arguments.iter().any(|argument| flags.iter().any(|flag| argument == flag))
        };
        if has(&["-help", "--help", "/help", "-?", "/?"]) {
            return output::print(USAGE);
        } else if has(&["--version"]) {
            return output::print(concat!("nanoshade ", env!("CARGO_PKG_VERSION"), "\n"));
        }
        let flags =
            Flags::parse(self.arguments, extras).unwrap_or_else(|mistake| wrong_usage(mistake));
        let [input] = &flags.inputs[..] else { wrong_usage("dxc takes one input file") };
        output::keep_apart(flags.outputs())?;
        output::spare_inputs(flags.outputs().map(|(_, path)| path), [input])?;
        let Some(path) = &flags.messages else { return flags.carry_out(input) };
        let (outcome, said) = messages::gathered(|| flags.carry_out(input));
        output::write(path, said).and(outcome)
    }
}

impl Flags {
    /// Each file that is written, after its flag.
    fn outputs(&self) -> impl Iterator<Item = (&Path, &Path)> {
        let all = [
            ("-Fo", &self.object),
            ("-Fh", &self.header),
            ("-Fc", &self.listing),
            ("-Fe", &self.messages),
            ("-Fi", &self.preprocessed),
            ("-MF", &self.depfile),
        ];
        all.into_iter().filter_map(|(flag, path)| Some((Path::new(flag), path.as_deref()?)))
    }

    fn carry_out(&self, input: &Path) -> Done {
        let (file, options) = (SourceFile::read(input)?, &self.options);
        if self.only_preprocesses || self.only_lists_includes {
            let (text, said) = crate::preprocess(&file, options, &mut options.includes())?;
            self.finish_messages(&said)?;
            return match self.only_preprocesses {
                true => output::write(self.preprocessed.as_deref().unwrap_or("-".as_ref()), text),
                false => output::write(
                    self.depfile.as_deref().unwrap_or("-".as_ref()),
                    self.rule(input, &said)?,
                ),
            };
        }
        let entries = match self.is_library {
            true => self.library(&file)?,
            false => {
                vec![crate::compile(&file.name, &file.text, options, &mut options.includes())?]
            }
        };
        // All the entry points of a library have the same source, and so the same warnings.
        let Compiled { spirv, warnings, .. } = &entries[0];
        self.finish_messages(warnings)?;
        if let Some(extension) =
            words::extensions(spirv).iter().find(|extension| !self.allows(extension))
        {
            return Err(messages::error(format!(
                "the shader needs {extension}, and `-fspv-extension` does not allow that"
            )));
        }
        let rule = self.writes_depfile.then(|| self.rule(input, warnings)).transpose()?;
        let prints = self.object.is_none() && self.header.is_none();
        let listing = self.listing.as_deref().or(prints.then_some("-".as_ref()));
        listing.iter().try_for_each(|path| output::write(path, words::assembly(spirv)?))?;
        rule.iter().try_for_each(|rule| {
            output::write(&self.depfile.clone().unwrap_or(input.with_extension("d")), rule)
        })?;
        self.header
            .iter()
            .try_for_each(|path| output::write(path, self.c_header(&entries[0].bytes())))?;
        self.object.iter().try_for_each(|path| output::write(path, entries[0].bytes()))
    }

    fn library(&self, file: &SourceFile) -> Result<Vec<Compiled>, Failed> {
        let mut entries = crate::entry_points(file, &self.options, &mut self.options.includes())?;
        if entries.is_empty() {
            return Err(messages::error("a library needs a function with the attribute `shader`"));
        }
        // The first sets the version of the module, and these need the newest.
        entries.sort_by_key(|(_, stage)| !stage.is_ray_tracing());
        let shaders = entries.into_iter().map(|(entry, stage)| {
            let mut options = self.options.clone();
            (options.entry, options.stage, options.exported_entry) =
                (Some(entry), Some(stage), None);
            Shader::new(&file.name, &file.text, &options, &mut options.includes())
        });
        Ok(Shader::compile_together(shaders.collect::<Result<Vec<_>, _>>()?)?)
    }

    fn finish_messages(&self, said: &Report) -> Done {
        output::spare_inputs(self.outputs().map(|(_, path)| path), said.sources().included())?;
        if !self.hides_warnings {
            messages::show(said);
            if self.warnings_are_errors
                && said.iter().any(|(one, _)| one.severity == Severity::Warning)
            {
                return Err(messages::error("-WX makes a warning an error"));
            }
        }
        Ok(())
    }

    /// Whether `-fspv-extension` allows an extension. DXC needs none for storage buffers, so lists leave that out.
    fn allows(&self, extension: &str) -> bool {
        let is_it = |allowed: &String| {
            allowed == extension || (allowed == "KHR" && extension.starts_with("SPV_KHR_"))
        };
        self.extensions.is_empty()
            || extension == "SPV_KHR_storage_buffer_storage_class"
            || self.extensions.iter().any(is_it)
    }

    fn rule(&self, input: &Path, said: &Report) -> Result<String, Failed> {
        let target =
            depfile::word(self.object.as_deref().or(self.header.as_deref()).unwrap_or(input))?;
        depfile::rule(
            &target,
            [input].into_iter().chain(said.sources().included().iter().map(PathBuf::as_path)),
        )
    }

    fn c_header(&self, bytes: &[u8]) -> String {
        let name = self.variable.clone().unwrap_or_else(|| {
            format!("g_{}", self.options.entry.as_deref().unwrap_or("main").replace("::", "_"))
        });
        let row =
            |row: &[u8]| Vec::from_iter(row.iter().map(|byte| format!("{byte:#04x}"))).join(", ");
        format!(
            "const unsigned char {name}[] = {{\n  {}\n}};\n",
            Vec::from_iter(bytes.chunks(12).map(row)).join(",\n  ")
        )
    }
}
