//! Where the runs of a program before and after a pass first part.

use crate::compare::is_same;
use nanopass::interpret::Datum;
use nanopass::{Inst, Item, Program};
use nanoshade_ir::run::{Inputs, run_meddled};
use nanoshade_ir::{Literal, Query, Scalar};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// How many values of a run are kept.
const MOST_VALUES: usize = 2_000_000;

/// A value that is not what it was before a pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Divergence {
    /// The instruction that made it before the pass, and the one that makes it after.
    pub insts: [Inst; 2],
    /// What each of them gave.
    pub values: [String; 2],
    /// How often they had run before, in all invocations together.
    pub earlier_runs: usize,
}

/// The values that the instructions of a program make in one run.
struct Trace<'a> {
    program: &'a dyn Program,
    /// Each instruction in the order of the run, with how often it had run before.
    order: Vec<(Inst, usize)>,
    values: FxHashMap<Inst, Vec<Datum>>,
    parents: FxHashMap<Inst, Item>,
}

impl<'a> Trace<'a> {
    fn of(program: &'a dyn Program, inputs: &Inputs) -> Option<Self> {
        // What runs may be a specialised copy, with other ids in the same order.
        let specialized = inputs.specialize(program).ok()?;
        let [running, own] = [specialized.as_deref().unwrap_or(program), program].map(|p| {
            let mut insts = Vec::new();
            p.walk_all(&mut |inst| insts.push(inst));
            insts
        });
        let own: FxHashMap<_, _> = running.into_iter().zip(own).collect();
        let (order, values) = Default::default();
        let trace = RefCell::new(Self { program, order, values, parents: parents(program) });
        let watch = |_: &dyn Program, inst: Inst, datum: &mut Datum| {
            let Self { order, values, .. } = &mut *trace.borrow_mut();
            if let Some(&inst) = own.get(&inst).filter(|_| order.len() < MOST_VALUES) {
                let values = values.entry(inst).or_default();
                order.push((inst, values.len()));
                values.push(datum.clone());
            }
        };
        // A run that stops may have gone wrong long before.
        let _ = run_meddled(program, inputs, Some(&watch));
        Some(trace.into_inner())
    }

    fn scalar(&self, inst: Inst) -> Option<Scalar> {
        let p = self.program;
        Some(p.column(p.type_of(p.result(inst, 0)?.value()))?.scalar)
    }

    /// The instructions around one, from the innermost out, and then its function.
    fn ancestors(&self, inst: Inst) -> impl Iterator<Item = Item> {
        let parent = |item: &Item| {
            if let Item::Inst(inst) = item { self.parents.get(inst).copied() } else { None }
        };
        std::iter::successors(parent(&Item::Inst(inst)), parent)
    }
}

fn parents(p: &dyn Program) -> FxHashMap<Inst, Item> {
    let mut parents = FxHashMap::default();
    let mut adopt =
        |block, parent| parents.extend(p.block(block).insts.iter().map(|&inst| (inst, parent)));
    p.functions().for_each(|(func, function)| adopt(function.body, Item::Func(func)));
    p.walk_all(&mut |inst| {
        p.blocks_of(inst).into_iter().for_each(|block| adopt(block, Item::Inst(inst)))
    });
    parents
}

impl Divergence {
    pub(crate) fn first(
        before: &dyn Program,
        after: &dyn Program,
        inputs: &Inputs,
        tolerance: f32,
    ) -> Option<Self> {
        let (provenance, old, new) =
            (after.provenance()?, Trace::of(before, inputs)?, Trace::of(after, inputs)?);
        // Runs of two instructions match up if there are as many, or if the pass has not moved or copied the first.
        let counterpart = |inst: Inst| {
            let other = after.definition(provenance.replacement_of(before.result(inst, 0)?)?)?;
            let is_in_place = || {
                let sources = new.ancestors(other).map(|item| provenance.source_of(item));
                provenance.source_of(Item::Inst(other)) == Some(Item::Inst(inst))
                    && sources.eq(old.ancestors(inst).map(Some))
            };
            let matches = new.values.get(&other)?.len() == old.values[&inst].len() || is_in_place();
            (matches && old.scalar(inst) == new.scalar(other)).then_some(other)
        };
        let counterparts: FxHashMap<_, _> =
            old.values.keys().filter_map(|&inst| Some((inst, counterpart(inst)?))).collect();
        old.order.iter().find_map(|&(inst, earlier_runs)| {
            let (&other, scalar) = (counterparts.get(&inst)?, old.scalar(inst)?);
            let data = [&old.values[&inst][earlier_runs], new.values[&other].get(earlier_runs)?];
            let [was, is] = data.map(|datum| Vec::from_iter(Literal::each(scalar, datum)));
            let differs = |(was, is): (&Option<Literal>, &Option<Literal>)| {
                was.is_some_and(|was| !is.is_some_and(|is| is_same(was, is, tolerance)))
            };
            (was.len() == is.len() && was.iter().zip(&is).any(differs)).then(|| Self {
                insts: [inst, other],
                values: [was, is].map(in_words),
                earlier_runs,
            })
        })
    }
}

fn in_words(numbers: Vec<Option<Literal>>) -> String {
    let word =
        |number: Option<Literal>| number.map_or("undefined".into(), |number| number.to_string());
    match &Vec::from_iter(numbers.into_iter().map(word))[..] {
        [only] => only.clone(),
        several => format!("({})", several.join(", ")),
    }
}
