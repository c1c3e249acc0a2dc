//! Proving the passes on one shader.

use crate::panics::contained;
use crate::{Blame, Case, Report, Shader};
use nanopass::AnyStep;
use nanoshade_prove::{Prover, Verdict};

/// What has been proved of one shader.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Proof {
    /// Each exact pass that changed it, in order, with its verdict.
    pub passes: Vec<(&'static str, Verdict)>,
    /// The pass that is refuted, if one is.
    pub blame: Option<Blame>,
}

impl Proof {
    /// What can be said of all those passes together.
    pub fn verdict(&self) -> Verdict {
        let named = |(pass, verdict): &(&str, Verdict)| match verdict {
            Verdict::Unknown(reason) => Verdict::Unknown(format!("{pass}: {reason}")),
            other => other.clone(),
        };
        self.passes.iter().map(named).fold(Verdict::Proved, Verdict::and)
    }
}

impl Shader {
    /// Proves each exact pass on the way to the target, for all inputs. `progress` hears of each pass as it is done.
    pub fn prove(
        &self,
        prover: &Prover,
        mut progress: impl FnMut(&'static str) + Send,
    ) -> Result<Proof, Report> {
        contained(self.report.name(), || {
            // A shader that the passes refuse would count as proved.
            let route = self.route().and_then(|(first, steps)| {
                AnyStep::run_all(&steps, &*first).map(|_| (first, steps))
            });
            let (first, steps) = route.map_err(|error| {
                let mut report = Report::about(self.report.name());
                report.0.sources = self.report.sources().clone();
                report.with(error)
            })?;
            let (mut passes, mut done) = (Vec::new(), 0);
            prover.steps(&*first, &*first, &steps, |step, verdict| {
                passes.extend(verdict.map(|verdict| (step.name, verdict)));
                done += 1;
                progress(step.name);
            });
            // Nothing is proved after a refutation.
            let blame = match passes.last() {
                Some((_, Verdict::Refuted(refutation))) => {
                    let inputs =
                        Some(refutation.case.clone()).filter(|case| *case != Case::default());
                    Blame::new(&refutation.failure, inputs, first, &steps[..done])
                }
                _ => None,
            };
            Ok(Proof { passes, blame })
        })
    }

    /// Proves that `other` does all that this shader does.
    pub fn prove_against(&self, other: &Shader, prover: &Prover) -> Result<Proof, Report> {
        contained(self.report.name(), || {
            Ok(Proof {
                passes: vec![("the other shader", prover.compare(self.program(), other.program()))],
                blame: None,
            })
        })
    }

    /// The shader's own text, under comments that state other inputs. `check` replays it.
    pub fn with_case(&self, case: &Case) -> String {
        let text = self.report.sources().text(self.file);
        if nanoshade_spirv_reader::is_listing(text) {
            return format!("{case}{}", self.text());
        }
        let is_case = |line: &&str| {
            Case::parse(line, nanopass::Span::NONE).is_ok_and(|stated| stated != Case::default())
        };
        case.to_string()
            + &String::from_iter(text.split_inclusive('\n').filter(|line| !is_case(line)))
    }
}
