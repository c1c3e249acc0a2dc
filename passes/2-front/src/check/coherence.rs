//! `coherent` and `volatile` on a parameter. The IR has them on variables, so they go to each
//! resource that can be passed to it.

use super::outputs::base_of;
use crate::internal::*;

#[derive(Default)]
pub struct Coherence {
    /// What parameters say of themselves.
    cautions: Vec<(Place, Qualifier)>,
    /// For each reference, the variables and the other references that are passed to it.
    arguments: FxHashMap<Place, Vec<Place>>,
}

impl Checker<'_> {
    pub(super) fn note_caution(&mut self, reference: Place, qualifiers: &Qualifiers) {
        let cautions = qualifiers.memory().into_iter().filter(Qualifier::admits_other_writers);
        self.coherence.cautions.extend(cautions.map(|caution| (reference, caution)));
    }

    pub(super) fn note_references(&mut self, callee: Func, arguments: &[Place]) {
        for (&reference, &argument) in self.b.function(callee).references.iter().zip(arguments) {
            self.coherence
                .arguments
                .entry(reference)
                .or_default()
                .push(base_of(self.b.program(), argument));
        }
    }

    pub(super) fn spread_coherence(&mut self) {
        let Coherence { mut cautions, arguments } = std::mem::take(&mut self.coherence);
        let mut seen = FxHashSet::default();
        while let Some((place, caution)) = cautions.pop() {
            if !seen.insert((place, caution == Qualifier::Volatile)) {
                continue;
            }
            cautions.extend(
                arguments.get(&place).into_iter().flatten().map(|&passed| (passed, caution)),
            );
            let Some(var) = place.as_var() else { continue };
            let add = |said: &mut Vec<Qualifier>| {
                said.extend((!said.contains(&caution)).then_some(caution))
            };
            self.b
                .variable_mut::<Buffer>(var)
                .into_iter()
                .for_each(|buffer| add(&mut buffer.qualifiers));
            self.b
                .variable_mut::<Resource>(var)
                .into_iter()
                .for_each(|image| add(&mut image.qualifiers));
        }
    }
}
