//! Carries values and places out of the guards that were put around their definitions.
//!
//! A value goes through a variable. A constant or a place is computed again where it is used.

use super::guards::Guarded;
use nanopass::{Def, IdMut};
use nanoshade_ir::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Escapes {
    guards: FxHashSet<Block>,
    /// The guard of each definition whose scope has ended.
    ended: FxHashMap<Def, Block>,
    carriers: FxHashMap<Def, Var>,
}

fn replace(id: IdMut, replacements: &FxHashMap<Def, Def>) {
    match id {
        IdMut::Value(value) => {
            *value = replacements.get(&value.def()).map_or(*value, |def| def.value())
        }
        IdMut::Place(place) => {
            *place =
                place.def().and_then(|def| replacements.get(&def)).map_or(*place, |def| def.place())
        }
        _ => {}
    }
}

impl Escapes {
    pub fn new(guards: impl Iterator<Item = Block>) -> Self {
        Self {
            guards: guards.collect(),
            ended: FxHashMap::default(),
            carriers: FxHashMap::default(),
        }
    }

    /// Repairs the open block, and gives its `results` in scope.
    pub fn repair<I: Guarded>(&mut self, b: &mut Builder<I>, results: Values) -> Values {
        let block = b.current();
        for inst in b.take(block) {
            for inner in b.blocks_of(inst) {
                let results = b.reopen(inner);
                let results = self.repair(b, results);
                b.close(&results);
            }
            let cause = b.cause_of(inst);
            let replacements = b.because_of(cause, |b| self.fetch_operands(b, inst));
            b.change_operands(inst, &mut |id| replace(id, &replacements));
            b.put(inst);
        }
        let results = results.into_iter().map(|value| self.fetch(b, value.def()).value()).collect();
        if self.guards.contains(&block) {
            self.ended.extend(
                b.block(block)
                    .insts
                    .iter()
                    .flat_map(|&inst| b.results(inst))
                    .map(|def| (def, block)),
            );
        }
        results
    }

    fn fetch_operands<I: Guarded>(
        &mut self,
        b: &mut Builder<I>,
        inst: Inst,
    ) -> FxHashMap<Def, Def> {
        let mut missing = List::new();
        b.op(inst)
            .visit(&mut |id| missing.extend(id.def().filter(|def| self.ended.contains_key(def))));
        missing.into_iter().map(|def| (def, self.fetch(b, def))).collect()
    }

    /// Something in scope here that equals `def`.
    fn fetch<I: Guarded>(&mut self, b: &mut Builder<I>, def: Def) -> Def {
        let (Some(&guard), Some(inst)) = (self.ended.get(&def), b.definition(def)) else {
            return def;
        };
        if b.is_place(def) || b.literal(def.value()).is_some() {
            let replacements = self.fetch_operands(b, inst);
            return b.copy(inst, &mut |id| replace(id, &replacements));
        }
        let carrier = *self.carriers.entry(def).or_insert_with(|| {
            b.because_of(b.cause_of(inst), |b| {
                let carrier = b.declare("carried", Local { ty: b.type_of(def.value()) });
                b.at_end(guard, |b| b.store(carrier, def.value()));
                carrier
            })
        });
        b.load(carrier).def()
    }
}
