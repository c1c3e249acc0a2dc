//! The stock pipelines, with passes of the caller's own among them.

use crate::stock::{d3d9_steps, dxbc_steps, from_opengl};
use crate::{Profile, Rung, Stock, order};
use nanopass::{AnyStep, Diagnostic, Ir, IrInfo, Module, Pipeline, Program, Span, Step};
use nanoshade_dxbc::Model;
use nanoshade_ir::irs::{JumplessSsa, OpenGl, Source, Ssa, SsaWithCalls};
use nanoshade_ir::{Constant, Query, Scalar, Stage};
use petgraph::graph::DiGraph;

/// Passes of your own, to run in the stock pipelines.
///
/// ```
/// use nanopass::{Step, remove_dead_code};
/// use nanoshade_ir::irs::Inlined;
/// use nanoshade_pipelines::{Extras, Stock};
///
/// let extras = Extras::default().with(Step::<Inlined, Inlined>::in_place("tidy", remove_dead_code));
/// let names: Vec<_> = extras.steps(Stock::Default, false).iter().map(|step| step.name).collect();
/// assert!(names.windows(2).any(|pair| pair == ["inline", "tidy"]));
/// ```
#[derive(Clone, Default)]
pub struct Extras(Vec<(&'static IrInfo, Vec<AnyStep>)>);

/// A step or a pipeline that starts and ends in the IR `I`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not end in the IR where it starts",
    note = "the stock passes go on from where they stopped, so add a pass that leads back there"
)]
pub trait Detour<I> {
    /// Its passes.
    fn pipeline(self) -> Pipeline<I, I>;
}

impl<I> Detour<I> for Pipeline<I, I> {
    fn pipeline(self) -> Self {
        self
    }
}

impl<I> Detour<I> for Step<I, I> {
    fn pipeline(self) -> Pipeline<I, I> {
        self.into()
    }
}

impl Extras {
    /// Adds passes that start and end in the IR `I`. Each pipeline that goes through `I` runs them
    /// as soon as it gets there, after any that were added before. What each writes is checked.
    ///
    /// Where a pipeline has `I` with more patterns forbidden, they run there. To compile through
    /// one that has neither is an error.
    #[must_use]
    pub fn with<I: Rung>(mut self, passes: impl Detour<I>) -> Self {
        self.0.push((
            I::INFO,
            passes.pipeline().into_steps().into_iter().map(AnyStep::checked).collect(),
        ));
        self
    }

    /// The passes of a stock pipeline, with these among them. If any is for an IR with one function,
    /// every call is inlined.
    pub fn steps(&self, stock: Stock, optimize: bool) -> Vec<AnyStep> {
        let with_calls = self.inserted(stock.steps(optimize));
        if self.left_out(&with_calls).is_none() {
            with_calls
        } else {
            self.inlined(stock, optimize)
        }
    }

    /// Like [`steps`](Self::steps), with every call inlined.
    pub fn inlined(&self, stock: Stock, optimize: bool) -> Vec<AnyStep> {
        self.inserted(stock.inlined_steps(optimize))
    }

    /// The passes to a shader model of Direct3D, with these among them.
    pub fn direct3d(&self, model: Model) -> Vec<AnyStep> {
        self.inserted(dxbc_steps(model))
    }

    /// The passes to a profile of Direct3D 9, with these among them.
    pub fn direct3d_9(&self, profile: Profile) -> Vec<AnyStep> {
        self.inserted(d3d9_steps(profile))
    }

    /// The passes of [`straight`](crate::straight), with these among them.
    pub fn straight(&self) -> Vec<AnyStep> {
        self.inserted(from_opengl(order::straight()))
    }

    /// The [whole pipelines](Self::whole_pipelines) from `Source` on, as shaders for Vulkan go through them.
    /// With `optimize`, Direct3D's is among them.
    pub fn pipelines(&self, optimize: bool) -> Vec<Vec<AnyStep>> {
        let mut all = self.whole_pipelines(optimize);
        all.extend(optimize.then(|| self.direct3d(Model::Sm4)));
        all.iter().map(|steps| AnyStep::starting_in(steps, Source::INFO).to_vec()).collect()
    }

