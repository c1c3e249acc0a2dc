//! DXC's flags.

use super::macros::{Profile, predefined};
use crate::cli::arguments::definition;
use crate::cli::khronos::{Arguments, ENVIRONMENTS};
use crate::cli::response_files;
use crate::{Binding, BufferLayout, Conventions, Extras, Language, Options};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub const USAGE: &str = "\
Usage: nanoshade dxc -spirv -T PROFILE [FLAGS] FILE

A flag starts with - or /, and the value of a short one may be joined to it.

  -T PROFILE, -E NAME      the profile, such as ps_6_0 or lib_6_3, and the entry point [default: main]
  -D NAME[=TEXT], -I DIR   define a macro, or look for includes in a folder too
  -HV YEAR                 2016, 2017, 2018, 2021 or 202x [default: 2021]
  -enable-16bit-types      half and the minimum precisions have 16 bits
  -Fo, -Fh, -Fc, -Fe FILE  write SPIR-V, a C header, assembly or the messages
  -Vn NAME                 the array's name in the header [default: g_main]
  -P [-Fi FILE]            only preprocess
  -M, -MD, -MF FILE        print a rule for Make, or also write it, to this file
  -O0 to -O3, -Od          -O0 and -Od do not optimise [default: -O3]
  -Zi, -fspv-debug=WHAT    add the source and its lines
  -Zpr, -Zpc               matrices are row-major, or column-major
  -WX, -no-warnings        treat warnings as errors, or hide them
  -Gis                     every operation is precise
  @FILE                    read more flags from a file

  -fspv-target-env=vulkan1.N, -fspv-extension=NAME, -fspv-entrypoint-name=NAME
  -fspv-preserve-bindings, -fspv-use-unknown-image-format, -fspv-use-vulkan-memory-model
  -fspv-enable-maximal-reconvergence, -fspv-use-legacy-buffer-matrix-order
  -fvk-{b,s,t,u}-shift N SPACE, -fvk-auto-shift-bindings, -auto-binding-space N
  -fvk-bind-register REGISTER SPACE BINDING SET
  -fvk-bind-{globals,resource-heap,sampler-heap,counter-heap} BINDING SET
  -fvk-use-{dx,gl,scalar}-layout, -fvk-stage-io-order={decl,alpha}
  -fvk-invert-y, -fvk-use-dx-position-w, -fvk-support-nonzero-base-{vertex,instance}
";

/// The flags whose values may be joined to them.
const WITH_VALUES: [&str; 13] =
    ["Fo", "Fh", "Fc", "Fe", "Fi", "Fd", "MF", "Vn", "HV", "T", "E", "D", "I"];

/// These ask for what is always so, or only matter to DXIL or to DXC's own messages.
#[rustfmt::skip]
const IDLE: &[&str] = &[
    "nologo", "Vd", "Ges", "Gfa", "Gfp", "Cc", "Ni", "No", "Lx", "Zss", "Zsb", "Zs", "Qembed_debug", "Qstrip_debug", "Qstrip_priv",
    "Qstrip_reflect", "Qstrip_rootsignature", "Qsource_in_debug_module", "Qunused-arguments", "all-resources-bound", "all_resources_bound",
    "res-may-alias", "res_may_alias", "enable_unbounded_descriptor_tables", "pack-prefix-stable", "pack_prefix_stable",
    "enable-payload-qualifiers", "disable-payload-qualifiers", "enable-lifetime-markers", "disable-lifetime-markers",
    "ffinite-math-only", "fno-finite-math-only", "fspv-preserve-interface", "fspv-reduce-load-size", "fspv-fix-func-call-arguments",
    "fdiagnostics-show-option", "fno-diagnostics-show-option", "fdiagnostics-color", "fno-diagnostics-color", "fno-color-diagnostics",
];

