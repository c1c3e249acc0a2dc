//! `nanoshade fxc`.

mod chunks;
mod flags;

use super::arguments::wrong_usage;
use super::messages::{self, Done, Failed, error};
use super::{output, response_files};
use crate::{Extras, Language, ListingStyle, Severity, SourceFile, Target};
use flags::{Request, USAGE};
use std::ffi::OsString;
use std::path::Path;

/// The flags that name a file to write.
const OUTPUTS: [&str; 8] =
    ["/Fo", "/Fh", "/Fc", "/Fx", "/Fe", "/P", "/getprivate", "/extractrootsignature"];

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Fxc {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    pub arguments: Vec<OsString>,
}

impl Fxc {
    pub fn run(self, extras: Extras) -> Done {
        let arguments =
            response_files::expand(self.arguments).unwrap_or_else(|mistake| wrong_usage(mistake));
        let asks_for_help = |argument: &OsString| {
            ["/?", "-?", "/help", "-help", "--help", "-h"]
                .iter()
                .any(|help| argument.eq_ignore_ascii_case(help))
        };
        if arguments.iter().any(asks_for_help) {
            return output::print(USAGE);
        }
        let mut request = Request::parse(arguments).unwrap_or_else(|mistake| wrong_usage(mistake));
        (request.options.extras, request.options.language) = (extras, Some(Language::Hlsl));
        let [input] = &request.inputs[..] else { wrong_usage("fxc takes one input file") };
        output::keep_apart(request.outputs())?;
        request.spare([input])?;
        request.spare(
            ["setprivate", "setrootsignature"].iter().filter_map(|flag| request.file(flag)),
        )?;
        let Some(log) = request.file("Fe") else { return request.run(input) };
        let (outcome, said) = messages::gathered(|| request.run(input));
        messages::say(&said);
        output::write(log, said).and(outcome)
    }
}

impl Request {
    /// The files to write, each after its flag.
    fn outputs(&self) -> impl Iterator<Item = (&Path, &Path)> {
        OUTPUTS.into_iter().filter_map(|flag| Some((Path::new(flag), self.file(&flag[1..])?)))
    }

    fn spare(&self, inputs: impl IntoIterator<Item: AsRef<Path>>) -> Done {
        output::spare_inputs(self.outputs().map(|(_, path)| path), inputs)
    }

    fn run(&self, input: &Path) -> Done {
        if let Some(path) = self.file("P") {
            let (file, options) = (SourceFile::read(input)?, &self.options);
            let (text, warnings) = crate::preprocess(&file, options, &mut options.includes())?;
            messages::show(&warnings);
            return output::write(path, text);
        }
        let bytes = if self.is_loading {
            chunks::read(input).map_err(error)?
        } else {
            self.compile(input)?
        };
        self.write(input, bytes)
    }

    fn compile(&self, input: &Path) -> Result<Vec<u8>, Failed> {
        let compiled = crate::compile_file(input, &self.options)?;
        messages::show(&compiled.warnings);
        self.spare(compiled.included())?;
        if self.warnings_are_errors
            && compiled.warnings.iter().any(|(said, _)| said.severity == Severity::Warning)
        {
            return Err(error("/WX makes a warning an error"));
        }
        // Only a write can show that two views are of one resource.
        let mut used = compiled.reflection.iter().flat_map(|of| &of.resources).filter(|of| of.used);
        if self.may_alias && used.any(|of| of.registers.iter().any(|at| at.class == 'u')) {
            return Err(error("/res_may_alias is refused: views that overlap are not supported"));
        }
        for path in compiled.included().iter().filter(|_| self.names_includes) {
            messages::remark("note", format!("{} is included", path.display()));
        }
        if let Some(path) = self.file("Fd") {
            let note =
                format!("{} is not written: there is no debugging information", path.display());
            messages::remark("note", note);
        }
        Ok(compiled.bytes())
    }

    /// Nothing is written unless every output can be made.
    fn write(&self, input: &Path, whole: Vec<u8>) -> Done {
        let mut files = chunks::extract(self, &whole).map_err(error)?;
        let bytes = chunks::edit(self, whole.clone()).map_err(error)?;
        let list = |style: ListingStyle| {
            crate::disassemble(&whole, style)
                .map_err(|fault| error(format!("cannot disassemble {}: {fault}", input.display())))
        };
        let page =
            |style| list(style).map(|text| if self.is_in_colour { html(&text) } else { text });
        for (flag, path) in self.outputs() {
            let contents = match flag.to_str() {
                Some("/Fo") => bytes.clone(),
                Some("/Fh") => self.c_header(&bytes, &list(self.style)?).into(),
                Some("/Fc") => page(self.style)?.into(),
                Some("/Fx") => page(ListingStyle { tokens: true, ..self.style })?.into(),
                _ => continue,
            };
            files.push((path, contents));
        }
        if files.is_empty() {
            return output::print(page(self.style)?);
        }
        files.into_iter().try_for_each(|(path, contents)| output::write(path, contents))
    }

    fn c_header(&self, bytes: &[u8], listing: &str) -> String {
        let entry = self.options.entry.as_deref().unwrap_or("main").replace("::", "_");
        let profile = match self.options.target {
            Target::Direct3d9(profile) if !profile.is_level_9() => {
                let (major, minor) = profile.limits().version;
                format!("{}{major}{minor}_", &profile.name()[..2])
            }
            _ => String::new(),
        };
        let name = self.variable.clone().unwrap_or(format!("g_{profile}{entry}"));
        let row =
            |row: &[u8]| row.iter().map(|byte| format!("{byte:>3}")).collect::<Vec<_>>().join(", ");
        let rows = bytes.chunks(12).map(row).collect::<Vec<_>>().join(",\n    ");
        format!("#if 0\n{listing}#endif\n\nconst BYTE {name}[] =\n{{\n    {rows}\n}};\n")
    }
}

/// Assembly as a page, with its code in blue and its comments in grey.
fn html(listing: &str) -> String {
    let line = |line: &str| {
        let line = line.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let (code, comment) = line.split_at(line.find("//").unwrap_or(line.len()));
        format!(
            "<span style=\"color:navy\">{code}</span><span style=\"color:gray\">{comment}</span>\n"
        )
    };
    format!(
        "<html><body><pre>\n{}</pre></body></html>\n",
        listing.lines().map(line).collect::<String>()
    )
}
