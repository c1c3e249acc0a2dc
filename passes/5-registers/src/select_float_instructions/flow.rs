//! Branches, loops and discards.

use super::code::{lanes, operand};
use super::conditions::Condition;
use super::{SelectFloatInstructions, Target};
use crate::internal::*;
use crate::name_operands::{immediate, join};
use nanoshade_register_ir::static_flow::{claim, counter_and_count};

/// Whether a scalar is read from a uniform's variable for the `b` or the `i` registers.
fn is_in_set(p: &dyn Program, value: Value, class: RegisterClass) -> bool {
    let [Lane::Of(source, _)] = lanes_of(p, value)[..] else { return false };
    let var = p.made_by::<Read>(source).and_then(|read| p.root(read.place));
    var.is_some_and(|var| {
        claim(p, var, class).is_some() && claim(p, var, RegisterClass::Floats).is_none()
    })
}

impl<To: Target> Rule<IfPhi, To> for SelectFloatInstructions {
    fn lower(&mut self, branch: IfPhi, b: &mut Lowering<Self, To>) -> Values {
        let value = self.comparison(b, branch.condition).right.value;
        let condition = if is_in_set(b.program(), value, RegisterClass::Bools) {
            b.emit(Flag { value })
        } else if b.ask_source(only_discards) == Some(true) {
            self.kill(b, branch.condition);
            return Values::new();
        } else {
            self.test(b, branch.condition)
        };
        b.keep(self, IfPhi { condition, ..branch })
    }
}

impl<To: Target> Rule<UntilPhi, To> for SelectFloatInstructions {
    fn lower(&mut self, form: UntilPhi, b: &mut Lowering<Self, To>) -> Values {
        let is_counted = b.ask_source(|p, inst| {
            p.op(inst).to().and_then(|form| counter_and_count(p, form)).is_some()
        }) == Some(true);
        let types = b.param_types(form.body);
        let params = b.open(&types);
        let mut results = b.splice_with(self, form.body, &params);
        if b.error().is_none() {
            let exit = self.comparison(b, results[0]);
            let (counter, count) = (exit.left.value, exit.right.value);
            let is_static = b.made_by::<Immediate>(count).is_some()
                || is_in_set(b.program(), count, RegisterClass::Integers);
            results[0] = match is_counted && is_static {
                true => b.emit(Exhausted { counter, count }),
                false => self.test(b, results[0]),
            };
        }
        let (body, continuing) = (b.close(&results), b.lower_block(self, form.continuing));
        b.emit(UntilPhi { body, continuing, ..form })
    }
}

impl<To: Target> Rule<Discard, To> for SelectFloatInstructions {
    fn lower(&mut self, _: Discard, b: &mut Lowering<Self, To>) {
        let value = immediate(b, -1.0, 4);
        b.emit(Kill { value });
    }
}

impl SelectFloatInstructions {
    fn test<To: Target>(&mut self, b: &mut Builder<To>, condition: Value) -> Value {
        let comparison = self.comparison(b, condition);
        let [left, right] =
            [comparison.left, comparison.right].map(|side| lanes(b, side, &comparison.lanes));
        b.emit(Test { relation: comparison.relation, left, right })
    }

    /// One `texkill` tests three alternatives. It has room for a fourth, which MojoShader ignores.
    fn kill<To: Target>(&mut self, b: &mut Builder<To>, condition: Value) {
        let (mut waiting, mut margins) = (vec![condition], Vec::new());
        while let Some(condition) = waiting.pop() {
            let comparison = self.comparison(b, condition);
            let margin = match (self.conditions.get(&condition), comparison.relation) {
                (Some(&Condition::Either(first, second)), _)
                    if margins.len() + waiting.len() < 15 =>
                {
                    waiting.extend([second, first]);
                    continue;
                }
                (_, Relation::Lt | Relation::Ne) => {
                    let margin = self.margin(b, &comparison);
                    lanes(b, margin, &comparison.lanes)
                }
                _ => -operand(b.program(), condition),
            };
            margins.push(margin);
        }
        for three in margins.chunks(3) {
            let parts: Values = match *three {
                [only] => {
                    let splat = lanes(b, only, &[0; 4]);
                    List::from_elem(self.value(b, Scalar::F32, splat), 1)
                }
                _ => (0..4)
                    .map(|at| self.value(b, Scalar::F32, three[at.min(three.len() - 1)]))
                    .collect(),
            };
            let value = join(b, &parts);
            b.emit(Kill { value });
        }
    }
}
