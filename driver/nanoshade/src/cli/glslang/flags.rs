//! glslangValidator's flags.

use crate::cli::khronos::{self, Arguments, Settings};
use crate::cli::response_files;
use crate::{BindingClass, Extras, Language, Stage};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub const USAGE: &str = "\
Usage: nanoshade glslang [FLAGS] FILE...

A file's name gives its stage, as in x.frag or x.frag.glsl. A .conf file sets limits.
Without -V, -H or --target-env, files are only checked, as OpenGL's.

  -V, --client vulkan100    write SPIR-V for Vulkan, to STAGE.spv
  --target-env ENV          the same: vulkan1.0 to vulkan1.4, and then spirv1.0 to spirv1.6
  -o FILE                   the output
  -x                        write words as a list of numbers
  --vn NAME                 write a C header with the array NAME
  -H, --spirv-dis           also print assembly
  -E                        only preprocess
  -l                        link the files that are checked
  --depfile FILE            write what the output depends on
  -S STAGE, --stdin         the stage of all files; read standard input
  -D                        the files are HLSL
  -e NAME                   the entry point's name in SPIR-V
  --source-entrypoint NAME  its name in the source, if that differs
  -DNAME[=TEXT], -UNAME     define a macro, as empty if it has no text; undefine one
  -PTEXT                    a line that follows #version
  -IDIR                     look for includes in this folder too
  --glsl-version VERSION    override #version, as in 450 or 310es
  -d                        GLSL with no #version is 1.10, and not ES 1.00
  -O, -Os, -Od              optimise, or do not
  -g, -gV, -gVS, -g0        put the source and its lines in the output; or not even names
  --auto-map-locations      number the inputs and outputs that have no location, in order
  --auto-map-bindings       give each resource that is used and has no binding a free one
  --shift-KIND-binding [STAGE] N [SET]...
                            add N to the bindings of a kind: sampler, texture, image,
                            combined-sampler, ubo, cbuffer, ssbo, uav or as
  --resource-set-binding [STAGE] SET
  --resource-set-binding STAGE REGISTER SET BINDING...
                            the set of resources that name none; the place of a register
  --hlsl-iomap              shift read-only buffers as textures, and what is written as UAVs
  --auto-sampled-textures   make textures combined image samplers, and remove samplers
  --invert-y                negate the y of positions
  --nan-clamp               min, max and clamp prefer a number to a NaN
  --quiet, -w, -s           print no names of files; no warnings; no messages
";

/// Each class that can be shifted, with its word in `--shift-KIND-binding` and its short flag.
const SHIFTS: [(BindingClass, &str, &str); 9] = [
    (BindingClass::Sampler, "sampler", "--ssb"),
    (BindingClass::Texture, "texture", "--stb"),
    (BindingClass::Image, "image", "--sib"),
    (BindingClass::CombinedSampler, "combined-sampler", "--scsb"),
    (BindingClass::UniformBuffer, "ubo", "--sub"),
    (BindingClass::UniformBuffer, "cbuffer", "--scb"),
    (BindingClass::StorageBuffer, "ssbo", "--sbb"),
    (BindingClass::Uav, "uav", "--suavb"),
    (BindingClass::AccelerationStructure, "as", "--sab"),
];

/// Flags that cannot change what a shader that compiles does.
const IDLE: [&str; 11] = [
    "-C",
    "-t",
    "-r",
    "--relaxed-errors",
    "--absolute-path",
    "--enhanced-msgs",
    "--error-column",
    "--keep-uncalled",
    "--ku",
    "--relax-set-binding-limits",
    "--spirv-val",
];

#[derive(Default)]
pub struct Flags {
    pub settings: Settings,
    pub inputs: Vec<PathBuf>,
    pub reads_stdin: bool,
    pub language: Option<Language>,
    pub stage: Option<Stage>,
    pub entry: Option<String>,
    pub source_entry: Option<String>,
    /// The set of resources that name none, for one stage or all.
    pub default_sets: Vec<(Option<Stage>, u32)>,
    pub defaults_to_desktop: bool,
    pub writes_spirv: bool,
    pub preprocesses: bool,
    pub links: bool,
    pub output: Option<PathBuf>,
    pub depfile: Option<PathBuf>,
    pub writes_numbers: bool,
    pub variable: Option<String>,
    pub prints_assembly: bool,
    pub strips_names: bool,
    pub is_quiet: bool,
    pub hides_warnings: bool,
    pub hides_errors: bool,
}

