//! Which values may differ between invocations.

use crate::internal::*;
use rustc_hash::FxHashSet;

/// The values that may differ between the invocations that compute them together. It serves any IR,
/// and where it does not know a form it errs towards "varies".
#[derive(Default)]
pub struct Uniformity {
    is_for_quad: bool,
    /// Values and places, and references whose contents vary.
    defs: FxHashSet<Def>,
    /// The private variables whose contents vary.
    variables: FxHashSet<Var>,
    /// The loops that invocations may leave in different rounds, and the instructions that only some reach.
    loops: FxHashSet<Inst>,
    parted: FxHashSet<Inst>,
    /// The functions that only some invocations call, and those whose results vary.
    called_apart: FxHashSet<Func>,
    results: FxHashSet<Func>,
}

/// The jumps that only some invocations take, as a bit for each [`Jump`].
type Jumps = u8;

impl Uniformity {
    /// Among all the invocations of a draw or a workgroup: what Vulkan calls dynamically uniform.
    pub fn of(p: &dyn Program) -> Self {
        Self::default().solved(p)
    }

    /// Among the four fragments of a quad, which share their flat inputs too.
    pub fn in_quad(p: &dyn Program) -> Self {
        Self { is_for_quad: true, ..Self::default() }.solved(p)
    }

    /// Whether a value may differ.
    pub fn varies(&self, value: Value) -> bool {
        self.defs.contains(&value.def())
    }

    /// Whether an instruction is a loop that invocations may leave in different rounds.
    pub fn is_divergent_loop(&self, inst: Inst) -> bool {
        self.loops.contains(&inst)
    }

    /// Whether some invocations may run an instruction while others do not.
    pub fn is_divergent(&self, inst: Inst) -> bool {
        self.parted.contains(&inst)
    }

    /// Loops, variables and calls take what is found late back to earlier instructions.
    fn solved(mut self, p: &dyn Program) -> Self {
        loop {
            let size = |this: &Self| {
                this.defs.len()
                    + this.variables.len()
                    + this.loops.len()
                    + this.called_apart.len()
                    + this.results.len()
            };
            let before = size(&self);
            for (func, function) in p.functions() {
                let jumps = self.block(p, function.body, self.called_apart.contains(&func));
                if jumps != 0
                    || p.block(function.body).results.iter().any(|&value| self.varies(value))
                {
                    self.results.insert(func);
                }
            }
            if before == size(&self) {
                return self;
            }
        }
    }

    fn block(&mut self, p: &dyn Program, block: Block, is_divergent: bool) -> Jumps {
        p.block(block)
            .insts
            .iter()
            .fold(0, |jumps, &inst| jumps | self.inst(p, inst, is_divergent || jumps != 0))
    }

    /// Makes each of `to` vary if its own of `from` does, or if `all_vary`.
    fn pass(&mut self, from: &[Value], to: impl Iterator<Item = Def>, all_vary: bool) {
        for (&from, to) in from.iter().zip(to) {
            if all_vary || self.varies(from) {
                self.defs.insert(to);
            }
        }
    }

    fn inst(&mut self, p: &dyn Program, inst: Inst, is_divergent: bool) -> Jumps {
        self.parted.extend(is_divergent.then_some(inst));
        let (op, params) = (p.op(inst), |block| p.block(block).params.iter().map(|of| of.def()));
        if let Some(&IfPhi { condition, then, otherwise, .. }) = op.to() {
            return [then, otherwise].into_iter().fold(0, |jumps, side| {
                let own = self.block(p, side, is_divergent || self.varies(condition));
                self.pass(&p.block(side).results, p.results(inst), self.varies(condition));
                jumps | own
            });
        } else if let Some(&UntilPhi { ref initial, body, continuing, .. }) = op.to()
            && let Some((&exit, yielded)) = p.block(body).results.split_first()
        {
            self.pass(initial, params(body), false);
            self.block(p, body, is_divergent || self.varies(exit));
            self.pass(yielded, params(continuing), false);
            self.block(p, continuing, is_divergent || self.varies(exit));
            self.pass(&p.block(continuing).results, params(body), false);
            self.pass(yielded, p.results(inst), self.varies(exit));
            self.loops.extend(self.varies(exit).then_some(inst));
            return 0;
        } else if let Some(Call { function, arguments, references }) = op.to() {
            self.call(p, inst, *function, arguments, references.iter().copied(), is_divergent);
            return 0;
        } else if let Some(CallWithOutputs { function, arguments, references, outputs }) = op.to() {
            let places =
                references.iter().copied().chain(outputs.iter().map(|output| output.place));
            self.call(p, inst, *function, arguments, places, is_divergent);
            return 0;
        }
        let (effects, blocks, mut varies) = (op.effects(), p.blocks_of(inst), false);
        op.visit(&mut |id| varies |= id.def().is_some_and(|def| self.defs.contains(&def)));
        if let Some(jump) = op.jump() {
            return Jumps::from(is_divergent || varies) << jump as u8;
        }
        let reads_varying = match effects.reads {
            Access::Nothing => op.to::<Interpolate>().is_some(),
            Access::Place(place) => self.holds_varying(p, place),
            Access::Anything => true,
        };
        let mut jumps = 0;
        if !blocks.is_empty() {
            (varies, jumps) = self.nested(p, inst, varies || reads_varying, is_divergent);
        }
        if let Access::Place(place) = effects.writes
            && (varies || is_divergent)
        {
            self.taint(p, place);
        }
        if varies || reads_varying || (blocks.is_empty() && effects.is_observable()) {
            self.defs.extend(p.results(inst));
        }
        jumps
    }