/// The same, with a value after them.
const IDLE_WITH_VALUES: [&str; 5] = [
    "rootsig-define",
    "validator-version",
    "fspv-max-id",
    "force-rootsig-ver",
    "force_rootsig_ver",
];

#[derive(Default)]
pub struct Flags {
    pub options: Options,
    pub inputs: Vec<PathBuf>,
    pub object: Option<PathBuf>,
    pub header: Option<PathBuf>,
    pub listing: Option<PathBuf>,
    pub messages: Option<PathBuf>,
    pub preprocessed: Option<PathBuf>,
    pub depfile: Option<PathBuf>,
    pub variable: Option<String>,
    /// The extensions of SPIR-V that are allowed. If there are none, all are.
    pub extensions: Vec<String>,
    pub is_library: bool,
    pub only_preprocesses: bool,
    pub only_lists_includes: bool,
    pub writes_depfile: bool,
    pub warnings_are_errors: bool,
    pub hides_warnings: bool,
    profile: Option<Profile>,
    language: Option<u32>,
    is_for_spirv: bool,
    inverts_y: bool,
    /// Which of the files comes right after `-P`.
    output_after_p: usize,
}

impl Flags {
    pub fn parse(arguments: Vec<OsString>, extras: Extras) -> Result<Self, String> {
        let (mut flags, mut rest) =
            (Self::default(), Arguments::new(response_files::expand(arguments)?));
        (flags.options.optimize, flags.options.conventions, flags.options.language) =
            (true, Conventions::Dxc, Some(Language::Hlsl));
        // Scripts pass an empty argument for a flag that they leave out.
        while let Some(argument) = rest.find(|argument| !argument.is_empty()) {
            match argument
                .to_str()
                .and_then(|text| text.strip_prefix(['/', '-']))
                .filter(|_| !Path::new(&argument).is_file())
            {
                Some(flag) => flags.read(flag, &mut rest)?,
                None => flags.inputs.push(argument.into()),
            }
        }
        flags.finish(extras).map(|()| flags)
    }

    fn read(&mut self, flag: &str, rest: &mut Arguments) -> Result<(), String> {
        let dxc = &mut self.options.hlsl.dxc;
        match flag {
            "spirv" => self.is_for_spirv = true,
            "P" => (self.only_preprocesses, self.output_after_p) = (true, self.inputs.len().min(1)),
            "M" => self.only_lists_includes = true,
            "MD" => self.writes_depfile = true,
            "O0" | "Od" | "O1" | "O2" | "O3" => {
                self.options.optimize = !matches!(flag, "O0" | "Od")
            }
            "Zi" => self.options.debug = true,
            "Zpr" | "Zpc" => self.options.hlsl.row_major = flag == "Zpr",
            "Gec" => self.options.hlsl.backwards_compatible = true,
            "Gis" => dxc.is_precise = true,
            "WX" | "Werror" => self.warnings_are_errors = true,
            "no-warnings" | "w" => self.hides_warnings = true,
            "Wno-conversion" | "Wno-vector-conversion" => dxc.hides_truncations = true,
            "enable-16bit-types" => self.options.hlsl.has_16_bit_types = true,
            "auto-binding-space" => self.options.hlsl.set = rest.number(flag)?,
            "vkbr" => self.vulkan_flag(flag, "bind-register", rest)?,
            _ if IDLE.contains(&flag)
                || flag.starts_with('W')
                || flag.starts_with("fdiagnostics-format=") => {}
            _ if IDLE_WITH_VALUES.contains(&flag) => drop(rest.value(flag)?),
            _ if let Some(name) = flag.strip_prefix("fvk-") => {
                self.vulkan_flag(flag, name, rest)?
            }
            _ if let Some(name) = flag.strip_prefix("fspv-") => self.spirv_flag(flag, name)?,
            _ => match WITH_VALUES
                .into_iter()
                .find_map(|name| Some((name, flag.strip_prefix(name)?)))
            {
                Some((name, "")) => self.set(name, rest.value(&format!("-{name}"))?)?,
                Some((name, joined)) => self.set(name, joined.into())?,
                None => return Err(unsupported(flag)),
            },
        }
        Ok(())
    }

