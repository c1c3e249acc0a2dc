//! Which globals each handle may stand for.

use crate::calls::call_at;
use nanopass::Id;
use nanoshade_ir::prelude::*;
use nanoshade_language_ir::{Deref, Handle, HandleOf};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// Something that holds a handle. All the fields with one name count as one.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Holder {
    Value(Value),
    /// A whole variable, or a function's reference.
    Place(Place),
    Field(Name),
    Result(Func),
}

/// For each [`Deref`], the indices of the globals that may reach it, in any order of the instructions.
#[derive(Default)]
pub struct Candidates(pub FxHashMap<usize, Vec<usize>>);

impl nanopass::WithoutIds for Candidates {}

struct Graph<'a> {
    p: &'a dyn Program,
    edges: FxHashMap<Holder, Vec<Holder>>,
    /// The handles of globals, and where they first go.
    sources: Vec<(Holder, Var)>,
    derefs: Vec<(Inst, Value)>,
    /// What each variable holds, if one instruction sets it and nothing else may.
    sole_values: FxHashMap<Var, Option<Value>>,
}

impl Candidates {
    pub fn of(p: &dyn Program) -> Self {
        let mut graph = Graph {
            p,
            edges: FxHashMap::default(),
            sources: Vec::new(),
            derefs: Vec::new(),
            sole_values: sole_values(p),
        };
        let (mut waiting, mut reached) = (vec![p.entry()], FxHashSet::default());
        while let Some(func) = waiting.pop() {
            let body = p.function(func).body;
            p.block(body).results.iter().for_each(|&value| graph.flow(value, Holder::Result(func)));
            p.walk(body, &mut |inst| {
                waiting.extend(graph.add(func, inst).filter(|&callee| reached.insert(callee)))
            });
        }
        let mut found = FxHashMap::<Holder, BTreeSet<usize>>::default();
        while let Some((holder, var)) = graph.sources.pop() {
            if found.entry(holder.clone()).or_default().insert(var.index()) {
                graph.sources.extend(
                    graph.edges.get(&holder).into_iter().flatten().map(|next| (next.clone(), var)),
                );
            }
        }
        let candidates =
            |handle| found.get(&Holder::Value(handle)).into_iter().flatten().copied().collect();
        Self(
            graph
                .derefs
                .into_iter()
                .map(|(inst, handle)| (inst.index(), candidates(handle)))
                .collect(),
        )
    }
}

fn sole_values(p: &dyn Program) -> FxHashMap<Var, Option<Value>> {
    let mut values = FxHashMap::default();
    let mut note = |inst| {
        let op = p.op(inst);
        let whole = op
            .to::<Store>()
            .filter(|store| store.place.as_var().is_some())
            .map(|store| store.value);
        if op.to::<Load>().is_none() && op.to::<FieldOf>().is_none() {
            op.visit(&mut |id| {
                if let Id::Place(place) = id
                    && let Some(var) = p.root(place)
                {
                    values.entry(var).and_modify(|value| *value = None).or_insert(whole);
                }
            });
        }
    };
    p.functions().for_each(|(_, function)| p.walk(function.body, &mut note));
    values
}

impl Graph<'_> {
    /// The only value that a place ever has, if that is plain to see. It tells apart the structs of one type.
    fn sole_value(&self, place: Place) -> Option<Value> {
        let Some(def) = place.def() else { return *self.sole_values.get(&place.as_var()?)? };
        let &FieldOf { base, field } = self.p.made_by(def.value())?;
        self.p
            .made_by::<MakeStruct>(self.sole_value(base.into())?)?
            .fields
            .get(field as usize)
            .copied()
    }

    fn is_handle(&self, ty: TypeId) -> bool {
        self.p.type_as::<Handle>(ty).is_some()
    }

    fn edge(&mut self, from: Holder, to: Holder) {
        self.edges.entry(from).or_default().push(to);
    }

    fn flow(&mut self, value: Value, to: Holder) {
        if self.is_handle(self.p.type_of(value)) {
            self.edge(Holder::Value(value), to);
        }
    }

    fn field(&self, of: TypeId, field: u32) -> Option<Holder> {
        Some(Holder::Field(self.p.type_as::<Struct>(of)?.fields.get(field as usize)?.name.clone()))
    }

    fn holder(&self, place: Place) -> Holder {
        let field = place.def().and_then(|def| self.p.made_by::<FieldOf>(def.value()));
        field
            .and_then(|of| self.field(self.p.type_at(of.base), of.field))
            .unwrap_or(Holder::Place(place))
    }

    /// Notes where an instruction of `func` moves handles, and gives the function that it calls.
    fn add(&mut self, func: Func, inst: Inst) -> Option<Func> {
        let (p, op) = (self.p, self.p.op(inst));
        let made = p
            .result(inst, 0)
            .filter(|&def| !p.is_place(def) && self.is_handle(p.type_of(def.value())));
        let (call, mut inputs) = (call_at(p, inst), Vec::new());
        if let Some(call) = &call {
            self.add_call(call);
            inputs.push(Holder::Result(call.function));
        } else if let Some(&Deref { handle, .. }) = op.to() {
            self.derefs.push((inst, handle));
        } else if let Some(&Store { place, value }) = op.to() {
            self.flow(value, self.holder(place));
        } else if let Some(Return { values }) = op.to() {
            values.iter().for_each(|&value| self.flow(value, Holder::Result(func)));
        } else if let Some(MakeStruct { ty, fields }) = op.to() {
            for (field, &value) in (0..).zip(fields) {
                self.field(*ty, field).into_iter().for_each(|holder| self.flow(value, holder));
            }
        } else if let Some(made) = made {
            inputs.extend(op.to::<Load>().map(|load| {
                self.sole_value(load.place).map_or_else(|| self.holder(load.place), Holder::Value)
            }));
            inputs.extend(
                op.to::<ExtractField>().and_then(|of| self.field(p.type_of(of.value), of.field)),
            );
            inputs.extend(
                p.blocks_of(inst)
                    .iter()
                    .flat_map(|&block| &p.block(block).results)
                    .map(|&value| Holder::Value(value)),
            );
            if let Some(whole) = op.to::<HandleOf>().map(|of| p.origin(of.resource)) {
                self.sources.extend(whole.as_var().map(|var| (Holder::Value(made.value()), var)));
                inputs.extend(
                    whole
                        .def()
                        .and_then(|def| p.made_by::<Deref>(def.value()))
                        .map(|of| Holder::Value(of.handle)),
                );
            }
        }
        for (input, made) in inputs.into_iter().filter_map(|input| Some((input, made?))) {
            self.edge(input, Holder::Value(made.value()));
        }
        call.map(|call| call.function)
    }

    fn add_call(&mut self, call: &CallWithOutputs) {
        let callee = self.p.function(call.function);
        for (&argument, &param) in call.arguments.iter().zip(&self.p.block(callee.body).params) {
            self.flow(argument, Holder::Value(param));
        }
        let places = call
            .references
            .iter()
            .map(|&place| (place, None))
            .chain(call.outputs.iter().map(|output| (output.place, output.initial)));
        for ((place, initial), &reference) in places.zip(&callee.references) {
            if self.is_handle(self.p.type_at(reference)) {
                initial.into_iter().for_each(|value| self.flow(value, Holder::Place(reference)));
                self.edge(self.holder(place), Holder::Place(reference));
                self.edge(Holder::Place(reference), self.holder(place));
            }
        }
    }
}
