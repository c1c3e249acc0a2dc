//! Builds branches, loops and jumps.

use super::*;

impl Builder {
    /// A nested block that starts with `first`, and ends in a jump `jumps` times in a hundred.
    fn block(&mut self, mut first: Block, count: u32, jumps: u32) -> Block {
        let context = Context { nesting: self.context.nesting + 1, ..self.context };
        self.within(context, |this| {
            let roots = this.roots.len();
            this.statements(count, &mut first);
            this.observe_roots(roots, &mut first);
            if this.random.chance(jumps) {
                first.extend(this.jump());
                if this.random.chance(5) {
                    this.statements(1, &mut first);
                }
            }
            first
        })
    }

    fn small_block(&mut self, jumps: u32) -> Block {
        let count = self.random.pick(&[1, 1, 2, 2, 3]);
        self.block(Vec::new(), count, jumps)
    }

    fn jump(&mut self) -> Option<Stmt> {
        let Context { breaks, continues, discards, returns, .. } = self.context;
        // Leaving the entry point hides the rest of the program, so it is rare.
        let leaves = if returns == Some(Ty::Void) { 2 } else { 5 * u32::from(returns.is_some()) };
        // Few places are deep in a function, and a return from one has the most to skip.
        let leaves = if breaks && self.context.nesting > 1 { 3 * leaves } else { leaves };
        let weights = [6 * u32::from(breaks), 7 * u32::from(continues), 2 * u32::from(discards)];
        let choices = [(weights[0], 0), (weights[1], 1), (weights[2], 2), (leaves, 3), (1, 4)];
        Some(match self.random.weighted(&choices) {
            0 => Stmt::Break,
            1 => Stmt::Continue,
            2 => {
                self.note(Effects { reads: 0, writes: DISCARD });
                self.summary.discards = true;
                Stmt::Discard
            }
            3 => self.return_statement(returns?),
            _ => return None,
        })
    }

    pub(super) fn return_statement(&mut self, ty: Ty) -> Stmt {
        self.sequence_point();
        Stmt::Return((ty != Ty::Void).then(|| self.value(ty, 2)))
    }

    fn test(&mut self) -> Expr {
        self.sequence_point();
        match self.random.below(10) {
            0 => self.lazy(BOOL, 2),
            1..4 => self.bit_test(1),
            _ => self.condition(2),
        }
    }

    pub(super) fn guarded_jump(&mut self, block: &mut Block) -> Option<()> {
        let jump = self.jump()?;
        block.push(Stmt::If(self.test(), vec![jump], Vec::new()));
        Some(())
    }

    pub(super) fn branch(&mut self, block: &mut Block) -> Option<()> {
        let jumps = if self.context.breaks { 40 } else { 20 };
        let (test, then) = (self.test(), self.small_block(jumps));
        let otherwise = if self.random.chance(40) { self.small_block(jumps) } else { Vec::new() };
        block.push(Stmt::If(test, then, otherwise));
        Some(())
    }

    pub(super) fn repetition(&mut self, block: &mut Block) -> Option<()> {
        self.loop_setting(None, block)
    }

