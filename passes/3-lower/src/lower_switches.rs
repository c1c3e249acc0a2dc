use crate::support::guards::Jump;
use nanoshade_ir::prelude::*;

/// Turns a switch into a row of `if`s.
///
/// ```text
/// switch (x) { case 1: A;  case 2: B; break;  default: C; }
///     =>    if (x == 1) A;  if (x == 1 | x == 2) B;  if (!(x == 1 | x == 2)) C;
/// ```
///
/// A `break` that is not the last thing in its arm needs something to leave, so then the row goes
/// in a loop that runs once, and a `continue` gets out of that loop by a flag. Jump lowering is
/// left with loops alone.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct LowerSwitches {
    /// The blocks that end in a jump to, or through, the innermost switch. `None` directly in a loop.
    jumps: Option<Jumps>,
}

#[derive(Default)]
struct Jumps {
    breaks: Vec<Block>,
    continues: Vec<Jump>,
}

needs!(pub Target: Core { Local, If, Loop, Break, Continue });

impl OwnsControlFlow for LowerSwitches {}

impl<To: Target> Rule<Switch, To> for LowerSwitches {
    fn lower(&mut self, Switch { selector, cases }: Switch, b: &mut Lowering<Self, To>) {
        let outer = self.jumps.replace(Jumps::default());
        let row = b.nested(|b| {
            let mut fell = None;
            for (case, chosen) in cases.iter().zip(choices(b, selector, &cases)) {
                let entered = any(b, fell.into_iter().chain([chosen]));
                let arm = b.lower_block(self, case.body);
                fell = (!b.block(arm).diverges).then_some(entered);
                if self
                    .jumps
                    .as_mut()
                    .and_then(|jumps| jumps.breaks.pop_if(|last| *last == arm))
                    .is_some()
                {
                    b.pop(arm);
                }
                b.when(entered, arm);
            }
        });
        let Jumps { breaks, continues } =
            std::mem::replace(&mut self.jumps, outer).unwrap_or_default();
        if breaks.is_empty() {
            b.unnest(row);
            self.jumps.iter_mut().for_each(|outer| outer.continues.extend(&continues));
        } else {
            self.run_once(b, row, &continues);
        }
    }
}

impl<To: Target> Rule<Loop, To> for LowerSwitches {
    fn lower(&mut self, form: Loop, b: &mut Lowering<Self, To>) {
        let outer = self.jumps.take();
        b.keep(self, form);
        self.jumps = outer;
    }
}

impl<To: Target> Rule<If, To> for LowerSwitches {
    fn lower(&mut self, branch: If, b: &mut Lowering<Self, To>) {
        b.keep(self, branch);
    }
}

impl<To: Target> Rule<Break, To> for LowerSwitches {
    fn lower(&mut self, jump: Break, b: &mut Lowering<Self, To>) {
        self.jumps.iter_mut().for_each(|jumps| jumps.breaks.push(b.current()));
        b.emit(jump);
    }
}

impl<To: Target> Rule<Continue, To> for LowerSwitches {
    fn lower(&mut self, jump: Continue, b: &mut Lowering<Self, To>) {
        self.jumps.iter_mut().for_each(|jumps| jumps.continues.push(Jump::here(b)));
        b.emit(jump);
    }
}

impl LowerSwitches {
    fn run_once<To: Target>(
        &mut self,
        b: &mut Lowering<Self, To>,
        body: Block,
        continues: &[Jump],
    ) {
        let flag = (!continues.is_empty()).then(|| b.flag("continue_flag"));
        if let Some(flag) = flag {
            b.set(flag, false);
            for jump in continues {
                b.pop(jump.block);
                jump.write(b, |b| {
                    b.set(flag, true);
                    b.emit(Break);
                });
            }
        }
        b.at_end(body, |b| b.emit(Break));
        let continuing = b.nested(|_| {});
        b.emit(Loop { hint: None, body, continuing });
        if let Some(flag) = flag {
            let (continued, then) = (b.load(flag), b.nested(|b| self.lower(Continue, b)));
            b.when(continued, then);
        }
    }
}

/// For each arm, whether the selector chooses it.
fn choices<To: Target>(b: &mut Builder<To>, selector: Value, cases: &[Case]) -> Vec<Value> {
    let mut labelled = |case: &Case| {
        let labels: Values = case.labels.iter().map(|&label| b.constant(label)).collect();
        let matches: Values =
            labels.into_iter().map(|label| b.math(Op::Eq, &[selector, label])).collect();
        any(b, matches)
    };
    let mut choices: Vec<_> =
        cases.iter().filter(|case| !case.default).map(&mut labelled).collect();
    if let Some(default) = cases.iter().position(|case| case.default) {
        let another = any(b, choices.iter().copied());
        choices.insert(default, b.math(Op::Not, &[another]));
    }
    choices
}

fn any<To: Target>(b: &mut Builder<To>, conditions: impl IntoIterator<Item = Value>) -> Value {
    let any = conditions.into_iter().reduce(|any, next| b.math(Op::Or, &[any, next]));
    any.unwrap_or_else(|| b.constant(false))
}
