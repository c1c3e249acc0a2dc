//! Facts that flow along every path through a function, until they stop changing.

use super::flow_graph::FlowGraph;
use super::{Dominance, Point};
use crate::{List, Program};
use std::collections::BTreeSet;

/// The way that facts flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// From a function's start.
    Forward,
    /// From its exits.
    Backward,
}

/// A dataflow analysis. Give the three rules, and [`solve`](Self::solve) follows branches, loops
/// and jumps, in any IR. It stays inside each function, and keeps one fact for each instruction.
///
/// Solving ends if `step` and `merge` are monotone, and a fact can only grow finitely often.
pub trait Dataflow {
    /// What is known at one point.
    type Fact: Clone + PartialEq;
    /// The way that it flows.
    const WAY: Way;

    /// What is known where the flow starts.
    fn start(&self) -> Self::Fact;

    /// Changes a fact as it passes an instruction, leaving out its blocks, or the end of a block.
    fn step(&self, program: &dyn Program, point: Point, fact: &mut Self::Fact);

    /// Changes a fact where another path joins it.
    fn merge(&self, fact: &mut Self::Fact, other: &Self::Fact);

    /// The fact that arrives at each point.
    fn solve(&self, program: &dyn Program) -> Facts<Self::Fact> {
        let tree = Dominance::of(program);
        let graph = FlowGraph::of(program);
        let count = graph.points.len();
        // Points are ranked in the order of the flow, so that most are visited only once.
        let rank = |point: Point| Self::WAY.rank(tree.position(point) as usize, count);
        let (mut onwards, mut sources) = (vec![List::new(); count], Vec::new());
        for &(from, ref targets) in &graph.points {
            for &to in targets {
                match (Self::WAY, to) {
                    (Way::Forward, Some(to)) => onwards[rank(from)].push(rank(to)),
                    (Way::Backward, Some(to)) => onwards[rank(to)].push(rank(from)),
                    (Way::Forward, None) => {}
                    (Way::Backward, None) => sources.push(rank(from)),
                }
            }
        }
        if Self::WAY == Way::Forward {
            sources
                .extend(program.functions().map(|(_, function)| rank(graph.start(function.body))));
        }
        let mut facts = vec![None; count];
        let spread = |sources: &[usize], facts: &mut [Option<Self::Fact>]| {
            sources.iter().for_each(|&source| facts[source] = Some(self.start()));
            let mut waiting: BTreeSet<_> = sources.iter().copied().collect();
            while let Some(at) = waiting.pop_first() {
                let Some(mut fact) = facts[at].clone() else { continue };
                self.step(program, graph.points[Self::WAY.rank(at, count)].0, &mut fact);
                for &next in &onwards[at] {
                    let mut merged = fact.clone();
                    facts[next].iter().for_each(|known| self.merge(&mut merged, known));
                    if facts[next].as_ref() != Some(&merged) {
                        facts[next] = Some(merged);
                        waiting.insert(next);
                    }
                }
            }
        };
        spread(&sources, &mut facts);
        if Self::WAY == Way::Backward {
            // A loop with no exit is a source too, or what it reads would go unseen.
            for (at, (_, targets)) in graph.points.iter().rev().enumerate() {
                if facts[at].is_none() && !targets.is_empty() {
                    spread(&[at], &mut facts);
                }
            }
            facts.reverse();
        }
        Facts { tree, facts }
    }
}

impl Way {
    /// Turns a position into a rank, or back.
    fn rank(self, position: usize, count: usize) -> usize {
        if self == Way::Forward { position } else { count - 1 - position }
    }
}

/// The solution of a [`Dataflow`].
pub struct Facts<F> {
    tree: Dominance,
    facts: Vec<Option<F>>,
}

impl<F> Facts<F> {
    /// What holds just before a point in a forward analysis, and just after it in a backward one.
    /// A point that the flow never reaches has no fact.
    pub fn at(&self, point: impl Into<Point>) -> Option<&F> {
        self.facts[self.tree.position(point) as usize].as_ref()
    }
}