impl Flags {
    pub fn parse(arguments: Vec<OsString>, extras: Extras) -> Result<Self, String> {
        let (mut flags, mut rest) = (Self::default(), Arguments::new(arguments));
        while let Some(argument) = rest.next() {
            match argument.to_str().filter(|text| text.starts_with('-')) {
                // Long flags are taken in any case.
                Some(flag) if flag.starts_with("--") => {
                    flags.long(&flag.to_lowercase(), &mut rest)?
                }
                Some(flag) => flags.short(flag, &mut rest)?,
                None if Path::new(&argument).extension().is_some_and(|end| end == "conf") => {
                    flags.settings.read_limits(&response_files::read(argument.as_ref())?)?
                }
                None => flags.inputs.push(argument.into()),
            }
        }
        flags.settings.finish(extras)?;
        flags.conflict().map_or(Ok(flags), |conflict| Err(conflict.into()))
    }

    fn short(&mut self, flag: &str, rest: &mut Arguments) -> Result<(), String> {
        let options = &mut self.settings.options;
        match flag {
            "-V" | "-V100" => self.writes_spirv = true,
            "-G" | "-G100" => (self.writes_spirv, self.settings.targets_opengl) = (true, true),
            "-H" => (self.writes_spirv, self.prints_assembly) = (true, true),
            "-E" => self.preprocesses = true,
            "-D" => self.language = Some(Language::Hlsl),
            "-O" | "-Os" | "-Od" => options.optimize = flag != "-Od",
            "-g" | "-gV" | "-gVS" | "-g0" => {
                (options.debug, self.strips_names) = (flag != "-g0", flag == "-g0")
            }
            "-S" => {
                let name = rest.text(flag)?;
                self.stage =
                    Some(khronos::stage(&name).ok_or(format!("there is no stage `{name}`"))?)
            }
            "-d" => self.defaults_to_desktop = true,
            "-e" => self.entry = Some(rest.text(flag)?),
            "-l" => self.links = true,
            "-o" => self.output = Some(rest.value(flag)?.into()),
            "-s" => (self.hides_errors, self.hides_warnings, self.is_quiet) = (true, true, true),
            "-w" => self.hides_warnings = true,
            "-x" => self.writes_numbers = true,
            "-fhlsl_functionality1" => self.settings.refused.push((Language::Hlsl, flag.into())),
            "-I" | "-U" | "-P" => {
                return Err(format!("{flag} needs a value, with no space between"));
            }
            _ if IDLE.contains(&flag) => {}
            _ => match flag.split_at_checked(2) {
                Some(("-I", folder)) => options.include_directories.push(folder.into()),
                Some(("-D", text)) => self.define(text),
                Some(("-U", name)) => self.add_line(&format!("#undef {name}")),
                Some(("-P", text)) => self.add_line(text),
                _ => return Err(not_implemented(flag)),
            },
        }
        Ok(())
    }

