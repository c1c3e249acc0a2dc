use nanoshade_ir::prelude::*;

/// Turns `&&`, `||` and `?:` into branches.
///
/// ```text
/// x = a && f();    =>    t = a;  if (a) t = f();  x = t;
/// ```
///
/// Afterwards no block yields a value until SSA is built, so the passes between see only statements.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct ExpandShortCircuits;

needs!(pub Target: Core { Local, Forget, If });

impl<To: Target> Rule<ShortCircuit, To> for ExpandShortCircuits {
    fn lower(
        &mut self,
        ShortCircuit { logic, left, right }: ShortCircuit,
        b: &mut Lowering<Self, To>,
    ) -> Value {
        let result = b.local_with("logic", left);
        let right = b.nested(|b| {
            let value = b.splice(self, right)[0];
            b.store(result, value);
        });
        match logic {
            Logic::AndThen => b.when(left, right),
            Logic::OrElse => b.unless(left, right),
        }
        b.load(result)
    }
}

impl<To: Target> Rule<Conditional, To> for ExpandShortCircuits {
    fn lower(
        &mut self,
        Conditional { condition, then, otherwise }: Conditional,
        b: &mut Lowering<Self, To>,
    ) -> Value {
        let ty = b.result_types()[0];
        let result = b.local("chosen", ty);
        let [then, otherwise] = [then, otherwise].map(|side| {
            b.nested(|b| {
                let value = b.splice(self, side)[0];
                b.store(result, value);
            })
        });
        b.emit(If { condition, hint: None, then, otherwise });
        b.load(result)
    }
}
