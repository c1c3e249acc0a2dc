use nanoshade_ir::prelude::*;

/// Turns `for`, `while` and `do` into the one endless loop, left by `break`.
///
/// ```text
/// for (; c; step) body    =>    loop { if (!c) break;  body } continuing { step }
/// do body while (c);      =>    loop { body;  if (!c) break; }
/// ```
///
/// A `continue` in a `do` must still reach the test, so that loop tests in its continuing block,
/// which may not jump, and leaves at the top of the next round.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct ExpandLoops {
    /// Whether the innermost loop has a `continue` so far.
    continues: bool,
}

needs!(pub Target: Core { Local, If, Loop, Break, Continue });

fn break_unless<To: Target>(b: &mut Builder<To>, condition: Value) {
    if b.literal(condition) != Some(Literal::Bool(true)) {
        let exit = b.nested(|b| b.emit(Break));
        b.unless(condition, exit);
    }
}

impl<To: Target> Rule<For, To> for ExpandLoops {
    fn lower(&mut self, For { hint, condition, body, step }: For, b: &mut Lowering<Self, To>) {
        let outer = self.continues;
        let body = b.nested(|b| {
            b.splice(self, condition).into_iter().for_each(|condition| break_unless(b, condition));
            b.splice(self, body);
        });
        let continuing = b.lower_block(self, step);
        self.continues = outer;
        b.emit(Loop { hint, body, continuing });
    }
}

impl<To: Target> Rule<DoWhile, To> for ExpandLoops {
    fn lower(&mut self, DoWhile { hint, body, condition }: DoWhile, b: &mut Lowering<Self, To>) {
        let outer = std::mem::take(&mut self.continues);
        let body = b.lower_block(self, body);
        let continues = std::mem::replace(&mut self.continues, outer);
        let test = b.lower_block(self, condition);
        let continuing = if continues {
            let first_round = b.constant(true);
            let again = b.local_with("again", first_round);
            b.at_start(body, |b| {
                let again = b.load(again);
                break_unless(b, again);
            });
            b.nested(|b| b.unnest(test).into_iter().for_each(|condition| b.store(again, condition)))
        } else {
            b.at_end(body, |b| {
                b.unnest(test).into_iter().for_each(|condition| break_unless(b, condition))
            });
            b.nested(|_| {})
        };
        b.emit(Loop { hint, body, continuing });
    }
}

impl<To: Target> Rule<Continue, To> for ExpandLoops {
    fn lower(&mut self, jump: Continue, b: &mut Lowering<Self, To>) {
        self.continues = true;
        b.emit(jump);
    }
}
