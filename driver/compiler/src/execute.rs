//! Interpreting a shader for its result.

use crate::stack::with_room;
use crate::{Case, Report, Shader, Stage, route};
use nanopass::{AnyStep, Diagnostic, Program, Span};
use nanoshade_ir::run::{BufferShape, Inputs, Outcome, run};
use nanoshade_ir::{Literal, Query};

/// What a run left in a storage buffer, up to the last word that was given or changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StorageBuffer {
    /// Its variable's name.
    pub name: String,
    /// Its words, as their declared types. An undefined one is `None`.
    pub words: Vec<Option<Literal>>,
}

/// `name: 3 2.5 _`, with words as a case's comments have them.
impl std::fmt::Display for StorageBuffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:", self.name)?;
        self.words.iter().try_for_each(|word| match word {
            Some(Literal::U32(word)) => write!(f, " {word}"),
            Some(word) => write!(f, " {word}"),
            None => write!(f, " _"),
        })
    }
}

impl Shader {
    /// Interprets one workgroup of a compute shader. `inputs` replaces what its comments state;
    /// without it, a result that they do not expect is an error. If the options name a pipeline or optimise,
    /// the shader goes through that first. It gives the buffers and any warnings.
    pub fn run(self, inputs: Option<Case>) -> Result<(Vec<StorageBuffer>, Report), Report> {
        with_room(|| {
            let shader = self.elaborated()?;
            match shader.interpret(inputs) {
                Ok(buffers) => Ok((buffers, shader.report)),
                Err(error) => Err(shader.report.with(error)),
            }
        })
    }

    fn interpret(&self, given: Option<Case>) -> Result<Vec<StorageBuffer>, Diagnostic> {
        let source = self.program();
        if source.stage() != Stage::Compute {
            return Err(Diagnostic::error(
                Span::NONE,
                format!(
                    "only a compute shader can be run, and this is a {} shader",
                    source.stage()
                ),
            ));
        }
        let case = given.map_or_else(|| self.case(), Ok)?;
        let is_lowered = self.options.has_one_route() || self.options.optimize;
        let mut program = source.boxed();
        if is_lowered {
            let route = route::to_the_end(self.rung, source, &self.options)?;
            program = AnyStep::run_all(&route.steps, &*route.entry.adopt(program)?)?;
        }
        let inputs = Inputs::of_case(source, &case);
        let outcome = run_expecting(&*program, &inputs, &case)?;
        let buffer = |shape: BufferShape| {
            let (before, after) = (&inputs.buffers[&shape.id], outcome.buffers.get(&shape.id)?);
            let used = before
                .iter()
                .zip(after)
                .rposition(|(&old, &new)| old != 0 || new != Some(0))
                .map_or(0, |last| last + 1);
            let used = if outcome.buffers.keys().next() == Some(&shape.id) {
                used.max(case.expect.len()).max(case.buffer.len())
            } else {
                used
            };
            let words = shape.scalars(after.len()).into_iter().zip(after).take(used);
            let words = words
                .map(|(scalar, word)| {
                    word.map(|bits| {
                        Literal::new(
                            if scalar.bits() != 32 { nanoshade_ir::Scalar::U32 } else { scalar },
                            bits,
                        )
                    })
                })
                .collect();
            Some(StorageBuffer { name: shape.name.to_string(), words })
        };
        Ok(BufferShape::all(source).into_iter().filter_map(buffer).collect())
    }
}

pub(crate) fn run_expecting(
    program: &dyn Program,
    inputs: &Inputs,
    case: &Case,
) -> Result<Outcome, Diagnostic> {
    let outcome =
        run(program, inputs).map_err(|fault| Diagnostic::error(fault.span, fault.to_string()))?;
    let words = outcome
        .buffers
        .values()
        .next()
        .cloned()
        .unwrap_or_else(|| case.buffer.iter().copied().map(Some).collect());
    match case.mismatch(&words) {
        Some(mismatch) => Err(Diagnostic::error(
            Span::NONE,
            format!("the result is not what the shader expects: {mismatch}"),
        )),
        None => Ok(outcome),
    }
}
