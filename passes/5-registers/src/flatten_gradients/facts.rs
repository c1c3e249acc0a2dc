//! What holds for the pixels that take a branch, and the operand of a gradient as they see it.
//!
//! After `if (c) break; uv += d;` the IR has `uv = c ? uv : uv + d`. A later sample runs only where
//! `c` is false, and its gradient must come from `uv + d` in all of the quad.

use crate::internal::*;
use nanopass::{Effects, IdMut};
use rustc_hash::FxHashMap;

/// How far a chain of conditions or of operands is followed.
const REACH: u32 = 64;

/// The conditions whose truth is known.
#[derive(Clone, Default)]
pub struct Facts {
    truths: FxHashMap<Value, bool>,
    /// What earlier operands became. Each round of an unrolled loop goes on from the last one's.
    specialized: FxHashMap<Value, Value>,
}

impl Facts {
    pub fn get(&self, p: &dyn Program, condition: Value) -> Option<bool> {
        match (p.made_by(condition), p.made_by(condition)) {
            (Some(Math { op: Op::Not, operands }), _) => self.get(p, operands[0]).map(|is| !is),
            (_, Some(Construct { parts, .. })) if parts.iter().all(|&part| part == parts[0]) => {
                self.get(p, parts[0])
            }
            _ => self.truths.get(&condition).copied(),
        }
    }

    /// Adds that `condition` is `holds`, and all that plainly follows.
    pub fn assume(&mut self, p: &dyn Program, condition: Value, holds: bool) {
        let mut waiting = vec![(condition, holds)];
        while let Some((value, holds)) = waiting.pop() {
            if self.truths.insert(value, holds).is_some() {
                continue;
            }
            let is_ruled_out = |side| p.literal(side) == Some(Literal::Bool(!holds));
            match (p.made_by::<Math>(value).map(|of| (of.op, &of.operands)), choice(p, value)) {
                (Some((Op::Not, operands)), _) => waiting.push((operands[0], !holds)),
                (Some((op @ (Op::And | Op::Or), operands)), _) if holds == (op == Op::And) => {
                    waiting.extend(operands.iter().map(|&operand| (operand, holds)));
                }
                (_, Some([test, then, otherwise]))
                    if is_ruled_out(then) || (then == test && !holds) =>
                {
                    waiting.extend([(test, false), (otherwise, holds)]);
                }
                (_, Some([test, then, otherwise]))
                    if is_ruled_out(otherwise) || (otherwise == test && holds) =>
                {
                    waiting.extend([(test, true), (then, holds)]);
                }
                _ => {}
            }
        }
    }

    /// A value computed again, without the selects that these facts decide.
    pub fn specialize<I: Core>(&mut self, b: &mut Builder<I>, value: Value) -> Value {
        let mut done = FxHashMap::default();
        let new = self.within(b, value, REACH, &mut done);
        self.specialized.extend(done.into_iter().filter(|(old, new)| old != new));
        new
    }

    fn within<I: Core>(
        &self,
        b: &mut Builder<I>,
        value: Value,
        reach: u32,
        done: &mut FxHashMap<Value, Value>,
    ) -> Value {
        let (p, value) = (b.program(), self.specialized.get(&value).copied().unwrap_or(value));
        let is_pure =
            |&inst: &Inst| p.op(inst).effects() == Effects::PURE && p.blocks_of(inst).is_empty();
        let Some(inst) = p.definition(value.def()).filter(is_pure).filter(|_| reach > 0) else {
            return value;
        };
        if let Some(&known) = done.get(&value) {
            return known;
        }
        let decided = choice(p, value).and_then(|[test, then, otherwise]| {
            Some(if self.get(p, test)? { then } else { otherwise })
        });
        let mut operands = Values::new();
        p.op(inst).visit(&mut |id| {
            if let nanopass::Id::Value(operand) = id {
                operands.push(operand)
            }
        });
        let new = if let Some(side) = decided {
            self.within(b, side, reach - 1, done)
        } else {
            let new: Values =
                operands.iter().map(|&operand| self.within(b, operand, reach - 1, done)).collect();
            let mut next = new.iter();
            let mut change = |id: IdMut| {
                if let IdMut::Value(operand) = id {
                    *operand = next.next().copied().unwrap_or(*operand)
                }
            };
            if new == operands { value } else { b.copy(inst, &mut change).value() }
        };
        done.insert(value, new);
        new
    }
}

/// The condition and the two sides, if a select or a branch chooses a value.
fn choice(p: &dyn Program, value: Value) -> Option<[Value; 3]> {
    if let Some(&Select { condition, then, otherwise }) = p.made_by(value) {
        return Some([condition, then, otherwise]);
    }
    let inst = p.definition(value.def())?;
    let &IfPhi { condition, then, otherwise, .. } = p.op(inst).to()?;
    let at = p.results(inst).position(|def| def == value.def())?;
    Some([condition, *p.block(then).results.get(at)?, *p.block(otherwise).results.get(at)?])
}