    fn set(&mut self, flag: &str, value: OsString) -> Result<(), String> {
        let (text, path) = (value.to_string_lossy().into_owned(), PathBuf::from(value));
        match flag {
            "T" => self.profile = Some(text.parse()?),
            "E" => self.options.entry = Some(text),
            "D" => self.options.defines.push(definition(&text)),
            "I" => self.options.include_directories.push(path),
            "Fo" => self.object = Some(path),
            "Fh" => self.header = Some(path),
            "Fc" => self.listing = Some(path),
            "Fe" => self.messages = Some(path),
            "Fi" => self.preprocessed = Some(path),
            "MF" => (self.depfile, self.writes_depfile) = (Some(path), true),
            "Fd" => {
                return Err(
                    "-Fd is for DXIL: with -Zi, SPIR-V holds its own debugging information".into(),
                );
            }
            "HV" => {
                let year = if text == "202x" {
                    Some(2029)
                } else {
                    text.parse().ok().filter(|year| matches!(year, 2016..=2018 | 2021))
                };
                self.language = Some(year.ok_or(format!(
                    "HLSL {text} is not supported; expected 2016, 2017, 2018, 2021 or 202x"
                ))?);
            }
            _ => self.variable = Some(crate::cli::words::c_name("-Vn", text)?),
        }
        Ok(())
    }

    fn spirv_flag(&mut self, flag: &str, name: &str) -> Result<(), String> {
        let dxc = &mut self.options.hlsl.dxc;
        match name.split_once('=').unwrap_or((name, "")) {
            ("target-env", environment) => {
                let version = if environment == "vulkan1.1spirv1.4" {
                    Some("1.4")
                } else {
                    ENVIRONMENTS.iter().find(|row| row.0 == environment).map(|row| row.1)
                };
                self.options.spirv_version = Some(
                    version
                        .ok_or(format!("the target environment `{environment}` is not supported"))?
                        .parse()?,
                );
            }
            ("extension", extension) => self.extensions.push(extension.into()),
            ("entrypoint-name", name) => self.options.exported_entry = Some(name.into()),
            (
                "debug",
                "file" | "source" | "line" | "tool" | "vulkan" | "vulkan-with-source" | "rich"
                | "rich-with-source",
            ) => self.options.debug = true,
            ("preserve-bindings", "") => self.options.preserve_bindings = true,
            ("use-unknown-image-format", "") => dxc.has_unknown_formats = true,
            ("use-vulkan-memory-model", "") => dxc.has_memory_model = true,
            ("use-legacy-buffer-matrix-order", "") => dxc.has_raw_rows = true,
            ("enable-maximal-reconvergence", "") => dxc.reconverges = true,
            _ => return Err(unsupported(flag)),
        }
        Ok(())
    }

