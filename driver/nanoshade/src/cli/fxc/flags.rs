//! fxc's flags.

use crate::cli::arguments::definition;
use crate::cli::words::c_name;
use crate::{ListingStyle, Options, Target};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub const USAGE: &str = "\
Usage: nanoshade fxc /T PROFILE [FLAGS] FILE
       nanoshade fxc /dumpbin [FLAGS] FILE

A flag starts with / or -, in any case. Its value may be joined to it, or follow a colon.

  @FILE           read more arguments from this file
  /T PROFILE      the target, such as ps_5_0, vs_4_0_level_9_1 or fx_2_0
  /E NAME         the entry point [default: main]
  /D NAME[=TEXT]  define a macro
  /I DIR          look for includes in this folder too
  /Vi             name each file that is included
  /dumpbin        load bytecode, and do not compile

  /Fo FILE        write the bytecode
  /Fh FILE        write it as a C header
  /Vn NAME        the array's name in that header [default: g_main, or g_ps20_main for Direct3D 9]
  /Fc FILE        write its assembly, which is printed if nothing is written
  /Fx FILE        write its assembly, with the tokens of each instruction
  /Ni, /No, /Lx   give assembly instruction numbers, byte offsets, or hexadecimal constants
  /Cc             write assembly as HTML in colour
  /Fe FILE        write errors and warnings to this file too
  /P FILE         only preprocess, to this file

  /Zpr, /Zpc      matrices are row-major, or column-major
  /Gec            allow writes to uniforms, as old compilers did
  /Gfa, /Gfp      avoid flow control, or prefer it
  /Gis            make every value precise
  /Gpp            use partial precision in Direct3D 9's pixel shaders
  /WX             treat warnings as errors

  /Qstrip_reflect, /Qstrip_debug, /Qstrip_priv, /Qstrip_rootsignature
                  leave that out of DXBC
  /setprivate FILE, /getprivate FILE
                  put private data into DXBC, or write what it has
  /setrootsignature FILE, /extractrootsignature FILE
                  put a compiled root signature into DXBC, or write the one that it has

These have no effect: /O0 to /O3, /Od, /Op, /Zi, /Zss, /Zsb, /Ges, /Gdp, /Vd, /nologo,
/all_resources_bound and /enable_unbounded_descriptor_tables. /Fd writes no file, and says so.
These are refused: /Fl, /Gch, /compress, /decompress, /matchUAVs, /mergeUAVs, /shtemplate,
/verifyrootsignature, /force_rootsig_ver, and /res_may_alias for a shader with a writable view.
";

/// No name here is the start of a later one.
#[rustfmt::skip]
const WITH_VALUES: [&str; 16] = [
    "extractrootsignature", "setrootsignature", "setprivate", "getprivate",
    "Fo", "Fh", "Fc", "Fx", "Fe", "Fd", "Vn", "T", "E", "D", "I", "P",
];
/// These only allow what the compiler does anyway, or concern data that it never writes.
#[rustfmt::skip]
const IDLE: [&str; 15] = [
    "O0", "O1", "O2", "O3", "Od", "Op", "Zi", "Zss", "Zsb", "Ges", "Gdp", "Vd", "nologo",
    "all_resources_bound", "enable_unbounded_descriptor_tables",
];
const REFUSED: [(&str, &str); 9] = [
    ("Fl", "libraries are"),
    ("Gch", "child effects are"),
    ("compress", "compressed bytecode is"),
    ("decompress", "compressed bytecode is"),
    ("matchUAVs", "a template for writable views is"),
    ("mergeUAVs", "a template for writable views is"),
    ("shtemplate", "a template for writable views is"),
    ("verifyrootsignature", "verifying a root signature is"),
    ("force_rootsig_ver", "choosing the version of a root signature is"),
];

#[derive(Default)]
pub struct Request {
    pub options: Options,
    pub inputs: Vec<PathBuf>,
    /// The flags whose values are files, as [`WITH_VALUES`] spells them.
    files: Vec<(&'static str, PathBuf)>,
    pub variable: Option<String>,
    pub style: ListingStyle,
    /// The tags of the chunks to leave out.
    pub stripped: Vec<&'static [u8; 4]>,
    pub is_loading: bool,
    pub is_in_colour: bool,
    pub names_includes: bool,
    pub may_alias: bool,
    pub warnings_are_errors: bool,
}

/// What follows a flag's name, if the text starts with that in any case.
fn after<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(name.len())?;
    start.eq_ignore_ascii_case(name).then_some(rest)
}

