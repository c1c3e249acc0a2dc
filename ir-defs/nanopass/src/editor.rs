//! Optimisations: passes that stay in one IR, and change a module in place.

use crate::nested::{nested_ids, set_nested_ids};
use crate::*;
use derive_more::{Deref, DerefMut};
use rustc_hash::FxHashMap;

/// An optimisation. It meets each instruction once, in order, with its operands up to date.
pub trait Edit<I: Ir>: Sized {
    /// Decides what becomes of an instruction. One that is not kept or put back is gone.
    fn edit(&mut self, inst: Inst, e: &mut Editor<I>);

    /// Called before the instructions of a nested block.
    fn enter(&mut self) {}

    /// Called after them.
    fn leave(&mut self) {}
}

/// An optimisation's view of the module. It dereferences to a [`Builder`] at the current position.
#[derive(Deref, DerefMut)]
pub struct Editor<I: Ir> {
    #[deref]
    #[deref_mut]
    builder: Builder<I>,
    replacements: Vec<Option<Def>>,
}

fn substitute(id: IdMut, replacement: impl Fn(Def) -> Def) {
    match id {
        IdMut::Value(value) => *value = replacement(value.def()).value(),
        IdMut::Place(place) => *place = place.def().map_or(*place, |def| replacement(def).place()),
        _ => {}
    }
}

fn latest(replacements: &[Option<Def>], mut def: Def) -> Def {
    while let Some(&Some(next)) = replacements.get(def.index()) {
        def = next;
    }
    def
}

impl<I: Ir> Editor<I> {
    /// Runs `pass` over every function.
    pub fn run(module: Module<I>, pass: &mut impl Edit<I>) -> Result<Module<I>> {
        let (entry, functions) = (
            module.entry(),
            module.functions().map(|(func, function)| (func, function.body)).collect::<Vec<_>>(),
        );
        let mut editor = Self { replacements: Vec::new(), builder: Builder::resume(module) };
        for (func, body) in functions {
            editor.builder.raw.function = Some(func);
            editor.edit_block(pass, body);
        }
        if let Some(provenance) = &mut editor.builder.raw.module.shape.lineage.provenance {
            provenance.defs.iter_mut().for_each(|def| *def = latest(&editor.replacements, *def));
        }
        editor.builder.finish(entry)
    }

    /// Keeps an instruction, after editing its blocks.
    pub fn keep(&mut self, pass: &mut impl Edit<I>, inst: Inst) {
        self.blocks_of(inst).into_iter().for_each(|block| self.edit_block(pass, block));
        self.put(inst);
    }

    /// Edits the instructions of a block, which stay in it.
    pub fn edit_block(&mut self, pass: &mut impl Edit<I>, block: Block) {
        let (insts, results) = (self.take(block), self.reopen(block));
        pass.enter();
        let results = self.edit_all(pass, insts, &results);
        pass.leave();
        self.close(&results);
    }

    /// Moves a block's instructions here as they are edited, and gives what it yields.
    pub fn splice(&mut self, pass: &mut impl Edit<I>, block: Block, arguments: &[Value]) -> Values {
        let BlockData { params, insts, results, .. } =
            std::mem::take(&mut self.builder.module.shape.blocks[block]);
        params
            .iter()
            .zip(arguments)
            .for_each(|(param, argument)| self.replace_def(param.def(), argument.def()));
        self.edit_all(pass, insts, &results)
    }

    /// From here on, `values` stand for an instruction's results.
    pub fn replace(&mut self, inst: Inst, values: &[Value]) {
        self.results(inst).zip(values).for_each(|(old, new)| self.replace_def(old, new.def()));
    }

    /// From here on, `new` stands for `old`.
    pub fn replace_def(&mut self, old: Def, new: Def) {
        if self.replacements.len() <= old.index() {
            self.replacements.resize(self.def_count(), None);
        }
        self.replacements[old.index()] = Some(new);
    }

    /// What stands for a value by now. The instructions that are yet to be edited still name the old one.
    pub fn latest(&self, value: Value) -> Value {
        latest(&self.replacements, value.def()).value()
    }

    /// Replaces an instruction's result with what `build` emits, which is edited in its turn.
    pub fn rebuild(
        &mut self,
        pass: &mut impl Edit<I>,
        inst: Inst,
        build: impl FnOnce(&mut Builder<I>) -> Value,
    ) {
        let block = self.current();
        let start = self.block(block).insts.len();
        let value = build(&mut self.builder);
        let emitted = self.builder.module.shape.blocks[block].insts.split_off(start);
        let value = self.edit_all(pass, emitted, &[value]);
        self.replace(inst, &value);
    }

    /// Emits a copy of an instruction after `change` edits its form. The copy takes over its blocks.
    pub fn emit_changed(
        &mut self,
        inst: Inst,
        change: impl FnOnce(&mut (dyn Operation + 'static)),
    ) -> Values {
        let (op, form) = self.repeat(inst);
        change(form);
        self.add_several(op)
    }

    /// Drops the parameters and the results of a closed block whose positions are not wanted.
    pub fn narrow(&mut self, block: Block, params: &[bool], results: &[bool]) {
        let block = &mut self.builder.module.shape.blocks[block];
        for (values, wanted) in [(&mut block.params, params), (&mut block.results, results)] {
            let mut wanted = wanted.iter();
            values.retain(|_| wanted.next() != Some(&false));
        }
    }

    /// A closed copy of a block that has not been edited, with definitions of its own.
    pub fn duplicate(&mut self, block: Block) -> Block {
        let cause = self.cause();
        self.because_of(cause, |b| b.raw.duplicate(block, &mut FxHashMap::default()))
    }

    fn edit_all(&mut self, pass: &mut impl Edit<I>, insts: Vec<Inst>, results: &[Value]) -> Values {
        let outer = self.cause();
        for inst in insts {
            if self.has_diverged() || self.error().is_some() {
                break;
            }
            let Self { builder, replacements } = self;
            if !replacements.is_empty() {
                builder.change_operands(inst, &mut |id| {
                    substitute(id, |def| latest(replacements, def))
                });
            }
            let cause = self.cause_of(inst);
            self.credit(cause);
            pass.edit(inst, self);
        }
        self.credit(outer);
        results.iter().map(|value| latest(&self.replacements, value.def()).value()).collect()
    }
}

impl RawBuilder {
    fn duplicate(&mut self, block: Block, copies: &mut FxHashMap<Def, Def>) -> Block {
        let BlockData { params, insts, results, .. } = self.block(block).clone();
        let types = self.types_of(&params);
        copies
            .extend(params.iter().zip(self.open(&types)).map(|(old, new)| (old.def(), new.def())));
        for inst in insts {
            let mut nested = nested_ids(self.op(inst));
            for id in &mut nested {
                if let Id::Block(inner) = id {
                    *inner = self.duplicate(*inner, copies);
                }
            }
            let (op, form) = self.repeat(inst);
            set_nested_ids(form, &nested);
            form.visit_mut(&mut |id| {
                substitute(id, |def| copies.get(&def).copied().unwrap_or(def))
            });
            let is_place = self.results(inst).any(|def| self.is_place(def));
            self.credit(self.cause_of(inst));
            if let Some(copy) = self.add_op(op, is_place) {
                self.module.shape.insts[copy].is_relaxed = self.is_relaxed(inst);
                copies.extend(self.results(inst).zip(self.results(copy)));
            }
        }
        let results: Values = results
            .iter()
            .map(|value| copies.get(&value.def()).map_or(*value, |def| def.value()))
            .collect();
        self.close(&results)
    }
}
