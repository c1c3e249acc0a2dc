//! The flags that several commands share.

use crate::{
    BufferLayout, Extras, Glsl, Language, Options, Pipeline, ShaderModel, Shifts, Stage, Target,
};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory};
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// A parser for a flag whose values are the names in `table`.
pub fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    table: [(T, &'static str); N],
) -> impl TypedValueParser<Value = T> {
    let value = move |name: String| {
        table.iter().find(|(_, known)| *known == name).map(|&(value, _)| value).ok_or("unknown")
    };
    PossibleValuesParser::new(table.map(|(_, name)| name)).try_map(value)
}

pub fn pipeline() -> impl TypedValueParser<Value = Pipeline> {
    one_of([(Pipeline::Default, "default"), (Pipeline::Lowered, "lowered")])
}

/// A macro's name and value, from `NAME[=VALUE]`.
pub fn definition(text: &str) -> (String, String) {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    (name.into(), value.into())
}

fn shift(text: &str) -> Result<(char, u32), &'static str> {
    let parsed = text
        .split_once('=')
        .and_then(|(class, amount)| Some((class.parse().ok()?, amount.parse().ok()?)));
    parsed
        .filter(|&(class, _)| Shifts::default().class_mut(class).is_some())
        .ok_or("expected b, s, t or u, then =, then a number")
}

pub fn glsl_version(text: &str) -> Result<(u32, bool), &'static str> {
    let digits = text.trim_end_matches("es").trim_end();
    digits
        .parse()
        .map(|number| (number, digits != text || number == 100))
        .map_err(|_| "expected a version such as 330 or 300es")
}

fn entry(text: &str) -> Result<(String, Option<Stage>), &'static str> {
    // Two colons are part of a name in a namespace.
    match text.rsplit_once(':').filter(|(name, _)| !name.ends_with(':')) {
        Some((name, stage)) => Ok((
            name.into(),
            Some(
                Stage::from_extension(stage)
                    .ok_or("expected a stage such as vert or frag after the colon")?,
            ),
        )),
        None => Ok((text.into(), None)),
    }
}

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct Input {
    /// The language [default: hlsl for .hlsl and .fx, or else glsl]
    #[arg(long, value_parser = one_of([(Language::Glsl, "glsl"), (Language::Hlsl, "hlsl")]))]
    lang: Option<Language>,
    /// The stage [default: from the file's name or its text]
    #[arg(long, value_parser = one_of(Stage::EXTENSIONS))]
    stage: Option<Stage>,
    /// The entry point, as in ps or ps:frag. Repeat it for several in one SPIR-V module [default: main]
    #[arg(long = "entry", value_name = "NAME[:STAGE]", value_parser = entry)]
    entries: Vec<(String, Option<Stage>)>,
    /// spirv, or a Direct3D profile such as ps_5_0
    #[arg(long, default_value_t)]
    pub target: Target,
    /// The passes to go through, on the way to SPIR-V
    #[arg(long, value_parser = pipeline())]
    pipeline: Option<Pipeline>,
    /// Optimise
    #[arg(short = 'O')]
    optimize: bool,
    /// Define a macro, as 1 if it has no value
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Look for includes in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    includes: Vec<PathBuf>,
    /// With 2021, HLSL's &&, || and ?: skip the side that they do not need
    #[arg(long, value_parser = one_of([(false, "2016"), (false, "2017"), (false, "2018"), (true, "2021")]))]
    hlsl_version: Option<bool>,
    /// The layout of HLSL's buffers: DXC's for Vulkan, fxc's, OpenGL's, or with no padding [default: vulkan]
    #[arg(long, value_parser = one_of([(BufferLayout::Vulkan, "vulkan"), (BufferLayout::Dx, "dx"), (BufferLayout::Gl, "gl"), (BufferLayout::Scalar, "scalar")]))]
    layout: Option<BufferLayout>,
    /// Follow fxc's rules for this shader model wherever they differ from DXC's
    #[arg(long, value_parser = one_of([(ShaderModel::Sm5_0, "5.0")]))]
    shader_model: Option<ShaderModel>,
    /// Let HLSL write to uniforms, and use Direct3D 9's semantics under a shader model
    #[arg(long)]
    backwards_compatible: bool,
    /// Make HLSL's matrices row_major unless they say otherwise
    #[arg(long)]
    row_major: bool,
    /// Give HLSL its types of 16 bits, and make half and the minimum precisions those
    #[arg(long)]
    enable_16bit_types: bool,
    /// Read HLSL as `nanoshade dxc` does with these flags, such as "-T ps_6_0 -E Main". They replace the other flags for HLSL
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, conflicts_with_all = ["target", "entries", "stage", "layout", "shift", "hlsl_version", "shader_model"])]
    dxc: Option<String>,
    /// Add to the bindings of a class of HLSL registers, as in t=16
    #[arg(long, value_name = "CLASS=N", value_parser = shift)]
    shift: Vec<(char, u32)>,
    /// The version of GLSL with no #version, as in 330 or 300es [default: 110]
    #[arg(long, value_name = "VERSION", value_parser = glsl_version)]
    glsl_version: Option<(u32, bool)>,
    /// Take OpenGL's clip space, origin and separate kinds of binding
    #[arg(long)]
    opengl: bool,
    /// Number GLSL's inputs and outputs that have no location in order. Each stage must declare them alike
    #[arg(long)]
    auto_map_locations: bool,
    /// The clip planes or distances that are enabled, as in 0,2 [default: all that are written]
    #[arg(long, value_name = "N,...", value_delimiter = ',', num_args = 1, value_parser = clap::value_parser!(u8).range(..8))]
    clip_planes: Option<Vec<u8>>,
    /// How many colour attachments gl_FragColor goes to [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=8))]
    draw_buffers: Option<u32>,
}

