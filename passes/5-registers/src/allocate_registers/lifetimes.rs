//! When each lane of each virtual register is live, and which are moved to which.

use crate::internal::*;
use crate::live_ranges::{Liveness, accesses, touched};
use nanoshade_analyze::Dominance;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

/// Positions are those of [`Dominance`].
pub struct Lifetime {
    pub var: Var,
    /// Where each lane is live.
    pub lanes: List<List<std::ops::Range<u32>>>,
}

/// The registers in order of birth. A move gives an edge each way, with the pairs of lanes that it joins.
pub struct Lifetimes(pub DiGraph<Lifetime, List<(u8, u8)>>);

impl Lifetimes {
    pub fn of(p: &dyn Program) -> Self {
        let (tree, mut graph) = (Dominance::of(p), DiGraph::<Lifetime, _>::new());
        let (accesses, mut nodes) = (accesses(p, &tree), FxHashMap::<Var, NodeIndex>::default());
        let mut visit = |inst: Inst| {
            let Some((var, lanes)) = touched(p, inst) else { return };
            let node = *nodes.entry(var).or_insert_with(|| {
                let liveness = Liveness { p, tree: &tree, fills_loops: true };
                let ranges = |lane| {
                    accesses.get(&(var, lane)).map(|all| liveness.ranges(all)).unwrap_or_default()
                };
                graph.add_node(Lifetime {
                    var,
                    lanes: (0..p.words(p.type_at(var)) as u8).map(ranges).collect(),
                })
            });
            let source = p
                .op(inst)
                .to::<Write>()
                .and_then(|write| touched(p, p.definition(write.value.def())?));
            if let Some((&other, theirs)) =
                source.and_then(|(var, lanes)| Some((nodes.get(&var)?, lanes)))
            {
                graph.add_edge(
                    node,
                    other,
                    lanes.iter().copied().zip(theirs.iter().copied()).collect(),
                );
                graph.add_edge(
                    other,
                    node,
                    theirs.iter().copied().zip(lanes.iter().copied()).collect(),
                );
            }
        };
        p.functions().for_each(|(_, function)| p.walk(function.body, &mut visit));
        Self(graph)
    }
}
