//! Which functions stay, and how large that leaves the program. It is worked out before any code is copied.

use nanopass::{CallGraph, limits};
use nanoshade_ir::prelude::*;

/// The most instructions that inlining by choice may add to a whole program.
const BUDGET: usize = 100_000;
/// A call that is inside this many inlined ones stays, if it can.
const DEPTH: usize = 200;

#[derive(Default)]
pub struct Plan {
    /// How many instructions the copies of one function may add.
    pub(super) allowance: usize,
    /// For each function.
    pub(super) is_kept: Vec<bool>,
    /// For each variable, whether a function that stays will name it.
    pub(super) is_global: Vec<bool>,
}

impl nanopass::WithoutIds for Plan {}

/// Where a function's code will be.
#[derive(Clone, Copy, Default)]
struct Copies {
    count: usize,
    /// How many inlined calls are around the deepest.
    depth: usize,
    is_outside_entry: bool,
}

impl Plan {
    pub fn of(p: &dyn Program, allowance: usize) -> nanopass::Result<Self> {
        let (graph, order) = acyclic_calls(p)?;
        let mut plan = Self {
            allowance,
            is_kept: vec![false; order.len()],
            is_global: vec![false; p.var_count()],
        };
        let (mut copies, mut budget, mut total) =
            (vec![Copies::default(); order.len()], BUDGET, 0usize);
        // Most small shaders call each function once, and need no more thought.
        let mut facts = None;
        copies[p.entry().index()].count = 1;
        for &func in order.iter().rev() {
            let mut own = copies[func.index()];
            if own.count > 1 || own.depth > DEPTH {
                let (must, costs) = facts
                    .get_or_insert_with(|| (must_be_inlined(p, &order), costs(p, &graph, &order)));
                let growth = growth(p, func, costs[func.index()], own.count);
                if !must[func.index()] && (growth > allowance.min(budget) || own.depth > DEPTH) {
                    plan.is_kept[func.index()] = true;
                    own = Copies { count: 1, depth: 0, is_outside_entry: true };
                } else {
                    budget = budget.saturating_sub(growth);
                    total = total.saturating_add(own.count.saturating_mul(size(p, func)));
                }
            }
            if total > limits::MODULE_SIZE {
                return Err(too_large(p.function(func).span));
            }
            if own.is_outside_entry {
                p.walk(p.function(func).body, &mut |inst| {
                    p.op(inst).visit(&mut |id| {
                        id.var().into_iter().for_each(|var| plan.is_global[var.index()] = true)
                    })
                });
            }
            for (_, callee) in graph.calls(func) {
                let Copies { count, depth, is_outside_entry } = &mut copies[callee.index()];
                (*count, *depth) = (count.saturating_add(own.count), (own.depth + 1).max(*depth));
                *is_outside_entry |= own.is_outside_entry;
            }
        }
        Ok(plan)
    }
}

/// How many instructions it adds to inline a function in `count` places, and not to call it.
fn growth(p: &dyn Program, func: Func, cost: usize, count: usize) -> usize {
    const FRAME: usize = 4;
    let function = p.function(func);
    let parameters = p.block(function.body).params.len() + function.references.len();
    cost.saturating_mul(count - 1)
        .saturating_sub(FRAME + parameters + count * (1 + function.references.len()))
}

/// About how many instructions each function is in SSA, with all its calls inlined.
fn costs(p: &dyn Program, graph: &CallGraph, callees_first: &[Func]) -> Vec<usize> {
    let is_free = |inst| {
        let op = p.op(inst);
        let accessed =
            op.to::<Load>().map(|load| load.place).or(op.to::<Store>().map(|store| store.place));
        let is_local =
            |var| p.variable_as::<Local>(var).is_some() && p.array(p.type_at(var)).is_none();
        accessed.is_some_and(|place| p.root(place).is_none_or(is_local))
            || op.to::<Constant>().is_some()
            || op.to::<Forget>().is_some()
            || op.to::<Call>().is_some()
            || op.to::<FieldOf>().is_some()
    };
    let mut costs = vec![0usize; callees_first.len()];
    for &func in callees_first {
        let mut own = 0;
        p.walk(p.function(func).body, &mut |inst| own += usize::from(!is_free(inst)));
        costs[func.index()] = graph
            .calls(func)
            .fold(own, |sum: usize, (_, callee)| sum.saturating_add(costs[callee.index()].max(1)));
    }
    costs
}

fn size(p: &dyn Program, func: Func) -> usize {
    let mut size = p.function(func).locals.len();
    p.walk(p.function(func).body, &mut |_| size += 1);
    size
}

fn too_large(span: Span) -> Diagnostic {
    let limit = limits::MODULE_SIZE;
    Diagnostic::error(
        span,
        format!("inlining makes the program too large: the limit is {limit} instructions"),
    )
}

/// The calls, and each function after those that it calls. Recursion is an error.
fn acyclic_calls(p: &dyn Program) -> nanopass::Result<(CallGraph, Vec<Func>)> {
    let graph = CallGraph::new(p);
    let order = graph.callees_first().map_err(|(call, callee)| {
        let name = &p.function(callee).name;
        Diagnostic::error(
            p.span(call),
            format!("`{name}` is called recursively, which a shader cannot do"),
        )
    })?;
    Ok((graph, order))
}

/// Refuses recursion, and a program that would be too large with every call inlined.
pub fn check_inlinable(p: &dyn Program) -> nanopass::Result<()> {
    let (graph, order) = acyclic_calls(p)?;
    let mut sizes = vec![0; order.len()];
    for func in order {
        let mut size = size(p, func);
        for (call, callee) in graph.calls(func) {
            size += sizes[callee.index()];
            if size > limits::MODULE_SIZE {
                return Err(too_large(p.span(call)));
            }
        }
        sizes[func.index()] = size;
    }
    Ok(())
}
