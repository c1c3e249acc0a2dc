//! When each lane of each virtual register is live, and which are moved to which.

use crate::internal::*;
use crate::live_ranges::{Accesses, Liveness, touched, width};
use nanoshade_analyze::Dominance;
use petgraph::graph::{DiGraph, NodeIndex};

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
        let (accesses, liveness) = (Accesses::of(p, &tree), Liveness::new(p, &tree, true));
        let mut nodes = vec![None::<NodeIndex>; p.var_count()];
        let mut visit = |inst: Inst| {
            let Some((var, lanes)) = touched(p, inst) else { return };
            let node = *nodes[var.index()].get_or_insert_with(|| {
                let ranges = |lane| liveness.ranges(accesses.to(var, lane));
                graph.add_node(Lifetime { var, lanes: (0..width(p, var)).map(ranges).collect() })
            });
            let source = p
                .form::<Write>(inst)
                .and_then(|write| touched(p, p.definition(write.value.def())?));
            if let Some((other, theirs)) =
                source.and_then(|(var, lanes)| Some((nodes[var.index()]?, lanes)))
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
