//! Whether one run's outcome may stand for another's.

use nanopass::Program;
use nanoshade_ir::run::{BufferId, BufferShape, Event, Inputs, Outcome, Texel, Wire};
use nanoshade_ir::{Barrier, Literal, Scalar, SubgroupBarrier};
use std::collections::BTreeMap;

/// Compares outcomes. It knows which numbers fill each buffer, since later IRs do not say.
pub struct Comparer {
    buffers: BTreeMap<BufferId, (String, Vec<(Scalar, u32)>)>,
}

/// One thing that can be seen of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Observation {
    /// A number in a buffer, with its first byte.
    Stored(BufferId, (Scalar, u32)),
    /// Which texels are written.
    Texels,
    Texel(Texel, usize),
    /// Which events an invocation has.
    Events(usize),
    /// A wire of a vertex, after the invocation and the number of outputs that it has handed on before.
    Wire(usize, usize, (u32, Wire)),
}

/// Something that was defined in one run, and is not the same in another.
pub struct Difference {
    pub at: Observation,
    /// What it was and is, if it is a number.
    pub numbers: Option<(Literal, Option<Literal>)>,
}

impl Comparer {
    pub fn new(source: &dyn Program, inputs: &Inputs) -> Self {
        let specialized = inputs.specialize(source).ok().flatten();
        let source = specialized.as_deref().unwrap_or(source);
        let describe = |shape: BufferShape| {
            let words = inputs.buffers.get(&shape.id).map_or(0, Vec::len);
            (shape.id, (shape.name.to_string(), shape.numbers(words)))
        };
        Self { buffers: BufferShape::all(source).into_iter().map(describe).collect() }
    }

    /// All that is defined `before` and is not the same `after`.
    pub fn differences(
        &self,
        before: &Outcome,
        after: &Outcome,
        tolerance: f32,
    ) -> Vec<Difference> {
        let mut found = Differences { tolerance, all: Vec::new() };
        if before != after {
            self.buffers(before, after, &mut found);
            found.texels(before, after);
            (0..before.invocations.len().max(after.invocations.len()))
                .for_each(|invocation| found.events(before, after, invocation));
        }
        found.all
    }

    /// A difference between two outcomes, in words.
    pub fn describe(
        &self,
        Difference { at, numbers }: &Difference,
        outcomes: [&Outcome; 2],
    ) -> String {
        let what = match at {
            Observation::Stored(id, (scalar, byte)) => {
                let part = if scalar.bits() < 32 {
                    format!("byte {} of ", byte % 4)
                } else {
                    String::new()
                };
                format!("{part}word {} of the buffer `{}`", byte / 4, self.buffers[id].0)
            }
            Observation::Texels => "other texels are written".into(),
            Observation::Texel(texel, _) => format!("the texel at {:?}", &texel[1..]),
            Observation::Wire(invocation, _, (vertex, wire)) => {
                format!("{wire:?} of vertex {vertex} of invocation {invocation}")
            }
            &Observation::Events(invocation) => match outcomes
                .map(|outcome| outcome.invocations.get(invocation).map(|events| kinds(events)))
            {
                [Some(old), Some(new)] => {
                    format!("invocation {invocation} gave [{old}], and now gives [{new}]")
                }
                _ => "another number of invocations runs".into(),
            },
        };
        match numbers {
            Some((old, Some(new))) => format!("{what} was {old}, and is now {new}"),
            Some((old, None)) => format!("{what} was {old}, and is now undefined"),
            None => what,
        }
    }

    fn buffers(&self, before: &Outcome, after: &Outcome, found: &mut Differences) {
        for (&id, (_, numbers)) in &self.buffers {
            if before.fragments.is_empty() && before.buffers.get(&id) == after.buffers.get(&id) {
                continue;
            }
            for &number in numbers {
                let [old, new] = [before, after].map(|outcome| outcome.number(id, number));
                found.numbers(|| Observation::Stored(id, number), old, new);
            }
        }
    }
}

struct Differences {
    tolerance: f32,
    all: Vec<Difference>,
}

impl Differences {
    fn numbers(
        &mut self,
        at: impl FnOnce() -> Observation,
        old: Option<Literal>,
        new: Option<Literal>,
    ) {
        if let Some(old) =
            old.filter(|&old| !new.is_some_and(|new| is_same(old, new, self.tolerance)))
        {
            self.all.push(Difference { at: at(), numbers: Some((old, new)) });
        }
    }

    fn texels(&mut self, before: &Outcome, after: &Outcome) {
        if !before.texels.keys().eq(after.texels.keys()) {
            return self.all.push(Difference { at: Observation::Texels, numbers: None });
        }
        for ((texel, (scalar, old)), (_, new)) in before.texels.iter().zip(after.texels.values()) {
            for (lane, (old, new)) in
                Literal::each(*scalar, old).zip(Literal::each(*scalar, new)).enumerate()
            {
                self.numbers(|| Observation::Texel(texel.clone(), lane), old, new);
            }
        }
    }

