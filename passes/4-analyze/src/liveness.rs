//! Which locals may still be read.

use nanopass::analysis::{Dataflow, Facts, Point, Way};
use nanopass::{Access, Id};
use nanoshade_ir::prelude::*;
use rustc_hash::FxHashMap;

/// Which local variables may be read before all of them is written again.
///
/// So that time and memory stay linear, the first 128 locals that are read are followed along each
/// path. Any other is live everywhere, if it is read at all.
pub struct Liveness {
    reads: Reads,
    facts: Option<Facts<u128>>,
}

/// The bit of each local that is read. Past the last bit it is zero.
struct Reads(FxHashMap<Var, u128>);

impl Liveness {
    /// The liveness in all functions.
    pub fn of(p: &dyn Program) -> Self {
        let mut bits = FxHashMap::default();
        for (_, function) in p.functions() {
            p.walk(function.body, &mut |inst| {
                each_local_read(p, inst, |var| {
                    let next = 1u128.checked_shl(bits.len() as u32).unwrap_or(0);
                    bits.entry(var).or_insert(next);
                });
            });
        }
        let reads = Reads(bits);
        Self { facts: (!reads.0.is_empty()).then(|| reads.solve(p)), reads }
    }

    /// Whether what a local holds just after an instruction with no blocks may be read.
    pub fn is_live_after(&self, inst: Inst, local: Var) -> bool {
        let fact = || self.facts.as_ref()?.at(inst);
        self.reads.0.get(&local).is_some_and(|&bit| fact().is_none_or(|live| live & bit == bit))
    }
}

/// Even a form that may read anything can only reach a local that it names.
fn each_local_read(p: &dyn Program, inst: Inst, mut visit: impl FnMut(Var)) {
    let op = p.op(inst);
    let mut read = |place| {
        let is_local = |&var: &Var| p.variable(var).is_some_and(|form| form.is_local());
        p.root(place).filter(is_local).into_iter().for_each(&mut visit);
    };
    match op.effects().reads {
        Access::Nothing => {}
        Access::Place(place) => read(place),
        Access::Anything => op.visit(&mut |id| match id {
            Id::Place(place) => read(place),
            Id::Var(var) => read(var.into()),
            _ => {}
        }),
    }
}

impl Dataflow for Reads {
    type Fact = u128;
    const WAY: Way = Way::Backward;

    fn start(&self) -> u128 {
        0
    }

    fn step(&self, p: &dyn Program, point: Point, live: &mut u128) {
        let Point::Inst(inst) = point else { return };
        let (op, bit) = (p.op(inst), |var| self.0.get(&var).copied().unwrap_or(0));
        let stored = op.to::<Store>().and_then(|store| store.place.as_var());
        *live &= !stored.or(op.to::<Forget>().map(|forget| forget.variable)).map_or(0, bit);
        each_local_read(p, inst, |var| *live |= bit(var));
    }

    fn merge(&self, live: &mut u128, other: &u128) {
        *live |= other;
    }
}
