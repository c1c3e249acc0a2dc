//! Which values come from a `NonUniform`. A descriptor that one of them picks must say so.

use crate::{PhiInput, phi_inputs};
use nanopass::{Access, Def};
use nanoshade_ir::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// A value, or all that a variable of this invocation holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Def(Def),
    Var(Var),
    /// What the function with this body gives by a `return`.
    Results(Block),
}

/// Where data goes.
#[derive(Default)]
struct Flows(FxHashMap<Holder, Vec<Holder>>);

/// Every value that is computed from a `NonUniform`, through phis and through private memory.
/// It errs towards yes: one marked store marks a whole variable, and one marked argument a parameter.
pub fn marked_non_uniform(p: &dyn Program) -> FxHashSet<Def> {
    spread(p, |_| false)
}

/// The part of [`marked_non_uniform`] that stays marked when a pass parts variables, lanes or calls.
pub fn surely_non_uniform(p: &dyn Program) -> FxHashSet<Def> {
    let computes_scalar = |def: Def| {
        let is_computed = |inst| p.blocks_of(inst).is_empty();
        p.definition(def).is_some_and(is_computed)
            && (p.is_place(def) || p.numeric_of(def.value()).is_some_and(|ty| ty.lanes == 1))
    };
    spread(p, |holder| !matches!(holder, Holder::Def(def) if computes_scalar(def)))
}

/// Follows the marks. A holder gets one from any of its inputs, unless it `needs_all` of them.
fn spread(p: &dyn Program, needs_all: impl Fn(Holder) -> bool) -> FxHashSet<Def> {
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
        for (_, function) in p.functions() {
            p.walk(function.body, &mut |inst| {
                if let Some(Return { values }) = p.op(inst).to() {
                    values.iter().for_each(|value| {
                        flows.add(Holder::Def(value.def()), Holder::Results(function.body))
                    });
                }
                flows.add_inst(p, inst)
            });
        }
    }
    let mut unmarked = FxHashMap::<Holder, u32>::default();
    for &to in flows.0.values().flatten().filter(|&&to| needs_all(to)) {
        *unmarked.entry(to).or_default() += 1;
    }
    while let Some(holder) = waiting.pop() {
        let is_last = |to: &Holder| {
            unmarked.get_mut(to).is_none_or(|left| {
                *left -= 1;
                *left == 0
            })
        };
        waiting.extend(flows.0.remove(&holder).into_iter().flatten().filter(is_last));
        found.extend(if let Holder::Def(def) = holder { Some(def) } else { None });
    }
    found
}

impl Flows {
    fn add(&mut self, from: Holder, to: Holder) {
        self.0.entry(from).or_default().push(to);
    }

    /// An instruction hands each operand on to its result, and to the variable that it writes.
    fn add_inst(&mut self, p: &dyn Program, inst: Inst) {
        let (op, result) = (p.op(inst), p.result(inst, 0).map(Holder::Def));
        if let Some((function, arguments)) = called(p, inst) {
            let (block, body) = (p.function(function).body, p.block(p.function(function).body));
            let (params, results) = (body.params.iter().map(|param| param.def()), p.results(inst));
            let pairs = arguments.iter().zip(params).chain(body.results.iter().zip(results));
            pairs.for_each(|(from, to)| self.add(Holder::Def(from.def()), Holder::Def(to)));
            return p
                .results(inst)
                .for_each(|to| self.add(Holder::Results(block), Holder::Def(to)));
        } else if !p.blocks_of(inst).is_empty() && op.flow() != nanopass::Flow::Unknown {
            return;
        }
        let is_private = |&var: &Var| {
            p.variable(var).is_some_and(|of| of.is_local())
                || p.variable_as::<Private>(var).is_some()
        };
        let variable = |access| match access {
            Access::Place(place) => p.root(place).filter(is_private).map(Holder::Var),
            Access::Nothing | Access::Anything => None,
        };
        let mut inputs = Vec::from_iter(variable(op.effects().reads));
        op.visit(&mut |id| inputs.extend(id.def().map(Holder::Def)));
        inputs.extend(
            p.blocks_of(inst)
                .iter()
                .flat_map(|&block| &p.block(block).results)
                .map(|value| Holder::Def(value.def())),
        );
        for output in result.into_iter().chain(variable(op.effects().writes)) {
            inputs.iter().for_each(|&input| self.add(input, output));
        }
    }
}