    fn events(&mut self, before: &Outcome, after: &Outcome, invocation: usize) {
        let both = before.invocations.get(invocation).zip(after.invocations.get(invocation));
        let Some((old, new)) = both.filter(|(old, new)| has_all(old, new)) else {
            return self
                .all
                .push(Difference { at: Observation::Events(invocation), numbers: None });
        };
        let [old, new] = [old, new].map(|events| {
            events.iter().filter_map(|event| {
                if let Event::Outputs(wires) = event { Some(wires) } else { None }
            })
        });
        for (position, (old, new)) in old.zip(new).enumerate() {
            old.iter().for_each(|(&key, &old)| {
                self.numbers(
                    || Observation::Wire(invocation, position, key),
                    Some(old),
                    new.get(&key).copied(),
                )
            });
        }
    }
}

/// Whether `new` has the events of `old` in their order, and besides those only barriers. An atomic may have come
/// to be for all invocations.
fn has_all(old: &[Event], new: &[Event]) -> bool {
    let mut old = old.iter().peekable();
    let is_barrier = |event: &Event| matches!(event, Event::Barrier(_) | Event::SubgroupBarrier(_));
    let may_go = |event: &Event| matches!(event, Event::NarrowAtomic(_));
    let is_due = |new: &Event| {
        while old.next_if(|&old| may_go(old) && old != new).is_some() {}
        old.next_if(|old| stands_for(old, new)).is_some() || is_barrier(new)
    };
    new.iter().all(is_due) && old.all(may_go)
}

/// Whether an event may take another's place. A barrier may order more than it did.
pub fn stands_for(old: &Event, new: &Event) -> bool {
    let orders = |event: &Event| match *event {
        Event::Barrier(Barrier { wait, device, shared, buffers, images }) => {
            Some([true, wait, device && (buffers || images), shared, buffers, images])
        }
        Event::SubgroupBarrier(SubgroupBarrier { wait, shared, buffers, images }) => {
            Some([false, wait, false, shared, buffers, images])
        }
        _ => None,
    };
    match orders(old).zip(orders(new)) {
        Some((old, new)) => old.into_iter().zip(new).all(|(old, new)| new || !old),
        None => old == new || matches!((old, new), (Event::Outputs(_), Event::Outputs(_))),
    }
}

fn kinds(events: &[Event]) -> String {
    let kinds = events.iter().take(12).map(|event| match event {
        Event::Outputs(_) => "outputs".into(),
        Event::EndPrimitive => "the end of a strip".into(),
        Event::Stream(stream) => format!("stream {stream}"),
        Event::Discard => "a discard".into(),
        Event::Barrier(barrier) => format!("{barrier:?}"),
        Event::SubgroupBarrier(barrier) => format!("{barrier:?}"),
        Event::TexelAtomic => "an atomic on a texel".into(),
        Event::NarrowAtomic(scope) => format!("an atomic for the scope {scope:?}"),
        Event::Call(name) => name.to_string(),
    });
    kinds.collect::<Vec<_>>().join(", ")
}

/// Bit for bit, except that all NaNs are equal, and that an inexact pass has some room.
/// Such a pass may also lose a NaN or an infinity, but not make one.
fn is_same(old: Literal, new: Literal, tolerance: f32) -> bool {
    if old == new || !old.scalar().is_float() || old.scalar() != new.scalar() {
        return old == new;
    }
    let (a, b, tolerance) = (old.number(), new.number(), f64::from(tolerance));
    (a.is_nan() && b.is_nan())
        || (tolerance > 0.0 && (!a.is_finite() || (a - b).abs() <= tolerance * a.abs().max(1.0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_compared_by_bits_except_for_nans() {
        assert!(is_same(Literal::F32(0x7fc0_0000), Literal::F32(0xffc0_0001), 0.0));
        assert!(!is_same(0f32.into(), (-0f32).into(), 0.0));
        assert!(!is_same(Literal::U32(0x7fc0_0000), Literal::U32(0xffc0_0001), 0.0));
    }

    #[test]
    fn the_scope_of_an_atomic_may_grow_and_never_shrink() {
        let narrow = [Event::NarrowAtomic(nanoshade_ir::MemoryScope::Subgroup), Event::Discard];
        assert!(has_all(&narrow, &narrow) && has_all(&narrow, &narrow[1..]));
        assert!(!has_all(&narrow[1..], &narrow) && !has_all(&narrow, &narrow[..1]));
    }

    #[test]
    fn a_tolerance_is_a_share_of_the_size() {
        assert!(is_same(1000f32.into(), 1000.5f32.into(), 1e-3));
        assert!(!is_same(1f32.into(), 1.5f32.into(), 1e-3));
        assert!(is_same(f32::INFINITY.into(), 1f32.into(), 1e-3));
        assert!(!is_same(f32::INFINITY.into(), 1f32.into(), 0.0));
        assert!(!is_same(1f32.into(), f32::NAN.into(), 1e-3));
        assert!(!is_same(1000.into(), 1001.into(), 1.0));
    }
}
