//! Which values come from a `NonUniform`. A descriptor that one of them picks must say so.

use crate::internal::*;
use nanopass::{Access, Def, Program};
use nanoshade_analyze::{PhiInput, phi_inputs};
use rustc_hash::{FxHashMap, FxHashSet};

/// A value, or all that a variable of this invocation holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Def(Def),
    Var(Var),
}

/// Where data goes.
#[derive(Default)]
struct Flows(FxHashMap<Holder, Vec<Holder>>);

/// Every value that is computed from a `NonUniform`, through phis and through private memory.
pub fn non_uniform_values(p: &dyn Program) -> FxHashSet<Def> {
    let mut waiting = Vec::new();
    // Only an array of descriptors has any use for the answer.
    if p.globals().iter().any(|&var| p.type_as::<Descriptors>(p.type_at(var)).is_some()) {
        p.walk_all(&mut |inst| {
            waiting.extend(p.op(inst).to::<NonUniform>().and(p.result(inst, 0)).map(Holder::Def))
        });
    }
    let (mut flows, mut found) = (Flows::default(), FxHashSet::default());
    if !waiting.is_empty() {
        for PhiInput { input, phi, .. } in phi_inputs(p) {
            flows.add(Holder::Def(input.def()), Holder::Def(phi.def()));
        }
        p.walk_all(&mut |inst| {
            if p.blocks_of(inst).is_empty() {
                flows.add_plain(p, inst)
            }
        });
    }
    while let Some(holder) = waiting.pop() {
        waiting.extend(flows.0.remove(&holder).into_iter().flatten());
        found.extend(if let Holder::Def(def) = holder { Some(def) } else { None });
    }
    found
}

impl Flows {
    fn add(&mut self, from: Holder, to: Holder) {
        self.0.entry(from).or_default().push(to);
    }

    /// An instruction with no blocks hands each operand on to its result, and to the variable that it writes.
    fn add_plain(&mut self, p: &dyn Program, inst: Inst) {
        let (op, result) = (p.op(inst), p.result(inst, 0).map(Holder::Def));
        if let Some(Call { function, arguments, .. }) = op.to() {
            let body = p.block(p.function(*function).body);
            let (params, results) = (body.params.iter().map(|param| param.def()), p.results(inst));
            let pairs = arguments.iter().zip(params).chain(body.results.iter().zip(results));
            return pairs.for_each(|(from, to)| self.add(Holder::Def(from.def()), Holder::Def(to)));
        }
        let variable = |access| match access {
            Access::Place(place) => p
                .root(place)
                .filter(|&var| {
                    p.variable_as::<InMemory>(var).is_some()
                        || p.variable_as::<Private>(var).is_some()
                })
                .map(Holder::Var),
            Access::Nothing | Access::Anything => None,
        };
        let mut inputs = Vec::from_iter(variable(op.effects().reads));
        op.visit(&mut |id| inputs.extend(id.def().map(Holder::Def)));
        for output in result.into_iter().chain(variable(op.effects().writes)) {
            inputs.iter().for_each(|&input| self.add(input, output));
        }
    }
}