    /// A loop. Its first round sets the variable `late`, which all rounds may then use.
    fn loop_setting(&mut self, late: Option<usize>, block: &mut Block) -> Option<()> {
        use LoopKind::*;
        let limit = self.random.pick(&[1, 2, 3, 3, 4, 4, 5]);
        if !self.affords(limit * 40) {
            return None;
        }
        let kind = self.random.weighted(&[(5, For), (2, While), (2, Do), (1, Endless)]);
        let start = u32::from(matches!(kind, While | Endless));
        let counter = self.declare(Home::Counter, INT);
        let repeats = self.context.repeats * limit;
        let context = Context { breaks: true, continues: true, repeats, ..self.context };
        let built = self.within(context, |this| {
            this.sequence_point();
            // Either of two tests lets the loop go on, so that it mostly does.
            let condition = this.random.chance(30).then(|| {
                let tests = [this.condition(2), this.quietly(|this| this.bit_test(0))];
                Op::Logic("||", Evaluation::Either).of(BOOL, tests)
            });
            let counted = this.whole(counter, Access::Read);
            this.roots.push(Root { below: Some(limit + start), ..counted });
            let step = (kind == For && this.random.chance(35)).then(|| this.loop_step()).flatten();
            let mut first = Vec::new();
            if let Some(late) = late {
                let round = [this.program.variable(counter), Expr::number(Int, start as i32)];
                let set = vec![this.initialisation(this.program.variable(late))];
                first.push(Stmt::If(Op::Compare("==").of(BOOL, round), set, Vec::new()));
                this.expose(late, Access::Write);
                this.observe(vec![this.program.variable(late)], &mut first);
            }
            let count = this.random.between(2, 4);
            Loop { kind, counter, limit, condition, step, body: this.block(first, count, 12) }
        });
        block.extend(late.map(|late| Stmt::Let(late, None)));
        block.push(Stmt::Loop(built));
        Some(())
    }

    fn loop_step(&mut self) -> Option<Expr> {
        self.sequence_point();
        let function = self.random.among(0..self.program.functions.len());
        function.and_then(|function| self.call(function, 1)).or_else(|| {
            let place = self.target(Some(UINT), Indices::Depth(1), self.effects)?;
            Some(self.store(place, 1))
        })
    }

    pub(super) fn switch(&mut self, block: &mut Block) -> Option<()> {
        let scalar = self.random.pick(&[Int, Uint]);
        let mut selector = self.value(Ty::Vector(scalar, 1), 1);
        if let Some(counter) = self.root(|_, root| root.below.is_some()) {
            let counter = counter.place.convert(selector.ty);
            selector = selector.infix("+", counter);
        }
        let count = self.random.between(1, 4);
        let (labels, default) = (self.random.distinct(4), self.random.below(count + 2));
        let cases = self.within(Context { breaks: true, ..self.context }, |this| {
            let case = |at: u32| {
                let mut body = if this.random.chance(15) { vec![] } else { this.small_block(15) };
                if this.random.chance(55) {
                    body.push(Stmt::Break);
                }
                ((at != default).then_some(labels[at as usize].into()), body)
            };
            (0..count).map(case).collect()
        });
        block.push(Stmt::Switch(selector.infix("&", Expr::number(scalar, 3)), cases));
        Some(())
    }

    /// Sets a place that cannot be read yet.
    pub(super) fn initialisation(&mut self, place: Expr) -> Stmt {
        self.sequence_point();
        let value = self.value(place.ty, 1);
        Stmt::Eval(place.assign(value))
    }

    /// A variable without an initialiser, which is read only where it has been set.
    pub(super) fn partly_set(&mut self, block: &mut Block) -> Option<()> {
        let ty = self.part_type(24);
        let variable = self.declare(Home::Local, ty);
        let place = self.program.variable(variable);
        let shape = self.random.below(5);
        if shape < 2 {
            return self.loop_setting(Some(variable), block);
        }
        block.push(Stmt::Let(variable, None));
        if shape == 2 {
            let [then, otherwise] = [(); 2].map(|()| vec![self.initialisation(place.clone())]);
            block.push(Stmt::If(self.test(), then, otherwise));
            self.expose(variable, Access::Write);
            return Some(());
        }
        let test = self.test();
        let set = vec![self.initialisation(place.clone())];
        let flag = self.local(test, Access::Read, block);
        block.push(Stmt::If(flag.clone(), set, Vec::new()));
        self.statements(1, block);
        let uses = self.within(self.context, |this| {
            this.expose(variable, Access::Write);
            let mut uses = this.block(Vec::new(), 1, 0);
            this.observe(vec![place], &mut uses);
            uses
        });
        block.push(Stmt::If(flag, uses, Vec::new()));
        Some(())
    }
}
