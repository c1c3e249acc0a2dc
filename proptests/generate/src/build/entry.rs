//! Builds functions, and the entry point of each stage.

use super::*;

impl Builder {
    pub(super) fn function(&mut self, fuel: u32) {
        let globals = (0..self.program.variables.len())
            .filter(|&id| !matches!(self.program.variables[id].home, Home::Local | Home::Counter))
            .fold(DISCARD, |bits, id| bits | Effects::bit(id));
        let result = match self.random.below(10) {
            0 | 1 => Ty::Void,
            2..5 => self.random.pick(&[UINT, UINT, BOOL, INT]),
            _ => self.part_type(128),
        };
        let discards = self.program.stage == Stage::Fragment && self.random.chance(40);
        let context = Context { returns: Some(result), discards, repeats: 1, ..Context::default() };
        // A head start keeps functions cheap enough to call from loops.
        let head_start = STEP_BUDGET * 3 / 4;
        (self.fuel, self.summary) = (fuel, Summary { steps: head_start, ..Summary::default() });
        let function = self.within(context, |this| this.function_of(result));
        self.summary.steps -= head_start;
        self.summary.effects.reads &= globals;
        self.summary.effects.writes &= globals;
        self.summaries.push(self.summary);
        self.program.functions.push(function);
    }

    fn function_of(&mut self, result: Ty) -> Function {
        use Passing::*;
        let (mut parameters, mut body, roots) = (Vec::new(), Vec::new(), self.roots.len());
        let mut ty = self.any_type();
        for _ in 0..self.random.below(4) {
            let passing = self.random.weighted(&[(5, In), (4, InOut), (2, Out)]);
            let parameter = self.declare(Home::Local, ty);
            parameters.push((passing, parameter));
            if passing == Out {
                body.push(self.initialisation(self.program.variable(parameter)));
            }
            self.expose(parameter, Access::Write);
            ty = if self.random.chance(40) { self.inner_type(ty) } else { self.any_type() };
        }
        self.statements(u32::MAX, &mut body);
        if self.random.chance(85) {
            self.observe_roots(roots, &mut body);
        }
        if result != Ty::Void && self.random.chance(15) {
            let [then, otherwise] = [(); 2].map(|()| vec![self.return_statement(result)]);
            self.sequence_point();
            body.push(Stmt::If(self.condition(1), then, otherwise));
        } else if result != Ty::Void {
            body.push(self.return_statement(result));
        }
        Function { parameters, result, body }
    }

    pub(super) fn entry_point(&mut self, fuel: u32) {
        self.summary = Summary::default();
        self.context = Context { repeats: self.program.invocations, ..Context::default() };
        let (stage, mut body) = (self.program.stage, Vec::new());
        let divided = !self.divided_variables().is_empty();
        let phases = match stage {
            Stage::Geometry | Stage::Fragment => self.random.below(3),
            _ if divided => self.random.between(1, 3),
            _ => 0,
        };
        let share = fuel / (phases + 1);
        self.initialise_outputs(&mut body);
        if phases > 0 && stage != Stage::TessControl && self.random.chance(30) {
            let counter = self.declare(Home::Counter, INT);
            let context = Context { repeats: 2 * self.context.repeats, ..self.context };
            let mut rounds = Vec::new();
            self.within(context, |this| {
                this.roots.push(Root { below: Some(2), ..this.whole(counter, Access::Read) });
                let roots = this.roots.len();
                (0..phases).for_each(|_| this.uniform_phase(share, &mut rounds));
                this.observe_roots(roots, &mut rounds);
            });
            let (kind, condition, step) = (LoopKind::For, None, None);
            body.push(Stmt::Loop(Loop { kind, counter, limit: 2, condition, step, body: rounds }));
        } else {
            (0..phases).for_each(|_| self.uniform_phase(share, &mut body));
        }
        self.context.discards = stage == Stage::Fragment;
        for function in (0..self.program.functions.len()).rev() {
            self.sequence_point();
            if self.random.chance(75) {
                self.call_and_keep(function, &mut body);
            }
        }
        if stage != Stage::Geometry && self.random.chance(25) {
            self.context.returns = Some(Ty::Void);
        }
        self.phase(share, true, &mut body);
        self.observe_roots(0, &mut body);
        if stage == Stage::Geometry {
            body.push(Stmt::EmitVertex);
        }
        self.program.functions.push(Function { parameters: vec![], result: Ty::Void, body });
    }

