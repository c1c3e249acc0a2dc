//! Takes each lane from where it was computed, past any swizzles, constructors and inserts.
//!
//! ```text
//! vec4(a, b.xy, c).zy    =>    b.yx
//! ```

use crate::Structured;
use nanopass::{Edit, Editor};
use nanoshade_ir::prelude::*;

/// How many instructions a lane is followed through. Folded chains are short, so this loses little.
const REACH: usize = 8;

/// One lane of a vector, or a scalar as its lane 0.
type Lane = (Value, u8);

fn source(p: &dyn Program, (value, lane): Lane) -> Option<Lane> {
    let op = p.op(p.definition(value.def())?);
    if let Some(Swizzle { vector, lanes }) = op.to() {
        Some((*vector, lanes[usize::from(lane)]))
    } else if let Some(&Extract { value, index }) = op.to() {
        (p.lanes(value) > 0).then_some((value, index as u8))
    } else if let Some(Insert { vector, lanes, value }) = op.to() {
        Some(
            lanes
                .iter()
                .position(|&written| written == lane)
                .map_or((*vector, lane), |at| (*value, at as u8)),
        )
    } else {
        let parts = &op.to::<Construct>()?.parts;
        parts
            .iter()
            .flat_map(|&part| (0..p.lanes(part)).map(move |lane| (part, lane)))
            .nth(lane.into())
    }
}

/// Where a lane comes from, and the last scalar on the way there, which needs no extracting.
fn origin(p: &dyn Program, start: Lane) -> (Lane, Option<Value>) {
    let steps = std::iter::successors(source(p, start), |&lane| source(p, lane)).take(REACH);
    steps.fold((start, None), |(_, scalar), lane| {
        (lane, if p.lanes(lane.0) == 1 { Some(lane.0) } else { scalar })
    })
}

/// Whether a vector comes from more inserts in a row than it has lanes. A constructor in its place keeps each lane within reach.
fn is_long_chain(p: &dyn Program, vector: Value) -> bool {
    let mut chain =
        std::iter::successors(p.made_by::<Insert>(vector), |insert| p.made_by(insert.vector));
    chain.nth(p.lanes(vector).into()).is_some()
}

/// Folds an instruction, and says whether it did.
pub fn fold<I: Structured>(pass: &mut impl Edit<I>, inst: Inst, e: &mut Editor<I>) -> bool {
    let (p, op) = (e.program(), e.op(inst));
    let known = |vector, lane| {
        p.literal(lane).map(Literal::bits).filter(|&lane| lane < p.lanes(vector).into())
    };
    if let Some(&ExtractLane { vector, lane }) = op.to()
        && let Some(index) = known(vector, lane)
    {
        e.rebuild(pass, inst, |b| b.emit(Extract { value: vector, index }));
    } else if let Some(&InsertLane { vector, lane, value }) = op.to()
        && let Some(lane) = known(vector, lane)
    {
        e.rebuild(pass, inst, |b| {
            b.emit(Insert { vector, lanes: List::from_slice(&[lane as u8]), value })
        });
    } else if let Some(&Extract { value, index }) = op.to()
        && let Some(Construct { parts, .. }) = p.made_by(value).filter(|_| p.lanes(value) == 0)
    {
        let part = parts[index as usize];
        e.replace(inst, &[part]);
    } else if let Some(result) =
        p.result(inst, 0).map(|def| def.value()).filter(|&result| is_long_chain(p, result))
    {
        let origins: List<_> =
            (0..p.lanes(result)).map(|lane| origin(p, (result, lane)).0).collect();
        e.rebuild(pass, inst, |b| {
            let lanes: Values =
                origins.iter().map(|&(value, lane)| b.extract(value, lane.into())).collect();
            b.vector(&lanes)
        });
    } else {
        return rearrange(pass, inst, e);
    }
    true
}

/// Rewrites a vector as one swizzle, or as one constructor of whole values, if it can be.
fn rearrange<I: Structured>(pass: &mut impl Edit<I>, inst: Inst, e: &mut Editor<I>) -> bool {
    let (p, op) = (e.program(), e.op(inst));
    let Some(result) = p
        .result(inst, 0)
        .map(|def| def.value())
        .filter(|&result| p.lanes(result) > 0 && source(p, (result, 0)).is_some())
    else {
        return false;
    };
    let (origins, scalars): (List<Lane>, List<Option<Value>>) =
        (0..p.lanes(result)).map(|lane| origin(p, (result, lane))).unzip();
    let (first, lanes) = (origins[0].0, origins.iter().map(|&(_, lane)| lane).collect::<List<_>>());
    if let [Some(scalar)] = scalars[..] {
        e.replace(inst, &[scalar]);
    } else if origins.iter().all(|&(value, _)| value == first) && p.lanes(first) > 1 {
        let is_direct = source(p, (result, 0)) == Some(origins[0])
            && (op.to::<Swizzle>().is_some() || op.to::<Extract>().is_some());
        if is_direct && !lanes.iter().copied().eq(0..p.lanes(first)) {
            return false;
        }
        e.rebuild(pass, inst, |b| b.swizzle(first, &lanes));
    } else {
        let Some(parts) =
            whole_parts(p, &origins, &scalars).filter(|_| op.to::<Construct>().is_none())
        else {
            return false;
        };
        e.rebuild(pass, inst, |b| b.vector(&parts));
    }
    true
}

/// Values that exist already and hold just these lanes, in order.
fn whole_parts(p: &dyn Program, origins: &[Lane], scalars: &[Option<Value>]) -> Option<Values> {
    let (mut parts, mut at) = (Values::new(), 0);
    while let Some(&(value, _)) = origins.get(at) {
        let whole = (0..p.lanes(value)).map(|lane| (value, lane));
        let part = if whole.clone().eq(origins[at..].iter().copied().take(whole.len())) {
            value
        } else {
            scalars[at]?
        };
        parts.push(part);
        at += usize::from(p.lanes(part));
    }
    Some(parts)
}
