//! The stock pipelines.

mod order;

pub use order::{common, default, lowered};

use nanopass::{AnyStep, IrInfo, Program};
use petgraph::graph::DiGraph;

/// One of the stock pipelines, chosen at run time.
#[derive(Clone, Copy, Debug, derive_more::Display, PartialEq, Eq)]
pub enum Stock {
    /// [`default`]
    #[display("default")]
    Default,
    /// [`lowered`]
    #[display("lowered")]
    Lowered,
}

impl Stock {
    /// Every stock pipeline.
    pub const ALL: [Stock; 2] = [Stock::Default, Stock::Lowered];

    /// Its passes.
    pub fn steps(self) -> Vec<AnyStep> {
        match self {
            Stock::Default => default().steps().to_vec(),
            Stock::Lowered => lowered().steps().to_vec(),
        }
    }

    /// Runs the passes that are left for a program in any of its IRs, and emits SPIR-V.
    pub fn spirv(
        self,
        program: Box<dyn Program>,
        options: &nanoshade_spirv::Options,
    ) -> nanopass::Result<Vec<u32>> {
        match self {
            Stock::Default => nanoshade_spirv::emit(&default().resume(program)?, options),
            Stock::Lowered => nanoshade_spirv::emit(&lowered().resume(program)?, options),
        }
    }
}

/// Every IR of the stock pipelines, in order, with an edge for each pass.
pub fn ladder() -> DiGraph<IrInfo, &'static str> {
    let mut graph = DiGraph::<IrInfo, _>::new();
    for step in Stock::ALL.into_iter().flat_map(Stock::steps) {
        let [from, to] = [step.from, step.to].map(|ir| {
            let known = graph.node_indices().find(|&node| graph[node].name == ir.name);
            known.unwrap_or_else(|| graph.add_node(ir))
        });
        graph.update_edge(from, to, step.name);
    }
    graph
}