    fn vulkan_flag(&mut self, flag: &str, name: &str, rest: &mut Arguments) -> Result<(), String> {
        let (dxc, spelled) = (&mut self.options.hlsl.dxc, format!("-{flag}"));
        let binding = |rest: &mut Arguments| {
            let binding = rest.number(&spelled)?;
            rest.number(&spelled).map(|set| Binding { set, binding })
        };
        match name {
            "b-shift" | "s-shift" | "t-shift" | "u-shift" => {
                let shift = rest.number(&spelled)?;
                let space = rest.optional(|text| {
                    if text == "all" { Some(None) } else { text.parse().ok().map(Some) }
                });
                dxc.shifts.push((
                    char::from(name.as_bytes()[0]),
                    space.ok_or(format!("{spelled} needs a shift, and a space or `all`"))?,
                    shift,
                ));
            }
            "bind-register" => {
                let register = rest.optional(|text| {
                    Some((
                        text.chars().next().filter(|class| "bstu".contains(*class))?,
                        text[1..].parse().ok()?,
                    ))
                });
                let (class, number) = register.ok_or(format!(
                    "{spelled} needs a register such as t0, a space, a binding and a set"
                ))?;
                dxc.registers.push(((class, number, rest.number(&spelled)?), binding(rest)?));
            }
            "bind-globals" => dxc.globals = Some(binding(rest)?),
            "bind-resource-heap" => dxc.heaps[0] = Some(binding(rest)?),
            "bind-sampler-heap" => dxc.heaps[1] = Some(binding(rest)?),
            "bind-counter-heap" => dxc.heaps[2] = Some(binding(rest)?),
            "auto-shift-bindings" => dxc.shifts_free_bindings = true,
            "use-dx-layout" => self.options.layout = BufferLayout::Dx,
            "use-gl-layout" => self.options.layout = BufferLayout::Gl,
            "use-scalar-layout" => self.options.layout = BufferLayout::Scalar,
            "stage-io-order=alpha" | "stage-io-order=decl" => {
                dxc.sorts_semantics = name.ends_with("alpha")
            }
            "invert-y" => self.inverts_y = true,
            "use-dx-position-w" => dxc.has_direct3d_w = true,
            "support-nonzero-base-vertex" => dxc.subtracts_base_vertex = true,
            "support-nonzero-base-instance" => dxc.subtracts_base_instance = true,
            _ => return Err(unsupported(flag)),
        }
        Ok(())
    }

    /// Settles what depends on several flags.
    fn finish(&mut self, extras: Extras) -> Result<(), String> {
        let (options, language) = (&mut self.options, self.language.unwrap_or(2021));
        let mistake = match self.profile {
            _ if self.only_preprocesses => None,
            _ if !self.is_for_spirv => Some(
                "nanoshade writes no DXIL: add -spirv for Vulkan, or use `nanoshade fxc` for DXBC",
            ),
            None => Some("dxc needs a profile, as in -T ps_6_0"),
            Some(profile)
                if options.hlsl.has_16_bit_types && (profile.minor < 2 || language < 2018) =>
            {
                Some("-enable-16bit-types needs shader model 6.2 and HLSL 2018, or later ones")
            }
            _ if !options.hlsl.dxc.registers.is_empty() && !options.hlsl.dxc.shifts.is_empty() => {
                Some("-fvk-bind-register cannot be used with a shift")
            }
            Some(_) => None,
        };
        mistake.map_or(Ok(()), Err)?;
        // Older versions of DXC name the output right after `-P`.
        if self.only_preprocesses && self.preprocessed.is_none() && self.inputs.len() == 2 {
            self.preprocessed = Some(self.inputs.remove(self.output_after_p));
        }
        (options.stage, self.is_library) = (
            self.profile.and_then(|profile| profile.stage),
            self.profile.is_some_and(|profile| profile.stage.is_none()),
        );
        (options.hlsl_2021, options.hlsl.dxc.has_typed_literals) =
            (language >= 2021, language > 2021);
        options.spirv_version = Some(options.spirv_version.map_or_else(|| "1.0".parse(), Ok)?);
        options.hlsl.dxc.lacks_demotion = !self.extensions.is_empty()
            && !self.extensions.iter().any(|name| name == "SPV_EXT_demote_to_helper_invocation");
        options.extras = if self.inverts_y { extras.inverting_y() } else { extras };
        let mut macros = predefined(self.profile, language, options);
        macros.retain(|(name, _)| {
            options.defines.iter().all(|own| own.0 != *name)
                && (self.is_for_spirv || !name.to_lowercase().contains("spirv"))
        });
        options.defines.splice(..0, macros);
        Ok(())
    }
}

fn unsupported(flag: &str) -> String {
    format!("`-{flag}` is neither a file nor a flag that is supported; `dxc -help` lists those")
}
