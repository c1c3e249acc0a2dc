//! Checking the passes on one shader.

use crate::execute::run_expecting;
use crate::panics::contained;
use crate::{Case, Report, Shader, route};
use nanopass::Diagnostic;
use nanoshade_ir::run::Inputs;
use nanoshade_pipelines::elaboration;
use nanoshade_properties::{Examiner, Verdict, with_bindings};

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
    pub fn check(self) -> Result<Checked, Report> {
        match contained(self.report.name(), || Ok(self.examine()))? {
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

    fn examine(&self) -> Result<Verdict, Diagnostic> {
        // Ordinary comments can look like a case's, and are no reason to refuse a real shader.
        let (source, case) = (self.program(), self.case().unwrap_or_default());
        let stated =
            (case != Case::default()).then(|| Inputs::of_case(&*with_bindings(source), &case));
        if let Some(inputs) = stated.as_ref().filter(|_| !case.expect.is_empty()) {
            run_expecting(source, inputs, &case)?;
        }
        let first = self.written.as_deref().unwrap_or(source);
        let rung = if self.written.is_some() { first.ir() } else { self.rung };
        let (entry, pipelines) = match self.options.has_one_route() {
            true => route::to_the_end(rung, first, &self.options)
                .map(|route| (route.entry, vec![route.steps]))?,
            false => {
                let whole = self.options.extras.whole_pipelines(self.options.optimize).into_iter();
                (rung, whole.map(|rest| [elaboration(rung), rest].concat()).collect())
            }
        };
        let (mut examiner, source) = (Examiner::new(pipelines), entry.adopt(first.boxed())?);
        Ok(examiner.examine_real(&*source, stated))
    }
}
