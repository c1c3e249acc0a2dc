//! Which functions name which.

use crate::{Func, Id, Inst, Key, Program};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashSet;

/// A node for each function, and an edge for each instruction that the entry reaches and that
/// names a function.
pub struct CallGraph(DiGraph<Func, Inst>);

impl CallGraph {
    /// The graph of `program`.
    pub fn new(program: &dyn Program) -> Self {
        let mut graph = DiGraph::new();
        let nodes: Vec<_> = program.functions().map(|(func, _)| graph.add_node(func)).collect();
        let (mut reached, mut waiting) =
            (FxHashSet::from_iter([program.entry()]), vec![program.entry()]);
        while let Some(caller) = waiting.pop() {
            program.walk(program.function(caller).body, &mut |inst| {
                program.op(inst).visit(&mut |id| {
                    if let Id::Func(callee) = id {
                        graph.add_edge(nodes[caller.index()], nodes[callee.index()], inst);
                        waiting.extend(reached.insert(callee).then_some(callee));
                    }
                });
            });
        }
        Self(graph)
    }

    /// The calls that a function makes, each with its callee.
    pub fn calls(&self, caller: Func) -> impl Iterator<Item = (Inst, Func)> {
        self.0
            .edges(NodeIndex::new(caller.index()))
            .map(|edge| (*edge.weight(), self.0[edge.target()]))
    }

    /// All functions, each after those that it calls; or a recursive call and its callee.
    pub fn callees_first(&self) -> Result<Vec<Func>, (Inst, Func)> {
        let mut order = Vec::new();
        for component in kosaraju_scc(&self.0) {
            let first = self.0[component[0]];
            let in_cycle = |callee: Func| component.contains(&NodeIndex::new(callee.index()));
            if let Some(call) = self.calls(first).find(|&(_, callee)| in_cycle(callee)) {
                return Err(call);
            }
            order.push(first);
        }
        Ok(order)
    }
}
