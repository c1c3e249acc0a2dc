//! Compiling shaders, and joining them into programs by their semantics.

use super::Test;
use crate::executor::Loaded;
use crate::script::Section;
use crate::{Outcome, fail};
use nanoshade_compiler::{BufferLayout, Compiled, Hlsl, Language, MemoryIncludes, Report, Stage};
use nanoshade_reflect::Variable;
use std::rc::Rc;

/// In the order of the pipeline.
const STAGES: [(&str, Stage); 6] = [
    ("vertex", Stage::Vertex),
    ("hull", Stage::TessControl),
    ("domain", Stage::TessEvaluation),
    ("geometry", Stage::Geometry),
    ("pixel", Stage::Fragment),
    ("compute", Stage::Compute),
];
const GEOMETRY: usize = 3;
const COMPUTE: usize = 5;

const QUAD: &str = "float4 main(float4 position : POSITION) : SV_Position { return position; }";

#[derive(Default)]
pub struct Shaders {
    /// The latest text of each stage, and whether it compiled.
    sources: [Option<(String, bool)>; 6],
    /// The programs for drawing and for dispatching, until a shader changes.
    pub programs: [Option<Rc<Loaded>>; 2],
}

/// Each location of a variable, with the semantic that it has.
pub fn semantics(variable: &Variable) -> Vec<(String, u32, u32)> {
    let Some((semantic, location)) = variable.semantic.as_ref().zip(variable.location) else {
        return Vec::new();
    };
    let name = semantic.trim_end_matches(|digit: char| digit.is_ascii_digit());
    let first: u32 = semantic[name.len()..].parse().unwrap_or(0);
    (0..variable.ty.locations())
        .map(|at| (name.to_uppercase(), first.saturating_add(at), location + at))
        .collect()
}

impl Test<'_> {
    /// `before` is the stage whose outputs it reads.
    fn compile(
        &self,
        at: usize,
        text: &str,
        before: Option<&Compiled>,
    ) -> Outcome<Result<Compiled, Report>> {
        let mut options = self.executor.options.clone();
        options.target = options.target.for_stage(STAGES[at].1)?;
        (options.language, options.stage, options.layout) =
            (Some(Language::Hlsl), Some(STAGES[at].1), BufferLayout::Dx);
        // Each stage has its own registers, so each gets its own descriptor set.
        (options.shifts.t, options.shifts.s, options.shifts.u) = (100, 300, 400);
        let outputs = before
            .iter()
            .flat_map(|before| &before.reflection)
            .flat_map(|of| &of.outputs)
            .flat_map(semantics);
        options.hlsl = Hlsl {
            shader_model: Some(self.context.model),
            set: at as u32,
            input_locations: outputs
                .map(|(name, index, location)| (format!("{name}{index}"), location))
                .collect(),
            ..self.options.clone()
        };
        let name = format!("[{} shader]", STAGES[at].0);
        Ok(nanoshade_compiler::compile(&name, text, &options, &mut MemoryIncludes::default()))
    }

    /// Checks that a shader compiles, or that it does not. It says whether there was anything to check.
    pub fn shader(&mut self, section: &Section) -> Outcome<bool> {
        let (stage, marks) = section.title.split_once(" shader").unwrap_or_default();
        let at = STAGES.iter().position(|&(name, _)| name == stage).ok_or("unknown section")?;
        let (marks, rest) = self.context.marks(marks)?;
        if !rest.is_empty() {
            return fail("only HLSL source is supported");
        }
        // Blank lines keep the file's line numbers in messages.
        let lines = section
            .lines()
            .iter()
            .map(|&line| if line.trim_start().starts_with('%') { "" } else { line });
        let text = "\n".repeat(section.line) + &lines.collect::<Vec<_>>().join("\n");
        let compiled = self.compile(at, &text, None);
        self.shaders.sources[at] = Some((text, matches!(compiled, Ok(Ok(_)))));
        self.shaders.programs[usize::from(at == COMPUTE)] = None;
        // A stage that the shader model lacks does not apply.
        let Ok(compiled) = compiled else { return Ok(false) };
        match (compiled, marks.must_be_rejected) {
            (Ok(_), true) => fail("it compiled, and should have been rejected"),
            (Err(report), true) if report.internal_error().is_none() => Ok(true),
            (compiled, _) => self.executor.translate(vec![compiled?]).map(|_| true),
        }
    }

    /// The latest shaders, unless one was rejected. Its section has then passed or failed already.
    pub fn program(&mut self, is_compute: bool) -> Outcome<Option<Rc<Loaded>>> {
        if let Some(program) = &self.shaders.programs[usize::from(is_compute)] {
            return Ok(Some(program.clone()));
        }
        let mut stages = Vec::new();
        for at in if is_compute { COMPUTE..COMPUTE + 1 } else { 0..COMPUTE } {
            let states = &self.executor.judges.fixed;
            let is_fixed = at == GEOMETRY
                && self.context.model_number() >= 4.0
                && (states.point_size.is_some() || !states.clip_planes.is_empty());
            let fixed = stages.last().filter(|_| is_fixed).map(|before| {
                super::fixed_stage::geometry(states, before, self.state.target_size)
                    .filter(|_| self.shaders.sources[at].is_none())
                    .ok_or("clip planes and point sizes are not supported with these shaders")
            });
            let fixed = fixed.transpose()?;
            let text = match &self.shaders.sources[at] {
                Some((_, false)) => return Ok(None),
                Some((text, true)) => text,
                None if at == 0 => QUAD,
                None if let Some(fixed) = &fixed => fixed,
                None => continue,
            };
            stages.push(self.compile(at, text, stages.last())??);
        }
        let modules = self.executor.translate(stages)?;
        let program = Rc::new(self.executor.load(modules)?);
        Ok(Some(self.shaders.programs[usize::from(is_compute)].insert(program).clone()))
    }
}
