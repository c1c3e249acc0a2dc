mod lifetimes;

use lifetimes::Lifetimes;
use nanoshade_ir::prelude::*;
use rustc_hash::FxHashMap;

/// Replaces loads and stores of plain locals with values. Control flow stays structured.
///
/// ```text
/// if (c) x = 1;  use(x);    =>    x1 = if (c) { yield 1 } else { yield x0 };  use(x1);
/// ```
///
/// There are three kinds of phi: an `if`'s results, a loop's parameters, and a loop's results.
/// A variable that nothing has set is an explicit `Undef`, and a phi of one is never folded away:
/// code motion sees only data dependencies, and would move a use above its definition.
///
/// If each arm of a long `switch` sets a variable of its own, phis grow with the square of the source. Such
/// a variable stays in memory, as the one element of an array.
///
/// It works with jumps and without. Each rule asks only for the form that it emits.
#[derive(Default)]
pub struct BuildSsa {
    lifetimes: InSource<Lifetimes>,
    /// A promoted variable goes by its index in the source.
    promoted: Deferred<usize>,
    /// For each of the source's variables, its type and the value that it holds here.
    types: Vec<Option<TypeId>>,
    values: Vec<Option<Value>>,
    /// The array of each variable that stays in memory.
    cells: FxHashMap<usize, Var>,
    /// The variables that a `break` and a `continue` carry from here.
    breaks_with: Vec<usize>,
    continues_with: Vec<usize>,
}

needs!(pub Target: Core { Undef, InMemory, Sequence, ElementOf });
runs_after!(BuildSsa: Return, LaneOf, StoreLanes);

impl OwnsControlFlow for BuildSsa {}

impl<To: Target> Pass<To> for BuildSsa {
    const IS_ON_DEMAND: bool = true;

    fn prepare(&mut self, source: InSource<&dyn Program>) -> nanopass::Result<()> {
        let count = source.ask(|p| p.var_count());
        (self.lifetimes, self.types, self.values) =
            (source.map(Lifetimes::of), vec![None; count], vec![None; count]);
        Ok(())
    }
}

impl<To: Target> Rule<Local, To> for BuildSsa {
    fn lower(&mut self, Local { ty }: Local, b: &mut Lowering<Self, To>) -> Var {
        let is_promoted =
            |&var: &_| self.lifetimes.as_ref().with(var).ask(|(of, var)| of.is_promoted(var));
        if let Some(var) = b.source_var().filter(is_promoted) {
            self.types[var.index()] = Some(ty);
            if self.lifetimes.as_ref().with(var).ask(|(of, var)| of.is_crowded(var)) {
                let array =
                    b.emit(Sequence { element: ty, length: Length::Fixed(1), stride: None });
                self.cells
                    .extend(b.type_of_kind(array).map(|ty| (var.index(), b.emit(InMemory { ty }))));
            }
            return self.promoted.defer(var.index());
        }
        match b.type_of_kind(ty) {
            Some(ty) => b.emit(InMemory { ty }),
            None if b.is_opaque(ty) => {
                b.refuse("an atomic needs the image itself, and not a copy of it")
            }
            None => {
                b.refuse("this local is used as memory, which only an array or a matrix can be")
            }
        }
    }
}

impl<To: Target> Rule<Load, To> for BuildSsa {
    fn lower(&mut self, load: Load, b: &mut Lowering<Self, To>) -> Value {
        match self.promoted.get(load.place) {
            Some(&var) => self.value(b, var),
            None => b.emit(load),
        }
    }
}

impl<To: Target> Rule<Store, To> for BuildSsa {
    fn lower(&mut self, store: Store, b: &mut Lowering<Self, To>) {
        match self.promoted.get(store.place) {
            Some(&var) => self.set(b, var, store.value),
            None => b.emit(store),
        }
    }
}

// A pass that puts a local in place of an input or an output leaves these two on it.
impl<To: Target + Has<LoadComponent> + Has<ExtractLane>> Rule<LoadComponent, To> for BuildSsa {
    fn lower(&mut self, load: LoadComponent, b: &mut Lowering<Self, To>) -> Value {
        let Some(&var) = self.promoted.get(load.vector) else { return b.emit(load) };
        let vector = self.value(b, var);
        b.emit(ExtractLane { vector, lane: load.lane })
    }
}

impl<To: Target + Has<StoreComponent> + Has<InsertLane>> Rule<StoreComponent, To> for BuildSsa {
    fn lower(&mut self, store: StoreComponent, b: &mut Lowering<Self, To>) {
        let Some(&var) = self.promoted.get(store.vector) else { return b.emit(store) };
        let (vector, StoreComponent { lane, value, .. }) = (self.value(b, var), store);
        let changed = b.emit(InsertLane { vector, lane, value });
        self.set(b, var, changed);
    }
}

impl<To: Target> Rule<Forget, To> for BuildSsa {
    fn lower(&mut self, Forget { variable }: Forget, _: &mut Lowering<Self, To>) {
        self.promoted.get(variable).into_iter().for_each(|var| self.values[*var] = None);
    }
}

impl<To: Target + Has<IfPhi>> Rule<If, To> for BuildSsa {
    fn lower(&mut self, If { condition, hint, then, otherwise }: If, b: &mut Lowering<Self, To>) {
        let (written, results) = self.written(b);
        let before = self.snapshot(&written);
        let [then, otherwise] = [then, otherwise].map(|side| {
            let side = self.block(b, side, &[], &results);
            self.restore(&written, &before);
            side
        });
        let merged =
            b.emit(IfPhi { condition, results: self.types(&results), hint, then, otherwise });
        self.assign(&results, merged);
    }
}