    /// The passes of the stock pipelines. With `optimize`, also their optimised ones and `straight`.
    pub fn whole_pipelines(&self, optimize: bool) -> Vec<Vec<AnyStep>> {
        let mut all = Vec::from(Stock::ALL.map(|stock| self.steps(stock, false)));
        if optimize {
            all.extend(Stock::ALL.map(|stock| self.steps(stock, true)));
            all.push(self.straight());
        }
        all
    }

    /// From each language's first IR, the [whole pipelines](Self::whole_pipelines). With `optimize`, also Direct3D's.
    pub fn all_pipelines(&self, optimize: bool) -> Vec<Vec<AnyStep>> {
        let mut rests = self.whole_pipelines(optimize);
        if optimize {
            rests.push(self.direct3d(Model::Sm4));
            rests.extend([Profile::Vs3, Profile::Ps3].map(|profile| self.for_own_stage(profile)));
        }
        let firsts = [crate::glsl().into_steps(), crate::hlsl().into_steps()];
        firsts
            .iter()
            .flat_map(|first| rests.iter().map(move |rest| [&first[..], rest].concat()))
            .collect()
    }

    /// The ways from each language's first IR to `ir`, the likeliest to take a shader first.
    pub fn approaches(&self, ir: &IrInfo) -> Vec<Vec<AnyStep>> {
        let to_ir = |steps: &[AnyStep]| {
            let arrival = steps
                .iter()
                .position(|step| step.from == ir)
                .or(steps.last().filter(|last| last.to == ir).map(|_| steps.len()))?;
            Some(steps[..arrival].to_vec())
        };
        let stock = [
            self.whole_pipelines(false),
            vec![self.inlined(Stock::Default, false), self.straight()],
            [Model::Sm5, Model::Sm51, Model::Sm41, Model::Sm4]
                .map(|model| self.direct3d(model))
                .into(),
        ];
        let mut rests = Vec::from_iter(stock.iter().flatten().find_map(|steps| to_ir(steps)));
        if rests.is_empty() {
            rests.extend(
                Profile::ALL.into_iter().filter_map(|profile| to_ir(&self.for_own_stage(profile))),
            );
        }
        let firsts = [crate::glsl().into_steps(), crate::hlsl().into_steps()];
        firsts
            .iter()
            .flat_map(|first| rests.iter().map(move |rest| [&first[..], rest].concat()))
            .collect()
    }

    /// The passes to a profile of Direct3D 9, after one that refuses a shader of another stage, and
    /// one whose integers may wrap, which the floats that stand for them do not.
    fn for_own_stage(&self, profile: Profile) -> Vec<AnyStep> {
        let may_wrap = |p: &dyn Program, inst| match p.op(inst).to::<Constant>() {
            Some(Constant { literal }) => {
                literal.scalar().is_integer() && literal.number().abs() > 256.0
            }
            None => p
                .result(inst, 0)
                .filter(|&def| !p.is_place(def))
                .and_then(|def| p.numeric_of(def.value()))
                .is_some_and(|ty| ty.scalar == Scalar::U32),
        };
        let keep = move |module: Module<OpenGl>| match module.header.stage == profile.stage()
            && module.find(|inst| may_wrap(&module, inst)).is_none()
        {
            true => Ok(module),
            false => Err(Diagnostic::error(Span::NONE, "the profile cannot run it alike")),
        };
        let name = if profile.stage() == Stage::Vertex {
            "refuse_all_but_vertices"
        } else {
            "refuse_all_but_fragments"
        };
        [Pipeline::from(Step::new(name, keep).refusal()).into_steps(), self.direct3d_9(profile)]
            .concat()
    }

