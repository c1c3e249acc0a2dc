//! Builds blocks, and the statements that do not branch.

use super::*;

/// Appends statements, or gives `None` and appends nothing.
type Form = fn(&mut Builder, &mut Block) -> Option<()>;

/// All but the first give the same final value in any order.
pub const ATOMICS: [&str; 8] = ["Exchange", "Add", "Add", "Xor", "And", "Or", "Min", "Max"];

impl Builder {
    /// Appends up to `count` statements, whose variables stay in scope.
    pub(super) fn statements(&mut self, count: u32, block: &mut Block) {
        let Context { breaks, nesting, returns, .. } = self.context;
        let nested = |weight| if nesting < 4 && self.fuel > 1 { weight } else { 0 };
        let forms: [(u32, Form); 17] = [
            (if nesting == 0 { 16 } else { 6 }, Self::declaration),
            (22, Self::assignment),
            (8, Self::overlap),
            (8, Self::wide_assignment),
            (2, Self::cell_assignment),
            (2, Self::step_statement),
            (10, Self::call_statement),
            (3, Self::comparison),
            (3, Self::lazy_declaration),
            (5, Self::atomic),
            (3, Self::inexact_statement),
            (if nesting == 0 { 2 } else { 10 }, Self::observation),
            (if breaks { 26 } else { 3 + 3 * u32::from(returns.is_some()) }, Self::guarded_jump),
            (nested(if breaks { 20 } else { 10 }), Self::branch),
            (nested(if breaks { 9 } else { 15 }), Self::repetition),
            (nested(6), Self::switch),
            (nested(4), Self::partly_set),
        ];
        for _ in 0..count {
            self.fuel = self.fuel.saturating_sub(1);
            loop {
                self.sequence_point();
                if self.random.weighted(&forms)(self, block).is_some() {
                    break;
                }
            }
            if self.fuel == 0 {
                break;
            }
        }
    }

    /// Appends a statement that hashes some values into the trace.
    pub(super) fn observe(&mut self, values: Vec<Expr>, block: &mut Block) {
        if values.is_empty() {
            return;
        }
        let trace = self.trace.clone();
        self.note_write(&trace);
        let hash = values.into_iter().fold(trace.clone(), |hash, value| {
            self.spend(6 * self.types().components(value.ty));
            hash.infix("*", Expr::number(Uint, 31)).infix("+", Op::Digest.of(UINT, [value]))
        });
        block.push(Stmt::Eval(trace.assign(hash)));
    }

    /// Observes the roots from `first` on whose values would otherwise be lost.
    pub(super) fn observe_roots(&mut self, first: usize, block: &mut Block) {
        let lost = self.roots[first..].iter().filter(|root| {
            let home = self.program.variables[root.variable].home;
            matches!(home, Home::Local | Home::Private) && root.access == Access::Write
        });
        self.observe(lost.map(|root| root.place.clone()).collect(), block);
    }

    fn observation(&mut self, block: &mut Block) -> Option<()> {
        let ty = self.part_type(12);
        let value = self.quietly(|this| this.value(ty, 2));
        self.observe(vec![value], block);
        Some(())
    }

    pub(super) fn local(&mut self, value: Expr, access: Access, block: &mut Block) -> Expr {
        let variable = self.declare(Home::Local, value.ty);
        block.push(Stmt::Let(variable, Some(value)));
        self.expose(variable, access);
        self.program.variable(variable)
    }

    fn declaration(&mut self, block: &mut Block) -> Option<()> {
        let ty = self.any_type();
        let value = self.value(ty, 2);
        self.local(value, Access::Write, block);
        Some(())
    }

    fn lazy_declaration(&mut self, block: &mut Block) -> Option<()> {
        let ty = if self.random.chance(40) { BOOL } else { self.part_type(24) };
        let value = Some(self.lazy(ty, 2)).filter(|value| self.is_selectable(value))?;
        self.local(value, Access::Write, block);
        Some(())
    }

    fn assignment(&mut self, block: &mut Block) -> Option<()> {
        let place = self.target(None, Indices::Depth(2), self.effects)?;
        block.push(Stmt::Eval(self.store(place, 2)));
        Some(())
    }

    /// Builds with reads drawn to the variable of a place.
    fn focused<T>(&mut self, place: &Expr, build: impl FnOnce(&mut Self) -> T) -> T {
        self.focus = place.root();
        let built = build(self);
        self.focus = None;
        self.note_write(place);
        built
    }

    /// An assignment whose sources are parts of its target, as in `s = S(s.b, s.a)` or `a = a`.
    fn overlap(&mut self, block: &mut Block) -> Option<()> {
        let place = self.target(None, Indices::Depth(1), self.effects)?;
        let ty = Some(place.ty).filter(|ty| !ty.is_scalar())?;
        let value = self.focused(&place, |this| {
            let built = this.random.chance(75).then(|| this.construct(ty, 0)).flatten();
            built.or_else(|| this.read(ty, 1))
        })?;
        block.push(Stmt::Eval(place.assign(value)));
        Some(())
    }