impl Input {
    /// The options of a command that only looks at a shader, so that no interface can go wrong.
    pub fn for_inspection(&self, extras: Extras) -> Options {
        if self.entries.len() > 1 {
            wrong_usage("only `compile` takes several entry points");
        }
        let mut options = self.options(extras);
        (options.glsl.auto_map_locations, options.reflect) = (true, true);
        options
    }

    /// The options for each entry point, if there are several.
    pub fn of_several_entries(&self, shared: &Options) -> Option<Vec<Options>> {
        let of_entry = |(name, stage): &(String, Option<Stage>)| {
            let mut options = shared.clone();
            (options.entry, options.stage) = (Some(name.clone()), stage.or(self.stage));
            options
        };
        (self.entries.len() > 1).then(|| self.entries.iter().map(of_entry).collect())
    }

    pub fn options(&self, extras: Extras) -> Options {
        if let Some(flags) = &self.dxc {
            let mut options =
                super::dxc::options(flags, extras).unwrap_or_else(|mistake| wrong_usage(mistake));
            options.defines.extend(self.defines.iter().map(|text| definition(text)));
            options.include_directories.extend(self.includes.iter().cloned());
            (options.pipeline, options.optimize) = (self.pipeline, self.optimize);
            return options;
        }
        let (entry, stage) = self.entries.first().cloned().unzip();
        let mut options = Options::default();
        (options.extras, options.target) = (extras, self.target);
        (options.language, options.stage, options.pipeline) =
            (self.lang, stage.flatten().or(self.stage), self.pipeline);
        (options.entry, options.include_directories) = (entry, self.includes.clone());
        (options.hlsl_2021, options.layout) =
            (self.hlsl_version.unwrap_or_default(), self.layout.unwrap_or_default());
        options.optimize = self.optimize;
        options.hlsl.shader_model = self.shader_model;
        options.hlsl.backwards_compatible = self.backwards_compatible;
        options.hlsl.row_major = self.row_major;
        options.hlsl.has_16_bit_types = self.enable_16bit_types;
        options.glsl = Glsl {
            default_version: self.glsl_version,
            opengl: self.opengl,
            auto_map_locations: self.auto_map_locations,
            clip_planes: self
                .clip_planes
                .as_ref()
                .map(|planes| planes.iter().fold(0, |mask, plane| mask | 1 << plane)),
            draw_buffers: self.draw_buffers.unwrap_or(1),
            ..Glsl::default()
        };
        options.defines = self.defines.iter().map(|text| definition(text)).collect();
        for &(class, amount) in &self.shift {
            options.shifts.class_mut(class).into_iter().for_each(|shift| *shift = amount);
        }
        options
    }
}

#[derive(Args, Default)]
pub struct Jobs {
    /// How many threads to use [default: one for each core]
    #[arg(short = 'j', value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Jobs {
    /// How many threads to use for `items`. Asking the system costs more than a small shader does.
    pub fn threads(&self, items: usize) -> usize {
        let cores = || (items > 1).then(std::thread::available_parallelism)?.ok();
        self.jobs.or_else(cores).map_or(1, NonZeroUsize::get)
    }
}

/// Ends the process with status 2.
pub fn wrong_usage(message: impl std::fmt::Display) -> ! {
    super::Arguments::command().error(clap::error::ErrorKind::ArgumentConflict, message).exit()
}
