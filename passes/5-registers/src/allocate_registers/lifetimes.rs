//! When each lane of each virtual register is live, and which are moved to which.

use crate::internal::*;
use nanoshade_analyze::{Dominance, Point};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

/// Positions are those of [`Dominance`].
pub struct Lifetime {
    pub var: Var,
    /// Where it is first written.
    pub birth: u32,
    /// For each lane that is used, where it is first written and where it is last needed.
    pub lanes: List<Option<(u32, u32)>>,
}

/// The registers in order of birth. A move gives an edge each way, with the pairs of lanes that it joins.
pub struct Lifetimes(pub DiGraph<Lifetime, List<(u8, u8)>>);

impl Lifetimes {
    pub fn of(p: &dyn Program) -> Self {
        let (tree, mut graph) = (Dominance::of(p), DiGraph::<Lifetime, _>::new());
        let mut nodes = FxHashMap::<Var, NodeIndex>::default();
        let mut visit = |inst: Inst| {
            let Some((var, lanes)) = touched(p, inst) else { return };
            let node = *nodes.entry(var).or_insert_with(|| {
                let (birth, lanes) = (tree.position(inst), p.words(p.type_at(var)) as usize);
                graph.add_node(Lifetime { var, birth, lanes: List::from_elem(None, lanes) })
            });
            let needed = needed_until(p, &tree, inst, graph[node].birth);
            for &lane in lanes {
                let span = &mut graph[node].lanes[usize::from(lane)];
                let (_, death) = span.get_or_insert((tree.position(inst), needed));
                *death = needed.max(*death);
            }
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

/// The virtual register that an instruction reads or writes, with the lanes.
pub fn touched(p: &dyn Program, inst: Inst) -> Option<(Var, &[u8])> {
    let read = p.op(inst).to::<Read>().map(|read| (read.place, &read.lanes));
    let (place, lanes) =
        read.or(p.op(inst).to::<Write>().map(|write| (write.place, &write.lanes)))?;
    Some((place.as_var().filter(|&var| p.variable_as::<Virtual>(var).is_some())?, lanes))
}

/// What a loop touches of an older register is needed until that loop ends.
fn needed_until(p: &dyn Program, tree: &Dominance, inst: Inst, birth: u32) -> u32 {
    let younger = tree.outwards(inst.into()).take_while(|&around| tree.position(around) > birth);
    let loop_end = |around| match around {
        Point::Inst(around) => {
            p.op(around).to::<Until>().map(|form| tree.position(form.continuing))
        }
        Point::End(_) => None,
    };
    younger.filter_map(loop_end).last().unwrap_or(tree.position(inst))
}
