//! Which values come from a `NonUniform`. A descriptor that one of them picks must say so.

use crate::internal::*;
use nanopass::{Access, Def, Program};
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

/// The phis that `break` and `continue` feed.
#[derive(Clone, Copy, Default)]
struct Landings<'a> {
    breaks: &'a [Value],
    continues: &'a [Value],
}

/// Every value that is computed from a `NonUniform`, through phis and through private memory.
pub fn non_uniform_values(p: &dyn Program) -> FxHashSet<Def> {
    let (body, mut waiting) = (p.function(p.entry()).body, Vec::new());
    // Only an array of descriptors has any use for the answer.
    if p.globals().iter().any(|&var| p.type_as::<Descriptors>(p.type_at(var)).is_some()) {
        p.walk(body, &mut |inst| {
            waiting.extend(p.op(inst).to::<NonUniform>().and(p.result(inst, 0)).map(Holder::Def))
        });
    }
    let (mut flows, mut found) = (Flows::default(), FxHashSet::default());
    if !waiting.is_empty() {
        flows.add_block(p, body, Landings::default());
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

    fn feed(&mut self, inputs: &[Value], phis: &[Value]) {
        for (input, phi) in inputs.iter().zip(phis) {
            self.add(Holder::Def(input.def()), Holder::Def(phi.def()));
        }
    }

    fn add_block(&mut self, p: &dyn Program, block: Block, outer: Landings) {
        let (params, yields) =
            (|block| &p.block(block).params[..], |block| &p.block(block).results[..]);
        for &inst in &p.block(block).insts {
            let (op, results): (_, List<_>) =
                (p.op(inst), p.results(inst).map(Def::value).collect());
            let mut inner = outer;
            if let Some(&IfPhi { then, otherwise, .. }) = op.to() {
                [then, otherwise].into_iter().for_each(|side| self.feed(yields(side), &results));
            } else if let Some(&LoopPhi { ref initial, body, continuing, .. }) = op.to() {
                [initial, yields(continuing)]
                    .into_iter()
                    .for_each(|inputs| self.feed(inputs, params(body)));
                self.feed(yields(body), params(continuing));
                inner = Landings { breaks: &results, continues: params(continuing) };
            } else if let Some(&UntilPhi { ref initial, body, continuing, .. }) = op.to() {
                [initial, yields(continuing)]
                    .into_iter()
                    .for_each(|inputs| self.feed(inputs, params(body)));
                [params(continuing), &results]
                    .into_iter()
                    .for_each(|phis| self.feed(&yields(body)[1..], phis));
            } else if let Some(SwitchPhi { initial, cases, .. }) = op.to() {
                self.feed(initial, &results);
                for case in cases {
                    self.feed(yields(case.body), &results);
                    self.feed(&results, params(case.body));
                }
                inner.breaks = &results;
            } else if let Some(BreakWith { values }) = op.to() {
                self.feed(values, outer.breaks);
            } else if let Some(ContinueWith { values }) = op.to() {
                self.feed(values, outer.continues);
            } else {
                self.add_plain(p, inst);
            }
            p.blocks_of(inst).into_iter().for_each(|block| self.add_block(p, block, inner));
        }
    }

    /// An instruction with no blocks hands each operand on to its result, and to the variable that it writes.
    fn add_plain(&mut self, p: &dyn Program, inst: Inst) {
        let (op, result) = (p.op(inst), p.result(inst, 0).map(Holder::Def));
        let variable = |access| match access {
            Access::Place(place) => p
                .root(place)
                .filter(|&var| p.variable_as::<InMemory>(var).is_some())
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