    /// Every pass between every pair of IRs that it is built for, with each simplification alone too.
    pub fn every_pass(&self) -> Vec<AnyStep> {
        let mut steps = [
            crate::language_passes(),
            self.whole_pipelines(true).concat(),
            self.inlined(Stock::Default, true),
            Stock::Default.steps(true),
        ]
        .concat();
        steps.extend(
            [Model::Sm4, Model::Sm41, Model::Sm5, Model::Sm51]
                .into_iter()
                .flat_map(|model| self.direct3d(model)),
        );
        steps.extend(
            [Profile::Vs91, Profile::Vs2a, Profile::Ps2, Profile::Ps2a]
                .into_iter()
                .flat_map(|profile| self.direct3d_9(profile)),
        );
        steps.extend_from_slice(order::simplifications::<Ssa>().steps());
        steps.extend_from_slice(order::simplifications::<SsaWithCalls>().steps());
        steps.extend_from_slice(order::simplifications::<JumplessSsa>().steps());
        steps
    }

    /// Every IR, in order, with an edge for each pass that leads to another.
    pub fn ladder(&self) -> DiGraph<&'static IrInfo, &'static str> {
        let mut graph = DiGraph::<&IrInfo, _>::new();
        for step in self.every_pass() {
            let [from, to] = [step.from, step.to].map(|ir| {
                let known = graph.node_indices().find(|&node| graph[node].name == ir.name);
                known.unwrap_or_else(|| graph.add_node(ir))
            });
            if from != to {
                graph.update_edge(from, to, step.name);
            }
        }
        graph
    }

    /// The name and the IR of a pass that is not among `steps`. Passes that were added for several IRs
    /// need only be there once.
    pub fn left_out(&self, steps: &[AnyStep]) -> Option<(&'static str, &'static IrInfo)> {
        let is_placed = |(ir, _): &&(&IrInfo, _)| arrival(steps, ir).is_some();
        let is_run = |pass: &AnyStep| {
            self.0
                .iter()
                .filter(is_placed)
                .flat_map(|(_, passes)| passes)
                .any(|run| run.name == pass.name)
        };
        self.0.iter().find_map(|&(ir, ref passes)| {
            Some((passes.iter().find(|pass| !is_run(pass))?.name, ir))
        })
    }

    /// How many of `steps` there are up to the last of these passes.
    pub fn reach(&self, steps: &[AnyStep]) -> usize {
        let is_own = |step: &AnyStep| {
            self.0.iter().flat_map(|(_, passes)| passes).any(|own| own.name == step.name)
        };
        steps.iter().rposition(is_own).map_or(0, |last| last + 1)
    }

    /// Whether any are for an IR that a shader for Vulkan would skip.
    pub fn are_above_source(&self) -> bool {
        self.0.iter().any(|&(ir, _)| ir != Source::INFO && ir.includes(Source::INFO))
    }

    fn inserted(&self, mut steps: Vec<AnyStep>) -> Vec<AnyStep> {
        for (ir, passes) in self.0.iter().rev() {
            let Some(arrival) = arrival(&steps, ir) else { continue };
            let here = steps[arrival].from;
            let moved = |step: &AnyStep| {
                let irs = [step.from, step.to].map(|own| if own == *ir { here } else { own });
                if irs == [step.from, step.to] { step.clone() } else { step.clone().between(irs) }
            };
            steps.splice(arrival..arrival, passes.iter().map(moved));
        }
        steps
    }
}

/// The position of the first step that reads `ir`, or else an IR that is like it.
fn arrival(steps: &[AnyStep], ir: &IrInfo) -> Option<usize> {
    let exact = steps.iter().position(|step| step.from == ir);
    exact.or_else(|| steps.iter().position(|step| step.from.is_like(ir)))
}

impl std::fmt::Debug for Extras {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let steps = self.0.iter().flat_map(|(_, steps)| steps);
        f.debug_list().entries(steps.map(|step| step.name)).finish()
    }
}
