use crate::support::guards::{Flags, Guarded, Guards, Jump, Test};
use nanoshade_ir::prelude::*;

/// Leaves each function one exit, at its end.
///
/// ```text
/// if (a) return 1;                  if (a) { result = 1;  return_flag = true; }
/// loop { if (b) return 2; }   =>    else loop { if (b) { result = 2;  return_flag = true;  break; } }
/// return 3;                         if (!return_flag) result = 3;
/// ```
///
/// Only a block's first guard can be an `else`, since more would nest. Often no flag is then needed.
///
/// A body with no `return` can be pasted into its caller, so this comes just before inlining.
#[derive(Default)]
pub struct LowerReturns {
    body: Option<Block>,
    returns: usize,
    /// The results, if the only `return` is the function's last instruction.
    only_return: Option<Values>,
    results: Vec<Var>,
    flag: Option<Var>,
    /// The returns that set the flag only if something later tests it.
    untested: Vec<Jump>,
    /// How many loops and switches are around the instruction. Inside one, `break` does the skipping.
    depth: usize,
    /// The side with no `return` of the last `if`, if its other side never reaches its end.
    way_on: Option<Block>,
    guards: Guards,
}

needs!(pub Target: Guarded { Forget, Loop, Switch, Break });

impl OwnsControlFlow for LowerReturns {}

impl<To: Target> Pass<To> for LowerReturns {
    const IS_ON_DEMAND: bool = true;

    /// A function with no early return gets no variable.
    fn promise(before: &dyn Program, after: &dyn Program) -> Result<(), String> {
        let is_last = |inst| {
            before.functions().any(|(_, of)| before.block(of.body).insts.last() == Some(&inst))
        };
        let early = before.find(|inst| before.op(inst).to::<Return>().is_some() && !is_last(inst));
        let is_kept = early.is_some() || after.variables().count() <= before.variables().count();
        nanopass::ensure(is_kept, "a variable is added, though no return is early")
    }

    fn function(&mut self, body: Block, b: &mut Lowering<Self, To>) -> Values {
        *self = Self { body: Some(b.current()), ..Self::default() };
        self.splice_guarded(body, b);
        let mut results = self.only_return.take().unwrap_or_else(|| b.yielded(body));
        if self.returns > 0 {
            if !results.is_empty() {
                let (returned, otherwise) =
                    (self.has_returned(b), b.nested(|b| self.store_results(b, &results)));
                b.unless(returned, otherwise);
            }
            results = self.results.iter().map(|&result| b.load(result)).collect();
        }
        let body = b.current();
        b.at_start(body, |b| {
            self.results.iter().for_each(|&variable| b.emit(Forget { variable }));
            self.flag.into_iter().for_each(|flag| b.set(flag, false));
        });
        self.guards.repair(b, results)
    }
}

impl<To: Target> Rule<Return, To> for LowerReturns {
    fn lower(&mut self, Return { values }: Return, b: &mut Lowering<Self, To>) {
        if self.body == Some(b.current()) {
            self.only_return = Some(values);
            return;
        }
        self.returns += 1;
        self.store_results(b, &values);
        if self.depth == 0 {
            self.untested.push(Jump::here(b));
        } else {
            let flag = self.flag(b);
            b.set(flag, true);
            b.emit(Break);
        }
    }
}

impl<To: Target> Rule<If, To> for LowerReturns {
    fn lower(&mut self, branch: If, b: &mut Lowering<Self, To>) {
        if self.depth > 0 {
            return b.keep(self, branch);
        }
        let [(then, then_returns), (otherwise, otherwise_returns)] =
            [branch.then, branch.otherwise].map(|side| {
                let before = self.returns;
                (b.nested(|b| self.splice_guarded(side, b)), self.returns > before)
            });
        b.emit(If { then, otherwise, ..branch });
        // A hint is for the code that the source put under it.
        self.way_on = match (branch.hint, then_returns, otherwise_returns) {
            (None, true, false) if b.diverges(branch.then) => Some(otherwise),
            (None, false, true) if b.diverges(branch.otherwise) => Some(then),
            _ => None,
        };
    }
}

impl<To: Target> Rule<Loop, To> for LowerReturns {
    fn lower(&mut self, form: Loop, b: &mut Lowering<Self, To>) {
        self.breakable(b, |pass, b| b.keep(pass, form));
    }
}

impl<To: Target> Rule<Switch, To> for LowerReturns {
    fn lower(&mut self, form: Switch, b: &mut Lowering<Self, To>) {
        self.breakable(b, |pass, b| b.keep(pass, form));
    }
}

impl<To: Target> Flags<To> for LowerReturns {
    type Count = usize;

    fn count(&self) -> usize {
        self.returns
    }
    fn test(&mut self, _: usize, b: &mut Builder<To>) -> Test {
        Test::IsClear(self.has_returned(b))
    }
    fn guards(&mut self) -> &mut Guards {
        &mut self.guards
    }
    fn way_on(&self) -> Option<Block> {
        self.way_on
    }
}

impl LowerReturns {
    /// A `break` leaves one level. If there are more, the flag takes the return through the next.
    fn breakable<To: Target>(
        &mut self,
        b: &mut Lowering<Self, To>,
        keep: impl FnOnce(&mut Self, &mut Lowering<Self, To>),
    ) {
        let before = self.returns;
        self.depth += 1;
        keep(self, b);
        self.depth -= 1;
        self.way_on = None;
        if self.depth > 0 && self.returns > before {
            let (returned, exit) = (self.has_returned(b), b.nested(|b| b.emit(Break)));
            b.when(returned, exit);
        }
    }

    fn store_results<To: Target>(&mut self, b: &mut Builder<To>, values: &[Value]) {
        if self.results.is_empty() {
            self.results = values
                .iter()
                .map(|&value| b.declare("result", Local { ty: b.type_of(value) }))
                .collect();
        }
        self.results.iter().zip(values).for_each(|(&result, &value)| b.store(result, value));
    }

    fn flag<To: Target>(&mut self, b: &mut Builder<To>) -> Var {
        *self.flag.get_or_insert_with(|| b.flag("return_flag"))
    }

    fn has_returned<To: Target>(&mut self, b: &mut Builder<To>) -> Value {
        let flag = self.flag(b);
        self.untested.drain(..).for_each(|jump| jump.write(b, |b| b.set(flag, true)));
        b.load(flag)
    }
}

#[test]
fn a_needless_variable_breaks_the_promise() {
    let [empty, with_local] =
        ["", "$result = local f32"].map(|code| crate::support::program("", code));
    assert!(<LowerReturns as Pass<irs::NoReturns>>::promise(&empty, &with_local).is_err());
}
