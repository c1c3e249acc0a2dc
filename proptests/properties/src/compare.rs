//! Whether one run's outcome may stand for another's.

use nanopass::Program;
use nanoshade_ir::run::{BufferId, BufferShape, Event, Inputs, Outcome};
use nanoshade_ir::{Literal, Scalar};
use std::collections::BTreeMap;

/// Compares outcomes. It knows which words of each buffer are floats, since later IRs do not say.
pub struct Comparer {
    buffers: BTreeMap<BufferId, (String, Vec<Scalar>)>,
}

impl Comparer {
    pub fn new(source: &dyn Program, inputs: &Inputs) -> Self {
        let describe = |shape: BufferShape| {
            let words = inputs.buffers.get(&shape.id).map_or(0, Vec::len);
            (shape.id, (source.name(shape.var).to_string(), shape.scalars(words)))
        };
        Self { buffers: BufferShape::all(source).into_iter().map(describe).collect() }
    }

    /// The first thing that is defined `before` and is not the same `after`.
    pub fn difference(&self, before: &Outcome, after: &Outcome, tolerance: f32) -> Option<String> {
        if before == after {
            return None;
        }
        let differ = |what: &dyn Fn() -> String, old: Option<Literal>, new: Option<Literal>| match (
            old?, new,
        ) {
            (old, Some(new)) if is_same(old, new, tolerance) => None,
            (old, Some(new)) => Some(format!("{} was {old}, and is now {new}", what())),
            (old, None) => Some(format!("{} was {old}, and is now undefined", what())),
        };
        self.buffers(before, after, &differ)
            .or_else(|| texels(before, after, &differ))
            .or_else(|| events(before, after, &differ))
    }

    fn buffers(&self, before: &Outcome, after: &Outcome, differ: Differ) -> Option<String> {
        before.buffers.iter().find_map(|(id, old)| {
            let (name, scalars) = self.buffers.get(id)?;
            let (new, mut next) = (after.buffers.get(id).map_or(&[][..], Vec::as_slice), 0);
            std::iter::from_fn(|| {
                let (index, &scalar) = (next, scalars.get(next)?);
                next += scalar.words() as usize;
                Some((index, scalar))
            })
            .find_map(|(index, scalar)| {
                let [old, new] =
                    [&old[..], new].map(|words| Literal::read(scalar, words.get(index..)?));
                differ(&|| format!("word {index} of the buffer `{name}`"), old, new)
            })
        })
    }
}

type Differ<'a> =
    &'a dyn Fn(&dyn Fn() -> String, Option<Literal>, Option<Literal>) -> Option<String>;

/// Bit for bit, except that all NaNs are equal, and that an inexact pass has some room.
/// Such a pass may also lose a NaN or an infinity, but not make one.
fn is_same(old: Literal, new: Literal, tolerance: f32) -> bool {
    if !old.scalar().is_float() || old.scalar() != new.scalar() {
        return old == new;
    }
    let (a, b, tolerance) = (old.number(), new.number(), f64::from(tolerance));
    let is_close =
        tolerance > 0.0 && (!a.is_finite() || (a - b).abs() <= tolerance * a.abs().max(1.0));
    old == new || (a.is_nan() && b.is_nan()) || is_close
}

fn texels(before: &Outcome, after: &Outcome, differ: Differ) -> Option<String> {
    if !before.texels.keys().eq(after.texels.keys()) {
        return Some("other texels are written".into());
    }
    before.texels.iter().zip(after.texels.values()).find_map(
        |((texel, (scalar, old)), (_, new))| {
            old.iter().zip(new.iter()).find_map(|(old, new)| {
                let [old, new] =
                    [old, new].map(|word| word.map(|bits| Literal::from_cell(*scalar, bits)));
                differ(&|| format!("the texel at {:?}", &texel[1..]), old, new)
            })
        },
    )
}

fn events(before: &Outcome, after: &Outcome, differ: Differ) -> Option<String> {
    let kinds = |events: &[Event]| {
        let kinds = events.iter().map(|event| match event {
            Event::Outputs(_) => "outputs".into(),
            Event::EndPrimitive => "the end of a strip".into(),
            Event::Stream(stream) => format!("stream {stream}"),
            Event::Discard => "a discard".into(),
        });
        kinds.collect::<Vec<_>>()
    };
    if before.invocations.len() != after.invocations.len() {
        return Some("another number of invocations runs".into());
    }
    before.invocations.iter().zip(&after.invocations).enumerate().find_map(
        |(invocation, (old, new))| {
            if kinds(old) != kinds(new) {
                return Some(format!(
                    "invocation {invocation} gave {:?}, and now gives {:?}",
                    kinds(old),
                    kinds(new)
                ));
            }
            old.iter().zip(new).find_map(|pair| {
                let (Event::Outputs(old), Event::Outputs(new)) = pair else { return None };
                old.iter().find_map(|(key @ (vertex, wire), &old)| {
                    let what = || format!("{wire:?} of vertex {vertex} of invocation {invocation}");
                    differ(&what, Some(old), new.get(key).copied())
                })
            })
        },
    )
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
    fn a_tolerance_is_a_share_of_the_size() {
        assert!(is_same(1000f32.into(), 1000.5f32.into(), 1e-3));
        assert!(!is_same(1f32.into(), 1.5f32.into(), 1e-3));
        assert!(is_same(f32::INFINITY.into(), 1f32.into(), 1e-3));
        assert!(!is_same(f32::INFINITY.into(), 1f32.into(), 0.0));
        assert!(!is_same(1f32.into(), f32::NAN.into(), 1e-3));
        assert!(!is_same(1000.into(), 1001.into(), 1.0));
    }
}