    fn wide_assignment(&mut self, block: &mut Block) -> Option<()> {
        let ty = self.random.chance(50).then_some(self.palette[1]);
        let place = self.target(ty, Indices::Constant, self.effects)?;
        if place.ty.scalar()? != Float {
            return None;
        }
        let store = self.focused(&place, |this| this.wide_store(place.clone()));
        let wrapped = Op::Wrap.of(place.ty, [place.clone()]);
        block.extend([store, place.assign(wrapped)].map(Stmt::Eval));
        Some(())
    }

    fn cell_assignment(&mut self, block: &mut Block) -> Option<()> {
        let matrix = self.target(Some(self.palette[1]), Indices::Depth(1), self.effects)?;
        let cells = Op::Cells(self.random.distinct(self.types().components(matrix.ty)));
        let ty = Ty::Vector(Float, self.random.between(2, 4));
        let value = self.focused(&matrix, |this| this.value(ty, 1));
        block.push(Stmt::Eval(cells.of(ty, [matrix]).assign(value)));
        Some(())
    }

    fn step_statement(&mut self, block: &mut Block) -> Option<()> {
        let ty = self.part_type(16);
        block.push(Stmt::Eval(self.step(ty, 2)?));
        Some(())
    }

    fn call_statement(&mut self, block: &mut Block) -> Option<()> {
        let function = self.random.among(0..self.program.functions.len())?;
        self.call_and_keep(function, block)
    }

    /// Calls a function and keeps its result. It declares a variable for each `out` parameter,
    /// where the scope has too few.
    pub(super) fn call_and_keep(&mut self, function: usize, block: &mut Block) -> Option<()> {
        let (mut before, roots) = (Vec::new(), self.roots.len());
        let call = self.call(function, 1).or_else(|| {
            for (passing, parameter) in self.program.functions[function].parameters.clone() {
                if passing != Passing::In {
                    self.sequence_point();
                    let value = self.value(self.program.variables[parameter].ty, 0);
                    self.local(value, Access::Write, &mut before);
                }
            }
            self.sequence_point();
            self.call(function, 1)
        });
        let Some(call) = call else {
            self.roots.truncate(roots);
            return None;
        };
        block.append(&mut before);
        if call.ty == Ty::Void || self.random.chance(10) {
            block.push(Stmt::Eval(call));
        } else {
            self.local(call, Access::Write, block);
        }
        Some(())
    }

    /// Compares a value with a copy that may differ in one component.
    fn comparison(&mut self, block: &mut Block) -> Option<()> {
        let ty = self.any_type();
        let original = self.quietly(|this| this.read(ty, 0))?;
        let copy = self.local(original.clone(), Access::Read, block);
        let scalars = self.types().scalars(ty);
        let part = Ty::Vector(self.random.pick(&scalars), 1);
        let (test, change) = self.quietly(|this| {
            let place = this.descend(copy.clone(), part, Indices::Depth(0), true);
            (this.bit_test(0), place.assign(this.value(part, 0)))
        });
        block.push(Stmt::If(test, vec![Stmt::Eval(change)], Vec::new()));
        self.spend(6 * scalars.len() as u32);
        let equal = Op::Equal(self.random.pick(&["==", "!="])).of(BOOL, [copy, original]);
        self.observe(vec![equal], block);
        Some(())
    }

    fn atomic(&mut self, block: &mut Block) -> Option<()> {
        let ty = self.random.pick(&[INT, UINT]);
        let root = self.root(|this, root| {
            let home = this.program.variables[root.variable].home;
            matches!(home, Home::Shared | Home::Storage | Home::RuntimeArray)
                && root.access != Access::Read
                && this.types().reaches(root.place.ty, ty)
        })?;
        self.atomic_on(root, ty, block);
        Some(())
    }

    pub(super) fn atomic_on(&mut self, root: Root, ty: Ty, block: &mut Block) {
        let base = self.instance(root.place, Indices::Depth(1));
        let mut place = self.descend(base, ty, Indices::Depth(1), true);
        // A lane of a swizzle is not a lane in memory.
        place.rewrite(&mut |part| match part.op {
            Op::Swizzle(_) if !part.ty.is_scalar() => *part = part.args[0].clone(),
            _ => {}
        });
        let value = self.value(ty, 1);
        self.note(Effects { reads: 0, writes: Effects::bit(root.variable) | DISCARD });
        if let Access::Atomic(name) = root.access {
            return block.push(Stmt::Eval(Op::Atomic(name).of(ty, [place, value])));
        }
        let atomic = Op::Atomic(self.random.pick(&ATOMICS)).of(ty, [place, value]);
        self.local(atomic, Access::Write, block);
    }

    fn inexact_statement(&mut self, block: &mut Block) -> Option<()> {
        let sink = self.sink.clone()?;
        self.note_write(&sink);
        let value = self.inexact(sink.ty);
        block.push(Stmt::Eval(Op::Assign("+").of(sink.ty, [sink, value])));
        Some(())
    }
}