    /// Any other form with blocks. If anything that goes into or out of one varies, all of that does.
    fn nested(
        &mut self,
        p: &dyn Program,
        inst: Inst,
        mut varies: bool,
        is_divergent: bool,
    ) -> (bool, Jumps) {
        let (op, blocks, mut passed) = (p.op(inst), p.blocks_of(inst), 0);
        varies |= self.loops.contains(&inst)
            || blocks
                .iter()
                .flat_map(|&block| &p.block(block).results)
                .any(|&value| self.varies(value));
        let is_loop = matches!(op.flow(), Flow::Cycle { .. });
        for &block in &blocks {
            let jumps = self.block(p, block, is_divergent || varies);
            varies |= jumps != 0 && !matches!(op.flow(), Flow::OneOf);
            let passes = |&jump: &Jump| matches!(op.catches(jump, block, p), Catch::Passes);
            passed |= [Jump::Break, Jump::Continue, Jump::Return]
                .into_iter()
                .filter(passes)
                .fold(0, |all, jump| all | jumps & 1 << jump as u8);
        }
        if varies {
            self.loops.extend(is_loop.then_some(inst));
            self.defs.extend(
                blocks.iter().flat_map(|&block| &p.block(block).params).map(|param| param.def()),
            );
        }
        (varies, passed)
    }

    fn call(
        &mut self,
        p: &dyn Program,
        inst: Inst,
        callee: Func,
        arguments: &[Value],
        places: impl Iterator<Item = Place>,
        is_divergent: bool,
    ) {
        let function = p.function(callee);
        self.called_apart.extend(is_divergent.then_some(callee));
        self.pass(arguments, p.block(function.body).params.iter().map(|param| param.def()), false);
        for (given, &reference) in places.zip(&function.references) {
            if self.holds_varying(p, given)
                || self.holds_varying(p, reference)
                || given.def().is_some_and(|def| self.defs.contains(&def))
            {
                [given, reference].into_iter().for_each(|place| self.taint(p, place));
            }
        }
        if self.results.contains(&callee) {
            self.defs.extend(p.results(inst));
        }
    }

    fn taint(&mut self, p: &dyn Program, place: Place) {
        let origin = p.origin(place);
        self.variables.extend(origin.as_var());
        self.defs.extend(origin.def());
    }

    fn holds_varying(&self, p: &dyn Program, place: Place) -> bool {
        use BuiltIn::*;
        let Some(var) = p.root(place) else {
            return p.origin(place).def().is_none_or(|def| self.defs.contains(&def));
        };
        match p.variable_as::<Varying>(var).map(|varying| &varying.port) {
            Some(Port { link: Link::Location(_), decorations }) => {
                !(self.is_for_quad && decorations.contains(&Decoration::Flat))
            }
            Some(Port {
                link: Link::BuiltIn(PrimitiveId | Layer | ViewportIndex | FrontFacing),
                ..
            }) => !self.is_for_quad,
            Some(Port { link: Link::BuiltIn(built_in), .. }) => !matches!(
                built_in,
                WorkgroupId
                    | NumWorkgroups
                    | LaunchSize
                    | DeviceIndex
                    | DrawIndex
                    | BaseVertex
                    | BaseInstance
            ),
            None if p.variable(var).is_some_and(Declaration::is_local)
                || p.variable_as::<Private>(var).is_some() =>
            {
                self.variables.contains(&var)
            }
            None => {
                p.is_shared(place)
                    || (qualifiers_of(p, var).is_none() && p.variable_as::<Uniform>(var).is_none())
            }
        }
    }
}
