//! The commands that look inside the compiler: `passes`, `opt`, `run` and `check`.

use super::arguments::{Input, Jobs, pipeline};
use super::messages::{self, Done, Failed};
use super::trace::Trace;
use super::{batch, explore, output};
use crate::{Case, Checked, Extras, Pipeline, Shader, Target, ladder, pipelines};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Passes {
    /// Only this pipeline
    #[arg(long, value_parser = pipeline())]
    pipeline: Option<Pipeline>,
    /// Only the pipeline of this Direct3D profile
    #[arg(long, default_value_t)]
    target: Target,
    /// With the optimisations
    #[arg(short = 'O')]
    optimize: bool,
    /// Print the reference page of all IRs and forms
    #[arg(long, conflicts_with = "pipeline")]
    markdown: bool,
    /// Print a graph for Graphviz
    #[arg(long, conflicts_with = "markdown")]
    dot: bool,
}

impl Passes {
    pub fn run(self, extras: Extras) -> Done {
        if self.markdown {
            return output::print(ladder::manual(&extras));
        }
        let stock = self.pipeline.map_or(Pipeline::ALL.into(), |only| vec![only]);
        let (mut names, mut steps): (Vec<_>, Vec<_>) = match self.target {
            Target::Dxbc(_, model) => {
                [(self.target.to_string(), extras.direct3d(model))].into_iter().unzip()
            }
            Target::Direct3d9(profile) => {
                [(self.target.to_string(), extras.direct3d_9(profile))].into_iter().unzip()
            }
            _ => stock
                .iter()
                .map(|&stock| (stock.to_string(), extras.steps(stock, self.optimize)))
                .unzip(),
        };
        names.splice(..0, ["GLSL".into(), "HLSL".into()]);
        steps.splice(..0, [pipelines::glsl().into_steps(), pipelines::hlsl().into_steps()]);
        if self.dot {
            return output::print(ladder::dot(&steps.concat()));
        }
        let described = names.iter().zip(&steps).map(|(name, steps)| ladder::describe(name, steps));
        output::print(described.collect::<Vec<_>>().join("\n"))
    }
}

#[derive(clap::Args)]
pub struct Opt {
    /// GLSL, HLSL, SPIR-V or IR text
    file: PathBuf,
    /// Run the pipeline up to and including these passes
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pass: Vec<String>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    trace: Trace,
}

impl Opt {
    pub fn run(self, extras: Extras) -> Done {
        let passes: Vec<_> = self.pass.iter().map(String::as_str).collect();
        let shader =
            self.trace.open(&self.file, &self.input.for_inspection(extras))?.lower(&passes)?;
        messages::show(shader.warnings());
        output::print(shader.text())
    }
}

#[derive(Clone)]
struct Words(Vec<u32>);

fn words(text: &str) -> Result<Words, String> {
    let word = |word| {
        Case::word(word)
            .map(|word| word.bits())
            .ok_or_else(|| format!("`{word}` is not a 32-bit word"))
    };
    text.split([' ', ','])
        .filter(|word| !word.is_empty())
        .map(word)
        .collect::<Result<_, _>>()
        .map(Words)
}

#[derive(clap::Args)]
pub struct Run {
    /// GLSL, HLSL, SPIR-V or IR text
    file: PathBuf,
    /// The first storage buffer, as in "3 -1 2.5 0x7" [default: the file's `// buffer:` lines]
    #[arg(long, value_name = "WORDS", value_parser = words, allow_hyphen_values = true)]
    buffer: Option<Words>,
    /// The first uniform buffer [default: the file's `// uniform:` lines]
    #[arg(long, value_name = "WORDS", value_parser = words, allow_hyphen_values = true)]
    uniform: Option<Words>,
    #[command(flatten)]
    input: Input,
}

impl Run {
    pub fn run(self, extras: Extras) -> Done {
        let shader = Shader::open(&self.file, &self.input.for_inspection(extras))?;
        let inputs = (self.buffer.is_some() || self.uniform.is_some()).then(|| {
            let stated = shader.case().unwrap_or_default();
            let buffer = self.buffer.map_or(stated.buffer, |words| words.0);
            Case {
                buffer,
                uniform: self.uniform.map_or(stated.uniform, |words| words.0),
                expect: Vec::new(),
                ..stated
            }
        });
        let (buffers, warnings) = shader.run(inputs)?;
        messages::show(&warnings);
        output::print(buffers.iter().map(|buffer| format!("{buffer}\n")).collect::<String>())
    }
}

#[derive(clap::Args)]
pub struct Check {
    /// GLSL, HLSL, SPIR-V or IR text
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Compare with this shader instead, such as SPIR-V from another compiler
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// If a pass is at fault, write the page of `explore` about it into nanoshade-failures
    #[arg(long, conflicts_with = "against")]
    explore: bool,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    input: Input,
}

impl Check {
    pub fn run(self, extras: Extras) -> Done {
        let (options, threads) =
            (self.input.for_inspection(extras), self.jobs.threads(self.files.len()));
        let other = self.against.as_deref().map(|path| Shader::open(path, &options)).transpose()?;
        let check = |file: &PathBuf| {
            let shader = Shader::open(file, &options)?;
            let checked =
                if let Some(other) = &other { shader.check_against(other) } else { shader.check() };
            match checked {
                Ok(Checked::Equivalent) => Ok(()),
                Ok(Checked::NeverRan(warning)) => {
                    messages::show(&warning);
                    Ok(())
                }
                Err(report) => {
                    let Some(blame) = report.blame().filter(|_| self.explore) else {
                        return Err(report.into());
                    };
                    messages::show(&report);
                    messages::remark(
                        "note",
                        explore::save_fault(blame, &report, &options, messages::FAILURES.as_ref())?,
                    );
                    Err(Failed)
                }
            }
        };
        batch::run(threads, &self.files, check).map(drop)
    }
}
