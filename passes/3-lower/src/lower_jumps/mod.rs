mod promise;

use crate::support::guards::{Flags, Guarded, Guards, Jump, Test};
use nanoshade_ir::prelude::*;

/// Turns `break` and `continue` into writes to flags, and guards what they skipped.
///
/// ```text
/// loop {                        break_flag = false;
///   if (a) continue;            loop {
///   A;                            execute_flag = true;
///   if (b) break;       =>        if (a) execute_flag = false;
///   B;                            if (execute_flag) { A;  if (b) break_flag = true; }
/// }                               if (execute_flag & !break_flag) B;
///                               } until (break_flag);
/// ```
///
/// Some targets have no jumps, and a loop with one exit can be unrolled. It takes one traversal:
/// a jump ends its block, so its write can be added later, once something is known to test it.
/// A loop gets at most one flag of each kind, and none that it does not need. If its first branch
/// is its only `break`, as in most `for` loops, that is the exit and the rest comes after it.
#[derive(Default)]
pub struct LowerJumps {
    innermost: Jumps,
    guards: Guards,
}

/// One loop's jumps.
#[derive(Default)]
struct Jumps {
    breaks: Vec<Jump>,
    continues: Vec<Jump>,
    /// How many of `continues` write to the flag. The rest skip nothing, so far.
    written: usize,
    break_flag: Option<Var>,
    execute_flag: Option<Var>,
}

needs!(pub Target: Guarded { Until });
runs_after!(LowerJumps: Return);

impl OwnsControlFlow for LowerJumps {}

impl<To: Target> Pass<To> for LowerJumps {
    const IS_ON_DEMAND: bool = true;

    fn promise(before: &dyn Program, after: &dyn Program) -> Result<(), String> {
        promise::check(before, after)
    }

    fn function(&mut self, body: Block, b: &mut Lowering<Self, To>) -> Values {
        let results = b.splice(self, body);
        self.guards.repair(b, results)
    }
}

impl<To: Target> Rule<Break, To> for LowerJumps {
    fn lower(&mut self, _: Break, b: &mut Lowering<Self, To>) {
        self.innermost.breaks.push(Jump::here(b));
    }
}

impl<To: Target> Rule<Continue, To> for LowerJumps {
    fn lower(&mut self, _: Continue, b: &mut Lowering<Self, To>) {
        self.innermost.continues.push(Jump::here(b));
    }
}

impl<To: Target> Rule<If, To> for LowerJumps {
    fn lower(&mut self, branch: If, b: &mut Lowering<Self, To>) {
        let [then, otherwise] =
            [branch.then, branch.otherwise].map(|side| b.nested(|b| self.splice_guarded(side, b)));
        b.emit(If { then, otherwise, ..branch });
    }
}

impl<To: Target> Rule<Loop, To> for LowerJumps {
    fn lower(&mut self, Loop { hint, body, continuing }: Loop, b: &mut Lowering<Self, To>) {
        let outer = std::mem::take(&mut self.innermost);
        let (body, rest) = match b.ask_source(test_at_the_top).flatten() {
            Some(position) => self.split_at_test(body, position, b),
            None => (self.exit_at_end(body, b), b.nested(|_| {})),
        };
        self.innermost = outer;
        let continuing = b.nested(|b| {
            b.unnest(rest);
            b.splice(self, continuing);
        });
        b.emit(Until { hint, body, continuing });
    }
}

impl LowerJumps {
    /// The whole of a loop's body, yielding whether it broke.
    fn exit_at_end<To: Target>(&mut self, body: Block, b: &mut Lowering<Self, To>) -> Block {
        b.open(&[]);
        self.splice_guarded(body, b);
        let jumps = &mut self.innermost;
        let exit = jumps.exit_without_flag(b).unwrap_or_else(|| jumps.exit_by_flag(b));
        let body = b.close(&[exit]);
        jumps.start_round(body, b);
        jumps.break_flag.into_iter().for_each(|flag| b.set(flag, false));
        body
    }

    /// A loop's body up to its test, yielding whether that broke; and the rest of it.
    fn split_at_test<To: Target>(
        &mut self,
        body: Block,
        position: usize,
        b: &mut Lowering<Self, To>,
    ) -> (Block, Block) {
        let mut cursor = b.cursor(body);
        b.open(&[]);
        (0..=position).for_each(|_| _ = b.lower_next(self, &mut cursor));
        let exit =
            self.innermost.exit_without_flag(b).unwrap_or_else(|| b.expected("a lone `break`"));
        let test = b.close(&[exit]);
        self.guards.add(test);
        let rest = b.nested(|b| self.splice_guarded_from(cursor, b));
        self.innermost.start_round(rest, b);
        (test, rest)
    }
}