    fn long(&mut self, flag: &str, rest: &mut Arguments) -> Result<(), String> {
        let settings = &mut self.settings;
        match flag {
            "--target-env" => match &*rest.text(flag)? {
                name if let Some(version) = name.strip_prefix("spirv") => {
                    settings.options.spirv_version = Some(version.parse()?)
                }
                name => {
                    settings.set_environment(name)?;
                    self.writes_spirv = true;
                }
            },
            "--client" => match &*rest.text(flag)? {
                "vulkan100" => self.short("-V", rest)?,
                "opengl100" => self.short("-G", rest)?,
                other => return Err(format!("--client does not support `{other}`")),
            },
            "--variable-name" | "--vn" => self.variable = Some(identifier(rest.text(flag)?)?),
            "--depfile" => self.depfile = Some(rest.value(flag)?.into()),
            "--spirv-dis" => self.prints_assembly = true,
            "--stdin" => self.reads_stdin = true,
            "--quiet" => self.is_quiet = true,
            "--suppress-warnings" => self.hides_warnings = true,
            "--entry-point" => self.entry = Some(rest.text(flag)?),
            "--source-entrypoint" | "--sep" => self.source_entry = Some(rest.text(flag)?),
            "--define-macro" | "--d" => self.define(&rest.text(flag)?),
            "--undef-macro" | "--u" => self.add_line(&format!("#undef {}", rest.text(flag)?)),
            "--preamble-text" | "--p" => self.add_line(&rest.text(flag)?),
            "--glsl-version" => settings.force_version(flag, &rest.text(flag)?)?,
            "--auto-map-bindings" | "--auto-map-binding" | "--amb" => settings.bind_automatically(),
            "--auto-map-locations" | "--aml" => settings.options.glsl.auto_map_locations = true,
            "--auto-sampled-textures" => settings.options.binding_map.combines_samplers = true,
            "--hlsl-iomap" | "--hlsl-iomapper" | "--hlsl-iomapping" => {
                settings.options.binding_map.by_register_class = true
            }
            "--resource-set-binding" | "--resource-set-bindings" | "--rsb" => {
                match (rest.optional(khronos::stage), rest.optional_number()) {
                    (stage, Some(set)) => self.default_sets.push((stage, set)),
                    (stage, None) => settings.read_registers(flag, stage, rest)?,
                }
            }
            "--invert-y" | "--iy" => settings.inverts_y = true,
            "--nan-clamp" => settings.clamps_nans = true,
            "--hlsl-offsets" => settings.refused.push((Language::Glsl, flag.into())),
            "--hlsl-enable-16bit-types" | "--hlsl-dx9-compatible" | "--hlsl-dx-position-w" => {
                settings.refused.push((Language::Hlsl, flag.into()))
            }
            _ if let Some(class) = shifted_class(flag) => {
                settings.read_base((flag, class), true, rest)?
            }
            _ if IDLE.contains(&flag) => {}
            _ => return Err(not_implemented(flag)),
        }
        Ok(())
    }

    /// Macros are lines of the preamble, so that `-D`, `-U` and `-P` take effect in their order.
    fn define(&mut self, text: &str) {
        self.add_line(&format!(
            "#define {}",
            text.replacen('=', " ", 1).replace(['\r', '\n'], " ")
        ));
    }

    fn add_line(&mut self, line: &str) {
        self.settings.options.preamble += &format!("{line}\n");
    }

    fn conflict(&self) -> Option<&'static str> {
        let needs_spirv = self.output.is_some()
            || self.depfile.is_some()
            || self.variable.is_some()
            || self.writes_numbers
            || self.prints_assembly
            || self.settings.options.spirv_version.is_some();
        let conflicts = [
            (self.inputs.is_empty() && !self.reads_stdin, "there are no input files"),
            (!self.inputs.is_empty() && self.reads_stdin, "--stdin takes no files"),
            (self.reads_stdin && self.stage.is_none(), "--stdin needs -S"),
            (self.preprocesses && (self.writes_spirv || self.links), "-E excludes -V and -l"),
            (needs_spirv && !self.writes_spirv, "no binary generation requested (e.g., -V)"),
        ];
        conflicts.into_iter().find_map(|(holds, message)| holds.then_some(message))
    }
}

fn shifted_class(flag: &str) -> Option<BindingClass> {
    let kind = flag
        .strip_prefix("--shift-")
        .and_then(|rest| rest.strip_suffix("-binding").or(rest.strip_suffix("-bindings")));
    SHIFTS.iter().find(|row| Some(row.1) == kind || row.2 == flag).map(|row| row.0)
}

/// Any other text would be code in the header.
fn identifier(name: String) -> Result<String, String> {
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    if is_name { Ok(name) } else { Err(format!("--vn needs a name of C, and {name:?} is none")) }
}

fn not_implemented(flag: &str) -> String {
    format!("`{flag}` is not a flag that is implemented; `glslang --help` lists those")
}
