//! `nanoshade fxc`.

use super::arguments::{definition, wrong_usage};
use super::messages::{self, Done};
use super::output;
use crate::{Extras, Language, Options, Severity, SourceFile, Target};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

const USAGE: &str = "\
Usage: nanoshade fxc /T PROFILE [FLAGS] FILE

A flag starts with / or -, and its value may be joined to it.

  /T PROFILE      the target, such as ps_5_0
  /E NAME         the entry point [default: main]
  /D NAME[=TEXT]  define a macro
  /I DIR          look for includes in this folder too
  /Fo FILE        write the bytecode
  /Fh FILE        write it as a C header
  /Vn NAME        the array's name in that header [default: g_main, or g_ps20_main for Direct3D 9]
  /Fc FILE        write its assembly, which is printed if nothing is written
  /P FILE         only preprocess, to this file
  /Zpr, /Zpc      matrices are row-major, or column-major
  /Gec            allow writes to uniforms, as old compilers did
  /WX             treat warnings as errors
  /Qstrip_reflect leave out what only reflection reads

These have no effect: /O0 to /O3, /Od, /Zi, /Ges, /nologo, /Qstrip_debug, /Qstrip_priv and
/Qstrip_rootsignature. /Fd writes no file, and says so.
";

const WITH_VALUES: [&str; 10] = ["Fo", "Fh", "Fc", "Fd", "Vn", "T", "E", "D", "I", "P"];
/// The code is always optimised, and has no debugging or private data.
const IDLE: [&str; 11] = [
    "O0",
    "O1",
    "O2",
    "O3",
    "Od",
    "Zi",
    "Ges",
    "nologo",
    "Qstrip_debug",
    "Qstrip_priv",
    "Qstrip_rootsignature",
];

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Fxc {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    pub arguments: Vec<OsString>,
}

#[derive(Default)]
struct Request {
    options: Options,
    inputs: Vec<PathBuf>,
    object: Option<PathBuf>,
    header: Option<PathBuf>,
    listing: Option<PathBuf>,
    preprocessed: Option<PathBuf>,
    database: Option<PathBuf>,
    variable: Option<String>,
    warnings_are_errors: bool,
}

impl Fxc {
    pub fn run(self, extras: Extras) -> Done {
        let asks_for_help = |argument: &OsString| {
            ["/?", "-?", "/help", "-help", "--help", "-h"].iter().any(|help| argument == help)
        };
        if self.arguments.iter().any(asks_for_help) {
            return output::print(USAGE);
        }
        let mut request =
            Request::parse(self.arguments).unwrap_or_else(|mistake| wrong_usage(mistake));
        (request.options.extras, request.options.language) = (extras, Some(Language::Hlsl));
        let [input] = &request.inputs[..] else { wrong_usage("fxc takes one input file") };
        let outputs = [&request.object, &request.header, &request.listing, &request.preprocessed];
        let outputs = || {
            ["/Fo", "/Fh", "/Fc", "/P"]
                .map(Path::new)
                .into_iter()
                .zip(outputs)
                .filter_map(|(flag, path)| Some((flag, path.as_deref()?)))
        };
        output::keep_apart(outputs())?;
        output::spare_inputs(outputs().map(|(_, path)| path), [input])?;
        match &request.preprocessed {
            Some(path) => {
                let (file, options) = (SourceFile::read(input)?, &request.options);
                let (text, warnings) = crate::preprocess(&file, options, &mut options.includes())?;
                messages::show(&warnings);
                output::write(path, text)
            }
            None => request.compile(input),
        }
    }
}