/// The position of `if (..) break;` in the body of a loop, if no jump comes
/// before it, some code comes after it, and the loop has no other `break`.
fn test_at_the_top(p: &dyn Program, inst: Inst) -> Option<usize> {
    let insts = &p.block(p.op(inst).to::<Loop>()?.body).insts;
    let position = insts.iter().position(|&inst| has_jump(p, inst, false))?;
    let (&If { then, otherwise, .. }, rest) = (p.op(insts[position]).to()?, &insts[position + 1..]);
    let sides = [&p.block(then).insts[..], &p.block(otherwise).insts[..]];
    let only_breaks =
        matches!(sides, [[], [only]] | [[only], []] if p.op(*only).to::<Break>().is_some());
    (only_breaks && !rest.is_empty() && !rest.iter().any(|&inst| has_jump(p, inst, true)))
        .then_some(position)
}

/// Whether an instruction holds a jump of the loop around it.
fn has_jump(p: &dyn Program, inst: Inst, only_breaks: bool) -> bool {
    let op = p.op(inst);
    let holds_jump = |side| p.block(side).insts.iter().any(|&inst| has_jump(p, inst, only_breaks));
    op.to::<Break>().is_some()
        || op.to::<Continue>().is_some() && !only_breaks
        || op
            .to::<If>()
            .is_some_and(|branch| holds_jump(branch.then) || holds_jump(branch.otherwise))
}

impl<To: Target> Flags<To> for LowerJumps {
    type Count = (usize, usize);

    fn count(&self) -> Self::Count {
        (self.innermost.breaks.len(), self.innermost.continues.len())
    }

    fn test(&mut self, (breaks, continues): Self::Count, b: &mut Builder<To>) -> Test {
        let jumps = &mut self.innermost;
        if jumps.continues.len() == continues {
            return Test::IsClear(jumps.has_broken(b));
        }
        let executing = jumps.is_executing(b);
        if jumps.breaks.len() == breaks {
            return Test::IsSet(executing);
        }
        let broken = jumps.has_broken(b);
        let unbroken = b.math(Op::Not, &[broken]);
        Test::IsSet(b.math(Op::And, &[executing, unbroken]))
    }

    fn guards(&mut self) -> &mut Guards {
        &mut self.guards
    }
}

impl Jumps {
    fn start_round<To: Target>(&self, round: Block, b: &mut Builder<To>) {
        self.execute_flag.into_iter().for_each(|flag| b.at_start(round, |b| b.set(flag, true)));
    }

    fn break_flag<To: Target>(&mut self, b: &mut Builder<To>) -> Var {
        *self.break_flag.get_or_insert_with(|| b.flag("break_flag"))
    }

    fn has_broken<To: Target>(&mut self, b: &mut Builder<To>) -> Value {
        let flag = self.break_flag(b);
        b.load(flag)
    }

    fn is_executing<To: Target>(&mut self, b: &mut Builder<To>) -> Value {
        let flag = *self.execute_flag.get_or_insert_with(|| b.flag("execute_flag"));
        self.continues[self.written..]
            .iter()
            .for_each(|jump| jump.write(b, |b| b.set(flag, false)));
        self.written = self.continues.len();
        b.load(flag)
    }

    fn exit_by_flag<To: Target>(&mut self, b: &mut Builder<To>) -> Value {
        let flag = self.break_flag(b);
        self.breaks.iter().for_each(|jump| jump.write(b, |b| b.set(flag, true)));
        b.load(flag)
    }

    /// Whether to leave the loop whose body is open, if it has no `break` or only one at its end.
    fn exit_without_flag<To: Target>(&self, b: &mut Builder<To>) -> Option<Value> {
        let body = b.current();
        let only = match self.breaks[..] {
            [] => return Some(b.constant(false)),
            [only] if only.block == body => return Some(b.constant(true)),
            [only] => only.block,
            _ => return None,
        };
        let &If { condition, then, otherwise, .. } = b.op(*b.block(body).insts.last()?).to()?;
        if only != then && only != otherwise {
            return None;
        }
        if b.block(then).insts.is_empty() && b.block(otherwise).insts.is_empty() {
            b.pop(body);
        }
        Some(if only == then { condition } else { b.math(Op::Not, &[condition]) })
    }
}
