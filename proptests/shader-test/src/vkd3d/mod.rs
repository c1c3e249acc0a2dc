//! vkd3d's dialect: HLSL, and commands that stand for Direct3D's calls.

mod commands;
mod conditions;
mod draw;
mod fixed_stage;
mod probes;
mod resources;
mod shaders;

use crate::executor::Executor;
use crate::script::{self, Command, Section};
use crate::words::Words;
use crate::{Outcome, Stop, fail};
use conditions::{Context, Marks};
use nanoshade_compiler::{Hlsl, ShaderModel};

/// The rules that SPIR-V is tested by.
const MODEL: ShaderModel = ShaderModel::Sm5_0;

/// How many failures of one file are shown.
const SHOWN: usize = 12;

/// All the state of one file's Direct3D device.
struct Test<'a> {
    executor: Executor<'a>,
    context: Context,
    /// What the last `[require]` asked of the compiler.
    options: Hlsl,
    shaders: shaders::Shaders,
    resources: resources::Resources,
    state: draw::State,
    /// After a draw fails, its probes have nothing to add.
    is_drawn: bool,
    failures: Vec<String>,
}

/// Whether a file is in this dialect. Each of piglit's requires a version of GL or GLSL.
pub fn recognises(text: &str) -> bool {
    let sections = script::sections(text);
    let required = sections.iter().filter(|section| section.title == "require");
    !required.flat_map(Section::commands).any(|command| command.text.starts_with("GL"))
        && !sections.iter().any(|section| section.title == "fragment shader")
}

pub fn run(text: &str, executor: Executor) -> Outcome {
    executor.judges.fixed = Default::default();
    let mut test = Test {
        context: Context::new(
            executor.options.target.shader_model().unwrap_or(MODEL),
            executor.session.device(),
        ),
        options: Hlsl::default(),
        shaders: Default::default(),
        resources: Default::default(),
        state: Default::default(),
        is_drawn: true,
        failures: Vec::new(),
        executor,
    };
    let (mut unmet, mut reason, mut applied, mut skipped) = (None, None, false, None);
    for section in &script::sections(text) {
        let outcome = if section.title == "require" {
            test.require(section).map(|lacking| unmet = lacking)
        } else if unmet.is_some() {
            reason = unmet;
            continue;
        } else {
            test.section(section).map(|checks| applied |= checks)
        };
        match outcome {
            Err(Stop::Fail(why)) => test.failures.push(why),
            Err(Stop::Skip(why)) => skipped = skipped.or(Some(why)),
            Ok(()) => {}
        }
    }
    let Test { mut failures, .. } = test;
    if failures.len() > SHOWN {
        let more = failures.drain(SHOWN..).len();
        failures.push(format!("and {more} more"));
    }
    match (skipped, reason) {
        _ if !failures.is_empty() => fail(failures.join("\n")),
        (Some(why), _) => Err(Stop::Skip(why)),
        _ if applied => Ok(()),
        (_, Some(unmet)) => Err(Stop::Skip(format!("no section applies: it requires {unmet}"))),
        _ if text.contains(" shader") => {
            Err(Stop::Skip("no section applies: the shader model lacks its stages".into()))
        }
        _ => fail("the file has no shader"),
    }
}

impl Test<'_> {
    /// Reads a `[require]` section, and gives the first of its lines that does not hold.
    fn require<'a>(&mut self, section: &Section<'a>) -> Outcome<Option<&'a str>> {
        self.options = Hlsl::default();
        for command in section.commands() {
            if !command.run(|words| self.holds(words))? {
                return Ok(Some(command.text));
            }
        }
        Ok(None)
    }

    fn holds(&mut self, words: &mut Words) -> Outcome<bool> {
        let features = self.executor.session.device().features();
        if words.eat("shader model") {
            let (holds, wanted) = (words.comparison()?, words.float()?);
            return Ok(holds(self.context.model_number(), wanted));
        }
        Ok(match words.word()? {
            "options:" => {
                let given: Vec<_> = words.collect();
                self.options.row_major =
                    given.contains(&"row-major") && !given.contains(&"column-major");
                self.options.backwards_compatible = given.contains(&"backcompat");
                true
            }
            "format" => resources::format(words).map(|_| true)?,
            "float64" => features.shader_float64 != 0,
            "depth-bounds" => features.depth_bounds != 0,
            "geometry-shader" => features.geometry_shader != 0,
            "tessellation-shader" => features.tessellation_shader != 0,
            "cull-distance" => features.shader_cull_distance != 0,
            "rt-vp-array-index" => true,
            "clip-planes" | "point-size" => {
                self.context.model_number() < 4.0 || features.geometry_shader != 0
            }
            // Shader model 2's fixed fog, and what came after shader model 5.0.
            "fog" | "int64" | "native-16-bit" | "wave-ops" | "rov" => false,
            other => return fail(format!("unknown requirement `{other}`")),
        })
    }

    /// Runs a section, and says whether it checks anything.
    fn section(&mut self, section: &Section) -> Outcome<bool> {
        let title = Command { line: section.line, text: section.title };
        let (kind, mut rest) = (Words::new(title.text).peek(), Words::new(title.text));
        rest.next();
        match kind {
            _ if rest.eat("shader") => title.run(|_| self.shader(section)),
            // An effect is compiled to a format of its own.
            Some("effect") => Ok(false),
            Some("test") => {
                section.commands().try_for_each(|line| self.line(line)).map(|()| self.is_drawn)
            }
            Some("input") => self.resources.read_layout(section).map(|()| false),
            _ => self.resources.declare(&mut self.executor, title, section).map(|()| false),
        }
    }

    /// Runs one line of a `[test]`. A failure is noted, and the next line runs.
    fn line(&mut self, line: Command) -> Outcome {
        let outcome = line.run(|_| {
            let (Marks { applies, is_drivers_fault, .. }, rest) = self.context.marks(line.text)?;
            match applies.then(|| self.command(&mut Words::new(rest))) {
                Some(outcome) if !is_drivers_fault => outcome,
                _ => Ok(()),
            }
        });
        match outcome {
            Err(Stop::Fail(why)) => self.failures.push(why),
            other => other?,
        }
        Ok(())
    }
}
