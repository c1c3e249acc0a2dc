//! Where gradients are taken, which values may differ between the pixels of a quad, and which values
//! gradients depend on.

use nanopass::{Access, Def, Id};
use nanoshade_ir::memory::{components, is_constant};
use nanoshade_ir::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// The value whose gradient an instruction takes, unless that is right wherever it runs. An input's
/// register is set in every pixel of a quad, and a temporary only in those that ran its instruction.
pub fn gradient_operand(p: &dyn Program, inst: Inst) -> Option<Value> {
    let op = p.op(inst);
    let value = match (op.to::<Sample>(), op.to::<QueryLod>(), op.to::<Derivative>()) {
        (Some(sample), ..) if !sample.is_implicit() => return None,
        (Some(sample), ..) if sample.projective => return Some(sample.coordinate),
        (Some(sample), ..) => sample.coordinate,
        (_, Some(query), _) => query.coordinate,
        (.., derivative) => derivative?.value,
    };
    (!is_input_or_constant(p, value)).then_some(value)
}

/// The first instruction inside another that takes such a gradient.
pub fn first_gradient(p: &dyn Program, inst: Inst) -> Option<Inst> {
    let mut first = None;
    for block in p.blocks_of(inst) {
        p.walk(block, &mut |inner| {
            first = first.or_else(|| gradient_operand(p, inner).map(|_| inner))
        });
    }
    first
}

/// Whether any branch or loop holds such a gradient.
pub fn has_nested_gradient(p: &dyn Program) -> bool {
    let body = p.function(p.entry()).body;
    p.stage() == Stage::Fragment
        && p.block(body).insts.iter().any(|&inst| first_gradient(p, inst).is_some())
}

fn is_input_or_constant(p: &dyn Program, value: Value) -> bool {
    if let Some(Construct { parts, .. }) = p.made_by(value) {
        return parts.iter().all(|&part| p.literal(part).is_some());
    }
    let swizzled = p.made_by::<Swizzle>(value).map(|swizzle| swizzle.vector);
    let whole = swizzled.or(p.made_by::<Extract>(value).map(|lane| lane.value)).unwrap_or(value);
    let is_input = |&Load { place }: &Load| {
        let varying = p.root(place).and_then(|var| p.variable_as::<Varying>(var));
        varying.is_some() && is_constant(p, place) && components(p, place).is_some()
    };
    p.made_by(whole).is_some_and(is_input) || p.literal(whole).is_some()
}

/// The values and the local arrays that may differ within a quad, among the pixels that compute them.
#[derive(Default)]
pub struct Varyings {
    defs: FxHashSet<Def>,
    arrays: FxHashSet<Var>,
}

impl Varyings {
    /// Those of a program.
    pub fn of(p: &dyn Program) -> Self {
        let (mut this, body) = (Self::default(), p.function(p.entry()).body);
        // A loop or an array takes what is found late back to an earlier instruction.
        loop {
            let before = (this.defs.len(), this.arrays.len());
            this.block(p, body, false);
            if before == (this.defs.len(), this.arrays.len()) {
                return this;
            }
        }
    }

    /// Whether a value may differ.
    pub fn has(&self, value: Value) -> bool {
        self.defs.contains(&value.def())
    }

    /// Whether an instruction is a loop that the pixels of a quad may leave in different rounds.
    pub fn is_divergent_loop(&self, p: &dyn Program, inst: Inst) -> bool {
        p.op(inst).to::<UntilPhi>().is_some_and(|form| self.has(p.block(form.body).results[0]))
    }

    fn block(&mut self, p: &dyn Program, block: Block, is_divergent: bool) {
        p.block(block).insts.iter().for_each(|&inst| self.inst(p, inst, is_divergent));
    }

    /// Makes each of `to` vary if its own of `from` does, or if `all_vary`.
    fn pass(&mut self, from: &[Value], to: impl Iterator<Item = Def>, all_vary: bool) {
        for (&from, to) in from.iter().zip(to) {
            if all_vary || self.has(from) {
                self.defs.insert(to);
            }
        }
    }

    fn inst(&mut self, p: &dyn Program, inst: Inst, is_divergent: bool) {
        let (op, params) = (p.op(inst), |block| p.block(block).params.iter().map(|of| of.def()));
        if let Some(&IfPhi { condition, then, otherwise, .. }) = op.to() {
            for side in [then, otherwise] {
                self.block(p, side, is_divergent || self.has(condition));
                self.pass(&p.block(side).results, p.results(inst), self.has(condition));
            }
        } else if let Some(&UntilPhi { ref initial, body, continuing, .. }) = op.to() {
            let Some((&exit, yielded)) = p.block(body).results.split_first() else { return };
            self.pass(initial, params(body), false);
            self.block(p, body, is_divergent || self.has(exit));
            self.pass(yielded, params(continuing), false);
            self.block(p, continuing, is_divergent || self.has(exit));
            self.pass(&p.block(continuing).results, params(body), false);
            self.pass(yielded, p.results(inst), self.has(exit));
        } else {
            let (effects, mut varies) = (op.effects(), false);
            op.visit(&mut |id| varies |= id.def().is_some_and(|def| self.defs.contains(&def)));
            if let Access::Place(place) = effects.writes
                && (varies || is_divergent)
            {
                self.arrays.extend(p.root(place));
            }
            let reads_varying = match effects.reads {
                Access::Nothing => op.to::<Interpolate>().is_some(),
                Access::Place(place) => self.holds_varying(p, place),
                Access::Anything => true,
            };
            if varies || reads_varying || effects.is_observable() {
                self.defs.extend(p.results(inst));
            }
        }
    }

    fn holds_varying(&self, p: &dyn Program, place: Place) -> bool {
        let Some(var) = p.root(place) else { return true };
        match p.variable_as::<Varying>(var).map(|varying| &varying.port) {
            Some(Port { link: Link::Location(_), decorations }) => {
                !decorations.contains(&Decoration::Flat)
            }
            Some(Port { link: Link::BuiltIn(built_in), .. }) => !matches!(
                built_in,
                BuiltIn::PrimitiveId
                    | BuiltIn::Layer
                    | BuiltIn::ViewportIndex
                    | BuiltIn::FrontFacing
            ),
            None => {
                p.is_shared(place)
                    || self.arrays.contains(&var)
                    || p.variable_as::<PackedDistances>(var).is_some()
            }
        }
    }
}

/// The instructions that some gradient depends on. Every pixel of a quad must run them.
pub fn sources_of_gradients(p: &dyn Program) -> FxHashSet<Inst> {
    let (mut waiting, mut owners) = (Vec::new(), FxHashMap::default());
    p.walk(p.function(p.entry()).body, &mut |inst| {
        waiting.extend(gradient_operand(p, inst).map(Value::def));
        for block in p.blocks_of(inst) {
            owners.extend(p.block(block).params.iter().map(|param| (param.def(), inst)));
        }
    });
    let mut found = FxHashSet::default();
    while let Some(def) = waiting.pop() {
        let maker = owners.get(&def).copied().or_else(|| p.definition(def));
        let Some(inst) = maker.filter(|&inst| found.insert(inst)) else { continue };
        p.op(inst).visit(&mut |id: Id| waiting.extend(id.def()));
        for block in p.blocks_of(inst) {
            waiting.extend(p.block(block).results.iter().map(|value| value.def()));
        }
    }
    found
}
