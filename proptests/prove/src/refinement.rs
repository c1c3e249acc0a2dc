//! Where one summary may fail to stand for another.

use crate::execute::{Effect, Footprint, Summary};
use crate::internal::*;
use nanoshade_ir::run::DEVICE_MEMORY;

/// The guards under which `after` is wrong, unless `before` is undefined or was not followed there.
pub fn faults(store: &mut Store, before: &Summary, after: &Summary) -> BTreeSet<Guard> {
    let mut faults = Faults { store, all: BTreeSet::new() };
    faults.all.extend(after.undefined.iter().chain(&after.doubts).chain(&before.doubts));
    // A buffer that only the second has is its own business.
    let is_new = |memory: &Public| {
        matches!(*memory, Public::Buffer(id) if id != DEVICE_MEMORY)
            && !before.memories.contains_key(memory)
    };
    for key in before
        .effects
        .keys()
        .chain(after.effects.keys())
        .filter(|(memory, _)| !memory.as_ref().is_some_and(is_new))
        .collect::<BTreeSet<_>>()
    {
        let [old, new] =
            [before, after].map(|summary| summary.effects.get(key).map_or(&[][..], Vec::as_slice));
        faults.effects(old, new);
    }
    let untouched = Footprint::default();
    for memory in before
        .memories
        .keys()
        .chain(after.memories.keys())
        .filter(|memory| !is_new(memory))
        .collect::<BTreeSet<_>>()
    {
        let [old, new] =
            [before, after].map(|summary| summary.memories.get(memory).unwrap_or(&untouched));
        faults.writes(old, new);
        // Every invocation runs the same program, so memory that it never writes can be read freely.
        if !old.writes.is_empty()
            || before.effects.keys().any(|(changed, _)| *changed == Some(*memory))
        {
            faults.reads(old, new);
        }
    }
    faults.all.remove(&NEVER);
    faults.all
}

struct Faults<'a> {
    store: &'a mut Store,
    all: BTreeSet<Guard>,
}

impl Faults<'_> {
    /// Adds the part of `guard` that is in none of `covers`.
    fn uncovered(&mut self, guard: Guard, covers: impl IntoIterator<Item = Guard>) {
        let rest = covers.into_iter().fold(guard, |rest, cover| self.store.but_not(rest, cover));
        self.all.insert(rest);
    }

    fn effects(&mut self, old: &[(Guard, Effect)], new: &[(Guard, Effect)]) {
        if old == new {
            return;
        }
        for (these, those) in [(old, new), (new, old)] {
            these.iter().for_each(|&(guard, _)| {
                self.uncovered(guard, those.iter().map(|&(guard, _)| guard))
            });
        }
        for ((one, old), (other, new)) in
            old.iter().flat_map(|old| new.iter().map(move |new| (old, new)))
        {
            match (self.store.and(*one, *other), old, new) {
                (NEVER, ..) => {}
                (both, Effect::Outputs(old), Effect::Outputs(new)) => {
                    for (wire, &(scalar, old)) in old {
                        let new = new
                            .get(wire)
                            .filter(|new| new.0 == scalar)
                            .map_or_else(|| self.store.undefined(), |new| new.1);
                        self.numbers(both, old, new, scalar.is_float().then_some(scalar));
                    }
                }
                (both, Effect::Change(old), Effect::Change(new)) if old.len() == new.len() => {
                    old.iter().zip(new).for_each(|(&old, &new)| self.numbers(both, old, new, None));
                }
                (_, Effect::Event(old), Effect::Event(new))
                    if nanoshade_properties::stands_for(old, new) => {}
                (both, ..) => _ = self.all.insert(both),
            }
        }
    }

    /// To write a word that was not written may race with another invocation, even if it keeps its value.
    fn writes(&mut self, old: &Footprint, new: &Footprint) {
        if old.writes != new.writes {
            for spot in old
                .writes
                .iter()
                .chain(&new.writes)
                .map(|&(_, spot, _)| spot)
                .collect::<BTreeSet<_>>()
            {
                let [(was_written, was), (is_written, is)] =
                    [old, new].map(|footprint| footprint.written(self.store, spot));
                self.uncovered(is_written, [was_written]);
                self.numbers(was_written, was, is, None);
            }
        }
    }

    /// So may to read a word that was not touched.
    fn reads(&mut self, old: &Footprint, new: &Footprint) {
        for (&spot, &guard) in &new.reads {
            let rest = self.store.but_not(guard, old.reads.get(&spot).copied().unwrap_or(NEVER));
            if rest != NEVER {
                let touches = old
                    .reads
                    .iter()
                    .map(|(&spot, &guard)| (guard, spot))
                    .chain(old.writes.iter().map(|&(guard, spot, _)| (guard, spot)));
                let covers: Vec<_> = touches
                    .map(|(guard, other)| {
                        let is_here = spot.is(self.store, other);
                        self.store.and(guard, is_here)
                    })
                    .collect();
                self.uncovered(rest, covers);
            }
        }
    }

    /// Adds where, within `guard`, `old` is defined and `new` is not the same. Any NaN stands for one that is known
    /// to be a `float`, or that arithmetic has made.
    fn numbers(&mut self, guard: Guard, old: Number, new: Number, float: Option<Scalar>) {
        if old == new {
            return;
        }
        let matters = self.store.and(guard, old.defined);
        self.uncovered(matters, [new.defined]);
        for (chosen, old, new) in
            self.store.pairs(old.term, new.term).into_iter().filter(|pair| pair.1 != pair.2)
        {
            let matters = self.store.and(matters, chosen);
            if matters == NEVER {
                continue;
            }
            let computed = match *self.store.node(old) {
                Node::Apply(op, scalar, _) => {
                    Some(op.signature().result.given(scalar.times(1)).scalar)
                }
                Node::Convert(_, scalar, _) => Some(scalar),
                _ => None,
            };
            let are_nans =
                float.or(computed.filter(|scalar| scalar.is_float())).map_or(NEVER, |scalar| {
                    let [old, new] =
                        [old, new].map(|term| self.store.compare(Op::Ne, scalar, term, term));
                    self.store.and(old, new)
                });
            let is_same = self.store.equal(old, new);
            self.uncovered(matters, [is_same, are_nans]);
        }
    }
}
