//! A pass that `check` or `prove` has found at fault, and the way to it.

use crate::descent::{Watcher, watched};
use crate::panics::catching;
use crate::stack::with_room;
use crate::{Case, Progress};
use nanopass::{AnyStep, Program, Span};
use nanoshade_properties::{Divergence, Failure, Pair};
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

/// A pass that is at fault on one shader.
#[derive(Clone)]
pub struct Blame {
    /// What it did.
    pub reason: String,
    /// Where in the source, if that is known.
    pub span: Span,
    /// The inputs that show it, unless any do.
    pub inputs: Option<Case>,
    /// Nothing changes it, so no panic can leave it broken.
    route: Arc<AssertUnwindSafe<Route>>,
}

struct Route {
    start: Box<dyn Program>,
    earlier: Vec<AnyStep>,
    culprit: AnyStep,
}

impl Blame {
    /// Blames the last of `steps`, which start at `start`.
    pub(crate) fn new(
        failure: &Failure,
        inputs: Option<Case>,
        start: Box<dyn Program>,
        steps: &[AnyStep],
    ) -> Option<Self> {
        let (culprit, earlier) = AnyStep::starting_in(steps, start.ir()).split_last()?;
        let route = Route { start, earlier: earlier.into(), culprit: culprit.clone() };
        Some(Self {
            reason: failure.reason.clone(),
            span: failure.span,
            inputs,
            route: Arc::new(AssertUnwindSafe(route)),
        })
    }

    /// The pass.
    pub fn pass(&self) -> &AnyStep {
        &self.route.culprit
    }

    /// Runs the passes up to it under a watcher, and says whether it wrote a program too.
    pub fn replay(&self, watcher: impl FnMut(Progress<'_>) + Send + Sync + 'static) -> bool {
        let (Route { start, earlier, culprit }, mut watcher) =
            (&**self.route, Box::new(watcher) as Watcher);
        let replay = || {
            watcher(Progress::front_end(&**start));
            let mut steps = earlier.iter().chain([culprit]);
            steps
                .try_fold(start.boxed(), |before, step| watched(step, before, &mut watcher))
                .is_ok()
        };
        with_room(|| catching(replay)).unwrap_or(false)
    }

    /// The first value that the pass has changed, in a run on the [inputs](Self::inputs).
    pub fn first_divergence(&self) -> Option<Divergence> {
        let (Route { start, earlier, culprit }, inputs) = (&**self.route, self.inputs.as_ref()?);
        let find = || {
            let mut before =
                earlier.iter().try_fold(start.boxed(), |before, step| step.run(before)).ok()?;
            before.start_recording();
            let after = culprit
                .run(before.boxed())
                .ok()
                .filter(|after| nanopass::check(&**after).is_ok())?;
            Pair { source: &**start, before: &*before, after: &*after, culprit: culprit.name }
                .first_divergence(inputs, culprit.tolerance)
        };
        with_room(|| catching(find)).ok()?
    }
}

impl fmt::Debug for Blame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.pass().name, self.reason)
    }
}