impl Request {
    fn parse(arguments: Vec<OsString>) -> Result<Self, String> {
        let (mut request, mut arguments) = (Self::default(), arguments.into_iter());
        while let Some(argument) = arguments.next() {
            let flag = argument.to_str().and_then(|text| text.strip_prefix(['/', '-']));
            let Some(flag) = flag.filter(|_| !Path::new(&argument).is_file()) else {
                request.inputs.push(argument.into());
                continue;
            };
            match WITH_VALUES.into_iter().find_map(|name| Some((name, flag.strip_prefix(name)?))) {
                Some((name, "")) => {
                    request.set(name, arguments.next().ok_or(format!("/{name} needs a value"))?)?
                }
                Some((name, joined)) => request.set(name, joined.into())?,
                None => request.switch(flag)?,
            }
        }
        if request.preprocessed.is_none() && request.options.target.stage().is_none() {
            return Err("fxc needs a Direct3D profile, as in /T ps_5_0".into());
        }
        Ok(request)
    }

    fn set(&mut self, flag: &str, value: OsString) -> Result<(), String> {
        let text = value.to_string_lossy().into_owned();
        // Build scripts from Windows write their paths with backslashes.
        let path =
            if text.contains('\\') { text.replace('\\', "/").into() } else { PathBuf::from(value) };
        let is_name = text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        match flag {
            "T" => self.options.target = text.parse()?,
            "E" => self.options.entry = Some(text),
            "D" => self.options.defines.push(definition(&text)),
            "I" => self.options.include_directories.push(path),
            "Fo" => self.object = Some(path),
            "Fh" => self.header = Some(path),
            "Fc" => self.listing = Some(path),
            "Fd" => self.database = Some(path),
            "P" => self.preprocessed = Some(path),
            _ if is_name && text.starts_with(|first: char| !first.is_ascii_digit()) => {
                self.variable = Some(text)
            }
            _ => return Err(format!("/Vn needs a name in C, and `{text}` is not one")),
        }
        Ok(())
    }

    fn switch(&mut self, flag: &str) -> Result<(), String> {
        match flag {
            "Zpr" | "Zpc" => self.options.hlsl.row_major = flag == "Zpr",
            "Gec" => self.options.hlsl.backwards_compatible = true,
            "WX" => self.warnings_are_errors = true,
            "Qstrip_reflect" => self.options.strip_reflection = true,
            _ if IDLE.contains(&flag) => {}
            _ => {
                return Err(format!(
                    "`/{flag}` is neither a file nor a flag that is implemented; `fxc /?` lists those"
                ));
            }
        }
        Ok(())
    }

    fn compile(&self, input: &Path) -> Done {
        let compiled = crate::compile_file(input, &self.options)?;
        messages::show(&compiled.warnings);
        if self.warnings_are_errors
            && compiled.warnings.iter().any(|(said, _)| said.severity == Severity::Warning)
        {
            return Err(messages::error("/WX makes a warning an error"));
        }
        if let Some(path) = &self.database {
            messages::remark(
                "note",
                format!("{} is not written: there is no debugging information", path.display()),
            );
        }
        let (bytes, listing) = (compiled.bytes(), compiled.listing().unwrap_or_default());
        if self.object.is_none() && self.header.is_none() && self.listing.is_none() {
            return output::print(listing);
        }
        self.object.iter().try_for_each(|path| output::write(path, &bytes))?;
        self.listing.iter().try_for_each(|path| output::write(path, listing))?;
        self.header.iter().try_for_each(|path| output::write(path, self.c_header(&bytes, listing)))
    }

    fn c_header(&self, bytes: &[u8], listing: &str) -> String {
        let entry = self.options.entry.as_deref().unwrap_or("main").replace("::", "_");
        let profile = match self.options.target {
            Target::Direct3d9(profile) => profile.name().replace('_', "") + "_",
            _ => String::new(),
        };
        let name = self.variable.clone().unwrap_or(format!("g_{profile}{entry}"));
        let row =
            |row: &[u8]| row.iter().map(|byte| format!("{byte:>3}")).collect::<Vec<_>>().join(", ");
        let rows = bytes.chunks(12).map(row).collect::<Vec<_>>().join(",\n    ");
        format!("#if 0\n{listing}#endif\n\nconst BYTE {name}[] =\n{{\n    {rows}\n}};\n")
    }
}