impl Request {
    pub fn parse(arguments: Vec<OsString>) -> Result<Self, String> {
        let (mut request, mut arguments) = (Self::default(), arguments.into_iter());
        while let Some(argument) = arguments.next() {
            let flag = argument.to_str().and_then(|text| text.strip_prefix(['/', '-']));
            let Some(flag) = flag.filter(|_| !Path::new(&argument).is_file()) else {
                request.inputs.push(argument.into());
                continue;
            };
            if request.switch(flag)? {
                continue;
            }
            match WITH_VALUES.into_iter().find_map(|name| Some((name, after(flag, name)?))) {
                Some((name, "")) => {
                    request.set(name, arguments.next().ok_or(format!("/{name} needs a value"))?)?
                }
                // No profile or entry point has a slash, so this is a file that is missing.
                Some(("T" | "E", joined)) if joined.contains('/') => {
                    request.inputs.push(argument.clone().into())
                }
                Some((name, joined)) => {
                    request.set(name, joined.strip_prefix(':').unwrap_or(joined).into())?
                }
                None => {
                    return Err(format!(
                        "`/{flag}` is neither a file nor a flag; `fxc /?` lists those"
                    ));
                }
            }
        }
        request.check().map(|()| request)
    }

    fn check(&self) -> Result<(), String> {
        let target = self.options.target;
        if target == Target::SpirV && self.file("P").is_none() && !self.is_loading {
            return Err("fxc needs a Direct3D profile, as in /T ps_5_0".into());
        } else if self.options.partial_precision && matches!(target, Target::Dxbc(..)) {
            return Err(format!("/Gpp is for Direct3D 9, and {target} has no partial precision"));
        }
        Ok(())
    }

    /// The file that a flag names. Of several, the last counts.
    pub fn file(&self, flag: &str) -> Option<&Path> {
        self.files.iter().rfind(|(own, _)| *own == flag).map(|(_, path)| &**path)
    }

    fn set(&mut self, flag: &'static str, value: OsString) -> Result<(), String> {
        let text = value.to_string_lossy().into_owned();
        // Build scripts from Windows write their paths with backslashes.
        let path =
            if text.contains('\\') { text.replace('\\', "/").into() } else { PathBuf::from(value) };
        match flag {
            "T" => self.options.target = text.to_ascii_lowercase().parse()?,
            "E" => self.options.entry = Some(text),
            "D" => self.options.defines.push(definition(&text)),
            "I" => self.options.include_directories.push(path),
            "Vn" => self.variable = Some(c_name("/Vn", text)?),
            _ => self.files.push((flag, path)),
        }
        Ok(())
    }

    /// Takes a flag that has no value, and says whether it is one.
    fn switch(&mut self, flag: &str) -> Result<bool, String> {
        let (hlsl, lower) = (&mut self.options.hlsl, flag.to_ascii_lowercase());
        match &*lower {
            "zpr" | "zpc" => hlsl.row_major = lower == "zpr",
            "gfa" | "gfp" if hlsl.keeps_flow == Some(lower == "gfa") => {
                return Err("/Gfa and /Gfp ask for opposite things".into());
            }
            "gfa" | "gfp" => hlsl.keeps_flow = Some(lower == "gfp"),
            "gec" => hlsl.backwards_compatible = true,
            "gis" => hlsl.dxc.is_precise = true,
            "gpp" => self.options.partial_precision = true,
            "res_may_alias" => (self.may_alias, self.options.reflect) = (true, true),
            "wx" => self.warnings_are_errors = true,
            "vi" => self.names_includes = true,
            "dumpbin" => self.is_loading = true,
            "ni" => self.style.numbers = true,
            "no" => self.style.offsets = true,
            "lx" => self.style.hexadecimal = true,
            "cc" => self.is_in_colour = true,
            "qstrip_reflect" => self.stripped.extend([b"RDEF", b"STAT"]),
            "qstrip_debug" => self.stripped.extend([b"SDBG", b"SPDB"]),
            "qstrip_priv" => self.stripped.push(b"PRIV"),
            "qstrip_rootsignature" => self.stripped.push(b"RTS0"),
            _ if let Some((name, what)) =
                REFUSED.iter().find(|row| after(flag, row.0).is_some()) =>
            {
                return Err(format!("/{name} is refused: {what} not supported"));
            }
            _ => return Ok(IDLE.iter().any(|idle| idle.eq_ignore_ascii_case(flag))),
        }
        Ok(true)
    }
}
