//! The flags that several commands share.

use crate::{BufferLayout, Extras, Language, Options, Pipeline, Shifts, Stage};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory};
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// A parser for a flag whose values are the names in `table`.
fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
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

fn shift(text: &str) -> Result<(char, u32), &'static str> {
    let parsed = text
        .split_once('=')
        .and_then(|(class, amount)| Some((class.parse().ok()?, amount.parse().ok()?)));
    parsed
        .filter(|&(class, _)| Shifts::default().class_mut(class).is_some())
        .ok_or("expected b, s, t or u, then =, then a number")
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
    /// The entry point [default: main]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,
    /// The passes to go through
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
    /// The layout of HLSL's buffers: DXC's for Vulkan, or fxc's [default: vulkan]
    #[arg(long, value_parser = one_of([(BufferLayout::Vulkan, "vulkan"), (BufferLayout::Dx, "dx")]))]
    layout: Option<BufferLayout>,
    /// Add to the bindings of a class of HLSL registers, as in t=16
    #[arg(long, value_name = "CLASS=N", value_parser = shift)]
    shift: Vec<(char, u32)>,
}

impl Input {
    pub fn options(&self, extras: Extras) -> Options {
        let mut options = Options::default();
        options.extras = extras;
        (options.language, options.stage, options.pipeline) =
            (self.lang, self.stage, self.pipeline);
        (options.entry, options.include_directories) = (self.entry.clone(), self.includes.clone());
        (options.hlsl_2021, options.layout) =
            (self.hlsl_version.unwrap_or_default(), self.layout.unwrap_or_default());
        options.optimize = self.optimize;
        let defines =
            self.defines.iter().map(|define| define.split_once('=').unwrap_or((define, "1")));
        options.defines = defines.map(|(name, value)| (name.into(), value.into())).collect();
        for &(class, amount) in &self.shift {
            options.shifts.class_mut(class).into_iter().for_each(|shift| *shift = amount);
        }
        options
    }
}

#[derive(Args)]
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
