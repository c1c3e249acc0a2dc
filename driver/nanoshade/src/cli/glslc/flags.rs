//! glslc's flags.

use crate::cli::khronos::{self, Arguments, Settings};
use crate::cli::response_files;
use crate::{BindingClass, Extras, Language, Stage};
use std::ffi::OsString;
use std::path::PathBuf;

pub const USAGE: &str = "\
Usage: nanoshade glslc [FLAGS] FILE...

A FILE of - is standard input, and -o - is standard output. @FILE stands for the words in FILE.

  -o FILE               the output [default: a.spv, or named after the input with -c or -S]
  -c                    compile each file to its own output
  -E                    only preprocess
  -S                    write assembly
  -mfmt=bin|c|num       write words as bytes, as a C initialiser, or as a list of numbers
  -x glsl|hlsl          the language of the files that follow
  -fshader-stage=STAGE  their stage, as in vert or fragment
  -fentry-point=NAME    their entry point, if they are HLSL
  -std=VERSION          override #version, as in 450core or 310es
  -fauto-map-locations  number the inputs and outputs that have no location, in order
  -fauto-bind-uniforms  give each resource that is used and has no binding the lowest free one
  -fKIND-binding-base [STAGE] N
                        add N to the bindings of a kind: sampler, texture, image, ubo,
                        cbuffer, ssbo or uav
  -fresource-set-binding [STAGE] REGISTER SET BINDING...
                        the place of an HLSL register
  -fhlsl-iomap          count read-only buffers as textures, and what is written as UAVs
  -fauto-combined-image-sampler  make textures combined image samplers, and remove samplers
  -fpreserve-bindings   keep unused resources under -O
  -finvert-y            negate the y of positions
  -fnan-clamp           min, max and clamp prefer a number to a NaN
  -flimit='NAME N...', -flimit-file FILE  the values of constants such as gl_MaxDrawBuffers
  -D NAME[=TEXT]        define a macro, as empty if it has no text
  -I DIR                look for includes in this folder too
  -g                    put the source, its lines and local names in the output
  -O, -Os, -O0          optimise, or do not
  -w, -Werror           hide warnings, or treat them as errors
  --target-env=ENV      vulkan, or vulkan1.0 to vulkan1.4, for its version of SPIR-V
  --target-spv=VERSION  spv1.0 to spv1.6 [default: the lowest that the shader needs]
  -M, -MM               only write what the output depends on
  -MD                   write that too, to the output's name with .d added
  -MF FILE, -MT TARGET  the file for that rule, and its target
  -fdiagnostics-format=json  make each error and warning one line of JSON
";

const WITH_VALUES: [&str; 6] = ["-o", "-x", "-D", "-I", "-MF", "-MT"];
const BASES: [(&str, BindingClass); 7] = [
    ("-fsampler-binding-base", BindingClass::Sampler),
    ("-ftexture-binding-base", BindingClass::Texture),
    ("-fimage-binding-base", BindingClass::Image),
    ("-fubo-binding-base", BindingClass::UniformBuffer),
    ("-fcbuffer-binding-base", BindingClass::UniformBuffer),
    ("-fssbo-binding-base", BindingClass::StorageBuffer),
    ("-fuav-binding-base", BindingClass::Uav),
];

/// What to write. Of several, the last here wins, as in glslc.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Product {
    #[default]
    Linked,
    Object,
    Assembly,
    Text,
    Rule,
}

/// How a module's words are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Bytes,
    Initializer,
    Numbers,
}

/// A file, with the flags that came before it.
#[derive(Clone, Default)]
pub struct Input {
    pub path: PathBuf,
    pub language: Option<Language>,
    pub stage: Option<Stage>,
    pub entry: Option<String>,
}

#[derive(Default)]
pub struct Flags {
    pub settings: Settings,
    pub inputs: Vec<Input>,
    pub output: Option<PathBuf>,
    pub product: Product,
    pub format: Option<Format>,
    pub hides_warnings: bool,
    pub warnings_are_errors: bool,
    pub speaks_json: bool,
    pub writes_depfile: bool,
    pub depfile: Option<PathBuf>,
    pub rule_target: Option<String>,
    next_input: Input,
}

impl Flags {
    pub fn parse(arguments: Vec<OsString>, extras: Extras) -> Result<Self, String> {
        let mut arguments = Arguments::new(response_files::expand(arguments)?);
        let mut flags = Self::default();
        while let Some(argument) = arguments.next() {
            let Some(flag) =
                argument.to_str().filter(|text| text.starts_with('-') && text.len() > 1)
            else {
                flags.inputs.push(Input { path: argument.into(), ..flags.next_input.clone() });
                continue;
            };
            match WITH_VALUES.into_iter().find_map(|name| Some((name, flag.strip_prefix(name)?))) {
                Some((name, "")) => flags.set(name, arguments.value(name)?)?,
                Some((name, joined)) => flags.set(name, joined.into())?,
                None => match flag.split_once('=') {
                    Some((name, value)) => flags.set(name, value.into())?,
                    None => flags.switch(flag, &mut arguments)?,
                },
            }
        }
        flags.settings.finish(extras)?;
        flags.conflict().map_or(Ok(flags), |conflict| Err(conflict.into()))
    }