    /// The variables that invocations share, and whose use changes at each barrier.
    fn divided_variables(&self) -> Vec<usize> {
        let results = [Some(&self.trace), self.sink.as_ref()].map(|place| place?.root());
        let divided = |&id: &usize| match self.program.variables[id].home {
            Home::Shared | Home::Patch => true,
            home @ Home::Output(_) => {
                self.program.is_per_vertex(home) && !results.contains(&Some(id))
            }
            _ => false,
        };
        (0..self.program.variables.len()).filter(divided).collect()
    }

    /// Sets all outputs and shared variables, without reading any or calling a function.
    fn initialise_outputs(&mut self, block: &mut Block) {
        let variables = &self.program.variables;
        let is_output = |id: usize| matches!(variables[id].home, Home::Output(_));
        let results = [&self.trace].into_iter().chain(&self.sink);
        let mut places: Vec<_> = (results.chain(self.roots.iter().map(|root| &root.place)))
            .filter(|place| place.root().is_some_and(is_output))
            .cloned()
            .collect();
        let readable =
            self.roots.iter().filter(|root| !is_output(root.variable)).cloned().collect();
        let divided = self.divided_variables();
        places.extend(divided.iter().map(|&variable| self.own(variable, 0)));
        let roots = std::mem::replace(&mut self.roots, readable);
        let functions = std::mem::take(&mut self.program.functions);
        block.extend(places.into_iter().map(|place| self.initialisation(place)));
        (self.roots, self.program.functions) = (roots, functions);
        if !divided.is_empty() {
            block.push(Stmt::Barrier);
        }
    }

    /// Statements that all invocations run to the end, and then something that they do together.
    fn uniform_phase(&mut self, fuel: u32, block: &mut Block) {
        self.phase(fuel, false, block);
        self.sequence_point();
        match self.program.stage {
            Stage::Fragment => {
                let derivative = self.derivative();
                self.local(derivative, Access::Write, block);
            }
            Stage::Geometry => {
                block.push(Stmt::EmitVertex);
                self.initialise_outputs(block);
                self.sequence_point();
                if self.random.chance(30) {
                    block.push(Stmt::If(self.bit_test(0), vec![Stmt::EndPrimitive], Vec::new()));
                }
            }
            _ => block.push(Stmt::Barrier),
        }
    }

    /// Statements between two barriers, which use each divided variable in one way.
    fn phase(&mut self, fuel: u32, last: bool, block: &mut Block) {
        let divided = self.divided_variables();
        for &variable in &divided {
            let Variable { home, ty, .. } = self.program.variables[variable];
            let shared = home == Home::Shared;
            let root = if self.random.chance(if last && shared { 20 } else { 55 }) {
                let turn = if shared { self.random.below(self.program.invocations) } else { 0 };
                Root::new(variable, self.own(variable, turn), Access::Write)
            } else if shared {
                let access = if last { Access::Read } else { self.common_access(ty) };
                self.whole(variable, access)
            } else {
                Root::new(variable, self.any_element(variable), Access::Read)
            };
            self.roots.push(root.clone());
            if shared || self.random.chance(50) {
                self.exercise(root, block);
            }
        }
        self.fuel = fuel;
        self.statements(u32::MAX, block);
        self.roots.retain(|root| !divided.contains(&root.variable));
    }

    /// Makes sure that a phase uses a divided variable.
    fn exercise(&mut self, root: Root, block: &mut Block) {
        self.sequence_point();
        self.note(Effects { reads: Effects::bit(root.variable), writes: 0 });
        match root.access {
            Access::Atomic(_) => {
                let ty = if self.types().holds(root.place.ty, Uint) { UINT } else { INT };
                self.atomic_on(root, ty, block);
            }
            Access::Write => {
                self.observe(vec![root.place.clone()], block);
                let store = self.store(root.place, 1);
                block.push(Stmt::Eval(store));
            }
            Access::Read => {
                let mut place = self.instance(root.place, Indices::Depth(0));
                if place.args.is_empty() && self.random.chance(60) {
                    place = self.element(place, Indices::Depth(0));
                }
                self.observe(vec![place], block);
            }
        }
    }
}
