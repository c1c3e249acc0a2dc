//! An instruction whose `eval` cannot be followed is some function of its operands. That is enough to prove a
//! pass that leaves it alone.

use super::state::State;
use crate::internal::*;
use nanopass::interpret::Registers;
use nanopass::{Access, Id, Inst, text};

impl State {
    /// The result, unless the instruction may depend on more than its operands or do more than give a value.
    pub fn opaque(
        &mut self,
        p: &dyn Program,
        inst: Inst,
        registers: &Registers,
        is_collective: bool,
    ) -> Option<Datum> {
        let (op, mut values, mut is_plain) = (p.op(inst), Vec::new(), p.results(inst).len() == 1);
        op.visit(&mut |id| match id {
            Id::Value(value) => values.push(value),
            Id::Type(_) => {}
            _ => is_plain = false,
        });
        let (effects, result) = (op.effects(), p.result(inst, 0).filter(|&def| !p.is_place(def))?);
        if !is_plain
            || effects.is_observable()
            || (!is_collective && (effects.pinned || effects.reads != Access::Nothing))
        {
            return None;
        }
        let (mut name, mut operands) = (text::print_form(p, op), Vec::new());
        for value in values {
            name += &text::print_type(p, p.type_of(value));
            for cell in registers.value(value).cells() {
                let (number, zero) = (self.number(cell), self.store.constant(0u32));
                operands.extend([
                    self.store.truth(number.defined),
                    self.store.select(number.defined, number, zero.into()).term,
                ]);
            }
        }
        if is_collective {
            // It depends on which invocations are here, and on what the operands are in those.
            name +=
                &format!("{:?}", (std::mem::take(&mut operands), self.path(), self.run.discarded));
        } else {
            let ends = self.store.atom(Node::Unknown(
                Unknown::Form(format!("{name} ends")),
                1,
                operands[..].into(),
            ));
            self.require(ends);
        }
        let component = |(scalar, byte): (Scalar, u32)| {
            let defined = self.store.atom(Node::Unknown(
                Unknown::Form(format!("{name} defines {byte}")),
                1,
                operands[..].into(),
            ));
            let term = self.store.unknown(
                Unknown::Form(format!("{name} at {byte}")),
                scalar.bits(),
                &operands,
            );
            let number = Number { defined, term };
            let number = if scalar == Scalar::Bool {
                self.store.converted(Scalar::U32, scalar, number)
            } else {
                number
            };
            self.cell(number)
        };
        Some(p.components(p.type_of(result.value())).into_iter().map(component).collect())
    }
}