    fn set(&mut self, flag: &str, value: OsString) -> Result<(), String> {
        let text = value.to_string_lossy().into_owned();
        let unknown =
            || format!("{flag} does not support `{text}`; `glslc --help` lists what it does");
        match (flag, &*text) {
            ("-o", _) => self.output = Some(value.into()),
            ("-I", _) => self.settings.options.include_directories.push(value.into()),
            ("-MF", _) => self.depfile = Some(value.into()),
            ("-MT", _) => self.rule_target = Some(text),
            ("-D", _) => {
                let (name, body) = text.split_once('=').unwrap_or((&text, ""));
                self.settings.options.defines.push((name.into(), body.into()));
            }
            ("-x", "glsl") => self.next_input.language = Some(Language::Glsl),
            ("-x", "hlsl") => self.next_input.language = Some(Language::Hlsl),
            ("-fentry-point", _) => self.next_input.entry = Some(text),
            ("-fshader-stage", _) => {
                self.next_input.stage = Some(khronos::stage(&text).ok_or_else(unknown)?)
            }
            ("-std", _) => self.settings.force_version(flag, &text)?,
            ("-flimit", _) => self.settings.read_limits(&text)?,
            ("-flimit-file", _) => {
                self.settings.read_limits(&response_files::read(value.as_ref())?)?
            }
            ("--target-env", _) => self.settings.set_environment(&text)?,
            ("--target-spv", _) => {
                self.settings.options.spirv_version =
                    Some(text.strip_prefix("spv").ok_or_else(unknown)?.parse()?)
            }
            ("-mfmt", "bin") => self.format = Some(Format::Bytes),
            ("-mfmt", "c") => self.format = Some(Format::Initializer),
            ("-mfmt", "num") => self.format = Some(Format::Numbers),
            ("-fdiagnostics-format", "json" | "text") => self.speaks_json = text == "json",
            ("-x" | "-mfmt" | "-fdiagnostics-format", _) => return Err(unknown()),
            _ => return Err(not_implemented(flag)),
        }
        Ok(())
    }

    fn switch(&mut self, flag: &str, rest: &mut Arguments) -> Result<(), String> {
        let settings = &mut self.settings;
        match flag {
            "-c" => self.product = self.product.max(Product::Object),
            "-S" => self.product = self.product.max(Product::Assembly),
            "-E" => self.product = self.product.max(Product::Text),
            "-M" | "-MM" => self.product = Product::Rule,
            "-MD" => self.writes_depfile = true,
            "-g" => settings.options.debug = true,
            "-O" | "-Os" | "-O0" => settings.options.optimize = flag != "-O0",
            "-w" => self.hides_warnings = true,
            "-Werror" => self.warnings_are_errors = true,
            "-fauto-map-locations" => settings.options.glsl.auto_map_locations = true,
            "-fauto-bind-uniforms" => settings.bind_automatically(),
            "-fauto-combined-image-sampler" => {
                settings.options.binding_map.combines_samplers = true
            }
            "-fhlsl-iomap" => settings.options.binding_map.by_register_class = true,
            "-fresource-set-binding" => {
                settings.read_registers(flag, rest.optional(khronos::stage), rest)?
            }
            "-fpreserve-bindings" => settings.options.preserve_bindings = true,
            "-finvert-y" => settings.inverts_y = true,
            "-fnan-clamp" => settings.clamps_nans = true,
            "-flimit-file" => self.set(flag, rest.value(flag)?)?,
            "-fhlsl-offsets" => settings.refused.push((Language::Glsl, flag.into())),
            "-fhlsl-16bit-types" | "-fhlsl_functionality1" | "-fhlsl-functionality1" => {
                settings.refused.push((Language::Hlsl, flag.into()))
            }
            _ if let Some(&row) = BASES.iter().find(|row| row.0 == flag) => {
                settings.read_base(row, false, rest)?
            }
            _ => return Err(not_implemented(flag)),
        }
        Ok(())
    }

    fn conflict(&self) -> Option<&'static str> {
        let (has_several, describes_rule) =
            (self.inputs.len() > 1, self.depfile.is_some() || self.rule_target.is_some());
        Some(match self.product {
            _ if self.inputs.is_empty() => "there are no input files",
            Product::Linked if has_several => {
                "several files need -c; `nanoshade compile --link` links them"
            }
            _ if has_several && self.output.is_some() => "-o takes one input file",
            _ if has_several && describes_rule => "-MF and -MT take one input file",
            Product::Rule if self.writes_depfile => "-M and -MD exclude each other",
            product if describes_rule && product != Product::Rule && !self.writes_depfile => {
                "-MF and -MT need -M or -MD"
            }
            product if product > Product::Object && self.format.is_some() => {
                "-mfmt is not for -S, -E or -M"
            }
            _ => return None,
        })
    }
}

fn not_implemented(flag: &str) -> String {
    format!("`{flag}` is not a flag that is implemented; `glslc --help` lists those")
}
