//! The stock pipelines.

mod order;

pub use order::{common, default, lowered, optimizations, simplifications, straight};

use nanopass::{AnyStep, IrInfo, Program};
use nanoshade_ir::irs::{JumplessSsa, Ssa};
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
    pub fn steps(self, optimize: bool) -> Vec<AnyStep> {
        match self {
            Stock::Default => default(optimize).steps().to_vec(),
            Stock::Lowered => lowered(optimize).steps().to_vec(),
        }
    }

    /// Runs the passes that are left for a program in any of its IRs, and emits SPIR-V.
    pub fn spirv(
        self,
        optimize: bool,
        program: Box<dyn Program>,
        options: &nanoshade_spirv::Options,
    ) -> nanopass::Result<Vec<u32>> {
        match self {
            Stock::Default => nanoshade_spirv::emit(&default(optimize).resume(program)?, options),
            Stock::Lowered => nanoshade_spirv::emit(&lowered(optimize).resume(program)?, options),
        }
    }
}

/// The passes of every pipeline: the stock ones, plain and then optimised, and [`straight`].
pub fn all() -> Vec<Vec<AnyStep>> {
    let stock = [false, true]
        .into_iter()
        .flat_map(|optimize| Stock::ALL.map(|stock| stock.steps(optimize)));
    stock.chain([straight().steps().to_vec()]).collect()
}

/// Every pass between every pair of IRs that it is built for, with each simplification alone too.
pub fn every_pass() -> Vec<AnyStep> {
    let mut steps = all().concat();
    steps.extend_from_slice(order::simplifications::<Ssa>().steps());
    steps.extend_from_slice(order::simplifications::<JumplessSsa>().steps());
    steps
}

/// Every IR of the stock pipelines, in order, with an edge for each pass.
pub fn ladder() -> DiGraph<IrInfo, &'static str> {
    let mut graph = DiGraph::<IrInfo, _>::new();
    for step in all().into_iter().flatten() {
        let [from, to] = [step.from, step.to].map(|ir| {
            let known = graph.node_indices().find(|&node| graph[node].name == ir.name);
            known.unwrap_or_else(|| graph.add_node(ir))
        });
        graph.update_edge(from, to, step.name);
    }
    graph
}