impl<To: Target + Has<LoopPhi>> Rule<Loop, To> for BuildSsa {
    fn lower(&mut self, Loop { hint, body, continuing }: Loop, b: &mut Lowering<Self, To>) {
        let (carried, results) = self.written(b);
        let (initial, before) = (self.values(b, &carried), self.snapshot(&carried));
        let outer_breaks = std::mem::replace(&mut self.breaks_with, results);
        let outer_continues = std::mem::replace(&mut self.continues_with, carried.clone());
        let [body, continuing] =
            [body, continuing].map(|block| self.block(b, block, &carried, &carried));
        let results = std::mem::replace(&mut self.breaks_with, outer_breaks);
        self.continues_with = outer_continues;
        self.restore(&carried, &before);
        let merged =
            b.emit(LoopPhi { initial, results: self.types(&results), hint, body, continuing });
        self.assign(&results, merged);
    }
}

impl<To: Target + Has<UntilPhi>> Rule<Until, To> for BuildSsa {
    fn lower(&mut self, Until { hint, body, continuing }: Until, b: &mut Lowering<Self, To>) {
        let (carried, _) = self.written(b);
        let initial = self.values(b, &carried);
        let [body, continuing] =
            [body, continuing].map(|block| self.block(b, block, &carried, &carried));
        let merged = b.emit(UntilPhi { initial, hint, body, continuing });
        self.assign(&carried, merged);
    }
}

impl<To: Target + Has<SwitchPhi>> Rule<Switch, To> for BuildSsa {
    fn lower(&mut self, Switch { selector, mut cases }: Switch, b: &mut Lowering<Self, To>) {
        let (carried, _) = self.written(b);
        let initial = self.values(b, &carried);
        let outer_breaks = std::mem::replace(&mut self.breaks_with, carried.clone());
        cases.iter_mut().for_each(|case| case.body = self.block(b, case.body, &carried, &carried));
        self.breaks_with = outer_breaks;
        let merged = b.emit(SwitchPhi { selector, initial, cases: cases.into() });
        self.assign(&carried, merged);
    }
}

impl<To: Target + Has<BreakWith>> Rule<Break, To> for BuildSsa {
    fn lower(&mut self, _: Break, b: &mut Lowering<Self, To>) {
        let values = self.values(b, &self.breaks_with);
        b.emit(BreakWith { values });
    }
}

impl<To: Target + Has<ContinueWith>> Rule<Continue, To> for BuildSsa {
    fn lower(&mut self, _: Continue, b: &mut Lowering<Self, To>) {
        let values = self.values(b, &self.continues_with);
        b.emit(ContinueWith { values });
    }
}

impl BuildSsa {
    /// The variables that the instruction being lowered writes, and those of them that outlive it.
    fn written<To: Target>(&self, b: &Lowering<Self, To>) -> (Vec<usize>, Vec<usize>) {
        let written = b.source_inst().into_iter();
        let written: Vec<_> = written
            .flat_map(|inst| self.lifetimes.as_ref().with(inst).ask(|(of, inst)| of.written(inst)))
            .collect();
        (
            written.iter().map(|of| of.0).collect(),
            written.iter().filter(|of| of.1).map(|of| of.0).collect(),
        )
    }

    /// Lowers a block that takes the values of `params`, and also yields those of `results`.
    fn block<To: Target>(
        &mut self,
        b: &mut Lowering<Self, To>,
        block: Block,
        params: &[usize],
        results: &[usize],
    ) -> Block {
        let arguments = b.open(&self.types(params));
        self.assign(params, arguments);
        let mut yielded = b.splice(self, block);
        if !b.has_diverged() {
            yielded.extend(self.values(b, results));
        }
        b.close(&yielded)
    }

    /// Where a variable is, if it stays in memory.
    fn cell<To: Target>(&self, b: &mut Builder<To>, var: usize) -> Option<Place> {
        let (&array, first) = self.cells.get(&var).map(|array| (array, b.constant(0)))?;
        Some(b.expect_element(array, first))
    }

    fn set<To: Target>(&mut self, b: &mut Builder<To>, var: usize, value: Value) {
        match self.cell(b, var) {
            Some(cell) => b.store(cell, value),
            None => self.values[var] = Some(value),
        }
    }

    fn value<To: Target>(&self, b: &mut Builder<To>, var: usize) -> Value {
        if let Some(cell) = self.cell(b, var) {
            return b.load(cell);
        }
        match (self.values[var], self.types[var]) {
            (Some(value), _) => value,
            (_, Some(ty)) => b.emit(Undef { ty }),
            _ => b.expected("a promoted variable"),
        }
    }

    fn values<To: Target>(&self, b: &mut Builder<To>, variables: &[usize]) -> Values {
        variables.iter().map(|&var| self.value(b, var)).collect()
    }

    fn types(&self, variables: &[usize]) -> List<TypeId> {
        variables.iter().filter_map(|&var| self.types[var]).collect()
    }

    fn assign(&mut self, variables: &[usize], values: Values) {
        variables.iter().zip(values).for_each(|(var, value)| self.values[*var] = Some(value));
    }

    fn snapshot(&self, variables: &[usize]) -> Vec<Option<Value>> {
        variables.iter().map(|var| self.values[*var]).collect()
    }

    /// Goes back to values that are still in scope once a block has closed.
    fn restore(&mut self, variables: &[usize], snapshot: &[Option<Value>]) {
        variables.iter().zip(snapshot).for_each(|(var, &value)| self.values[*var] = value);
    }
}
