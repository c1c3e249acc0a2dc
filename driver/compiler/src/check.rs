//! Checking the passes on one shader.

use crate::execute::run_expecting;
use crate::panics::contained;
use crate::{Blame, Case, Report, Shader, route};
use nanopass::{AnyStep, Diagnostic, IrInfo, Program, Span};
use nanoshade_ir::run::Inputs;
use nanoshade_pipelines::elaboration;
use nanoshade_properties::{Examiner, Failure, Pair, Verdict, with_bindings};

/// A check that found no fault.
#[derive(Debug)]
pub enum Checked {
    /// Every pass kept the shader's meaning.
    Equivalent,
    /// The passes gave well-formed programs, but no input ran to the end, for the reason given.
    NeverRan(Report),
}

impl Shader {
    /// Interprets the shader before and after each pass, on its stated inputs and on generated
    /// ones. The error names the first pass that changes a result. With no pipeline in the options,
    /// it checks all of them.
    pub fn check(mut self) -> Result<Checked, Report> {
        let examined = contained(self.report.name(), || Ok(self.examine()))?;
        let verdict = examined.map(|(verdict, blame)| {
            self.report.0.blame = blame;
            verdict
        });
        self.conclude(verdict)
    }

    /// Interprets the shader and another, such as what another compiler has made of the same source. The error
    /// says where the other differs.
    pub fn check_against(self, other: &Shader) -> Result<Checked, Report> {
        /// Compilers fold and order arithmetic in their own ways.
        const TOLERANCE: f32 = 1e-4;
        let pair = Pair {
            source: self.program(),
            before: self.program(),
            after: other.program(),
            culprit: "the two differ",
        };
        let compare = || Ok(pair.examine(self.stated().as_ref(), TOLERANCE));
        let verdict = match contained(self.report.name(), compare)? {
            // Its place is in the other file.
            Verdict::Broken(failure) => Verdict::Broken(Failure { span: Span::NONE, ..failure }),
            verdict => verdict,
        };
        self.conclude(Ok(verdict))
    }

    /// Ordinary comments can look like a case's, and are no reason to refuse a real shader.
    fn stated(&self) -> Option<Case> {
        self.case().ok().filter(|case| *case != Case::default())
    }

    fn conclude(self, verdict: Result<Verdict, Diagnostic>) -> Result<Checked, Report> {
        match verdict {
            Ok(Verdict::Equivalent) => Ok(Checked::Equivalent),
            Ok(Verdict::Meaningless(fault)) => {
                let message = format!(
                    "no generated input runs to the end, so results are not compared: {fault}"
                );
                Ok(Checked::NeverRan(self.report.with(Diagnostic::warning(fault.span, message))))
            }
            Ok(Verdict::Broken(failure)) => Err(self.report.with_error(failure.span, failure)),
            Err(error) => Err(self.report.with(error)),
        }
    }

    fn examine(&self) -> Result<(Verdict, Option<Blame>), Diagnostic> {
        let (source, stated) = (self.program(), self.stated());
        if let Some(case) = stated.as_ref().filter(|case| !case.expect.is_empty()) {
            run_expecting(source, &Inputs::of_case(&*with_bindings(source), case), case)?;
        }
        let (first, pipelines) = if self.options.has_one_route() {
            self.route().map(|(first, steps)| (first, vec![steps]))?
        } else {
            let ((first, rung), whole) =
                (self.first(), self.options.extras.whole_pipelines(self.options.optimize));
            (
                rung.adopt(first.boxed())?,
                whole.into_iter().map(|rest| [elaboration(rung), rest].concat()).collect(),
            )
        };
        let mut examiner = Examiner::new(pipelines);
        let verdict = examiner.examine_real(&*first, stated.as_ref());
        let Verdict::Broken(failure) = &verdict else { return Ok((verdict, None)) };
        // The message leaves out inputs that the shader itself states.
        let inputs = failure.inputs.as_deref().cloned().or(failure.trial.and(stated));
        let blame = failure
            .step
            .and_then(|step| Blame::new(failure, inputs, first, &examiner.steps_to(step)));
        Ok((verdict, blame))
    }

    /// The shader as it was written, and its IR.
    fn first(&self) -> (&dyn Program, &'static IrInfo) {
        self.written
            .as_deref()
            .map_or((self.program(), self.rung), |written| (written, written.ir()))
    }

    /// That program, and the passes that compile it.
    pub(crate) fn route(&self) -> Result<(Box<dyn Program>, Vec<AnyStep>), Diagnostic> {
        let (first, rung) = self.first();
        let route = route::to_the_end(rung, first, &self.options)?;
        Ok((route.entry.adopt(first.boxed())?, route.steps))
    }
}
